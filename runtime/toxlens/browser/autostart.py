"""Registers the native-messaging host with the user's browsers, and removes it."""

import json
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from toxlens.browser.browsers import BROWSERS, Browser
from toxlens.browser.host import log_path
from toxlens.browser.source import chromium_id, firefox_id
from toxlens.secret import config_folder, ensure_secret, remove_secret

HOST_NAME = "toxlens.host"


def register(store_ids: Sequence[str] = ()) -> list[str]:
    """Returns the names of the browsers that will find the host."""
    ensure_secret()
    launcher = _write_launcher()
    browsers = [browser for browser in BROWSERS if browser.always or _may_be_installed(browser)]
    for browser in browsers:
        manifest: dict[str, object] = {
            "name": HOST_NAME,
            "description": "Starts the local toxlens server",
            "path": str(launcher),
            "type": "stdio",
        }
        if browser.is_firefox:
            manifest["allowed_extensions"] = [firefox_id()]
        else:
            manifest["allowed_origins"] = [f"chrome-extension://{id_}/" for id_ in (chromium_id(), *store_ids)]
        path = _manifest_path(browser)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(manifest, indent=2), encoding="utf-8")
        if _is_windows():
            winreg = import_module("winreg")
            winreg.SetValue(winreg.HKEY_CURRENT_USER, rf"{browser.hosts_key}\{HOST_NAME}", winreg.REG_SZ, str(path))
    return [browser.name for browser in browsers]


def unregister() -> None:
    for browser in BROWSERS:
        _manifest_path(browser).unlink(missing_ok=True)
        if _is_windows():
            winreg = import_module("winreg")
            with suppress(FileNotFoundError):
                winreg.DeleteKey(winreg.HKEY_CURRENT_USER, rf"{browser.hosts_key}\{HOST_NAME}")
    _launcher_path().unlink(missing_ok=True)
    remove_secret()
    with suppress(OSError):  # Windows keeps the log while the server runs, and the folder may hold other files.
        log_path().unlink(missing_ok=True)
        config_folder().rmdir()


def _is_windows() -> bool:
    return sys.platform == "win32"


def _may_be_installed(browser: Browser) -> bool:
    return _is_windows() or browser.hosts_folder(sys.platform).parent.is_dir()


def _manifest_path(browser: Browser) -> Path:
    if _is_windows():
        return config_folder() / f"{HOST_NAME}.{'firefox' if browser.is_firefox else 'chromium'}.json"
    return browser.hosts_folder(sys.platform) / f"{HOST_NAME}.json"


def _launcher_path() -> Path:
    return config_folder() / ("host.bat" if _is_windows() else "host.sh")


def _write_launcher() -> Path:
    """A host manifest names one executable and no arguments, so a script has to name this Python."""
    # -P keeps the browser's working folder off the import path.
    arguments = "-P -m toxlens.browser.host"
    if _is_windows():
        # Code page 65001 is UTF-8, for a user name outside ASCII.
        script = f'@echo off\r\nchcp 65001 >nul\r\n"{sys.executable.replace("%", "%%")}" {arguments}\r\n'
    else:
        script = f"#!/bin/sh\nexec {shlex.quote(sys.executable)} {arguments}\n"
    path = _launcher_path()
    path.write_bytes(script.encode())
    path.chmod(0o700)
    return path
