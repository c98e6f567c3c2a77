"""The main path in real Firefox, from the zip that its store would get."""

import html
import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from selenium import webdriver
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from extension.chromium import KIND, KIND_ZH, RUDE, RUDE_ZH, comment, eventually, thread
from support.server import free_port
from toxlens.browser import autostart
from toxlens.browser.pack import pack
from toxlens.browser.source import extension_folder, firefox_id

UUID = "8f2f0c1e-5d55-4c53-9d0b-6f1f3f5a7c10"
ORIGIN = f"moz-extension://{UUID}"


class Firefox:
    def __init__(self, driver, site_folder, site_url):
        self.driver = driver
        self._folder = site_folder
        self._url = site_url

    def visit_extension(self, path):
        # WebDriver itself refuses to navigate to an extension's page.
        with self.driver.context("chrome"):
            self.driver.execute_script(
                """gBrowser.selectedBrowser.fixupAndLoadURIString(arguments[0], {
                    triggeringPrincipal: Services.scriptSecurityManager.getSystemPrincipal() })""",
                f"{ORIGIN}/{path}",
            )
        self.expect("document.readyState === 'complete' && location.href", f"{ORIGIN}/{path}")

    def configure(self, **settings):
        self.visit_extension("icons/icon.svg")
        self.driver.execute_script(
            "return browser.storage.local.clear().then(() => browser.storage.local.set({ settings: arguments[0] }))",
            settings,
        )

    def open(self, body):
        name = f"{abs(hash(body))}.html"
        (self._folder / name).write_text(f"<!doctype html><meta charset=utf-8>{body}", encoding="utf-8")
        self.driver.get(f"{self._url}/{name}")

    def expect(self, expression, value):
        eventually(lambda: self.driver.execute_script(f"return {expression}"), value)

    def expect_states(self, *states, root="document"):
        self.expect(f"[...{root}.querySelectorAll('[data-toxlens]')].map((e) => e.dataset.toxlens)", list(states))


@pytest.fixture(scope="module")
def firefox(home, tmp_path_factory):
    installed_by_script = str(extension_folder().parent / "build/geckodriver/bin")
    geckodriver = shutil.which("geckodriver") or shutil.which("geckodriver", path=installed_by_script)
    binary = shutil.which("firefox-esr") or shutil.which("firefox")
    if not (geckodriver and binary):
        pytest.skip("needs Firefox and geckodriver: run scripts/install-browsers.sh")
    folder = tmp_path_factory.mktemp("site")
    options = webdriver.FirefoxOptions()
    options.binary_location = binary
    options.add_argument("--headless")
    options.set_preference("extensions.webextensions.uuids", json.dumps({firefox_id(): UUID}))
    options.set_preference("extensions.background.idle.timeout", 1500)
    options.set_preference("network.dns.disabled", True)
    service = webdriver.FirefoxService(geckodriver, service_args=["--allow-system-access"])
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as site,
        webdriver.Firefox(options, service) as driver,
    ):
        threading.Thread(target=site.serve_forever, daemon=True).start()
        [package] = [path for path in pack(folder) if "firefox" in path.name]
        driver.execute("INSTALL_ADDON", {"path": str(package), "temporary": True, "allowPrivateBrowsing": True})
        browser = Firefox(driver, folder, f"http://127.0.0.1:{site.server_port}")
        browser.configure(port=free_port())
        yield browser
        site.shutdown()


def test_marks_comments_and_their_words_under_a_strict_policy(firefox, real_server):
    firefox.configure(port=real_server.port)
    policy = "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'\">"
    firefox.open(policy + thread(KIND, RUDE, KIND_ZH, RUDE_ZH))
    firefox.expect_states("clean", "toxic", "clean", "toxic")
    firefox.expect("getComputedStyle(document.querySelector('[data-toxlens=toxic]')).outlineStyle", "solid")
    firefox.expect("CSS.highlights.get('toxlens').size > 0", True)

    ActionChains(firefox.driver).send_keys(Keys.TAB, Keys.ENTER, Keys.ENTER).perform()
    firefox.expect_states("clean", "clean", "clean", "toxic")
    firefox.visit_extension("ui/options.html")
    firefox.expect("document.querySelector('#correctionRows th')?.textContent", RUDE)
    firefox.expect("document.querySelector('#status').textContent", "Connected")


def test_blurs_in_a_closed_shadow_root_and_carries_on_after_a_sleep(firefox, real_server):
    firefox.configure(port=real_server.port, mode="blur")
    script = f"root = box.attachShadow({{mode: 'closed'}}); root.innerHTML = {json.dumps(thread(RUDE_ZH))}"
    firefox.open(f"<comment-box id=box></comment-box><script>{script}</script>")
    is_blurred = "getComputedStyle(root.querySelector('.comment-content')).textShadow !== 'none'"
    firefox.expect(is_blurred, True)
    firefox.driver.find_element(By.ID, "box").click()
    firefox.expect(is_blurred, False)

    with firefox.driver.context("chrome"):
        firefox.expect(f"WebExtensionPolicy.getByID('{firefox_id()}').extension.backgroundState", "stopped")
    firefox.driver.execute_script("root.firstChild.insertAdjacentHTML('beforeend', arguments[0])", comment(KIND))
    firefox.expect_states("toxic", "clean", root="root")


def test_marks_frames(firefox, real_server):
    firefox.configure(port=real_server.port)
    firefox.open(f'<iframe srcdoc="{html.escape(thread(RUDE, KIND))}"></iframe>')
    firefox.expect_states("toxic", "clean", root="frames[0].document")


def test_autostart_starts_the_server(firefox, port):
    autostart.register()
    try:
        firefox.configure(port=port)
        firefox.open(thread(KIND_ZH, RUDE_ZH))
        firefox.expect_states("clean", "toxic")
        firefox.visit_extension("ui/options.html")
        firefox.expect("document.querySelector('#status').textContent", "Connected")
        assert "proved" in firefox.driver.find_element(By.ID, "pairing").text
    finally:
        autostart.unregister()


def test_a_correction_in_a_private_window_applies_but_is_not_kept(firefox, real_server):
    driver = firefox.driver
    firefox.configure(port=real_server.port)
    ordinary = driver.current_window_handle
    with driver.context("chrome"):
        driver.execute_script("OpenBrowserWindow({ private: true })")
    eventually(lambda: len(driver.window_handles), 2)
    driver.switch_to.window(next(handle for handle in driver.window_handles if handle != ordinary))
    try:
        # The window's own first page would replace one that is opened before it.
        eventually(lambda: driver.current_url, "about:privatebrowsing")
        firefox.open(thread(RUDE_ZH))
        firefox.expect_states("toxic")
        ActionChains(driver).send_keys(Keys.TAB, Keys.ENTER, Keys.ENTER).perform()
        firefox.expect_states("clean")
    finally:
        driver.close()
        driver.switch_to.window(ordinary)
    assert list(driver.execute_script("return browser.storage.local.get(null)")) == ["settings"]
