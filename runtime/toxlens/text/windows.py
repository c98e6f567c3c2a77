"""Cuts a long text into windows that a model can read."""

import math

_OVERLAP_SHARE = 8
_LONGEST_WORD = 16


def window_starts(length: int, size: int, overlap: int) -> list[int]:
    """The fewest evenly spaced windows that cover everything, each full, so that none is a scrap without context."""
    if length <= size:
        return [0]
    steps = math.ceil((length - size) / (size - overlap))
    return [step * (length - size) // steps for step in range(steps + 1)]


def text_windows(text: str, size: int) -> list[str]:
    """Non-blank windows of about `size` bytes, which hold about as much in Chinese as in English."""
    characters = size if text.isascii() else size * len(text) // len(text.encode())
    if len(text) <= characters:
        return [text]
    windows = []
    for start in window_starts(len(text), characters, characters // _OVERLAP_SHARE):
        # Half a word can be another word, so each end moves to a space if one is near.
        begin = text.rfind(" ", max(start - _LONGEST_WORD, 0), start + 1)
        end = text.find(" ", start + characters, start + characters + _LONGEST_WORD)
        windows.append(text[start if begin < 0 else begin : start + characters if end < 0 else end])
    return [window for window in windows if window.strip()]
