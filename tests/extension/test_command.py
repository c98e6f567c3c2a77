"""`toxlens extension`, and the extension's own files."""

import json
import os
import re
import socket
import struct
import subprocess
import sys
from importlib.metadata import version
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from extension.chromium import home_environment
from toxlens.browser import autostart, host
from toxlens.browser.source import chromium_id, extension_folder, firefox_id, read_manifest
from toxlens.cli import main
from toxlens.secret import config_folder, read_secret
from toxlens.server.command import DEFAULT_PORT

EXTENSION = extension_folder()


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / "a user's 家"
    for name, path in home_environment(folder).items():
        monkeypatch.setenv(name, path)
    return folder


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_path_is_the_checkouts_folder(capsys, pytestconfig):
    assert main(["extension", "path"]) == 0
    assert capsys.readouterr().out == f"{pytestconfig.rootpath / 'extension'}\n"


def test_pack_writes_a_zip_for_each_store_and_firefoxs_passes_its_linter(home, tmp_path):
    assert main(["extension", "pack", "--out", str(tmp_path / "zips")]) == 0
    for_chromium, for_firefox = sorted(tmp_path.glob("zips/*"))
    with ZipFile(for_chromium) as archive:
        manifest = json.loads(archive.read("manifest.json"))
        assert set(manifest["content_scripts"][0]["js"]) < set(archive.namelist())
    assert "key" not in manifest
    assert list(manifest["background"]) == ["service_worker"]

    web_ext = EXTENSION.parent / "node_modules/.bin/web-ext"
    if not web_ext.exists():
        pytest.skip("needs web-ext: run npm ci")
    lint = [web_ext, "lint", "--source-dir", for_firefox, "--output", "json", "--no-config-discovery"]
    report = json.loads(subprocess.run(lint, capture_output=True, env=os.environ | {"NO_UPDATE_NOTIFIER": "1"}).stdout)
    assert report["errors"] + report["warnings"] == []


@pytest.mark.parametrize(
    ("platform", "firefox", "chrome"),
    [
        ("linux", ".mozilla/native-messaging-hosts", ".config/google-chrome/NativeMessagingHosts"),
        (
            "darwin",
            "Library/Application Support/Mozilla/NativeMessagingHosts",
            "Library/Application Support/Google/Chrome/NativeMessagingHosts",
        ),
    ],
)
def test_autostart_registers_for_our_extension_alone_and_remove_undoes_it(home, monkeypatch, platform, firefox, chrome):
    monkeypatch.setattr(sys, "platform", platform)
    assert main(["extension", "autostart"]) == 0
    secret = read_secret()
    assert main(["extension", "autostart", "--extension-id", "a" * 32]) == 0
    assert read_secret() == secret
    assert json.loads((home / firefox / "toxlens.host.json").read_text())["allowed_extensions"] == [firefox_id()]
    origins = json.loads((home / chrome / "toxlens.host.json").read_text())["allowed_origins"]
    assert origins == [f"chrome-extension://{chromium_id()}/", f"chrome-extension://{'a' * 32}/"]
    for _ in range(2):
        assert main(["extension", "autostart", "--remove"]) == 0
    assert files_in(home) == []


def test_autostart_uses_the_registry_on_windows(home, monkeypatch):
    keys = {}

    def delete_key(_root, key):
        if keys.pop(key, None) is None:
            raise FileNotFoundError

    registry = SimpleNamespace(
        HKEY_CURRENT_USER=0,
        REG_SZ=1,
        SetValue=lambda _, key, __, value: keys.update({key: value}),
        DeleteKey=delete_key,
    )
    monkeypatch.setitem(sys.modules, "winreg", registry)
    monkeypatch.setattr(sys, "platform", "win32")
    autostart.register()
    for vendor, field in [("Mozilla", "allowed_extensions"), (r"Google\Chrome", "allowed_origins")]:
        manifest = json.loads((home / keys[rf"Software\{vendor}\NativeMessagingHosts\toxlens.host"]).read_text())
        assert field in manifest
        assert f'"{sys.executable}"' in (home / manifest["path"]).read_text()
    autostart.unregister()
    assert keys == {}
    assert files_in(home) == []


def ask_host(request):
    message = json.dumps(request).encode()
    framed = struct.pack("=I", len(message)) + message
    return json.loads(subprocess.run(config_folder() / "host.sh", input=framed, capture_output=True).stdout[4:])


def test_the_host_gives_the_secret_and_starts_nothing_where_the_port_is_taken(home):
    autostart.register()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert ask_host({"port": listener.getsockname()[1]}) == {"secret": read_secret()}
    assert not host.log_path().exists()


@pytest.mark.parametrize("request_", [{"port": "80"}, {"port": 70000}, {"port": True}, []])
def test_the_host_refuses_what_is_not_a_port(home, request_):
    assert list(host.answer(request_)) == ["error"]


def test_every_language_has_every_text_with_the_same_blanks():
    def blanks(language):
        messages = json.loads((EXTENSION / "_locales" / language / "messages.json").read_bytes())
        return {name: re.findall(r"\$\d", entry["message"]) for name, entry in messages.items()}

    assert blanks("en") == blanks("zh_CN") == blanks("zh_TW")
    source = "".join(path.read_text() for path in EXTENSION.rglob("*") if path.suffix in {".js", ".html"})
    assert set(re.findall(r'(?:localized\(|data-text=|data-label=)"(\w+)"', source)) <= set(blanks("en"))


def test_the_default_port_and_version_are_the_servers():
    assert f"port: {DEFAULT_PORT}," in (EXTENSION / "common/settings.js").read_text()
    assert read_manifest()["version"] == version("toxlens")


def test_both_browsers_load_the_same_background_scripts():
    imported = re.findall(r'"/(.+\.js)"', (EXTENSION / "background/worker.js").read_text())
    assert imported == read_manifest()["background"]["scripts"]


def test_every_permission_is_used_and_nothing_is_synced():
    source = "".join(path.read_text() for path in EXTENSION.rglob("*.js"))
    uses = {"contextMenus": "chrome.contextMenus.", "nativeMessaging": "sendNativeMessage", "storage": "storage.local"}
    assert all(uses[permission] in source for permission in read_manifest()["permissions"])
    assert "storage.sync" not in source
