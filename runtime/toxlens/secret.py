"""A secret that only this user can read, by which the extension tells its server from another program on the port."""

import hashlib
import hmac
import os
import secrets
import sys
import tempfile
from pathlib import Path

from toxlens.errors import ToxlensError


def config_folder() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("APPDATA") or Path.home() / "AppData" / "Roaming") / "toxlens"
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support" / "toxlens"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "toxlens"


def _secret_path() -> Path:
    # The name is the format's version: one line of text.
    return config_folder() / "secret.v1"


def read_secret() -> str | None:
    try:
        return _secret_path().read_text(encoding="utf-8").strip() or None
    except FileNotFoundError, NotADirectoryError:
        return None
    except (OSError, UnicodeError) as error:
        raise ToxlensError(f"Cannot read {_secret_path()}: {error}") from error


def ensure_secret() -> str:
    if secret := read_secret():
        return secret
    path, secret = _secret_path(), secrets.token_hex(32)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent)  # Mode 0600 from the start.
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(secret + "\n")
    Path(draft).replace(path)
    return secret


def remove_secret() -> None:
    _secret_path().unlink(missing_ok=True)


def prove(secret: str, challenge: str, port: int) -> str:
    """The port is signed too, so that a program on another port cannot pass on the real server's proof."""
    return hmac.new(secret.encode(), f"{challenge}:{port}".encode(), hashlib.sha256).hexdigest()
