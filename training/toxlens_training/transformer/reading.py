"""Runs a network on whole texts, in the same windows as the runtime reads, without exporting it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from toxlens.backends.sequence import Windower
from toxlens.bundle import TOKENIZER, Manifest
from toxlens.text.windows import window_starts
from toxlens_training.metrics import Array
from toxlens_training.transformer.hardware import CPU, best_device, prepared_ahead
from toxlens_training.transformer.network import Network
from toxlens_training.transformer.padding import batches_by_length, pad
from toxlens_training.transformer.precision import ReducedWeights, reduced_precision
from toxlens_training.transformer.settings import Settings
from toxlens_training.transformer.vocabulary import END, PAD, START

_BATCH_TOKENS = {"cpu": 2_048, "cuda": 24_576}
_TEXTS_AT_ONCE = 10_000


class Windows(NamedTuple):
    """A padded batch."""

    texts: Array
    """The index of each window's text."""
    ids: Array
    mask: Array
    offsets: Array
    """[windows, tokens, 2]; empty spans for framing and padding."""

    def on(self, device: torch.device) -> tuple[Tensor, Tensor]:
        return torch.from_numpy(self.ids).to(device, torch.long), torch.from_numpy(self.mask).to(device)


def framing(window: int, overlap: int) -> dict[str, Any]:
    """How our own networks' windows are cut, as a bundle's settings say it."""
    return {"prefix": [START], "suffix": [END], "window": window, "overlap": overlap}


def windower_in(folder: Path, settings: dict[str, Any]) -> Windower:
    return Windower(Tokenizer.from_file(str(folder / TOKENIZER)), settings)


def windows_of(windower: Windower, pad_id: int, device: torch.device, texts: Sequence[str]) -> list[Windows]:
    owners, ids, offsets = [], [], []
    before, after = [0, 0] * len(windower.prefix), [0, 0] * len(windower.suffix)
    for index, text in enumerate(texts):
        encoding = windower.encode(text)
        places = encoding.offsets
        ids += windower.windows(encoding.ids)
        for start in window_starts(len(places), windower.size, windower.overlap):
            owners.append(index)
            offsets.append([*before, *chain.from_iterable(places[start : start + windower.size]), *after])
    return [
        Windows(
            np.take(owners, batch),
            *pad([ids[at] for at in batch], pad_id),
            pad([offsets[at] for at in batch], 0)[0].reshape(len(batch), -1, 2),
        )
        for batch in map(np.array, batches_by_length(list(map(len, ids)), _BATCH_TOKENS[device.type]))
    ]


def predict(
    logits_of: Callable[[Tensor, Tensor], Tensor],
    pad_id: int,
    windower: Windower,
    texts: Sequence[str],
    device: torch.device = CPU,
) -> Array:
    """Each prepared text's logits."""
    parts = [texts[at : at + _TEXTS_AT_ONCE] for at in range(0, len(texts), _TEXTS_AT_ONCE)]
    with torch.inference_mode():
        logits = [
            _worst(batches, [logits_of(*batch.on(device)).float().cpu().numpy() for batch in batches])
            for batches in prepared_ahead(partial(windows_of, windower, pad_id, device), parts, device)
        ]
    return np.concatenate(logits)


def network_logits(network: Network, windower: Windower, texts: Sequence[str]) -> Array:
    if not texts:
        return np.empty((0, network.classifier.out_features), dtype=np.float32)
    device = network.classifier.weight.device
    with ReducedWeights(network.encoder, device).in_use(), reduced_precision(device):
        return predict(lambda ids, mask: network.answer(ids, mask)[0], PAD, windower, texts, device)


def checkpoint_logits(folder: Path, texts: Sequence[str]) -> Array:
    """Uncalibrated, from a folder that the trainer has written its weights to."""
    network = Network.load(folder, best_device())
    cut = (getattr(network.encoder.config, name, getattr(Settings, name)) for name in ("window", "overlap"))
    return network_logits(network, windower_in(folder, framing(*cut)), texts)


def logits_and_blame(folder: Path, manifest: Manifest, parts: Sequence[Sequence[str]]) -> Iterator[tuple[Array, Array]]:
    """For each part, uncalibrated logits, and rows of (text, start, end) for the pieces blamed in toxic windows."""
    device = best_device()
    network = Network.load(folder, device)
    if device != CPU:
        # Twice as fast as autocast, which keeps the states in 32 bits.
        network.encoder.half()
    scale, shift = manifest.calibration[0]
    windows = partial(windows_of, windower_in(folder, manifest.settings), PAD, device)
    for batches in prepared_ahead(windows, parts, device):
        with torch.inference_mode(), reduced_precision(CPU) if device == CPU else nullcontext():
            answers = [network.answer(*batch.on(device)) for batch in batches]
        logits, blamed = [answer[0].cpu().numpy() for answer in answers], []
        for batch, window_logits, (_, token_logits) in zip(batches, logits, answers, strict=True):
            blame = np.where(batch.offsets[..., 1] > 0, token_logits.cpu().numpy(), np.nan)
            bar = np.fmin(np.fmax.reduce(blame, axis=1), manifest.settings["span_logit"])
            toxic = window_logits[:, 0] * scale + shift >= 0
            rows, tokens = np.nonzero((blame >= bar[:, None]) & toxic[:, None])
            blamed.append(np.column_stack([batch.texts[rows], batch.offsets[rows, tokens]]))
        yield _worst(batches, logits), np.concatenate(blamed)


def _worst(batches: Iterable[Windows], logits: Sequence[Array]) -> Array:
    """A comment is as toxic as its worst window."""
    owners, values = np.concatenate([batch.texts for batch in batches]), np.concatenate(logits)
    worst = np.full((owners.max() + 1, values.shape[1]), -np.inf, dtype=values.dtype)
    np.maximum.at(worst, owners, values)
    return worst
