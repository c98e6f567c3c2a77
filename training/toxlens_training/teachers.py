"""Soft labels from other bundles, kept on disk so that students are cheap to try."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit, logit
from tqdm import tqdm

from toxlens.result import CATEGORIES, Result
from toxlens.scorer import Scorer
from toxlens_training.metrics import Array

_TEXTS_AT_ONCE = 5_000
_SUREST = 1e-4


def soft_labels(texts: Sequence[str], teachers: Mapping[str, float]) -> Array:
    """[texts, labels]: the weighted mean logit of the teachers that can judge each; NaN where none can."""
    logits = np.stack([logit(_scores(Scorer(name), texts).clip(_SUREST, 1 - _SUREST)) for name in teachers])
    weights = np.array(list(teachers.values()))[:, None, None] * ~np.isnan(logits)
    with np.errstate(invalid="ignore"):
        return np.asarray(expit(np.nansum(logits * weights, axis=0) / weights.sum(axis=0)))


def _scores(teacher: Scorer, texts: Sequence[str]) -> Array:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "toxlens" / "soft-labels"
    folder.mkdir(parents=True, exist_ok=True)
    parts = []
    for start in tqdm(range(0, len(texts), _TEXTS_AT_ONCE), f"labels from {teacher.name}", disable=None):
        part = texts[start : start + _TEXTS_AT_ONCE]
        path = folder / f"{teacher.version}-{hashlib.sha256(ascii(part).encode()).hexdigest()[:16]}.npy"
        if not path.exists():
            partial = path.with_suffix(".partial.npy")
            np.save(partial, np.array([_row(result) for result in teacher.score_many(part)], dtype=np.float32))
            partial.replace(path)
        parts.append(np.load(path))
    return np.concatenate(parts)


def _row(result: Result) -> list[float | None]:
    return [result.score, *(result.categories.get(category) for category in CATEGORIES)]
