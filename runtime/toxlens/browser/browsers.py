"""Where each browser looks for native-messaging hosts."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Browser:
    name: str
    linux: str
    """Its data folder, under the user's config folder; Firefox's is under the home folder."""
    macos: str
    """Its data folder, under Application Support."""
    windows: str
    """Its registry key, under HKEY_CURRENT_USER\\Software."""
    always: bool = False
    """Registered even if it has not been run yet."""

    @property
    def is_firefox(self) -> bool:
        return self.name == "Firefox"

    def hosts_folder(self, platform: str) -> Path:
        if platform == "darwin":
            return Path.home() / "Library" / "Application Support" / self.macos / "NativeMessagingHosts"
        if self.is_firefox:
            return Path.home() / self.linux / "native-messaging-hosts"
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / self.linux / "NativeMessagingHosts"

    @property
    def hosts_key(self) -> str:
        return rf"Software\{self.windows}\NativeMessagingHosts"


BROWSERS = (
    Browser("Firefox", ".mozilla", "Mozilla", "Mozilla", always=True),
    Browser("Chrome", "google-chrome", "Google/Chrome", r"Google\Chrome", always=True),
    Browser("Chromium", "chromium", "Chromium", "Chromium", always=True),
    Browser("Chrome Beta", "google-chrome-beta", "Google/Chrome Beta", r"Google\Chrome"),
    Browser("Edge", "microsoft-edge", "Microsoft Edge", r"Microsoft\Edge"),
    Browser("Brave", "BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser", r"BraveSoftware\Brave-Browser"),
    Browser("Vivaldi", "vivaldi", "Vivaldi", r"Google\Chrome"),
)
