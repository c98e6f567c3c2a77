"""An encoder with toxlens's heads."""

from collections.abc import Mapping
from functools import reduce
from operator import add
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel

from toxlens_training.checkpoint import WEIGHTS
from toxlens_training.transformer.hardware import CPU, encoder_options
from toxlens_training.transformer.packing import packed_states, worth_packing

# The logit of every token in a window that left early.
_BLAMELESS = -100.0
# The exits' share in the answer for a window that passes them all. Their heads err differently from the last.
_EXITS_SAY = 0.3


class Outputs(NamedTuple):
    logits: Tensor
    token_logits: Tensor
    pooled: Tensor
    exit_logits: list[Tensor]

    def combined(self) -> Tensor:
        if not self.exit_logits:
            return self.logits
        return (1 - _EXITS_SAY) * self.logits + _EXITS_SAY / len(self.exit_logits) * reduce(add, self.exit_logits)


class Head(nn.Module):
    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        # Pooling starts as a mean and learns where to look, so one rude line in a long comment is not averaged away.
        self.attention = nn.Linear(width, 1, bias=False)
        nn.init.zeros_(self.attention.weight)
        self.classifier = nn.Linear(width, labels)

    def pool(self, states: Tensor, mask: Tensor | None) -> Tensor:
        interest: Tensor = self.attention(states).transpose(1, 2)
        if mask is not None:
            interest = interest.masked_fill(~mask[:, None], -torch.inf)
        return (interest.softmax(-1) @ states)[:, 0]

    def forward(self, states: Tensor, mask: Tensor | None) -> Any:
        return self.classifier(self.pool(states, mask))


class Network(Head):
    """The encoder's configuration also holds `pooling`, `exit_bars` and `exit_shifts`, which are saved with it."""

    def __init__(self, encoder: Any, labels: int) -> None:
        width = encoder.config.hidden_size
        super().__init__(width, labels)
        self.encoder = encoder
        self.pad_id: int = encoder.config.pad_token_id
        self.token_classifier = nn.Linear(width, 1)
        self.exits = nn.ModuleDict()
        self.set_exits({int(layer): bar for layer, bar in getattr(encoder.config, "exit_bars", {}).items()})

    @property
    def exit_bars(self) -> dict[int, float]:
        """A window leaves after the first of these layers at which its toxic logit is under the bar."""
        return {int(layer): self.encoder.config.exit_bars[layer] for layer in self.exits}

    def set_exits(self, bars: Mapping[int, float]) -> None:
        """Heads that are already there keep their weights."""
        self.encoder.config.exit_bars = {str(layer): bars[layer] for layer in sorted(bars)}
        shape = self.classifier.in_features, self.classifier.out_features
        heads = dict(self.exits.items())
        self.exits = nn.ModuleDict({layer: heads.get(layer) or Head(*shape) for layer in self.encoder.config.exit_bars})

    def forward(self, input_ids: Tensor, mask: Tensor | None = None, *, needs_tokens: bool = True) -> Outputs:
        """Every head's outputs. Without a mask, nothing is padding."""
        last, by_first = len(self.encoder.encoder.layer), getattr(self.encoder.config, "pooling", "") == "first"
        if self.training and mask is not None and worth_packing(self.encoder, mask):
            depths = {*self.exit_bars, last}
            layers = packed_states(self.encoder, input_ids, mask, depths, first_only=by_first and not needs_tokens)
        else:
            # Given a flat mask, transformers waits for the GPU to learn whether anything is padding.
            seen = mask[:, None] if mask is not None and mask.is_cuda else mask
            layers = self.encoder(input_ids=input_ids, attention_mask=seen, output_hidden_states=True).hidden_states
        with torch.autocast(input_ids.device.type, enabled=False):
            states = layers[last].float()
            pooled = states[:, 0] if by_first else self.pool(states, mask)
            exit_logits = [head(layers[int(layer)].float(), mask) for layer, head in self.exits.items()]
            return Outputs(self.classifier(pooled), self.token_classifier(states)[..., 0], pooled, exit_logits)

    def answer(self, input_ids: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The logits and token logits that the exported graph gives."""
        outputs = self(input_ids, mask)
        logits, token_logits = outputs.combined(), outputs.token_logits
        shifts = getattr(self.encoder.config, "exit_shifts", {})
        blameless = torch.full_like(input_ids, _BLAMELESS, dtype=token_logits.dtype)
        for early, (layer, bar) in reversed(list(zip(outputs.exit_logits, self.exit_bars.items(), strict=True))):
            leaves = early[:, :1] < bar
            shifted = early + early.new_tensor(shifts.get(str(layer), 0.0))
            logits, token_logits = shifted.where(leaves, logits), blameless.where(leaves, token_logits)
        return logits, token_logits

    def save(self, folder: Path) -> None:
        self.encoder.config.save_pretrained(folder)
        save_file({name: value.contiguous().cpu() for name, value in self.state_dict().items()}, folder / WEIGHTS)

    @classmethod
    def load(cls, folder: Path, device: torch.device = CPU) -> Network:
        weights = load_file(folder / WEIGHTS)
        with device:
            encoder = AutoModel.from_config(AutoConfig.from_pretrained(folder), **encoder_options(device))
            network = cls(encoder, len(weights["classifier.bias"]))
        network.load_state_dict(weights)
        return network.eval()
