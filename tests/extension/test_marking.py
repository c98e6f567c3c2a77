"""The main path: real Chromium, the real server and the bundled model."""

import json

import pytest
from playwright.sync_api import expect

from extension.chromium import KIND, KIND_ZH, RUDE, RUDE_ZH, thread


def test_marks_english_and_chinese_and_leaves_the_nodes_alone(connected):
    markup = thread(KIND, RUDE, KIND_ZH, RUDE_ZH)
    watch = """<script>
        changes = [];
        const options = { subtree: true, childList: true, characterData: true };
        new MutationObserver((records) => changes.push(...records)).observe(thread, options);
    </script>"""
    tab = connected.open(markup + watch)
    tab.expect("clean", "toxic", "clean", "toxic")
    assert tab.page.evaluate("changes.length") == 0
    assert tab.page.evaluate("[...document.documentElement.children].map((e) => e.localName)") == ["head", "body"]
    expect(tab.body(1)).to_have_css("outline-style", "solid")
    expect(tab.body(0)).to_have_css("outline-style", "none")
    words = tab.marked_words()
    assert any("idiot" in word or "fucking" in word for word in words)
    assert any(word in RUDE_ZH for word in words)


def test_a_verdict_follows_the_text_as_comments_arrive_change_and_go(connected):
    tab = connected.open(thread(KIND))
    tab.expect("clean")
    tab.append(RUDE)
    tab.expect("clean", "toxic")
    tab.wait_until(lambda: connected.badge(tab), "1")
    tab.body(1).evaluate("(body, text) => (body.textContent = text)", KIND_ZH)
    tab.expect("clean", "clean")
    assert tab.marked_words() == []
    assert tab.body(1).evaluate("body => body.getAttributeNames()") == ["class", "data-toxlens"]
    tab.body(0).evaluate("(body, text) => (body.firstChild.data = text)", RUDE_ZH)
    tab.expect("toxic", "clean")
    tab.body(0).evaluate("body => body.remove()")
    tab.wait_until(lambda: connected.badge(tab), "")


def test_text_that_cannot_be_scored_never_looks_clean(connected):
    russian = "Это совершенно обычный комментарий на русском языке."
    tab = connected.open(thread(russian, "word " * 21_000, "long " * 50_000, KIND))
    tab.expect("unscored", "unscored", "unscored", "clean")
    expect(tab.body(0)).to_have_css("outline-style", "dashed")
    tab.body(0).hover()
    tab.expect_text("cannot read this language")
    tab.wait_until(lambda: connected.badge(tab), "?")


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_marks_and_reveals_inside_shadow_roots(connected, mode):
    connected.configure(mode="blur")
    script = f"root = box.attachShadow({{mode: '{mode}'}}); root.innerHTML = {json.dumps(thread(RUDE, KIND))}"
    tab = connected.open(f"<comment-box id=box></comment-box><script>{script}</script>")
    body = tab.page.evaluate_handle("root.querySelector('.comment-content')")
    tab.wait_until(lambda: body.evaluate("e => getComputedStyle(e).textShadow !== 'none'"), True)
    body.click()
    tab.wait_until(lambda: body.evaluate("e => getComputedStyle(e).textShadow"), "none")
    assert tab.marked_words()


def test_counts_and_steps_through_frames(connected):
    connected.host("https://comments.test/", thread(RUDE_ZH, KIND))
    gap = "<div style='height: 2000px'></div>"
    tab = connected.open(thread(RUDE, KIND, RUDE + "!") + gap + "<iframe src='https://comments.test/'></iframe>")
    frame = tab.page.frame_locator("iframe")
    tab.expect("toxic", "clean", frame=frame)
    tab.wait_until(lambda: connected.badge(tab), "3")
    popup = connected.popup(tab)
    expect(popup.locator("#counts p")).to_have_text("3 toxic, of 5 checked")
    expect(popup.locator("#status")).to_have_text("Connected")

    in_frame = frame.locator(".comment-content").first
    stops = [
        ("Next", tab.body(0)),
        ("Next", tab.body(2)),
        ("Next", in_frame),
        ("Next", tab.body(0)),
        ("Previous", in_frame),
    ]
    for button, body in stops:
        popup.get_by_role("button", name=button).dispatch_event("click")
        expect(body).to_be_focused()
        expect(body).to_be_in_viewport()

    tab.page.evaluate("document.querySelector('iframe').remove()")
    tab.wait_until(lambda: connected.badge(tab), "2")
    connected.configure(badge=False)
    tab.wait_until(lambda: connected.badge(tab), "")


def test_marks_the_thread_on_the_servers_own_page(connected, real_server):
    tab = connected.open(url=real_server.url)
    expect(tab.page.locator(".comment-content", has_text="idiot").first).to_have_attribute("data-toxlens", "toxic")
    expect(tab.body(0)).to_have_attribute("data-toxlens", "clean")
    expect(tab.page.locator("[data-toxlens=toxic]").first).to_have_css("outline-style", "solid")


@pytest.mark.parametrize("name", ["reddit_old.html", "ptt_gossiping_big.html", "tieba_thread.html"])
def test_marks_real_pages(connected, shared, name):
    [entry] = [entry for entry in json.loads((shared / "pages/index.json").read_bytes()) if entry["file"] == name]
    tab = connected.open((shared / "pages" / name).read_bytes(), f"https://{entry['site']}/")

    def is_done():
        states = tab.states()
        return states.count("clean") + states.count("toxic") >= 0.93 * entry["comments"] and "pending" not in states

    tab.wait_until(is_done, True)
    states = tab.states()
    assert states.count("toxic") < states.count("clean")
    if name != "tieba_thread.html":  # A calm thread; the other two have open abuse.
        assert states.count("toxic") > 0
