"""One zip for each browser's store."""

import json
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from toxlens.browser.source import extension_folder, read_manifest

_SHIPPED_SUFFIXES = {".js", ".json", ".html", ".css", ".png", ".svg"}

# Stores assign their own key, and reject or warn about the other browser's fields.
_FOREIGN_FIELDS = {
    "chromium": (("key", "browser_specific_settings"), "scripts"),
    "firefox": (("key", "minimum_chrome_version"), "service_worker"),
}


def pack(out: Path) -> list[Path]:
    out.mkdir(parents=True, exist_ok=True)
    return [_pack_for(browser, out) for browser in _FOREIGN_FIELDS]


def _pack_for(browser: str, out: Path) -> Path:
    fields, background_field = _FOREIGN_FIELDS[browser]
    manifest = {name: value for name, value in read_manifest().items() if name not in fields}
    del manifest["background"][background_field]

    folder = extension_folder()
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.suffix in _SHIPPED_SUFFIXES and not path.name.startswith(".")
    }
    files["manifest.json"] = json.dumps(manifest, indent=2).encode()

    target = out / f"toxlens-{manifest['version']}-{browser}.zip"
    with ZipFile(target, "w") as archive:
        for name, content in files.items():
            entry = ZipInfo(name)  # Its fixed date makes the same source give the same bytes.
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, ZIP_DEFLATED)
    return target
