"""A linear SVM on TF-IDF of hashed word and character n-grams."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from tqdm import tqdm

from toxlens.text.ngrams import NgramHasher
from toxlens_training.checkpoint import WEIGHTS
from toxlens_training.corpus import Example, target_matrix
from toxlens_training.metrics import Array
from toxlens_training.run import Fitted, Job

_TEXTS_AT_ONCE = 500


@dataclass(frozen=True)
class Settings:
    word_orders: list[int] = field(default_factory=lambda: [1, 2])
    character_orders: list[int] = field(default_factory=lambda: [3, 4, 5])
    bits: int = 18
    """The model has 2 ** bits buckets."""
    c: float = 0.5
    """The inverse strength of regularisation."""


@dataclass(frozen=True)
class LinearModel:
    """What a linear checkpoint holds."""

    idf: Array
    coefficients: Array
    """[buckets, labels]"""
    intercepts: Array

    def decision_function(self, presence: Any) -> Array:
        return np.asarray(normalize(presence @ sparse.diags(self.idf)) @ self.coefficients + self.intercepts)

    def save(self, folder: Path) -> None:
        arrays = {name: np.ascontiguousarray(array, dtype=np.float32) for name, array in vars(self).items()}
        save_file(arrays, folder / WEIGHTS)

    @classmethod
    def load(cls, folder: Path) -> "LinearModel":
        return cls(**load_file(folder / WEIGHTS))


def presence_matrix(hasher: NgramHasher, texts: Sequence[str]) -> Any:
    """Which buckets each text has. Repeats do not count, so padding a comment with one word cannot drown it."""
    parts = []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        buckets, bounds = hasher.rows(texts[start : start + _TEXTS_AT_ONCE])
        content = (np.ones(len(buckets), dtype=np.float32), buckets.astype(np.int32), bounds.astype(np.int32))
        parts.append(sparse.csr_matrix(content, shape=(len(bounds) - 1, 1 << hasher.bits)))
    return sparse.vstack(parts, format="csr")


def fit(job: Job, settings: Settings) -> Fitted:
    hasher = NgramHasher(settings.word_orders, settings.character_orders, settings.bits)
    examples = job.corpus.training
    tfidf = TfidfTransformer()
    features = tfidf.fit_transform(presence_matrix(hasher, [example.text for example in examples]))
    targets = target_matrix(examples)
    source_weights = np.array([job.corpus.sources[example.source].weight for example in examples])
    machines = []
    for column in tqdm(job.columns, "labels", disable=None):
        weights = source_weights * (_trust(examples) if column == 0 else 1.0)
        machines.append(_fit_label(features, targets[:, column], weights, settings, job.recipe.seed))
    model = LinearModel(
        tfidf.idf_,
        np.stack([machine.coef_[0] for machine in machines], axis=1),
        np.array([machine.intercept_[0] for machine in machines]),
    )
    model.save(job.folder)
    logits = model.decision_function(presence_matrix(hasher, [example.text for example in job.corpus.validation]))
    return Fitted("linear", {"ngrams": asdict(hasher)}, logits, job.corpus.scripts())


def _trust(examples: Sequence[Example]) -> Array:
    return np.array([example.trust for example in examples])


def _fit_label(features: Any, targets: Array, weights: Array, settings: Settings, seed: int) -> Any:
    # A soft target counts by how sure it is; an unknown one not at all.
    weights = np.nan_to_num(weights * np.abs(2 * targets - 1))
    rows = np.flatnonzero(weights)
    machine = LinearSVC(C=settings.c, tol=0.01, dual=True, random_state=seed)
    return machine.fit(features[rows], targets[rows] >= 0.5, sample_weight=weights[rows])
