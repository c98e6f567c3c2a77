"""Converts, checks, and only then puts a bundle in place."""

import json
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from safetensors import SafetensorError

from toxlens.backends.rereading import SENTENCE_PENALTY
from toxlens.bundle import MANIFEST, REPORT, TOKENIZER, write_manifest
from toxlens_export.base import Converted, ExportError, Options
from toxlens_export.check import check
from toxlens_export.scripts import scripts_of
from toxlens_export.sources import require_usable
from toxlens_training.checkpoint import DESCRIPTION, RUN, read_description

# Each module has `convert(checkpoint, manifest, staging, options)`, and brings its own heavy imports.
_CONVERTERS = {kind: f"toxlens_export.{kind}" for kind in ("linear", "bilstm", "transformer")}


def export(source: str, out: Path, options: Options) -> dict[str, Any]:
    """Writes the bundle to `out`, which must not hold anything yet, and returns its report."""
    out = out.resolve()
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ExportError(f"{out} is not an empty folder: choose a new one for --out, or remove it")
    require_usable(source)
    # On the destination's own disk, so that putting it in place is renaming.
    nearest = next(folder for folder in (out, *out.parents) if folder.exists())
    with TemporaryDirectory(prefix=".toxlens-export-", dir=nearest) as scratch:
        staging = Path(scratch) / "bundle"
        staging.mkdir()
        converted = _convert(source, staging, options)
        manifest = converted.manifest
        scripts = _scripts(manifest.scripts, options)
        converted = replace(converted, manifest=replace(manifest, name=options.name or manifest.name, scripts=scripts))
        # The check compares like with like, and a source model reads only windows.
        windows_only = {SENTENCE_PENALTY: 0.0} if manifest.kind == "transformer" else {}
        write_manifest(staging, replace(converted.manifest, settings=manifest.settings | windows_only))
        report = {
            "precision": "int8" if options.int8 else "fp32",
            "bytes": sum(path.stat().st_size for path in staging.iterdir()),
            "scripts": scripts,
            **check(staging, converted, options),
            **converted.facts,
        }
        write_manifest(staging, converted.manifest)
        (staging / REPORT).write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")
        _put_in_place(staging, out)
    return report


def _scripts(known: list[str], options: Options) -> list[str]:
    """A script that trimming took out must be unsupported, or its every text would be read as unknown, and clean."""
    scripts = list(options.scripts) or known
    if not options.trim_to:
        return scripts
    kept = scripts_of(options.trim_to)
    if lost := [script for script in options.scripts if script not in kept]:
        raise ExportError(f"--trim-to has too little {lost[0]} text to keep that script")
    return [script for script in scripts if script in kept]


def _put_in_place(staging: Path, out: Path) -> None:
    if out.exists():
        # It may be a mounted volume or the working folder, so it is filled rather than replaced.
        for path in sorted(staging.iterdir(), key=lambda path: path.name == MANIFEST):
            path.rename(out / path.name)
    else:
        out.parent.mkdir(parents=True, exist_ok=True)
        staging.rename(out)


def _convert(source: str, staging: Path, options: Options) -> Converted:
    folder = Path(source)
    if (folder / DESCRIPTION).is_file():
        manifest = read_description(folder)
        if options.toxic_labels or (options.trim_to and manifest.kind != "transformer"):
            option = "--toxic-label" if options.toxic_labels else "--trim-to"
            raise ExportError(f"{option} does not apply to a toxlens {manifest.kind} checkpoint")
        if manifest.kind not in _CONVERTERS:
            raise ExportError(f"the checkpoint at {folder} is of an unknown kind, {manifest.kind!r}: upgrade toxlens")
        if manifest.kind != "linear" and not (folder / TOKENIZER).is_file():
            raise ExportError(f"the checkpoint at {folder} is damaged: it has no {TOKENIZER}")
        try:
            converted: Converted = import_module(_CONVERTERS[manifest.kind]).convert(folder, manifest, staging, options)
        except (SafetensorError, FileNotFoundError) as error:
            raise ExportError(f"the checkpoint at {folder} is damaged: {error}") from error
    elif (folder / RUN).is_file():
        raise ExportError(f"the training in {folder} has not finished: run the same `toxlens train` again to resume")
    elif folder.is_dir() and not (folder / "config.json").is_file():
        raise ExportError(f"'{source}' holds no model: it has neither {DESCRIPTION} nor config.json")
    else:
        from toxlens_export import foreign

        converted = foreign.convert(source, staging, options)
    return converted
