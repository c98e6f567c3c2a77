"""Uses a GPU where there is one, and keeps it fed."""

import multiprocessing
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils.data import DataLoader, Dataset

CPU = torch.device("cpu")
_MAX_WORKERS = 8
# Starting workers takes seconds.
_MIN_PARTS_FOR_WORKERS = 12


def best_device() -> torch.device:
    if not torch.cuda.is_available():
        return CPU
    # cuDNN plans anew for every shape, and hardly two batches have the same.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device("cuda")


def encoder_options(device: torch.device = CPU) -> dict[str, Any]:
    # On a CPU, the plain products train twice as fast as the fused kernel, and they are what ONNX's fusion recognises.
    return {"add_pooling_layer": False, "attn_implementation": "eager" if device == CPU else "sdpa"}


def prepared_ahead[Part, Prepared](
    prepare: Callable[[Part], Prepared], parts: Sequence[Part], device: torch.device
) -> Iterable[Prepared]:
    """In order. A GPU reads text several times faster than one core tokenizes it."""
    # A process that is itself one of several workers has no cores to spare.
    if device == CPU or len(parts) < _MIN_PARTS_FOR_WORKERS or multiprocessing.parent_process():
        return map(prepare, parts)
    workers = min(_MAX_WORKERS, (os.process_cpu_count() or 1) - 1)
    # Its own generator, so that starting it does not move dropout's.
    options: dict[str, Any] = {"num_workers": workers, "collate_fn": _unchanged, "generator": torch.Generator()}
    return DataLoader(_Parts(prepare, parts), batch_size=None, **options)


@dataclass
class _Parts(Dataset[Any]):
    prepare: Callable[[Any], Any]
    parts: Sequence[Any]

    def __len__(self) -> int:
        return len(self.parts)

    def __getitem__(self, index: int) -> Any:
        return self.prepare(self.parts[index])


def _unchanged(prepared: Any) -> Any:
    return prepared
