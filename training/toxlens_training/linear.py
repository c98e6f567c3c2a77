"""A linear SVM or a logistic regression, on TF-IDF of hashed word and character n-grams."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from tqdm import tqdm

from toxlens.backends.linear import worst_part
from toxlens.text.ngrams import NgramHasher
from toxlens.text.windows import text_windows
from toxlens_training.checkpoint import WEIGHTS
from toxlens_training.corpus import Example, target_matrix
from toxlens_training.metrics import Array
from toxlens_training.recipe import Recipe, TrainingError
from toxlens_training.run import Fitted, Job

_TEXTS_AT_ONCE = 500
_USUAL_C = {"svm": 0.5, "lr": 10.0}
# About 2 in calibrated logits, on each kind's own scale.
_SENTENCE_PENALTY = {"svm": 0.7, "lr": 2.0}
_LEAST_SCALE = 0.25
_BITS = range(8, 25)
_MIN_WINDOW = 64


@dataclass(frozen=True)
class Settings:
    word_orders: list[int] = field(default_factory=lambda: [1, 2])
    character_orders: list[int] = field(default_factory=lambda: [3, 4, 5])
    bits: int = 18
    """The model has 2 ** bits buckets."""
    window: int = 250
    """A long text is read in windows of about this many bytes."""
    c: float = 0.0
    """The inverse strength of regularisation; 0 takes what suits the kind."""

    ratio_scaling: bool = False
    """Whether n-grams whose frequency differs between the classes are regularised less."""
    ignore_unseen: bool = False
    """Whether n-grams that training never met are all but left out of a text's length, as with a fixed vocabulary."""

    def __post_init__(self) -> None:
        # A text without any feature would have no length to be divided by.
        if 1 not in self.word_orders:
            raise TrainingError("'word_orders' must include 1")
        if min(self.word_orders) < 1 or min(self.character_orders, default=2) < 2:
            raise TrainingError("'word_orders' start at 1, and 'character_orders' at 2")
        if self.window < _MIN_WINDOW:
            raise TrainingError(f"'window' must be at least {_MIN_WINDOW}")
        if self.bits not in _BITS:
            raise TrainingError(f"'bits' must be from {_BITS[0]} to {_BITS[-1]}")


@dataclass(frozen=True)
class LinearModel:
    """What a linear checkpoint holds."""

    idf: Array
    coefficients: Array
    """[buckets, labels]"""
    intercepts: Array

    def logits(self, texts: Sequence[str], settings: dict[str, Any]) -> Array:
        """Of prepared texts, as the runtime reads them with these bundle settings."""

        hasher, weights, squares = NgramHasher(**settings["ngrams"]), self.coefficients * self.idf[:, None], self.idf**2

        def of_parts(parts: Sequence[str]) -> Array:
            # A slice at a time, since a large table's matrix would fill the memory.
            slices = _presence_slices(hasher, parts)
            logits = [rows @ weights / np.sqrt(rows @ squares).clip(min=1)[:, None] for rows in slices]
            return np.asarray(np.concatenate(logits) + self.intercepts)

        return worst_part(texts, settings, of_parts)

    def save(self, folder: Path) -> None:
        arrays = {name: np.ascontiguousarray(array, dtype=np.float32) for name, array in vars(self).items()}
        save_file(arrays, folder / WEIGHTS)

    @classmethod
    def load(cls, folder: Path) -> LinearModel:
        return cls(**load_file(folder / WEIGHTS))


def presence_matrix(hasher: NgramHasher, texts: Sequence[str]) -> Any:
    """Which buckets each text has. Repeats do not count, so padding a comment with one word cannot drown it."""
    return sparse.vstack(list(_presence_slices(hasher, texts)), format="csr")


def _presence_slices(hasher: NgramHasher, texts: Sequence[str]) -> Iterator[Any]:
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        buckets, bounds = hasher.rows(texts[start : start + _TEXTS_AT_ONCE])
        content = (np.ones(len(buckets), dtype=np.float32), buckets.astype(np.int32), bounds.astype(np.int32))
        yield sparse.csr_matrix(content, shape=(len(bounds) - 1, 1 << hasher.bits))


def fit(job: Job, settings: Settings) -> Fitted:
    hasher = NgramHasher(settings.word_orders, settings.character_orders, settings.bits)
    examples = _clean_in_windows(job.corpus.training, settings.window)
    tfidf = TfidfTransformer()
    features = tfidf.fit_transform(presence_matrix(hasher, [example.text for example in examples]))
    targets = target_matrix(examples)
    source_weights = np.array([job.corpus.sources[example.source].weight for example in examples])
    machines = []
    for column in tqdm(job.columns, "labels", disable=None):
        weights = source_weights * (_trust(examples) if column == 0 else 1.0)
        machines.append(_fit_label(features, targets[:, column], weights, settings, job.recipe))
    model = LinearModel(
        # Not 0, since a text may have no others.
        np.where(features.getnnz(axis=0), tfidf.idf_, 1) if settings.ignore_unseen else tfidf.idf_,
        np.stack([machine.coef_[0] for machine in machines], axis=1),
        np.array([machine.intercept_[0] for machine in machines]),
    )
    model.save(job.folder)
    reading = {
        "ngrams": asdict(hasher),
        "window": settings.window,
        "sentence_penalty": _SENTENCE_PENALTY[job.recipe.kind],
    }
    logits = model.logits([example.text for example in job.corpus.validation], reading)
    return Fitted("linear", reading, logits, job.corpus.scripts())


def _clean_in_windows(examples: Sequence[Example], size: int) -> list[Example]:
    """Every window of a clean text is clean. Which window of a toxic one is to blame is unknown, so it stays whole."""
    return [
        replace(example, text=window)
        for example in examples
        for window in ([example.text] if example.toxic else text_windows(example.text, size))
    ]


def _trust(examples: Sequence[Example]) -> Array:
    return np.array([example.trust for example in examples])


def _fit_label(features: Any, targets: Array, weights: Array, settings: Settings, recipe: Recipe) -> Any:
    # A soft target counts by how sure it is; an unknown one not at all.
    weights = np.nan_to_num(weights * np.abs(2 * targets - 1))
    rows = np.flatnonzero(weights)
    c = settings.c or _USUAL_C[recipe.kind]
    if recipe.kind == "svm":
        machine = LinearSVC(C=c, tol=0.01, dual=True, random_state=recipe.seed)
    else:
        # With this many features, the default solver is several times slower.
        machine = LogisticRegression(alpha=1 / c, solver="newton-cg", tol=1e-5)
    features, toxic, weights = features[rows], targets[rows] >= 0.5, weights[rows]
    scales = _ratio_scales(features, toxic, weights) if settings.ratio_scaling else np.ones(features.shape[1])
    features.data *= scales.astype(np.float32)[features.indices]
    machine.fit(features, toxic, sample_weight=weights)
    # Folded into the coefficients, so that scoring needs nothing new.
    machine.coef_ *= scales
    return machine


def _ratio_scales(features: Any, toxic: Array, weights: Array) -> Array:
    """Naive Bayes's log-count ratios, as in Wang and Manning's NB-SVM."""
    counts = [features.sign().T @ (weights * side) for side in (toxic, ~toxic)]
    # One prior rate for both classes. Adding 1 to each count would make every rare n-gram look like the smaller class.
    prior = 1 / min(count.sum() for count in counts)
    in_toxic, in_clean = (count / count.sum() + prior for count in counts)
    return np.asarray(np.abs(np.log(in_toxic / in_clean)) + _LEAST_SCALE)
