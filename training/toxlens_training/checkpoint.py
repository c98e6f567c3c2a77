"""What training writes and export reads: weights, and `checkpoint.json`, the manifest of the bundle to be."""

import json
from dataclasses import asdict
from pathlib import Path

from toxlens.bundle import FORMAT, Manifest
from toxlens.errors import ToxlensError

DESCRIPTION = "checkpoint.json"
RUN = "run.json"
WEIGHTS = "weights.safetensors"


def write_description(folder: Path, manifest: Manifest) -> None:
    """Written last and whole: a folder with a description is a finished checkpoint."""
    partial = folder / f"{DESCRIPTION}.partial"
    partial.write_text(json.dumps(asdict(manifest), indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    partial.replace(folder / DESCRIPTION)


def read_description(folder: Path) -> Manifest:
    try:
        content = json.loads((folder / DESCRIPTION).read_bytes())
        if content["format"] > FORMAT:
            raise ToxlensError(f"the checkpoint at {folder} is newer than this toxlens reads: upgrade toxlens")
        return Manifest(**content)
    except (ValueError, TypeError, KeyError) as error:
        raise ToxlensError(f"the checkpoint at {folder} is damaged: {DESCRIPTION} is not valid ({error})") from error
