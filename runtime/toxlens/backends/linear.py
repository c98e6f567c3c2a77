"""Linear models over TF-IDF of hashed n-grams.

The graph takes `buckets` and the `bounds` between texts. It gives `logits` [texts, labels], and `weights`: what each
bucket adds to the toxic logit.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from toxlens.backends.base import Mapper, Reading, open_session
from toxlens.result import Span
from toxlens.text.ngrams import NgramHasher

# Words are blamed down to this share of the worst word's weight.
_BLAME_SHARE = 0.6


class LinearBackend:
    slice_chars = 30_000

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self._session = open_session(folder)
        self._hasher = NgramHasher(**settings["ngrams"])

    def read(self, texts: Sequence[str], spread: Mapper) -> Reading:
        buckets, bounds = self._hasher.rows(texts)
        (logits,) = self._session.run(["logits"], {"buckets": buckets, "bounds": bounds})
        return Reading(logits, lambda row: self._blame(texts[row]))

    def _blame(self, text: str) -> list[Span]:
        padded = f" {text} "
        found = self._hasher.occurrences(padded, np.zeros(len(padded), dtype=np.int64))
        (weights,) = self._session.run(["weights"], {"buckets": found.buckets, "bounds": np.zeros(2, dtype=np.int64)})
        # Each n-gram shares its weight among the words that it touches.
        first = np.searchsorted(found.word_ends, found.starts, side="right")
        after = np.searchsorted(found.word_starts, found.ends)
        shares = weights / (after - first)
        size = len(found.word_starts) + 1
        blame = np.cumsum(np.bincount(first, shares, size) - np.bincount(after, shares, size))[:-1]
        words = np.flatnonzero(blame >= min(_BLAME_SHARE * blame.max(), blame.max()))
        return list(zip((found.word_starts[words] - 1).tolist(), (found.word_ends[words] - 1).tolist(), strict=True))
