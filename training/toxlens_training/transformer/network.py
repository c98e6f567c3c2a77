"""An encoder with toxlens's heads."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel

from toxlens.backends.sequence import Windower
from toxlens_training.checkpoint import WEIGHTS
from toxlens_training.metrics import Array

# On a CPU, the plain products train twice as fast as the fused kernel, and they are what ONNX's fusion recognises.
ENCODER_OPTIONS = {"add_pooling_layer": False, "attn_implementation": "eager"}
_PREDICTION_TOKENS = 2_048


class Network(nn.Module):
    def __init__(self, encoder: Any, labels: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.pad_id: int = encoder.config.pad_token_id
        width = encoder.config.hidden_size
        # Pooling starts as a mean and learns where to look, so one rude line in a long comment is not averaged away.
        self.attention = nn.Linear(width, 1, bias=False)
        nn.init.zeros_(self.attention.weight)
        self.classifier = nn.Linear(width, labels)
        self.token_classifier = nn.Linear(width, 1)

    def forward(self, input_ids: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
        """Logits, token logits, and the pooled vector. Without a mask, nothing is padding."""
        states = self.encoder(input_ids=input_ids, attention_mask=mask).last_hidden_state.float()
        with torch.autocast(states.device.type, enabled=False):
            interest = self.attention(states).transpose(1, 2)
            if mask is not None:
                interest = interest.masked_fill(~mask[:, None], -torch.inf)
            pooled = (interest.softmax(-1) @ states)[:, 0]
            return self.classifier(pooled), self.token_classifier(states)[..., 0], pooled

    def save(self, folder: Path) -> None:
        self.encoder.config.save_pretrained(folder)
        save_file({name: value.contiguous().cpu() for name, value in self.state_dict().items()}, folder / WEIGHTS)

    @classmethod
    def load(cls, folder: Path) -> "Network":
        weights = load_file(folder / WEIGHTS)
        encoder = AutoModel.from_config(AutoConfig.from_pretrained(folder), **ENCODER_OPTIONS)
        network = cls(encoder, len(weights["classifier.bias"]))
        network.load_state_dict(weights)
        return network.eval()


def pad(rows: Sequence[Sequence[int]], pad_id: int) -> tuple[Tensor, Tensor]:
    lengths = torch.tensor([len(row) for row in rows])
    width = int(lengths.max())
    ids = torch.tensor([[*row, *[pad_id] * (width - len(row))] for row in rows])
    return ids, torch.arange(width) < lengths[:, None]


def batches_by_length(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Indices in batches of similar length, each with at most about `tokens` tokens."""
    batch: list[int] = []
    for index in np.argsort(lengths, kind="stable").tolist():
        if batch and (len(batch) + 1) * lengths[index] > tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def predict(
    logits_of: Callable[[Tensor, Tensor], Tensor], pad_id: int, windower: Windower, texts: Sequence[str]
) -> Array:
    """Each prepared text's logits, from the same windows as the runtime reads."""
    by_text = [windower.windows(windower.encode(text).ids) for text in texts]
    windows = [window for text in by_text for window in text]
    logits: dict[int, Array] = {}
    with torch.inference_mode():
        for batch in batches_by_length([len(window) for window in windows], _PREDICTION_TOKENS):
            outputs = logits_of(*pad([windows[index] for index in batch], pad_id))
            logits.update(zip(batch, outputs.float().cpu().numpy(), strict=True))
    firsts = np.cumsum([0, *(len(text) for text in by_text[:-1])])
    return np.asarray(np.maximum.reduceat(np.stack([logits[index] for index in range(len(windows))]), firsts))
