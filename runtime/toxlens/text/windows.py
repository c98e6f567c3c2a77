"""Cuts a long run of tokens into windows that a model can read."""

import math


def window_starts(length: int, size: int, overlap: int) -> list[int]:
    """The fewest evenly spaced windows that cover everything, each full, so that none is a scrap without context."""
    if length <= size:
        return [0]
    steps = math.ceil((length - size) / (size - overlap))
    return [step * (length - size) // steps for step in range(steps + 1)]
