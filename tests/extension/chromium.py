"""Real Chromium with the extension loaded, a home folder of its own, and no host in reach but loopback."""

import html
import os
import re
import shutil
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from toxlens.browser.source import chromium_id, extension_folder

KIND = "Thank you for the clear explanation, it helped me a lot."
RUDE = "Shut up, you stupid fucking idiot."
KIND_ZH = "谢谢分享，写得很清楚，学到了很多。"
RUDE_ZH = "你这个傻逼，脑残废物，赶紧滚吧。"

# Only a failing test waits this long, so it can suit the slowest machine.
PATIENCE_SECONDS = 60
expect.set_options(timeout=1000 * PATIENCE_SECONDS)


def comment(text):
    return f'<li class="comment"><div class="comment-content">{html.escape(text)}</div></li>'


def thread(*texts):
    return f'<ol id="thread">{"".join(map(comment, texts))}</ol>'


def home_environment(home):
    folders = {"HOME": home, "USERPROFILE": home, "XDG_CONFIG_HOME": home / ".config", "APPDATA": home / "AppData"}
    return {name: str(path) for name, path in folders.items()}


def eventually(read, expected, seconds=PATIENCE_SECONDS, pause=time.sleep):
    deadline = time.monotonic() + seconds
    while (value := read()) != expected and time.monotonic() < deadline:
        pause(0.04)
    assert value == expected, f"{value!r} never became {expected!r}"


@contextmanager
def chromium(home, language="en_US", **options):
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    assert executable, "Chromium is not on PATH: run scripts/install-browsers.sh"
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            home / ".config" / "chromium",  # Where `autostart` registers its host for this home.
            executable_path=executable,
            ignore_default_args=["--disable-extensions"],
            args=[f"--load-extension={extension_folder()}", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
            env={**os.environ, **home_environment(home), "LANGUAGE": language},
            **options,
        )
        try:
            yield Browser(context)
        finally:
            context.close()


class Browser:
    origin = f"chrome-extension://{chromium_id()}"

    def __init__(self, context):
        self.context = context
        self.errors = []
        context.set_default_timeout(1000 * PATIENCE_SECONDS)
        self._sites = {}
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), self._serve)
        context.on("weberror", lambda error: self.errors.append(error.error.stack))
        if not context.service_workers:
            context.wait_for_event("serviceworker")
        # Any file of the extension has its APIs, and this one runs no script that could wake the background.
        self.backstage = context.pages[0]
        self.backstage.goto(f"{self.origin}/manifest.json")

    def _serve(self, route):
        body = self._sites.get(route.request.url)
        if body is None:
            route.abort()
        else:
            route.fulfill(body=body, content_type="text/html; charset=utf-8")

    def reset(self, port):
        for page in self.context.pages:
            if page is not self.backstage:
                page.close()
        self.errors.clear()
        # In one step, so that nothing ever tries the default port.
        self.backstage.evaluate(
            """async port => {
                const { local, session } = chrome.storage;
                await local.set({ settings: { format: 1, port } });
                await local.remove(Object.keys(await local.get(null)).filter((key) => key !== "settings"));
                await session.clear();
            }""",
            port,
        )

    def stored(self):
        return self.backstage.evaluate("chrome.storage.local.get(null)")

    def configure(self, **changes):
        settings = self.stored()["settings"] | changes
        self.backstage.evaluate("settings => chrome.storage.local.set({ settings })", settings)

    def host(self, url, body):
        self._sites[url] = body if isinstance(body, bytes) else f"<!doctype html>{body}"

    def open(self, body=None, url="https://forum.test/"):
        if body is not None:
            self.host(url, body)
        page = self.context.new_page()
        page.goto(url)
        return Tab(page)

    def options(self):
        return self.open(url=f"{self.origin}/ui/options.html").page

    def popup(self, tab):
        """The popup's page, loaded while `tab` is the active one."""
        popup = self.context.new_page()
        tab.page.bring_to_front()
        popup.add_init_script("window.close = () => {}")  # A page that closes under a click fails that click.
        popup.goto(f"{self.origin}/ui/popup.html")
        return popup

    def badge(self, tab):
        tab.page.bring_to_front()
        return self.backstage.evaluate(
            "chrome.tabs.query({ active: true }).then(([tab]) => chrome.action.getBadgeText({ tabId: tab.id }))"
        )

    def choose_from_menu(self, tab, **click):
        """Does what a click in the context menu does: no driver can reach the menu itself."""
        tab.page.bring_to_front()
        self.backstage.evaluate("chrome.runtime.sendMessage({ type: 'tabUrl' })")  # Waits until it is awake.
        self.context.service_workers[-1].evaluate(
            "async click => answerMenu(click, (await chrome.tabs.query({ active: true }))[0])", click
        )

    def put_background_to_sleep(self):
        session = self.context.new_cdp_session(self.backstage)
        session.send("ServiceWorker.enable")
        session.send("ServiceWorker.stopAllWorkers")
        session.detach()


class Tab:
    def __init__(self, page):
        self.page = page

    def body(self, index):
        return self.page.locator(".comment-content").nth(index)

    def states(self, frame=None):
        return (frame or self.page).locator("[data-toxlens]").evaluate_all("all => all.map((e) => e.dataset.toxlens)")

    def wait_until(self, read, expected):
        eventually(read, expected, pause=lambda seconds: self.page.wait_for_timeout(1000 * seconds))

    def expect(self, *states, frame=None):
        self.wait_until(lambda: self.states(frame), list(states))

    def append(self, text):
        self.page.evaluate("markup => thread.insertAdjacentHTML('beforeend', markup)", comment(text))

    def marked_words(self):
        return self.page.evaluate(
            """[...(CSS.highlights.get("toxlens") ?? [])]
                .map((range) => range.startContainer.data.slice(range.startOffset, range.endOffset))"""
        )

    def spoken(self):
        """The page as a screen reader gets it, which includes the card's closed shadow root."""
        session = self.page.context.new_cdp_session(self.page)
        nodes = session.send("Accessibility.getFullAXTree")["nodes"]
        session.detach()
        return [node for node in nodes if not node["ignored"] and "name" in node]

    def says(self, text):
        return any(text in node["name"]["value"] for node in self.spoken())

    def expect_text(self, text):
        self.wait_until(lambda: self.says(text), True)

    def click_button(self, name):
        def buttons():
            return [n for n in self.spoken() if n["role"]["value"] == "button" and n["name"]["value"] == name]

        self.wait_until(lambda: len(buttons()), 1)
        session = self.page.context.new_cdp_session(self.page)
        left, top, *_ = session.send("DOM.getBoxModel", {"backendNodeId": buttons()[0]["backendDOMNodeId"]})["model"][
            "content"
        ]
        session.detach()
        self.page.mouse.click(left + 4, top + 4)
