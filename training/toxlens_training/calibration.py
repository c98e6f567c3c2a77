"""Maps a model's raw outputs to probabilities and verdicts, on rows that it has not learnt from."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from toxlens_training.corpus import Example, target_matrix
from toxlens_training.metrics import Array

_THRESHOLDS = np.arange(2, 91) / 100
# In log-odds. F1 on a few hundred toxic rows is jagged, and its highest tooth is luck.
_BLUR = 0.3
# Flagged comments for each toxic one. Without a limit, a weak model gets its best F1 by flagging everything.
_MOST_FLAGGED = 1.2


def calibrate(logits: Array, held_out: Sequence[Example], columns: list[int], toxic_rate: float) -> list[list[float]]:
    """Platt's scale and shift for each column of the validation rows' logits."""
    targets = target_matrix(held_out)[:, columns]
    trust = np.array([example.trust for example in held_out])
    calibration = [_platt(logits[:, 0], targets[:, 0], trust, toxic_rate)]
    for column in range(1, len(columns)):
        known = ~np.isnan(targets[:, column])
        calibration.append(_platt(logits[known, column], targets[known, column], np.ones(known.sum()), 0.0))
    return calibration


def probabilities(logits: Array, calibration: list[list[float]]) -> Array:
    scales, shifts = np.array(calibration).T
    return np.asarray(expit(logits * scales + shifts))


def tuned_threshold(scores: Array, held_out: Sequence[Example], toxic_rate: float) -> float:
    """The calibrated score with the best F1, among comments of which `toxic_rate` are toxic if that is given."""
    is_toxic = target_matrix(held_out)[:, 0] >= 0.5
    trust = np.array([example.trust for example in held_out])
    toxic, clean = trust * is_toxic, trust * ~is_toxic
    if toxic_rate:
        toxic, clean = toxic * toxic_rate / toxic.sum(), clean * (1 - toxic_rate) / clean.sum()
    flagged = expit((logit(scores) - logit(_THRESHOLDS)[:, None]) / _BLUR)
    f1 = 2 * (flagged @ toxic) / (flagged @ (toxic + clean) + toxic.sum())
    allowed = (scores >= _THRESHOLDS[:, None]) @ (toxic + clean) <= _MOST_FLAGGED * toxic.sum()
    return float(_THRESHOLDS[np.where(allowed, f1, -1).argmax() if allowed.any() else -1])


def _platt(logits: Array, targets: Array, weights: Array, rate: float) -> list[float]:
    positives, negatives = (weights * targets).sum(), (weights * (1 - targets)).sum()
    # Platt's smoothed targets keep a small, perfectly separated sample from giving certainty.
    smoothed = targets * (positives + 1) / (positives + 2) + (1 - targets) / (negatives + 2)
    fit = LogisticRegression(alpha=1e-4).fit(
        np.tile(logits, 2)[:, None].astype(np.float64),
        np.repeat([1, 0], len(logits)),
        sample_weight=np.concatenate([weights * smoothed, weights * (1 - smoothed)]),
    )
    prior_shift = np.log(rate / (1 - rate) * negatives / positives) if rate else 0.0
    return [round(float(fit.coef_[0, 0]), 6), round(float(fit.intercept_[0] + prior_shift), 6)]
