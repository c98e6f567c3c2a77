"""A browser tab that shows made-up or saved pages with the finder's scripts in them, and no network."""

import json
import shutil
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from playwright.sync_api import sync_playwright

HERE = Path(__file__).parent
EXTENSION = HERE.parents[2] / "extension"


@cache
def finder_source():
    scripts = json.loads((EXTENSION / "manifest.json").read_text())["content_scripts"][0]["js"]
    ours = scripts[: max(index for index, name in enumerate(scripts) if name.startswith("inject/find/")) + 1]
    return "\n".join(path.read_text() for path in [*(EXTENSION / name for name in ours), HERE / "probe.js"])


class Tab:
    def __init__(self, page):
        self.page = page
        self.errors = []
        self._html = ""
        page.route("**/*", self._serve)
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("console", self._note)

    def _serve(self, route):
        if route.request.is_navigation_request() and route.request.frame == self.page.main_frame:
            route.fulfill(body=self._html, content_type="text/html; charset=utf-8")
        else:
            route.abort()

    def _note(self, message):
        if message.type == "error" and message.args:
            self.errors.append(message.text)

    def open(self, html, host="example.test"):
        self._html = html
        self.page.goto(f"https://{host}/")
        self.page.add_script_tag(content=finder_source())

    def watch(self, html, host="example.test", **options):
        """Opens a page, and returns the texts that are found on it."""
        self.open(html, host)
        self.page.evaluate("options => probe.watch(options)", options)
        return self.texts()

    def texts(self):
        return self.page.evaluate("probe.texts()")

    def change(self, script):
        """Runs a script in the page, and returns what the finder reports because of it."""
        return self.page.evaluate(
            f"async () => {{ probe.events.length = 0; {script}; await probe.settled(); return probe.events; }}"
        )

    def wait_for(self, texts):
        self.page.wait_for_function("texts => String(probe.texts().sort()) === String(texts.sort())", arg=texts)

    def grade(self, folder, entry, **options):
        """Marks a saved page and compares the marks with its entry in the folder's index."""
        self.watch((folder / entry["file"]).read_bytes(), entry["site"], **options)
        selectors = [entry["comment_selector"], entry["optional_selector"]]
        result = self.page.evaluate("selectors => probe.grade(...selectors)", selectors)
        marks = result["right"] + len(result["wrong"])
        if result["bodies"]:
            result["recall"] = 1 - len(result["missed"]) / result["bodies"]
            result["precision"] = result["right"] / marks if marks else 0
        return result


@contextmanager
def open_tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        yield Tab(browser.new_page())
        browser.close()
