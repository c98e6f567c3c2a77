"""What the reader sees and can choose. Scores are scripted, so that each rule is tested at its edge."""

import csv
import io

import pytest
from playwright.sync_api import expect

from extension.chromium import thread
from extension.scripted_server import result
from toxlens_training.labelled import read_labelled

INSULT, SWEARING, BORDERLINE, FINE = "you absolute fool", "what a bloody mess", "that was not clever", "nice work"
VEILED = "Toxic comment hidden · Show"


@pytest.fixture(autouse=True)
def answers(scripted):
    scripted.answers |= {
        INSULT: result(0.93, [[13, 17]], insult=0.88, obscene=0.2, threat=0.01),
        SWEARING: result(0.6, [[7, 13]], insult=0.1, obscene=0.4, threat=0.01),
        BORDERLINE: result(0.35),
    }


def test_words_are_marked_at_the_right_place_after_emoji(reader, scripted):
    scripted.answers["😀😀 𠮷 fool 👍"] = result(0.9, [[5, 9]])
    tab = reader.open(thread("😀😀 𠮷 fool 👍"))
    tab.wait_until(tab.marked_words, ["fool"])


def test_hover_shows_score_and_categories_until_the_pointer_leaves(reader):
    tab = reader.open(thread(INSULT))
    tab.expect("toxic")
    tab.body(0).hover()
    tab.expect_text("Score 93%")
    assert tab.says("Insult") and tab.says("88%")
    tab.page.mouse.move(900, 600)
    expect(tab.page.locator("toxlens-card")).to_have_count(0)


@pytest.mark.parametrize("mode", ["blur", "collapse"])
def test_hidden_comments_are_revealed_by_click_or_keyboard(reader, mode):
    tab = reader.open(thread(INSULT, SWEARING, FINE).replace("<div", "<div role=note", 1))
    tab.expect("toxic", "toxic", "clean")
    reader.popup(tab).get_by_text(mode.title(), exact=True).click()
    expect(tab.page.get_by_role("button", name=VEILED)).to_have_count(2)
    hiding = {"blur": ("-webkit-text-fill-color", "rgba(0, 0, 0, 0)"), "collapse": ("font-size", "0px")}[mode]
    expect(tab.body(0)).to_have_css(*hiding)
    assert tab.marked_words() == []

    tab.page.keyboard.press("Tab")
    tab.page.keyboard.press("Enter")
    expect(tab.body(0)).not_to_have_css(*hiding)
    expect(tab.body(0)).to_have_attribute("role", "note")
    assert tab.marked_words() == ["fool"]
    tab.page.keyboard.press("Escape")
    tab.body(1).click()
    expect(tab.body(1)).not_to_have_css(*hiding)

    tab.body(1).evaluate("(body, text) => (body.textContent = text)", INSULT)
    expect(tab.body(1)).to_have_css(*hiding)


def test_a_frame_that_is_written_afresh_still_reveals(reader):
    reader.configure(mode="blur")
    tab = reader.open("<iframe></iframe>")
    frame = tab.page.frame_locator("iframe")
    write = "markup => { const page = frames[0].document; page.open(); page.write(markup); page.close(); }"
    for texts, states in [([FINE], ["clean"]), ([INSULT], ["toxic"])]:
        tab.page.evaluate(write, thread(*texts))
        tab.expect(*states, frame=frame)
    frame.get_by_role("button", name=VEILED).click()
    expect(frame.get_by_role("button", name=VEILED)).to_have_count(0)


def test_marks_survive_a_page_that_erases_or_copies_them(reader):
    reader.configure(mode="blur")
    tab = reader.open(thread(INSULT))
    tab.expect("toxic")
    tab.body(0).evaluate("body => body.getAttributeNames().slice(1).forEach((name) => body.removeAttribute(name))")
    expect(tab.page.get_by_role("button", name=VEILED)).to_have_count(1)
    tab.page.evaluate("thread.innerHTML += ''")
    tab.append(FINE)
    tab.expect("toxic", "clean")
    reader.configure(switches={"forum.test": False})
    tab.expect()
    assert tab.body(0).evaluate("body => body.getAttributeNames()") == ["class"]


def test_sensitivity_and_categories_apply_at_once_without_scoring_again(reader, scripted):
    scripted.answers["no categories"] = result(0.99)
    tab = reader.open(thread(INSULT, SWEARING, BORDERLINE, "no categories"))
    tab.expect("toxic", "toxic", "clean", "toxic")
    popup = reader.popup(tab)
    popup.get_by_role("slider").fill("1")
    tab.expect("toxic", "toxic", "toxic", "toxic")
    popup.get_by_role("slider").fill("-1")
    tab.expect("toxic", "clean", "clean", "toxic")
    popup.get_by_role("slider").fill("0")
    popup.get_by_label("Insult").uncheck()
    tab.expect("clean", "toxic", "clean", "toxic")
    popup.get_by_label("Obscenity").uncheck()
    tab.expect("clean", "clean", "clean", "toxic")
    assert len(scripted.received) == 4


def test_personal_words_apply_only_on_the_sites_that_they_are_enabled_for(reader, scripted):
    texts = ("I like PINEAPPLE", "pineapples are fine", "我爱香菜啊", "c++ (really)", SWEARING, INSULT)
    reader.host("https://advert.test/", thread(*texts))
    tab = reader.open(thread(*texts) + "<iframe src='https://advert.test/'></iframe>")
    options = reader.options()
    options.get_by_label("Always mark").fill("pineapple\n\n香菜\nc++ (really)")
    options.get_by_label("Never count").fill("Bloody")
    unchanged = ("clean", "clean", "clean", "clean", "toxic", "toxic")
    tab.expect(*unchanged)

    reader.popup(tab).get_by_label("Use my words on forum.test").check()
    tab.expect("toxic", "clean", "toxic", "toxic", "clean", "toxic")
    assert {"PINEAPPLE", "香菜"} < set(tab.marked_words())
    assert "what a        mess" in scripted.received
    tab.expect(*unchanged, frame=tab.page.frame_locator("iframe"))


def test_a_site_that_is_switched_off_is_not_read_nor_are_its_frames(reader, scripted):
    reader.host("https://comments.test/", thread(SWEARING))
    markup = thread(INSULT) + "<iframe src='https://comments.test/'></iframe>"
    tab = reader.open(markup, "https://www.forum.test/")
    frame = tab.page.frame_locator("iframe")
    tab.expect("toxic", frame=frame)
    switch = reader.popup(tab).get_by_label("On for forum.test")
    switch.uncheck()
    tab.expect()
    tab.expect(frame=frame)
    assert tab.body(0).evaluate("body => body.getAttributeNames()") == ["class"]
    assert tab.marked_words() == []
    tab.append(FINE)
    reader.open(thread(BORDERLINE), "https://other.test/").expect("clean")
    assert FINE not in scripted.received
    switch.check()
    tab.expect("toxic", "clean")


def test_mail_and_messaging_are_off_until_switched_on(reader, scripted):
    addresses = ["mail.google.com/", "webmail.school.test/", "web.whatsapp.com/", "x.com/messages/1"]
    tabs = [reader.open(thread(INSULT), f"https://{address}") for address in addresses]
    reader.open(thread(FINE), "https://x.com/messagesfan").expect("clean")
    assert scripted.received == [FINE]
    popup = reader.popup(tabs[0])
    expect(popup.locator("#pageNote")).to_contain_text("Mail and messaging")
    popup.get_by_label("On for mail.google.com").check()
    tabs[0].expect("toxic")


def test_a_single_page_site_is_not_read_while_it_shows_private_messages(reader, scripted):
    tab = reader.open(thread(FINE), "https://x.com/home")
    tab.expect("clean")
    tab.page.evaluate("history.pushState(null, '', '/messages/1')")
    tab.append(INSULT)
    tab.expect()
    assert scripted.received == [FINE]
    tab.page.evaluate("thread.lastChild.remove(); history.pushState(null, '', '/home')")
    tab.expect("clean")


def test_a_correction_is_kept_for_its_own_site_and_can_be_deleted(reader):
    tab = reader.open(thread(INSULT))
    tab.expect("toxic")
    for key in ("Tab", "Enter", "Enter"):
        tab.page.keyboard.press(key)
    tab.expect("clean")
    tab.expect_text("for this site only")
    tab.page.keyboard.press("Escape")
    expect(tab.body(0)).to_be_focused()
    tab.page.reload()
    tab.expect("clean")
    reader.open(thread(INSULT), "https://other.test/").expect("toxic")

    options = reader.options()
    expect(options.locator("#correctionRows tr")).to_have_text(f"{INSULT}Not toxicforum.testDelete")
    options.get_by_role("button", name="Delete", exact=True).click()
    tab.expect("toxic")
    assert list(reader.stored()) == ["settings"]


def test_a_missed_comment_is_corrected_from_the_context_menu_and_undone(reader):
    tab = reader.open(thread(BORDERLINE))
    tab.expect("clean")
    tab.body(0).click(button="right")
    reader.choose_from_menu(tab, menuItemId="checkComment")
    tab.click_button("This is wrong")
    tab.expect("toxic")
    tab.click_button("Undo")
    tab.expect("clean")
    assert list(reader.stored()) == ["settings"]


def test_a_selection_is_scored_from_the_context_menu(reader):
    tab = reader.open(f"<p>{INSULT}</p>")
    tab.page.locator("p").select_text()
    reader.choose_from_menu(tab, menuItemId="scoreSelection", selectionText=INSULT)
    tab.expect_text("Score 93%")
    tab.page.keyboard.press("Escape")
    expect(tab.page.locator("toxlens-card")).to_have_count(0)


def test_corrections_stay_text_in_the_list_and_in_a_spreadsheet(reader, tmp_path):
    texts = ["<img src=x onerror=alert(1)>", '=HYPERLINK("x")', " @SUM(1)", '两行, "引号"\n第二行']
    items = [{"text": text, "toxic": index == 0, "time": -index} for index, text in enumerate(texts)]
    reader.backstage.evaluate("items => chrome.storage.local.set({'corrections:a.test': {format: 1, items}})", items)
    options = reader.options()
    expect(options.locator("#correctionRows th")).to_have_text(texts)
    with options.expect_download() as download:
        options.get_by_role("button", name="Export").click()
    content = download.value.path().read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(content.decode("utf-8-sig")))) == [
        ["text", "toxic"],
        [texts[0], "1"],
        ["'" + texts[1], "0"],
        ["'" + texts[2], "0"],
        [texts[3], "0"],
    ]
    download.value.save_as(tmp_path / download.value.suggested_filename)
    for_training = list(read_labelled(tmp_path / "toxlens-corrections.csv"))
    assert [row.toxic for row in for_training] == [1, 0, 0, 0]
    assert for_training[3].text == texts[3]
    options.once("dialog", lambda dialog: dialog.accept())
    options.get_by_role("button", name="Delete all").click()
    expect(options.get_by_text("None yet.")).to_be_visible()


def test_a_taught_site_is_marked_until_it_is_forgotten(reader):
    tab = reader.open("".join(f"<div class=box><div class=say>{text}</div></div>" for text in (INSULT, FINE)))
    reader.popup(tab).get_by_role("button", name="Point out a comment").click()
    expect(tab.page.locator("[data-toxlens-picker]")).to_be_attached()
    tab.page.get_by_text(FINE).click()
    tab.expect("toxic", "clean")
    tab.page.reload()
    tab.expect("toxic", "clean")
    reader.options().get_by_role("button", name="Forget").click()
    tab.expect()


def test_options_add_sites_and_refuse_bad_input(reader, scripted):
    options = reader.options()
    for typed in ("https://www.Example.com/a/page", "not a site"):
        options.get_by_role("textbox", name="Site").fill(typed)
        options.get_by_role("button", name="Add site").click()
    options.get_by_label("On for example.com").uncheck()
    options.get_by_label("Port").fill("99999")
    options.keyboard.press("Tab")
    expect(options.locator("#siteRows th")).to_have_text(["example.com"])
    options.get_by_role("button", name="Reset").click()
    expect(options.locator("#siteRows th")).to_have_count(0)
    assert reader.stored()["settings"]["port"] == scripted.port
