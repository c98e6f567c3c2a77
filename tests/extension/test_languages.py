import pytest
from playwright.sync_api import expect

from extension.chromium import RUDE_ZH, chromium, thread
from extension.scripted_server import result, scripted_server


@pytest.mark.parametrize(
    ("language", "label", "status"), [("zh_CN", "恶意评论", "已连接"), ("zh_TW", "惡意留言", "已連線")]
)
def test_the_interface_follows_the_browsers_language(tmp_path, language, label, status):
    with scripted_server() as server, chromium(tmp_path, language) as browser:
        if not browser.backstage.evaluate("chrome.i18n.getMessage('@@ui_locale')").startswith("zh"):
            pytest.skip("needs Chromium's language packs (chromium-l10n)")
        server.answers[RUDE_ZH] = result(0.9)
        browser.reset(server.port)
        tab = browser.open(thread(RUDE_ZH))
        tab.expect_text(label)
        expect(browser.popup(tab).locator("#status")).to_have_text(status)
