"""Decides whether a text is mostly in scripts that a model reads."""

from collections.abc import Sequence

import regex

from toxlens.text.joined import CharacterTable, join, points_of, rows_at

# Chinese comments borrow Zhuyin, and letters of no script (such as the long-vowel mark) belong to any text.
_COMPANIONS = {"Han": ["Bopomofo"]}
_NEUTRAL = ["Common", "Inherited"]
# Japanese is often more Han than kana, so its grammar's kana decide; Chinese borrows only the odd の.
_KANA_SHARE_OF_JAPANESE = 0.2
_MIN_KANA_OF_JAPANESE = 2
# One Han character says about as much as a short word of an alphabet.
_LETTERS_PER_HAN = 2

KNOWN_SCRIPTS = (
    *("Latin", "Han", "Cyrillic", "Greek", "Arabic", "Hebrew", "Devanagari", "Bengali", "Tamil", "Telugu", "Thai"),
    *("Hangul", "Hiragana", "Katakana", "Georgian", "Armenian", "Ethiopic", "Khmer", "Myanmar", "Lao", "Sinhala"),
)


def letters_of(scripts: Sequence[str], *, negate: bool = False) -> regex.Pattern[str]:
    """Matches each letter of these scripts, or each letter of any other."""
    members = "".join(rf"\p{{Script={script}}}" for script in scripts)
    return regex.compile(rf"[\p{{L}}{'--' if negate else '&&'}[{members}]]", regex.V1)


class ScriptCheck:
    def __init__(self, scripts: Sequence[str]) -> None:
        readable = [*scripts, *(other for script in scripts for other in _COMPANIONS.get(script, []))]
        self._reads_ascii = "Latin" in scripts
        self._readable = letters_of(readable)
        self._foreign = letters_of([*readable, *_NEUTRAL], negate=True)
        self._is_foreign = CharacterTable(lambda character: bool(self._foreign.match(character)))
        self._han = letters_of(["Han"]) if "Han" in scripts else None
        self._hiragana = None if "Hiragana" in scripts else letters_of(["Hiragana"])

    def unreadable(self, texts: Sequence[str]) -> set[int]:
        """The positions of the texts that the model cannot read."""
        if self._reads_ascii and all(map(str.isascii, texts)):
            return set()
        joined, starts = join(texts)
        (foreign,) = self._is_foreign[points_of(joined)].nonzero()
        return {row for row in set(rows_at(foreign, starts).tolist()) if not self._reads(texts[row])}

    def _reads(self, text: str) -> bool:
        foreign, readable, han, kana = (
            # By default `regex` lets go of the GIL at every match, and then waits to get it back.
            len(letters.findall(text, concurrent=False)) if letters else 0
            for letters in (self._foreign, self._readable, self._han, self._hiragana)
        )
        if kana >= max(_MIN_KANA_OF_JAPANESE, _KANA_SHARE_OF_JAPANESE * (kana + han)):
            return readable - han >= foreign + han
        return readable + han * (_LETTERS_PER_HAN - 1) >= foreign
