"""Where the extension is, and the ids that browsers give it."""

import base64
import hashlib
import json
from pathlib import Path
from typing import Any

from toxlens.errors import ToxlensError


def extension_folder() -> Path:
    package = Path(__file__).resolve().parents[1]
    # An editable install runs from the checkout, whose own folder is the one being edited.
    in_checkout = [package.parents[1] / "extension"] if package.parent.name == "runtime" else []
    for folder in [*in_checkout, package / "extension"]:
        if (folder / "manifest.json").is_file():
            return folder
    raise ToxlensError(f"The extension is missing from {package}: reinstall toxlens.")


def read_manifest() -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads((extension_folder() / "manifest.json").read_text(encoding="utf-8"))
    return manifest


def chromium_id() -> str:
    """The start of the key's hash, with the letters a to p as digits."""
    digest = hashlib.sha256(base64.b64decode(read_manifest()["key"])).hexdigest()
    return "".join(chr(ord("a") + int(digit, 16)) for digit in digest[:32])


def firefox_id() -> str:
    return str(read_manifest()["browser_specific_settings"]["gecko"]["id"])
