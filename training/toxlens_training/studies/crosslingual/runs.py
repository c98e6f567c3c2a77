"""One training of one model, and the logits that it leaves behind."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from toxlens_training.metrics import Array
from toxlens_training.studies.crosslingual.design import Model
from toxlens_training.studies.results import Results

FOLDS = 3
SCORED = ("posts", "test", "unlabelled")

Key = tuple[str, int, str]


@dataclass(frozen=True)
class Run:
    model: Model
    seed: int = 0
    fold: int | None = None
    """The posts that are held out. None trains on all, and scores the test."""

    @property
    def key(self) -> Key:
        return self.model.name, self.seed, "all" if self.fold is None else str(self.fold)

    @property
    def name(self) -> str:
        return "-".join(map(str, self.key))

    def needs(self) -> Iterator[Run]:
        if self.model.start:
            yield Run(self.model.start)
        for teacher in self.model.teachers:
            yield from cross_validation(teacher)  # To calibrate it.
            yield Run(teacher, self.seed, self.fold)


def cross_validation(model: Model, seed: int = 0) -> list[Run]:
    return [Run(model, seed, fold) for fold in range(FOLDS)]


class Logits:
    """Of every finished run, so that thresholds and comparisons need no training."""

    def __init__(self, path: Path) -> None:
        self._table = Results(path, ["model", "seed", "fold"], ["seconds", *SCORED])

    def has(self, *runs: Run) -> bool:
        return all(self._table.done(*run.key) for run in runs)

    def of(self, run: Run, scored: str) -> Array:
        key = tuple(map(str, run.key))
        row = next(row for row in self._table.rows if (row["model"], row["seed"], row["fold"]) == key)
        return np.array(row[scored].split(), dtype=np.float64)

    def save(self, run: Run, logits: dict[str, Array], seconds: float) -> None:
        cells = {name: " ".join(f"{logit:.3f}" for logit in logits.get(name, ())) for name in SCORED}
        model, seed, fold = run.key
        self._table.save(model=model, seed=seed, fold=fold, seconds=round(seconds), **cells)
