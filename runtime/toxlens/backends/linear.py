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
from toxlens.text.joined import Indices
from toxlens.text.ngrams import NgramHasher
from toxlens.text.windows import text_windows

# Words are blamed down to this share of the worst word's weight.
_BLAME_SHARE = 0.6
# Shares are whole numbers of these parts, so that running totals are exact whatever came before.
_PARTS_OF_A_WEIGHT = 720_720
_SENTENCES = re.compile(r"[^\s。.!?][^。.!?]*[。.!?]?")
# Chinese often runs on without a full stop. A comma or a space ends a clause, unless the space parts Latin words.
_CLAUSES = re.compile(r"[^\s。.!?,]+(?:(?<=[!-~]) (?=[!-~])[^\s。.!?,]+)*[。.!?,]?")

_WINDOW, _CHINESE_WINDOW, _SENTENCE, _CLAUSE = range(4)
# By kind of part, as shares of the bundle's `sentence_penalty`. Out of context a sentence is easily misread, and has to
# be clearly worse than the windows to count. Chinese windows pay for the false alarms that clauses add.
_PENALTIES = np.array([0, 0.1, 1, 0.5], dtype=np.float32)


def worst_part(texts: Sequence[str], settings: dict[str, Any], logits_of: Callable[[Sequence[str]], Floats]) -> Floats:
    """Each text's logits. In a long text's vector one rude sentence weighs almost nothing, so it is read in parts."""
    size = settings["window"]
    parts: list[str] = []
    kinds = bytearray()
    counts = np.ones(len(texts), dtype=np.int64)
    done = 0
    for row in [row for row, text in enumerate(texts) if len(text.encode()) > size]:
        parts += texts[done:row]
        kinds += bytes([_WINDOW]) * (row - done)
        first = len(parts)
        for kind, of_kind in _parts(texts[row], size).items():
            parts += of_kind
            kinds += bytes([kind]) * len(of_kind)
        counts[row], done = len(parts) - first, row + 1
    if not parts:
        return logits_of(texts)
    logits = logits_of([*parts, *texts[done:]])
    kind_of_part = np.frombuffer(kinds + bytes([_WINDOW]) * (len(texts) - done), dtype=np.uint8)
    penalties = _PENALTIES[kind_of_part] * settings["sentence_penalty"]
    # A few characters score high on one unpleasant word, so a clause goes halfway to its highest category.
    clauses = kind_of_part == _CLAUSE
    doubt = logits[clauses, 0] - logits[clauses, 1:].max(axis=1, initial=-np.inf)
    penalties[clauses] = np.maximum(penalties[clauses] + doubt / 2, 0)
    return np.asarray(np.maximum.reduceat(logits - penalties[:, None], counts.cumsum() - counts))


def _parts(text: str, size: int) -> dict[int, list[str]]:
    windows = text_windows(text, size)
    if len(windows) == 1:
        return {_WINDOW: windows}
    sentences = _SENTENCES.findall(text)
    if len(text.encode()) <= 2 * len(text):
        return {_WINDOW: windows, _SENTENCE: sentences}
    return {_CHINESE_WINDOW: windows, _SENTENCE: sentences, _CLAUSE: _CLAUSES.findall(text)}


class LinearBackend:
    slice_chars = 30_000

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self._session = open_session(folder)
        self._hasher = NgramHasher(**settings["ngrams"])
        self._settings = settings

    def read(self, texts: Sequence[str], spread: Mapper) -> Reading:
        return Reading(
            worst_part(texts, self._settings, self._logits), lambda rows: self._blame([texts[row] for row in rows])
        )

    def _logits(self, parts: Sequence[str]) -> Floats:
        buckets, bounds = self._hasher.rows(parts)
        logits: Floats = self._session.run(["logits"], {"buckets": buckets, "bounds": bounds})[0]
        return logits

    def _blame(self, texts: Sequence[str]) -> tuple[Indices, Indices]:
        found = self._hasher.occurrences(texts)
        (weights,) = self._session.run(["weights"], {"buckets": found.buckets, "bounds": np.zeros(2, dtype=np.int64)})
        # Each n-gram shares its weight among the words that it touches.
        first = np.searchsorted(found.word_ends, found.starts, side="right")
        after = np.searchsorted(found.word_starts, found.ends)
        shares = np.rint(weights * (_PARTS_OF_A_WEIGHT / (after - first)))
        size = len(found.word_starts) + 1
        blame = np.cumsum(np.bincount(first, shares, size) - np.bincount(after, shares, size))[:-1]
        rows = found.row_of_position[found.word_starts]
        worst = np.maximum.reduceat(blame, rows.searchsorted(np.arange(len(texts))))
        blamed = blame >= np.minimum(_BLAME_SHARE * worst, worst)[rows]
        return found.word_starts[blamed], found.word_ends[blamed]
