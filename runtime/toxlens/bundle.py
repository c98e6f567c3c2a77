"""The bundle format: a folder with an ONNX graph, its tokenizer if it has one, and `manifest.json`."""

import hashlib
import json
import math
import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from toxlens.errors import BundleError, ModelNotFoundError

FORMAT = 1
MANIFEST = "manifest.json"
GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"
REPORT = "report.json"
BUNDLED = ("xlmr", "svm")
BUNDLED_FOLDER = Path(__file__).resolve().parent / "models"


@dataclass(frozen=True)
class Manifest:
    name: str
    kind: str
    categories: list[str]
    """The graph's logits are `toxic`, then these."""
    calibration: list[list[float]]
    """A scale and a shift for each logit, applied before the sigmoid."""
    threshold: float
    scripts: list[str]
    """The Unicode scripts that the model reads."""
    preparation: str
    """A key of `text.preparation.PREPARATIONS`."""
    settings: dict[str, Any]
    """Whatever this kind's backend needs."""
    provenance: dict[str, Any] = field(default_factory=dict)
    checksums: dict[str, str] = field(default_factory=dict)
    format: int = FORMAT

    def __post_init__(self) -> None:
        if not 0 < self.threshold < 1:
            raise ValueError("the threshold must be between 0 and 1")
        pairs = [math.isfinite(scale) and math.isfinite(shift) for scale, shift in self.calibration]
        if len(pairs) != 1 + len(self.categories) or not all(pairs):
            raise ValueError("the calibration needs two numbers for each label")

    @property
    def version(self) -> str:
        """A hash of everything that decides a score."""
        content = asdict(replace(self, name="", provenance={}))
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


def find_bundle(model: str | os.PathLike[str]) -> Path:
    """The folder that `--model` means. Only a string can name a bundled model."""
    if isinstance(model, str) and model in BUNDLED:
        folder = BUNDLED_FOLDER / model
        if Path(model).is_dir() and Path(model).resolve() != folder.resolve():
            raise ModelNotFoundError(
                f"'{model}' is both a bundled model and a folder here: "
                f"write ./{model} for the folder, or {folder} for the bundled one"
            )
        return folder
    if not os.fspath(model) or not Path(model).is_dir():
        raise ModelNotFoundError(f"no model at '{model}': give {', '.join(BUNDLED)} or a bundle folder")
    folder = Path(model).resolve()
    if not (folder / MANIFEST).exists() and not (folder / GRAPH).exists():
        raise ModelNotFoundError(f"'{model}' is not a bundle: it has no {MANIFEST}. `toxlens export` makes one")
    return folder


def read_manifest(folder: Path) -> Manifest:
    """The folder's manifest, once every file has been checked against it."""
    try:
        content = json.loads((folder / MANIFEST).read_bytes())
        if content["format"] > FORMAT:
            raise BundleError(
                f"the bundle at {folder} has format {content['format']}, newer than this toxlens reads ({FORMAT}): "
                "upgrade toxlens"
            )
        manifest = Manifest(**content)
        for name in {GRAPH, *manifest.checksums}:
            if _checksum(folder / name) != manifest.checksums[name]:
                raise damaged(folder, f"{name} is truncated or altered (its checksum differs)")
    except OSError as error:
        raise damaged(folder, f"cannot read {Path(error.filename).name}: {error.strerror}") from error
    except (ValueError, TypeError, KeyError) as error:
        raise damaged(folder, f"{MANIFEST} is not valid ({error})") from error
    return manifest


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Seals the files that are in the folder."""
    checksums = {path.name: _checksum(path) for path in sorted(folder.iterdir()) if path.name != MANIFEST}
    content = json.dumps(asdict(replace(manifest, checksums=checksums)), indent=2, ensure_ascii=False)
    (folder / MANIFEST).write_text(content + "\n", encoding="utf-8")


def damaged(folder: Path, cause: str) -> BundleError:
    return BundleError(f"the bundle at {folder} is damaged: {cause}")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
