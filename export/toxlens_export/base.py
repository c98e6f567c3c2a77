"""What each kind of model provides to the exporter."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy.typing as npt

from toxlens.bundle import Manifest
from toxlens.errors import ToxlensError

OPSET = 17


class ExportError(ToxlensError):
    """The model cannot be exported as asked. Nothing was written."""


@dataclass(frozen=True)
class Options:
    int8: bool = True
    standard_ops: bool = False
    trim_to: Sequence[str] = ()
    """Texts whose vocabulary is kept; none keeps all."""
    toxic_labels: Sequence[str] = ()
    scripts: Sequence[str] = ()
    name: str = ""
    check_texts: Sequence[str] = ()
    max_mean_drift: float = 0.02
    min_agreement: float = 0.98


@dataclass(frozen=True)
class Converted:
    """A graph in a staging folder, not yet trusted."""

    manifest: Manifest
    source_logits: Callable[[Sequence[str]], npt.NDArray[Any]]
    """The source model's own logits for prepared texts."""
    facts: dict[str, Any] = field(default_factory=dict)
    """For the report."""
