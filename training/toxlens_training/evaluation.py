"""Measures a bundle on labelled rows, through the same `Scorer` that users call."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from tqdm import tqdm

from toxlens.errors import ToxlensError
from toxlens.result import CATEGORIES, Result, Span
from toxlens.scorer import Scorer
from toxlens_training.labelled import Labelled
from toxlens_training.metrics import Array, measure

_ROWS_AT_ONCE = 1_000
_RESAMPLES = 500
_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Scored:
    """Rows beside their results. An unsupported text is not marked, so it counts as a score of 0."""

    rows: Sequence[Labelled]
    results: Sequence[Result]
    threshold: float
    toxic: Array
    scores: Array
    weights: Array

    def subset(self, indices: Sequence[int]) -> Scored:
        rows, results = [self.rows[at] for at in indices], [self.results[at] for at in indices]
        return Scored(rows, results, self.threshold, self.toxic[indices], self.scores[indices], self.weights[indices])

    def with_obscene(self) -> Scored:
        """For data that counts all swearing as toxic: the larger of the two scores."""
        obscene = [result.categories.get("obscene", 0.0) for result in self.results]
        return replace(self, scores=np.maximum(self.scores, obscene))


def score_rows(scorer: Scorer, rows: Sequence[Labelled], *, with_obscene: bool = False) -> Scored:
    results: list[Result] = []
    with tqdm(total=len(rows), unit=" rows", disable=None, leave=False) as bar:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            results += scorer.score_many(row.text for row in rows[start : start + _ROWS_AT_ONCE])
            bar.update(len(results) - bar.n)
    try:
        weights = np.array([float(row.cells.get("weight", 1)) for row in rows])
    except ValueError as error:
        raise ToxlensError(f"the column 'weight' must hold numbers: {error}") from error
    toxic, scores = np.array([row.toxic >= 0.5 for row in rows]), np.array([result.score or 0.0 for result in results])
    scored = Scored(rows, results, scorer.threshold, toxic, scores, weights)
    return scored.with_obscene() if with_obscene else scored


def groups_of(scored: Scored, column: str) -> dict[str, Scored]:
    members = defaultdict(list)
    for at, row in enumerate(scored.rows):
        members[row.cells[column]].append(at)
    return {value: scored.subset(indices) for value, indices in sorted(members.items())}


def figures_of(scored: Scored, *, intervals: bool = False) -> dict[str, Any]:
    overlaps = np.array(
        [_span_f1(row.spans, result.spans) for row, result in zip(scored.rows, scored.results, strict=True)]
    )

    def on(rows: Array) -> dict[str, float]:
        figures = measure(scored.toxic[rows], scored.scores[rows], scored.threshold, scored.weights[rows])
        if not np.isnan(overlaps[rows]).all():
            figures["span_f1"] = float(np.nanmean(overlaps[rows]))
        return figures

    size = len(scored.rows)
    measured = on(np.arange(size))
    figures: dict[str, Any] = {"rows": size, **measured}
    figures["unsupported"] = sum(not result.supported for result in scored.results)
    figures["calibration_error"] = _calibration_error(scored)
    figures["category_auc"] = _category_aucs(scored)
    if intervals:
        chance = np.random.default_rng(0)
        resampled = [on(chance.integers(size, size=size)) for _ in range(_RESAMPLES)]
        figures["intervals"] = {
            name: np.percentile([sample[name] for sample in resampled if name in sample], [2.5, 97.5]).tolist()
            for name in measured
        }
    return figures


def _span_f1(expected: Sequence[Span] | None, found: Sequence[Span]) -> float:
    """Over character offsets, as in SemEval-2021 Task 5."""
    if expected is None:
        return np.nan
    wanted, marked = ({at for start, end in spans for at in range(start, end)} for spans in (expected, found))
    return 2 * len(wanted & marked) / (len(wanted) + len(marked)) if wanted or marked else 1.0


def _calibration_error(scored: Scored) -> float:
    bins = np.minimum(scored.scores * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    return float(
        np.abs(np.bincount(bins, scored.weights * (scored.scores - scored.toxic))).sum() / scored.weights.sum()
    )


def _category_aucs(scored: Scored) -> dict[str, float]:
    aucs = {}
    for at, category in enumerate(CATEGORIES):
        pairs = [
            (row.categories[at], result.categories.get(category, np.nan))
            for row, result in zip(scored.rows, scored.results, strict=True)
        ]
        known = np.array(pairs)[~np.isnan(pairs).any(axis=1)]
        if len(set(known[:, 0] >= 0.5)) == 2:
            aucs[category] = measure(known[:, 0] >= 0.5, known[:, 1], scored.threshold)["auc"]
    return aucs
