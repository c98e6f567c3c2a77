"""One backend for each kind of bundle, behind `base.Backend`."""

from importlib import import_module
from pathlib import Path

from toxlens.backends.base import Backend
from toxlens.bundle import Manifest

# Imported on demand: the fallback must not depend on what the transformer needs.
_BACKENDS = {
    "transformer": ("toxlens.backends.sequence", "SequenceBackend"),
    "bilstm": ("toxlens.backends.sequence", "SequenceBackend"),
    "linear": ("toxlens.backends.linear", "LinearBackend"),
}


def load_backend(folder: Path, manifest: Manifest) -> Backend:
    if manifest.kind not in _BACKENDS:
        raise ValueError(f"unknown kind {manifest.kind!r}")
    module, name = _BACKENDS[manifest.kind]
    backend: Backend = getattr(import_module(module), name)(folder, manifest.settings)
    return backend
