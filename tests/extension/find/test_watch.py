"""Comments that arrive, change and go."""

import json

import pytest

from extension.chromium import eventually
from extension.find.samples import ENGLISH, page, rows, texts_of

RULED = '<li class="comment"><div class="comment-content">{text}</div></li>'
UNKNOWN = '<li class="remark"><a href="/u/{n}">{name}</a><time>{time}</time><div class="said">{text}</div></li>'
either_finder = pytest.mark.parametrize("markup", [RULED, UNKNOWN], ids=["rule", "generic"])


def thread(markup, records=ENGLISH):
    return page(f'<ol id="list">{rows(markup, records)}</ol>')


def append(markup, records):
    return f'list.insertAdjacentHTML("beforeend", {json.dumps(rows(markup, records))})'


@either_finder
def test_reports_each_change_once_and_leaves_the_page_alone(tab, markup):
    tab.open(thread(markup, ENGLISH[:4]))
    before = tab.page.content()
    tab.page.evaluate("probe.watch()")
    assert tab.page.content() == before
    first, last = ENGLISH[0]["text"], ENGLISH[4]["text"]
    assert tab.change(append(markup, ENGLISH[4:])) == [["comment", last]]
    assert tab.change("list.firstChild.lastChild.classList.add('hovered')") == []
    assert tab.change("list.firstChild.lastChild.textContent += ''") == [["comment", first]]
    assert tab.change("list.firstChild.lastChild.firstChild.data = 'Reused'") == [["comment", "Reused"]]
    assert tab.change("list.append(list.firstChild)") == []
    assert tab.change("list.lastChild.remove()") == [["gone", "Reused"]]
    assert tab.change("list.lastChild.lastChild.className = 'advert'") == [["gone", last]]
    assert tab.change(f"watcher.stop(); {append(markup, ENGLISH)}") == []


@either_finder
def test_a_row_that_is_a_comment_again_is_found_again(tab, markup):
    tab.watch(thread(markup))
    text = ENGLISH[0]["text"]
    assert tab.change("body = list.firstChild.lastChild; was = body.className; body.className = ''") == [["gone", text]]
    assert tab.change("body.className = was") == [["comment", text]]


@either_finder
def test_a_comment_is_let_go_while_it_is_edited(tab, markup):
    tab.watch(thread(markup))
    assert tab.change("list.firstChild.contentEditable = true") == [["gone", ENGLISH[0]["text"]]]
    assert tab.change("list.firstChild.lastChild.textContent = 'Edited'") == []
    assert tab.change("list.firstChild.contentEditable = false") == [["comment", "Edited"]]


@either_finder
def test_comments_that_trickle_into_an_empty_page(tab, markup):
    assert tab.watch(thread(markup, [])) == []
    for record in ENGLISH:
        tab.change(append(markup, [record]))
    tab.wait_for(texts_of(ENGLISH))


def test_bodies_that_are_filled_in_after_their_headings(tab):
    assert tab.watch(thread(UNKNOWN.replace("{text}", ""))) == []
    tab.change(f"{json.dumps(texts_of(ENGLISH))}.forEach((text, n) => list.children[n].lastChild.append(text))")
    tab.wait_for(texts_of(ENGLISH))


def test_navigation_from_a_ruled_thread_to_an_unknown_one(tab):
    tab.watch(thread(RULED, ENGLISH[:1]))
    tab.change(f"list.replaceChildren(); {append(UNKNOWN, ENGLISH[1:])}")
    tab.wait_for(texts_of(ENGLISH[1:]))


def test_an_emoji_swapped_in_a_reused_element(tab):
    tab.watch(thread(RULED, [{"text": '<img alt="👍">'}]))
    assert tab.change("list.querySelector('img').alt = '🖕'") == [["comment", "🖕"]]


@pytest.mark.parametrize("host", ["late-widget", "div"])
def test_a_shadow_root_attached_later_is_watched(tab, host):
    tab.watch(page(f'<{host} id="box"></{host}>'))
    tab.change(f"box.attachShadow({{ mode: 'open' }}).innerHTML = {json.dumps(rows(RULED, ENGLISH[:1]))}")
    tab.wait_for(texts_of(ENGLISH[:1]))
    assert tab.change("box.shadowRoot.querySelector('div').textContent = 'New'") == [["comment", "New"]]
    assert tab.change("box.remove()") == [["gone", "New"]]


def test_visible_comments_come_first(tab):
    tab.open(thread(RULED, [{"text": str(number)} for number in range(600)]))
    tab.page.evaluate("list.children[400].scrollIntoView(); probe.watch()")
    texts = tab.texts()
    assert len(texts) == 600
    assert {int(text) for text in texts[:20]} <= set(range(399, 450))


@either_finder
def test_a_chat_is_followed_without_rescanning_or_holding_old_messages(tab, markup):
    tab.watch(thread(markup))
    tab.page.evaluate(
        """async (message) => {
            globalThis.scans = 0;
            for (const name of ["querySelectorAll", "getElementsByTagName"]) {
                document[name] = (selector) => (scans++, Document.prototype[name].call(document, selector));
            }
            globalThis.old = [];
            for (let burst = 0; burst < 10; burst++) {
                for (let n = 0; n < 30; n++) list.insertAdjacentHTML("beforeend", message.replace("TEXT", `Me ${n}`));
                await probe.settled();
                while (list.children.length > 30) {
                    old.push(new WeakRef(list.firstChild));
                    list.firstChild.remove();
                }
            }
            await probe.settled();
        }""",
        rows(markup, [ENGLISH[0] | {"text": "TEXT"}]),
    )
    assert len(tab.texts()) == 30
    assert tab.page.evaluate("scans") == 0

    def still_held():
        tab.page.request_gc()
        return tab.page.evaluate("old.filter((reference) => reference.deref()).length")

    # The browser itself holds removed rows until it has drawn the page again.
    eventually(still_held, 0)


def test_a_damaged_taught_selector_does_not_stop_the_others(tab):
    assert tab.watch('<p class="mine">Hello</p>', taughtSelectors=["p[", "", ".mine"]) == ["Hello"]


def test_a_taught_body_replaces_a_generic_one_that_overlaps_it(tab):
    markup = UNKNOWN.replace("{text}", "<span>{text}</span> <em>sent by {name}</em>")
    assert tab.watch(thread(markup), taughtSelectors=[".said > span"]) == texts_of(ENGLISH)
    assert tab.watch(thread(UNKNOWN), taughtSelectors=["li.remark"]) == [
        f"{record['name']}{record['time']}\n{record['text']}" for record in ENGLISH
    ]
