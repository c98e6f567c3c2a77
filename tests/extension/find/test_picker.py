import pytest

from extension.find.samples import ENGLISH, page, rows, texts_of

# Nothing here says "comment", so only the user can tell.
LAYOUTS = {
    "classes": '<div class="row {name}"><span class="k">{name}</span><div class="v odd"><p>{text}</p></div></div>',
    "no classes": "<div><div>{name}</div><div>{text}</div></div>",
    "table": "<table><tr><td>{name}</td><td>{text}</td></tr></table>",
    "shadow roots": '<x-row><template shadowrootmode=open><b>{name}</b><div id="v">{text}</div></template></x-row>',
}
SECOND = ENGLISH[1]["text"]


def start(tab, layout):
    html = page(f'<section id="all" onclick="globalThis.clicked = true">{rows(LAYOUTS[layout], ENGLISH)}</section>')
    tab.open(html)
    tab.page.evaluate(
        "stop = new AbortController(), void (picked = pickComment({ hint: 'Pick', signal: stop.signal }))"
    )
    return html


def finish(tab):
    selector = tab.page.evaluate("picked")
    assert tab.page.locator("[data-toxlens-picker]").count() == 0
    return selector


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_click_teaches_all_the_comments_of_its_kind(tab, layout):
    html = start(tab, layout)
    tab.page.get_by_text(SECOND).click()
    selector = finish(tab)
    assert not tab.page.evaluate("globalThis.clicked")
    assert tab.watch(html, taughtSelectors=[selector]) == texts_of(ENGLISH)


def test_the_keyboard_alone_can_pick(tab):
    html = start(tab, "classes")
    # Past the heading, byline, article and the first name; then out to the row and back.
    for key in ["Tab"] * 4 + ["ArrowDown", "ArrowDown", "ArrowUp", "ArrowLeft", "ArrowRight", "Enter"]:
        tab.page.keyboard.press(key)
    assert tab.watch(html, taughtSelectors=[finish(tab)]) == texts_of(ENGLISH)


@pytest.mark.parametrize("way", ["escape", "signal"])
def test_cancelling_gives_the_page_back(tab, way):
    start(tab, "classes")
    tab.page.get_by_text(SECOND).hover()
    if way == "escape":
        tab.page.keyboard.press("Escape")
    else:
        tab.page.evaluate("stop.abort()")
    assert finish(tab) is None
    tab.page.get_by_text(SECOND).click()
    assert tab.page.evaluate("globalThis.clicked")


def test_the_pages_own_clicks_teach_nothing(tab):
    start(tab, "classes")
    tab.page.get_by_text(SECOND).hover()
    tab.page.get_by_text(SECOND).dispatch_event("click")
    tab.page.keyboard.press("Escape")
    assert finish(tab) is None
