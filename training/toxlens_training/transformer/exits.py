"""Chooses how clean a window must look, after an early layer, to skip the rest, and what it then scores."""

from collections.abc import Sequence

import numpy as np
import torch

from toxlens.backends.sequence import Windower
from toxlens_training.corpus import Example
from toxlens_training.metrics import Array
from toxlens_training.transformer.network import Network
from toxlens_training.transformer.precision import reduced_precision
from toxlens_training.transformer.reading import windows_of

# A score of about 0.05. Readers may lower the threshold, and rankings need the doubtful comments read in full.
_HIGHEST_BAR = -3.0
_LOWEST_BAR = -20.0
_MARGIN = 0.1
_SHIFT_ROWS = 4_000


def fit_exits(network: Network, windower: Windower, examples: Sequence[Example], cost: float) -> None:
    toxic = [example for example in examples if example.toxic]
    logits, texts = _every_head(network, windower, toxic)
    bars = highest_bars(logits[..., 0], np.array([example.source for example in toxic], dtype=int)[texts], cost)
    network.set_exits(dict(zip(network.exit_bars, bars, strict=True)))
    sample, _ = _every_head(network, windower, examples[:: 1 + len(examples) // _SHIFT_ROWS])
    network.encoder.config.exit_shifts = dict(zip(network.exits, matching_shifts(sample, bars), strict=True))


def _every_head(network: Network, windower: Windower, examples: Sequence[Example]) -> tuple[Array, Array]:
    """Logits of [windows, each exit and then the full answer, labels], and each window's example."""
    device = network.classifier.weight.device
    batches = windows_of(windower, network.pad_id, device, [example.text for example in examples])
    logits = [np.empty((0, 1 + len(network.exits), network.classifier.out_features))]
    with torch.inference_mode(), reduced_precision(device):
        for outputs in (network(*batch.on(device)) for batch in batches):
            logits.append(torch.stack([*outputs.exit_logits, outputs.combined()], 1).cpu().numpy())
    return np.concatenate(logits), np.array([text for batch in batches for text in batch.texts], dtype=int)


def matching_shifts(logits: Array, bars: Sequence[float]) -> list[list[float]]:
    """What each exit adds to its logits, so that the windows which leave there average what a full reading gives them.

    An early head is less sure than the last. Unshifted, the cleanest comments would rank above doubtful ones.
    """
    shifts = []
    for head, bar in enumerate(bars):
        leaves = logits[:, head, 0] < bar
        gaps = (logits[leaves, -1] - logits[leaves, head]).sum(0) / max(leaves.sum(), 1)
        shifts.append(gaps.clip(max=0).round(3).tolist())
        logits = logits[~leaves]
    return shifts


def highest_bars(logits: Array, sources: Array, cost: float) -> list[float]:
    """Bars at which no source loses more than `cost` of the toxic windows that a full reading finds.

    `logits` are [windows, heads]. Every exit lets the same number of those windows go.
    """
    found = logits[:, -1] >= 0
    early, sources = logits[found, :-1], sources[found]
    bars = np.full(early.shape[1], _LOWEST_BAR)
    for ranked in np.sort(early, axis=0):
        # The margin is for int8, which moves logits a little.
        higher = np.minimum(ranked - _MARGIN, _HIGHEST_BAR)
        if (np.bincount(sources, (early < higher).any(1)) > cost * np.bincount(sources)).any():
            break
        bars = higher
        if (bars == _HIGHEST_BAR).all():
            break
    return [round(float(bar), 3) for bar in bars]
