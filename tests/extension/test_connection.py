"""Losing, finding and trusting the server."""

import shutil

import pytest
from playwright.sync_api import expect

from extension.chromium import KIND, RUDE, RUDE_ZH, thread
from extension.scripted_server import result
from support.server import running_server
from toxlens.browser import autostart
from toxlens.browser.source import extension_folder
from toxlens.secret import config_folder


@pytest.fixture
def registered(home):
    autostart.register()
    yield
    autostart.unregister()


def test_recovers_when_the_server_comes_restarts_and_the_background_sleeps(reader, port):
    tab = reader.open(thread(KIND, RUDE))
    tab.expect("unscored", "unscored")
    popup = reader.popup(tab)
    expect(popup.locator("#status")).to_have_text("Offline")
    expect(popup.locator("#counts p")).to_have_text("? 2 not checked")
    popup.close()
    with running_server("--model", "svm", port=port):
        tab.expect("clean", "toxic")
    tab.append(RUDE_ZH)
    tab.expect("clean", "toxic", "unscored")
    with running_server("--model", "svm", port=port):
        tab.expect("clean", "toxic", "toxic")
        reader.put_background_to_sleep()
        tab.append(RUDE + "!")
        tab.expect("clean", "toxic", "toxic", "toxic")
        tab.wait_until(lambda: reader.badge(tab), "3")


def test_says_when_the_fallback_answers(reader, port, tmp_path):
    damaged = shutil.copytree(extension_folder().parent / "runtime/toxlens/models/xlmr", tmp_path / "damaged")
    next(damaged.glob("*.onnx")).write_bytes(b"damaged")
    with running_server("--model", damaged, port=port):
        tab = reader.open(thread(RUDE))
        tab.expect("toxic")
        expect(reader.popup(tab).locator("#status")).to_have_text("Fallback model")


def test_a_request_lost_to_sleep_is_sent_again(reader, scripted):
    scripted.may_answer.clear()
    tab = reader.open(thread(KIND))
    tab.wait_until(lambda: scripted.received, [KIND])
    assert tab.states() == ["pending"]
    reader.put_background_to_sleep()
    scripted.may_answer.set()
    tab.expect("clean")


def test_a_late_answer_does_not_land_on_a_reused_element(reader, scripted):
    scripted.answers[RUDE] = result(0.9)
    tab = reader.open(thread(KIND))
    tab.expect("clean")
    scripted.may_answer.clear()
    tab.body(0).evaluate("(body, text) => (body.textContent = text)", RUDE)
    tab.expect("pending")
    tab.body(0).evaluate("(body, text) => (body.textContent = text)", KIND)
    tab.expect("clean")
    scripted.may_answer.set()
    tab.append("another")
    tab.expect("clean", "clean")


def test_a_row_reused_while_its_old_text_is_scored_never_shows_the_old_verdict(reader, scripted):
    scripted.answers[RUDE] = result(0.9)
    scripted.may_answer.clear()
    record = """<script>
        shown = new Set();
        const options = { subtree: true, attributeFilter: ["data-toxlens"] };
        new MutationObserver(([{ target }]) => shown.add(target.dataset.toxlens)).observe(thread, options);
    </script>"""
    tab = reader.open(thread(RUDE) + record)
    tab.wait_until(lambda: RUDE in scripted.received, True)
    tab.body(0).evaluate("(body, text) => (body.firstChild.data = text)", KIND)
    scripted.may_answer.set()
    tab.expect("clean")
    assert "toxic" not in tab.page.evaluate("[...shown]")


def test_comments_on_screen_go_first(reader, scripted):
    scripted.may_answer.clear()
    tab = reader.open(thread(*(f"comment {number}" for number in range(600))))
    tab.expect(*["pending"] * 600)
    tab.body(599).scroll_into_view_if_needed()
    tab.page.evaluate("async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }")
    scripted.may_answer.set()
    tab.expect(*["clean"] * 600)
    assert scripted.received.index("comment 599") < scripted.received.index("comment 200")


@pytest.mark.parametrize("greeting", [None, {"service": "other"}, {"service": "toxlens", "protocol": 2}])
def test_sends_nothing_without_a_proper_greeting(reader, scripted, greeting):
    scripted.greeting = greeting
    tab = reader.open(thread(RUDE))
    tab.expect("unscored")
    tab.wait_until(lambda: scripted.connections > 0, True)
    assert scripted.received == []


def test_autostart_starts_a_server_that_proves_itself(reader, registered):
    reader.open(thread(KIND, RUDE)).expect("clean", "toxic")
    expect(reader.options().locator("#pairing")).to_contain_text("has proved to be yours")


@pytest.mark.parametrize("extra", [{}, {"proof": "00" * 32}])
def test_another_program_on_the_port_gets_no_text(reader, scripted, registered, extra):
    scripted.greeting |= extra
    tab = reader.open(thread(RUDE))
    tab.expect("unscored")
    expect(reader.popup(tab).locator("#statusNote")).to_contain_text("not your toxlens server")
    assert scripted.received == []


def test_a_broken_host_does_not_switch_the_check_off(reader, scripted, registered):
    (config_folder() / "host.sh").write_text("#!/bin/sh\nexit 1\n")
    tab = reader.open(thread(RUDE))
    tab.expect("unscored")
    expect(reader.popup(tab).locator("#statusNote")).to_contain_text("Autostart is broken")
    assert scripted.connections == 0
