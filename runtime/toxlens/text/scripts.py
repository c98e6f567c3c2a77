"""Decides whether a text is mostly in scripts that a model reads."""

from collections.abc import Sequence

import regex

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


def letters_of(scripts: Sequence[str], *, negate: bool = False) -> "regex.Pattern[str]":
    """Matches each letter of these scripts, or each letter of any other."""
    members = "".join(rf"\p{{Script={script}}}" for script in scripts)
    return regex.compile(rf"[\p{{L}}{'--' if negate else '&&'}[{members}]]", regex.V1)


class ScriptCheck:
    def __init__(self, scripts: Sequence[str]) -> None:
        readable = [*scripts, *(other for script in scripts for other in _COMPANIONS.get(script, []))]
        self._reads_ascii = "Latin" in scripts
        self._readable = letters_of(readable)
        self._foreign = letters_of([*readable, *_NEUTRAL], negate=True)
        self._han = letters_of(["Han"]) if "Han" in scripts else None
        self._hiragana = None if "Hiragana" in scripts else letters_of(["Hiragana"])

    def reads(self, text: str) -> bool:
        if text.isascii() and self._reads_ascii:
            return True
        foreign = len(self._foreign.findall(text))
        if not foreign:
            return True
        readable = len(self._readable.findall(text))
        han = len(self._han.findall(text)) if self._han else 0
        kana = len(self._hiragana.findall(text)) if self._hiragana else 0
        if kana >= max(_MIN_KANA_OF_JAPANESE, _KANA_SHARE_OF_JAPANESE * (kana + han)):
            return readable - han >= foreign + han
        return readable + han * (_LETTERS_PER_HAN - 1) >= foreign
