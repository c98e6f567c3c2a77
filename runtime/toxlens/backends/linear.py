"""Linear models over TF-IDF of hashed n-grams.

The graph takes `buckets` and the `bounds` between texts. It gives `logits` [texts, labels], and `weights`: what each
bucket adds to the toxic logit.
"""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from toxlens.backends.base import Floats, Mapper, Reading, open_session
from toxlens.result import Span
from toxlens.text.ngrams import NgramHasher
from toxlens.text.windows import text_windows

# Words are blamed down to this share of the worst word's weight.
_BLAME_SHARE = 0.6
_SENTENCE = re.compile(r"[^\s。.!?][^。.!?]*[。.!?]?")


def worst_part(texts: Sequence[str], settings: dict[str, Any], logits_of: Callable[[Sequence[str]], Floats]) -> Floats:
    """Each text's logits. In the vector of a long text one rude sentence weighs almost nothing, so it is read in parts.

    A sentence out of its context is easily misread, and has to be clearly worse than the windows to count.
    """
    parts: list[str] = []
    penalties: list[float] = []
    firsts = []
    for text in texts:
        windows = text_windows(text, settings["window"])
        sentences = _SENTENCE.findall(text) if len(windows) > 1 else []
        firsts.append(len(parts))
        parts += windows + sentences
        penalties += [0.0] * len(windows) + [settings["sentence_penalty"]] * len(sentences)
    logits = logits_of(parts)
    if len(parts) == len(texts):
        return logits
    return np.maximum.reduceat(logits - np.array(penalties, dtype=np.float32)[:, None], firsts)


class LinearBackend:
    slice_chars = 30_000

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self._session = open_session(folder)
        self._hasher = NgramHasher(**settings["ngrams"])
        self._settings = settings

    def read(self, texts: Sequence[str], spread: Mapper) -> Reading:
        return Reading(worst_part(texts, self._settings, self._logits), lambda row: self._blame(texts[row]))

    def _logits(self, parts: Sequence[str]) -> Floats:
        buckets, bounds = self._hasher.rows(parts)
        logits: Floats = self._session.run(["logits"], {"buckets": buckets, "bounds": bounds})[0]
        return logits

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
