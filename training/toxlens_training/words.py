"""English and Chinese text as words."""

import regex
import rjieba

from toxlens.result import Span
from toxlens.text.preparation import fold

HAN = regex.compile(r"\p{Han}")
_LATIN = regex.compile(r"\p{Latin}")
_LETTERS_PER_HAN = 2
# A link is one word, and so are "don't" and "f*ck".
_LETTERS = r"[[\p{L}\p{N}\p{M}]--\p{Han}]+"
_WORD = regex.compile(rf"(\p{{Han}}+)|https?://[!-~]+|{_LETTERS}(?:['’*@$-]+{_LETTERS})*", regex.V1)


def word_spans(text: str) -> list[Span]:
    spans = []
    for match in _WORD.finditer(text):
        # The segmenter's dictionary is Simplified. Folding Han keeps its length.
        simplified = fold(match[1] or "")
        if len(simplified) != len(match[0]):
            spans.append(match.span())
            continue
        start = match.start()
        for word in rjieba.cut(simplified):
            spans.append((start, start + len(word)))
            start += len(word)
    return spans


def language_of(text: str) -> str:
    """`en` or `zh` by its script, or empty for neither."""
    han, latin = len(HAN.findall(text)), len(_LATIN.findall(text))
    if han * _LETTERS_PER_HAN > latin:
        return "zh"
    return "en" if latin else ""
