"""The extension in real Chromium against a warm server. TOXLENS_BENCH_CHAT_SECONDS sets the length of the chat."""

import json
import os
import statistics
import tempfile
from pathlib import Path

from extension.chromium import KIND, KIND_ZH, RUDE, RUDE_ZH, chromium, home_environment, thread
from support.server import running_server

PAGES = Path(__file__).resolve().parents[3] / "shared" / "pages"
TEXTS = [KIND, KIND_ZH, f"{KIND} {KIND}", RUDE, KIND_ZH, KIND, RUDE_ZH]
ROUNDS = 5
SCRIPT_EVENTS = {"EvaluateScript", "FunctionCall", "RunMicrotasks", "v8.callFunction", "v8.compile", "v8.run"}

# Notes when each comment gets its verdict.
STOPWATCH = """<script>
    markedAt = new Map();
    new MutationObserver((records) => {
        const now = performance.now();
        for (const { target } of records) if (target.dataset.toxlens !== "pending") markedAt.set(target, now);
    }).observe(document, { subtree: true, attributeFilter: ["data-toxlens"] });
    lastOf = (elements) => Math.max(...elements.map((element) => markedAt.get(element)));
    isOnScreen = (element) => (({ top, bottom }) => top < innerHeight && bottom > 0)(element.getBoundingClientRect());
</script>"""

# Like a live chat, it keeps the last 150 messages.
CHAT = """texts => {
    const started = performance.now(), sentAt = new WeakMap();
    chat = { sent: 0, lags: new Uint32Array(5000) };
    new MutationObserver((records) => {
        for (const { target } of records) {
            if (!sentAt.has(target) || !["clean", "toxic"].includes(target.dataset.toxlens)) continue;
            chat.lags[Math.min(Math.round(performance.now() - sentAt.get(target)), 4999)]++;
            sentAt.delete(target);
        }
    }).observe(thread, { subtree: true, attributeFilter: ["data-toxlens"] });
    chat.timer = setInterval(() => {
        while (chat.sent < (performance.now() - started) / 20) {
            const row = Object.assign(document.createElement("li"), { className: "comment" });
            const body = Object.assign(document.createElement("div"), { className: "comment-content" });
            body.textContent = `${texts[chat.sent % texts.length]} ${chat.sent++}`;
            row.append(body);
            thread.append(row);
            sentAt.set(body, performance.now());
            if (thread.children.length > 150) thread.firstChild.remove();
        }
    }, 20);
}"""


def run():
    with (
        tempfile.TemporaryDirectory() as home,
        running_server(env=home_environment(Path(home))) as server,
        chromium(Path(home)) as browser,
    ):
        browser.reset(server.port)
        rows = [*first_screen(browser)]
        if PAGES.is_dir():
            index = json.loads((PAGES / "index.json").read_bytes())
            rows += big_page(browser, max(index, key=lambda entry: entry["comments"]))
            rows += pages_without_comments(browser, [entry for entry in index if not entry["comments"]])
        return [*rows, *chat(browser, float(os.environ.get("TOXLENS_BENCH_CHAT_SECONDS", 300)))]


def row(measure, value, target=""):
    return {"Extension": measure, "Measured": value, "Target": target}


def wait_until_marked(page, count):
    page.wait_for_function("count => markedAt.size >= count", arg=count, polling=250)


def first_screen(browser):
    for label, is_asleep in [("awake", False), ("asleep", True)]:
        times = []
        for _ in range(ROUNDS):
            page = browser.open(STOPWATCH + "<main></main>").page
            page.wait_for_timeout(300)
            if is_asleep:
                browser.put_background_to_sleep()
            markup = thread(*(f"{TEXTS[number % len(TEXTS)]} {number}" for number in range(200)))
            shown = page.evaluate("m => (document.querySelector('main').innerHTML = m, performance.now())", markup)
            wait_until_marked(page, 200)
            times.append(page.evaluate("lastOf([...markedAt.keys()].filter(isOnScreen))") - shown)
            page.close()
        yield row(
            f"First screen of 200 new comments, background {label}", f"{statistics.median(times):.0f} ms", "150 ms"
        )


def open_saved(browser, entry, prefix=""):
    return browser.open(prefix.encode() + (PAGES / entry["file"]).read_bytes(), f"https://{entry['site']}/").page


def big_page(browser, entry):
    times = []
    for _ in range(3):
        page = open_saved(browser, entry, "<!doctype html>" + STOPWATCH)
        # A comment with no text is not marked.
        wait_until_marked(page, 0.97 * entry["comments"])
        page.wait_for_function("!document.querySelector('[data-toxlens=pending]')", polling=250)
        loaded = page.evaluate("performance.getEntriesByType('navigation')[0].responseEnd")
        times.append(page.evaluate("lastOf([...markedAt.keys()])") - loaded)
        page.close()
    name = f"{entry['site']}, {entry['comments']:,} comments"
    yield row(f"{name}: all marked", f"{statistics.median(times) / 1000:.2f} s", "3 s")
    tasks = script_per_task(browser, entry, seconds=max(times) / 1000 + 1)
    yield row(f"{name}: longest script task", f"{max(tasks):.0f} ms", "50 ms")


def pages_without_comments(browser, entries):
    costs = [statistics.median(sum(script_per_task(browser, entry, 1.2)) for _ in range(3)) for entry in entries]
    summary = f"median {statistics.median(costs):.1f} ms, worst {max(costs):.1f} ms"
    yield row(f"Script on {len(entries)} pages without comments", summary, "10 ms")


def script_per_task(browser, entry, seconds):
    """Milliseconds of script, compiling included, in each task of the page. Saved pages have no script of their own."""
    url = f"https://{entry['site']}/"
    browser.host(url, (PAGES / entry["file"]).read_bytes())
    page = browser.context.new_page()
    categories = ["devtools.timeline", "disabled-by-default-devtools.timeline", "v8", "v8.execute"]
    browser.context.browser.start_tracing(page=page, categories=categories)
    page.goto(url)
    page.wait_for_timeout(1000 * seconds)
    events = json.loads(browser.context.browser.stop_tracing())["traceEvents"]
    page.close()

    commit = next(e for e in events if e["name"] == "CommitLoad" and e["args"]["data"]["url"] == url)
    spans = [e for e in events if (e["pid"], e["tid"]) == (commit["pid"], commit["tid"]) and "dur" in e]
    tasks, counted_until = [0.0], 0
    for event in sorted(spans, key=lambda e: (e["ts"], -e["dur"])):
        if event["name"] == "RunTask":
            tasks.append(0.0)
        elif event["name"] in SCRIPT_EVENTS and event["ts"] >= counted_until:
            tasks[-1] += event.get("tdur", event["dur"]) / 1000
            counted_until = event["ts"] + event["dur"]
    return tasks


def chat(browser, seconds):
    page = browser.open(thread()).page
    session = browser.context.new_cdp_session(page)
    page.evaluate(CHAT, TEXTS)
    heaps = []
    for _ in range(5):
        page.wait_for_timeout(1000 * seconds / 5)
        session.send("HeapProfiler.collectGarbage")
        usage = session.send("Runtime.getHeapUsage")
        heaps.append((usage["usedSize"] + usage["embedderHeapUsedSize"]) / 1e6)
    page.evaluate("clearInterval(chat.timer)")
    page.wait_for_timeout(1000)
    sent, counts = page.evaluate("[chat.sent, [...chat.lags]]")
    lags = [lag for lag, count in enumerate(counts) for _ in range(count)]
    name = f"Chat, 50 a second for {seconds:.0f} s"
    yield row(f"{name}: marked", f"{len(lags):,} of {sent:,}", "all")
    yield row(f"{name}: delay", f"median {statistics.median(lags):.0f} ms, 99% {lags[len(lags) * 99 // 100]} ms")
    yield row(f"{name}: page heap after each fifth", ", ".join(f"{heap:.1f}" for heap in heaps) + " MB", "flat")
