"""Computes in bf16 where the processor has it, while the optimiser keeps 32-bit weights."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn

from toxlens_training.transformer.hardware import CPU


def reduced_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=_has_bf16(device))


class ReducedWeights:
    """Autocast alone converts every weight and gradient for each batch, which takes a third of a CPU's time."""

    def __init__(self, encoder: nn.Module, device: torch.device) -> None:
        layers = [layer for layer in encoder.modules() if isinstance(layer, nn.Linear)]
        # The buffers are kept, since filling fresh memory is slower than the conversion itself.
        self._weights = [
            (layer, layer.weight, nn.Parameter(layer.weight.detach().bfloat16()), torch.empty_like(layer.weight))
            for layer in (layers if device == CPU and _has_bf16(device) else ())
        ]

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """For one step's batches, under `reduced_precision`. Leaves their gradients on the 32-bit weights."""
        for layer, full, reduced, _ in self._weights:
            reduced.detach().copy_(full.detach())
            layer.weight = reduced
        try:
            yield
        finally:
            for layer, full, reduced, gradient in self._weights:
                if reduced.grad is not None:
                    full.grad = gradient.copy_(reduced.grad)
                layer.weight, reduced.grad = full, None


def _has_bf16(device: torch.device) -> bool:
    if device == CPU:
        return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
    return bool(torch.cuda.is_bf16_supported(including_emulation=False))
