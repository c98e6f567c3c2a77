"""Rules that have no saved page, on model-written fixtures that follow each site's described structure."""

# ruff: noqa: E501  (markup and sample text read best one to a line)

import pytest

from extension.find.samples import CHINESE, ENGLISH, page, rows, texts_of


def shadow(tag, content):
    return f'<{tag}><template shadowrootmode="open">{content}</template></{tag}>'


BILIBILI_TEXT = shadow("bili-rich-text", '<p id="contents"><span>{text}</span></p>')

# Name: (host, one comment). Names and times are left out, so that only a rule can find the body.
FIXTURES = {
    "YouTube": ("www.youtube.com", '<ytd-comment-view-model><yt-attributed-string id="content-text">{text}</yt-attributed-string></ytd-comment-view-model>'),
    "YouTube, older": ("www.youtube.com", '<ytd-comment-renderer><span id="content-text">{text}</span></ytd-comment-renderer>'),
    "YouTube chat": ("www.youtube.com", '<yt-live-chat-text-message-renderer><span id="message">{text}</span></yt-live-chat-text-message-renderer>'),
    "Hacker News, older": ("news.ycombinator.com", '<span class="commtext">{text}<div class="reply"><a href="r">respond</a></div></span>'),
    "X": ("x.com", '<article data-testid="tweet"><div data-testid="tweetText"><span>{text}</span></div></article>'),
    "GitHub, older": ("github.com", '<div class="comment-body markdown-body"><p>{text}</p><pre>rm -rf</pre></div>'),
    "Disqus": ("disqus.com", '<div class="post-message"><p>{text}</p></div>'),
    "Twitch": ("www.twitch.tv", '<span data-a-target="chat-line-message-body"><span class="text-fragment">{text}</span></span>'),
    "Bahamut": ("forum.gamer.com.tw", '<div class="c-article__content">{text}</div>'),
    "Bahamut replies": ("forum.gamer.com.tw", '<article class="reply-content__article"><span class="comment_content">{text}</span></article>'),
    "Bilibili": ("www.bilibili.com", shadow("bili-comments", shadow("bili-comment-thread-renderer", shadow("bili-comment-renderer", BILIBILI_TEXT)))),
    "Bilibili replies": ("www.bilibili.com", shadow("bili-comment-replies-renderer", shadow("bili-comment-reply-renderer", BILIBILI_TEXT))),
    "Weibo replies": ("weibo.com", '<div class="con2"><div class="text"><a>某人</a><span><img></span>:<span>{text}</span></div></div>'),
    "Zhihu comments": ("www.zhihu.com", '<div class="CommentContent css-1jpzztt">{text}</div>'),
    "Tieba, newer": ("tieba.baidu.com", '<div class="pb-comment-item"><div class="pb-rich-text">{text}</div></div>'),
    "Tieba replies": ("tieba.baidu.com", '<div class="pb-lzl-item">{text}</div>'),
    "vBulletin 3": ("forum.test", '<table><tr><td><div id="post_message_{n}"><div><div class="smallfont">Quote:</div><table><tr><td>quoted</td></tr></table></div>{text}</div></td></tr></table>'),
    "vBulletin 4": ("forum.test", '<div id="post_message_{n}"><blockquote class="postcontent"><div class="bbcode_container">quoted</div>{text}</blockquote></div>'),
    "Invision Community": ("forum.test", '<div data-role="commentContent"><blockquote class="ipsQuote">quoted</blockquote><p>{text}</p></div>'),
    "Simple Machines": ("forum.test", '<div class="post"><div class="inner" id="msg_{n}"><div class="quoteheader">Quote</div>{text}</div></div>'),
    "MyBB": ("forum.test", '<div class="post_body" id="pid_{n}">{text}</div>'),
    "Vanilla": ("forum.test", '<li class="ItemComment"><div class="Item-Body"><div class="Message">{text}</div></div></li>'),
}  # fmt: skip


@pytest.mark.parametrize("site", FIXTURES)
def test_rule_finds_the_body(tab, site):
    host, markup = FIXTURES[site]
    assert tab.watch(rows(markup, ENGLISH[:1]), host) == texts_of(ENGLISH[:1])


def test_dcard_rows_lead_to_their_bodies(tab):
    row = '<div id="comment-f{n}"><div class="d_a1"><div class="d_b2">{name}</div><div class="d_c3"><span>{text}</span></div><div class="d_e4">B{n}</div></div></div>'
    assert tab.watch(page(rows(row, CHINESE)), "www.dcard.tw") == texts_of(CHINESE)


def test_wikipedia_comments_run_between_markers(tab):
    start, end = "<span data-mw-comment-start></span>", "<span data-mw-comment-end></span>"
    signed = f'<a href="/wiki/User:Ann">Ann</a> <a class="ext-discussiontools-init-timestamplink">10:00</a>{end}'
    html = (
        f'<div class="mw-heading"><h2>{start}Sources{end}</h2></div><p>This page has a banner.</p>'
        f"<p>{start}First paragraph.</p><p>Second <i>one</i>. {signed}</p>"
        f"<dl><dd>{start}A reply. {signed}<dl><dd>{start}And its reply. {signed}</dd></dl></dd></dl>"
    )
    assert tab.watch(html, "en.wikipedia.org") == ["First paragraph.", "Second one.", "A reply.", "And its reply."]


def test_wordpress_pingbacks_are_not_comments(tab):
    item = '<li class="comment {}"><article><div class="comment-content">{}</div></article></li>'
    assert tab.watch(item.format("", "A comment") + item.format("pingback", "A link")) == ["A comment"]


@pytest.mark.parametrize("host", ["notv2ex.com", "v2ex.com.example.test"])
def test_a_site_rule_stays_on_its_site(tab, host):
    assert tab.watch('<div class="reply_content">Hello</div>', host) == []


def test_a_rule_that_matches_nothing_gives_way_until_it_matches(tab):
    redesigned = '<div class="remark"><a href="/u/{n}">{name}</a><time>{time}</time><p class="said">{text}</p></div>'
    assert tab.watch(page(rows(redesigned, ENGLISH)), "www.v2ex.com") == texts_of(ENGLISH)
    tab.change("""document.body.insertAdjacentHTML("beforeend", '<div class="reply_content">By rule</div>')""")
    assert tab.texts() == ["By rule"]
