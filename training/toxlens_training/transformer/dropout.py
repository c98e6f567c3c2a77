"""Dropout that costs a CPU little."""

import numpy as np
import torch
from torch import Tensor, nn

_LEVELS = 2**16
_DRAWS_IN_A_WORD = 4


class QuickDropout(nn.Dropout):
    """PyTorch's own draws 64 bits for each value, one at a time, which takes an eighth of a CPU's training."""

    def forward(self, input: Tensor) -> Tensor:
        if input.is_cuda or not self.training or not 0 < self.p < 1:
            return super().forward(input)
        # Seeded from PyTorch's generator, whose state a resumed run restores.
        words = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(input.numel() // _DRAWS_IN_A_WORD + 1)
        kept = words.view(np.uint16)[: input.numel()] >= int(self.p * _LEVELS)
        return input * torch.from_numpy(kept.view(np.uint8)).view_as(input).to(input.dtype).div_(1 - self.p)


def set_dropout(network: nn.Module, share: float) -> None:
    for name, module in list(network.named_modules()):
        if isinstance(module, nn.Dropout):
            network.set_submodule(name, QuickDropout(share).train(module.training))
        elif hasattr(module, "dropout_prob"):
            module.dropout_prob = share
