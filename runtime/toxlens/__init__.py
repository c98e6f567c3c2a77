"""Private toxicity scoring for English and Chinese text."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# onnxruntime reports to Microsoft unless this is set before it starts; its API call comes too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from toxlens.errors import BundleError, ModelNotFoundError, NotTextError, TextTooLongError, ToxlensError
    from toxlens.result import Result
    from toxlens.scorer import Scorer

__all__ = ["BundleError", "ModelNotFoundError", "NotTextError", "Result", "Scorer", "TextTooLongError", "ToxlensError"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that commands which score nothing do not pay for onnxruntime.
    if name not in __all__:
        raise AttributeError(f"module 'toxlens' has no attribute {name!r}")
    module = {"Result": "result", "Scorer": "scorer"}.get(name, "errors")
    return getattr(import_module(f"toxlens.{module}"), name)
