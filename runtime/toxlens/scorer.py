"""Texts in, results out: the one path that every interface takes."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from typing import Any

import numpy as np
import numpy.typing as npt

from toxlens.backends import load_backend
from toxlens.backends.base import Floats, Mapper
from toxlens.bundle import damaged, find_bundle, read_manifest
from toxlens.errors import BundleError, NotTextError, TextTooLongError
from toxlens.limits import MAX_TEXT_CHARS
from toxlens.result import Result, Span, results_of
from toxlens.text.preparation import PREPARATIONS
from toxlens.text.scripts import ScriptCheck
from toxlens.text.spans import locate

# What a text costs before its first character, in characters.
_TEXT_OVERHEAD = 30


class Scorer:
    """Scores texts with one bundle. Thread-safe, and pickles by reference to its bundle.

    `model` is `"xlmr"`, `"svm"` or a bundle folder. `threads` defaults to every core that the process may use.
    Raises `ModelNotFoundError` or `BundleError`; it never switches to another model.
    """

    def __init__(self, model: str | os.PathLike[str] = "xlmr", threads: int | None = None) -> None:
        if threads is not None and threads < 1:
            raise ValueError(f"threads must be at least 1, not {threads}")
        self.folder = find_bundle(model)
        manifest = read_manifest(self.folder)
        self.name = manifest.name
        self.version = manifest.version
        self.threshold = manifest.threshold
        self.categories = tuple(manifest.categories)
        self.threads = threads or os.process_cpu_count() or 1
        self._chosen_threads = threads
        try:
            self._scales, self._shifts = np.array(manifest.calibration).T
            self._preparation = PREPARATIONS[manifest.preparation]
            self._scripts = ScriptCheck(manifest.scripts)
            self._backend = load_backend(self.folder, manifest)
            self.slice_chars = self._backend.slice_chars
            self._score(["ready"], map)
        except BundleError:
            raise
        except Exception as error:  # onnxruntime and tokenizers raise bare Exceptions.
            raise damaged(self.folder, f"it does not run ({error})") from error

    def score(self, text: str) -> Result:
        """Scores one text. Raises `NotTextError` or `TextTooLongError`."""
        _check(text, "the text")
        return self._score([text], self._spread)[0]

    def score_many(self, texts: Iterable[str]) -> list[Result]:
        """Scores any iterable of strings on every core, in order. A bad item's error gives its position."""
        slices = list(self._slices(_checked(texts)))
        if len(slices) == 1:
            return self._score(slices[0], self._spread)
        return [result for results in self._spread(lambda part: self._score(part, map), slices) for result in results]

    def score_batch(self, texts: Iterable[str]) -> list[Result]:
        """As `score_many`, on the calling thread alone, for callers that schedule the work themselves."""
        return [result for part in self._slices(_checked(texts)) for result in self._score(part, map)]

    def __reduce__(self) -> tuple[Any, ...]:
        from toxlens.reference import reference_to

        return reference_to(self, self._chosen_threads)

    def __repr__(self) -> str:
        return f"<Scorer {self.name} {self.version}>"

    def _slices(self, texts: list[str]) -> Iterator[list[str]]:
        start = size = 0
        for end, text in enumerate(texts, 1):
            size += len(text) + _TEXT_OVERHEAD
            if size >= self.slice_chars or end == len(texts):
                yield texts[start:end]
                start, size = end, 0

    def _spread(self, work: Callable[[Any], Any], items: Sequence[Any]) -> Iterable[Any]:
        if len(items) < 2 or self.threads == 1:
            return map(work, items)
        # A pool for each call: one that outlived it would hang in a forked child.
        pool = ThreadPoolExecutor(min(self.threads, len(items)), "toxlens")
        try:
            return list(pool.map(work, items))
        finally:
            pool.shutdown(cancel_futures=True)

    def _score(self, texts: Sequence[str], spread: Mapper) -> list[Result]:
        prepared = self._preparation.apply_many(texts)
        unreadable = self._scripts.unreadable(prepared)
        rows = [row for row, text in enumerate(prepared) if text.strip() and row not in unreadable]
        scores = np.zeros((len(texts), 1 + len(self.categories)))
        spans: list[tuple[Span, ...]] = [()] * len(texts)
        if rows:
            reading = self._backend.read([prepared[row] for row in rows], spread)
            scores[rows] = calibrated = self._calibrate(reading.logits)
            if toxic := (calibrated[:, 0] >= self.threshold).nonzero()[0].tolist():
                marked = [rows[index] for index in toxic]
                sent, read = [texts[row] for row in marked], [prepared[row] for row in marked]
                for row, found in zip(marked, locate(reading.blame(toxic), read, sent, self._preparation), strict=True):
                    spans[row] = found
        results = self._results(scores, spans)
        for row in unreadable:
            results[row] = Result(None, None, {}, (), self.name, self.version, False)
        return results

    def _calibrate(self, logits: Floats) -> npt.NDArray[np.float64]:
        if not np.isfinite(logits).all():
            raise damaged(self.folder, "its scores are not numbers")
        scores: npt.NDArray[np.float64] = 0.5 + 0.5 * np.tanh(0.5 * (logits * self._scales + self._shifts))
        return scores.round(6)

    def _results(self, scores: npt.NDArray[np.float64], spans: list[tuple[Span, ...]]) -> list[Result]:
        columns = scores.T.tolist()
        categories: list[dict[str, float]] = [{} for _ in spans]
        for name, column in zip(self.categories, columns[1:], strict=True):
            for named, score in zip(categories, column, strict=True):
                named[name] = score
        toxic = [score >= self.threshold for score in columns[0]]
        return results_of(columns[0], toxic, categories, spans, repeat(self.name), repeat(self.version), repeat(True))


def _check(text: object, where: str) -> None:
    if not isinstance(text, str):
        raise NotTextError(f"{where} is {type(text).__name__}, not a string")
    if len(text) > MAX_TEXT_CHARS:
        raise TextTooLongError(f"{where} has {len(text):,} characters; the limit is {MAX_TEXT_CHARS:,}")


def _checked(texts: Iterable[str]) -> list[str]:
    # Iterating these gives characters, keys or column names, which would be scored without complaint.
    if isinstance(texts, str | bytes | Mapping) or getattr(texts, "ndim", 1) != 1:
        raise NotTextError(f"expected a list or one column of texts, not a {type(texts).__name__}")
    listed = list(texts)
    for position, text in enumerate(listed):
        if not isinstance(text, str) or len(text) > MAX_TEXT_CHARS:
            _check(text, f"the text at position {position}")
    return listed
