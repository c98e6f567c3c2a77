"""Rastogi, Mofid and Hsiao's preprocessing of folded text: disguised key words repaired, no special characters."""

from functools import cache
from itertools import groupby

import numpy as np
import regex

_KEY_WORDS = (
    *("fuck", "motherfuck", "shit", "bullshit", "bitch", "ass", "asshole", "bastard", "cunt", "dick", "cock", "pussy"),
    *("suck", "slut", "whore", "idiot", "stupid", "moron", "retard", "faggot", "nigger", "kill", "damn"),
)
_SHORT_FORMS = {"fuck": ("fck", "fuk", "fcuk", "phuck"), "bitch": ("biatch", "btch")}
_STAND_INS = {"a": "@4", "e": "3", "g": "9", "i": "1!|", "l": "1|", "o": "0", "s": "$5", "t": "7+", "u": "v@"}
_ENDINGS = "(?:s|es|ed|er|ers|in|ing|y|ty|head|face)?"
_MAX_REPEATS = 20
_EDGE = "[a-z0-9]"


def _disguises(word: str) -> str:
    """Matches the word stretched, with stand-ins or stars for letters, or with one mark between all its letters."""

    def letter(one: str, stars: bool = False) -> str:
        return f"[{regex.escape(one + _STAND_INS.get(one, '') + '*' * stars)}]"

    runs = [(one, len(list(run))) for one, run in groupby(word)]
    stretched = "".join(
        f"{letter(one, stars=at > 0)}{{{count}}}{letter(one)}{{0,{_MAX_REPEATS}}}"
        for at, (one, count) in enumerate(runs)
    )
    return f"{stretched}|{'[ ._*-]'.join(map(letter, word))}"


@cache
def _rewritten() -> regex.Pattern[str]:
    key_words = "|".join(
        f"(?P<{word}>{'|'.join(map(_disguises, (word, *_SHORT_FORMS.get(word, ()))))})" for word in _KEY_WORDS
    )
    # A key word must keep a letter, or 455 would be one.
    return regex.compile(
        rf"(?<!{_EDGE})(?=[^ a-z]{{0,3}}[a-z])(?:{key_words})(?={_ENDINGS}(?!{_EDGE}|\*+{_EDGE}))"
        r"|(?P<apostrophe>(?<=\p{L})'(?=\p{L}))|[^\p{L}\p{N}\p{M} ]"
    )


def _replacement(match: regex.Match[str]) -> str:
    return "" if match.lastgroup == "apostrophe" else match.lastgroup or " "


def repair(folded: str) -> str:
    return str(_rewritten().sub(_replacement, folded))


def repair_origins(folded: str) -> list[int]:
    """For each character of `repair(folded)`, its position in `folded`."""
    origins: list[int] = []
    done = 0
    for match in _rewritten().finditer(folded):
        origins += range(done, match.start())
        origins += np.linspace(match.start(), match.end() - 1, len(_replacement(match)), dtype=int).tolist()
        done = match.end()
    return [*origins, *range(done, len(folded))]
