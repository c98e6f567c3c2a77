"""Names what is wrong with a source on disk, before the libraries stumble on it."""

import json
from pathlib import Path

from toxlens.bundle import BUNDLED, GRAPH, MANIFEST
from toxlens_export.base import ExportError

_JSON_FILES = ("config.json", "tokenizer*.json", "vocab.json", "special_tokens_map.json", "added_tokens.json")
_GIT_LFS_POINTER = b"version https://git-lfs"


def require_usable(source: str) -> None:
    """Passes whatever may be a name on the hub."""
    folder = Path(source)
    if (source in BUNDLED and not folder.exists()) or all((folder / name).is_file() for name in (MANIFEST, GRAPH)):
        raise ExportError(f"'{source}' is a bundle already, ready for --model: export takes a checkpoint")
    if folder.is_file():
        raise ExportError(f"'{source}' is a file: give the folder that holds the whole model")
    if not folder.is_dir():
        if not source[:1].isalnum() or len(folder.parts) > 2:
            raise ExportError(f"there is no folder '{source}'")
        return
    for path in filter(Path.is_file, sorted(folder.iterdir())):
        if path.match("*.safetensors") or path.match("*.model") or path.name == "tokenizer.json":
            with path.open("rb") as file:
                if file.read(len(_GIT_LFS_POINTER)) == _GIT_LFS_POINTER:
                    raise ExportError(f"{path} is only a pointer to the file: run `git lfs pull` there")
        if any(map(path.match, _JSON_FILES)):
            try:
                json.loads(path.read_bytes())
            except ValueError as error:
                raise ExportError(f"{path} is truncated or damaged: it is not JSON ({error})") from error
