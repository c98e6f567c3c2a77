"""Turns the pieces that a model blames into whole words of the text as it was sent."""

from collections.abc import Iterable

import numpy as np
import numpy.typing as npt

from toxlens.result import Span

# Scripts before this point separate their words with spaces.
_FIRST_UNSPACED = "\u2e80"


def _in_word(character: str) -> bool:
    return character.isalnum() and character < _FIRST_UNSPACED


def locate(pieces: Iterable[Span], prepared: str, origins: npt.NDArray[np.intp]) -> tuple[Span, ...]:
    """`pieces` are in order and index `prepared`. Words with only spaces between them become one span."""
    words: list[Span] = []
    for start, end in pieces:
        if words and end <= words[-1][1]:
            continue
        piece = prepared[start:end]
        start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
        if start >= end:
            continue
        while start > 0 and _in_word(prepared[start]) and _in_word(prepared[start - 1]):
            start -= 1
        while end < len(prepared) and _in_word(prepared[end - 1]) and _in_word(prepared[end]):
            end += 1
        if words and prepared[words[-1][1] : start] in ("", " "):
            start = words.pop()[0]
        words.append((start, end))

    spans: list[Span] = []
    for start, end in words:
        start, end = int(origins[start]), int(origins[end - 1]) + 1
        # One character as sent can be several prepared words.
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, end))
    return tuple(spans)
