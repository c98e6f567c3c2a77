"""Maps a model's raw outputs to probabilities, on rows that it has not learnt from."""

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from toxlens_training.corpus import Corpus, target_matrix
from toxlens_training.metrics import Array


def calibrate(logits: Array, corpus: Corpus, columns: list[int], toxic_rate: float) -> list[list[float]]:
    """Platt's scale and shift for each column of the validation rows' logits."""
    targets = target_matrix(corpus.validation)[:, columns]
    trust = np.array([example.trust for example in corpus.validation])
    calibration = [_platt(logits[:, 0], targets[:, 0], trust, toxic_rate)]
    for column in range(1, len(columns)):
        known = ~np.isnan(targets[:, column])
        calibration.append(_platt(logits[known, column], targets[known, column], np.ones(known.sum()), 0.0))
    return calibration


def probabilities(logits: Array, calibration: list[list[float]]) -> Array:
    scales, shifts = np.array(calibration).T
    return np.asarray(expit(logits * scales + shifts))


def _platt(logits: Array, targets: Array, weights: Array, rate: float) -> list[float]:
    positives, negatives = (weights * targets).sum(), (weights * (1 - targets)).sum()
    # Platt's smoothed targets keep a small, perfectly separated sample from giving certainty.
    smoothed = targets * (positives + 1) / (positives + 2) + (1 - targets) / (negatives + 2)
    fit = LogisticRegression(C=1e4).fit(
        np.tile(logits, 2)[:, None].astype(np.float64),
        np.repeat([1, 0], len(logits)),
        sample_weight=np.concatenate([weights * smoothed, weights * (1 - smoothed)]),
    )
    prior_shift = np.log(rate / (1 - rate) * negatives / positives) if rate else 0.0
    return [round(float(fit.coef_[0, 0]), 6), round(float(fit.intercept_[0] + prior_shift), 6)]
