"""The generic finder alone, on model-written imitations of common layouts."""

# ruff: noqa: E501  (markup and sample text read best one to a line)

import pytest

from extension.find.samples import CHINESE, ENGLISH, STORIES, page, rows, texts_of

# Name: (wrapper, one comment, what fills them).
COMMENT_LAYOUTS = {
    "bare paragraphs beside a citation": (
        '<ol class="commentlist">{}</ol>',
        '<li id="comment-{n}"><cite>{name}</cite> Says:<br><small class="commentmetadata"><a href="#comment-{n}">{time}</a></small><p>{text}</p></li>',
        ENGLISH,
    ),
    "definition list": (
        '<dl id="comments-block">{}</dl>',
        '<dt class="comment-author"><a href="/profile/{n}">{name}</a> said...</dt><dd class="comment-body"><p>{text}</p></dd><dd class="comment-footer"><a href="#c{n}">{time}</a></dd>',
        ENGLISH,
    ),
    "heading row and body row": (
        "<table>{}</table>",
        '<tr><td><b>{name}</b> {time} <a href="/post?q={n}">Quote</a></td></tr><tr><td>{text}</td></tr>',
        ENGLISH,
    ),
    "forum table with user card and signature": (
        '<div id="posts">{}</div>',
        '<table id="post{n}"><tr><td class="thead">{time}</td><td class="thead">#<a href="/p/{n}">{n}</a></td></tr><tr><td class="alt2"><a class="bigusername" href="/member.php?u={n}">{name}</a><div class="smallfont">Senior Member</div><div class="smallfont"><div>Join Date: Mar 200{n}</div><div>Location: near {name} town</div><div>Posts: {n}12</div></div></td><td class="alt1"><div id="msg_{n}">{text}</div><div class="sig">The long and winding signature of {name}, who has much to say about many things.</div></td></tr></table>',
        ENGLISH,
    ),
    "blockquote as the body": (
        '<ol id="posts">{}</ol>',
        '<li class="postbit"><div class="posthead"><span class="date">{time}</span></div><div class="userinfo"><a class="username" href="/members/{n}">{name}</a></div><div class="postbody"><h2 class="title">Re: Upgrading the router</h2><blockquote class="restore">{text}</blockquote></div><a href="/newreply?p={n}">Reply With Quote</a></li>',
        ENGLISH,
    ),
    "utility classes": (
        '<div class="space-y-4">{}</div>',
        '<div class="flex gap-3"><img class="h-8 w-8 rounded-full" alt=""><div class="flex-1"><div class="flex items-center"><span class="font-bold">{name}</span><span class="text-xs">{time}</span></div><div class="mt-1 text-sm">{text}</div><div class="flex mt-2"><button>Like</button><button>Reply</button></div></div></div>',
        ENGLISH,
    ),
    "generated classes": (
        '<div class="sc-kQwe">{}</div>',
        '<div class="sc-aXbd"><div class="sc-pLmn"><a class="sc-hGfd" href="/{name}">{name}</a><span class="sc-zRty">{time}</span></div><div class="sc-uIop">{text}</div></div>',
        ENGLISH,
    ),
    "no classes": (
        "<h2>5 comments</h2><div>{}</div>",
        "<div><div><b>{name}</b> <i>{time}</i></div><div>{text}</div></div>",
        ENGLISH,
    ),
    "no times": (
        '<div id="comments">{}</div>',
        '<div class="comment"><span class="author">{name}</span><p class="text">{text}</p></div>',
        ENGLISH,
    ),
    "name and text alone": (
        "<section>{}</section>",
        '<div class="comment"><b>{name}</b><p>{text}</p></div>',
        ENGLISH,
    ),
    "live chat": (
        '<div class="chat-log">{}</div>',
        '<div class="chat-line"><span class="nick">{name}</span><span>: </span><span class="msg">{text}</span></div>',
        ENGLISH,
    ),
    "media object with loose text": (
        '<div class="card">{}</div>',
        '<div class="media"><img class="avatar" alt=""><div class="media-body"><h5><a href="/users/{n}">{name}</a> <small>{time}</small></h5>{text}</div></div>',
        ENGLISH,
    ),
    "signed at the foot": (
        '<div class="comments-content">{}</div>',
        '<div class="c" id="c{n}"><div class="c-content"><p>{text}</p></div><p class="c-footer">Posted by: <a href="https://blog{n}.test/">{name}</a> | {time}</p></div>',
        ENGLISH,
    ),
    "titled reviews": (
        '<div id="reviews">{}</div>',
        '<div class="review"><a href="/profile/{n}"><span class="profile-name">{name}</span></a><a class="review-title" href="/review/R{n}">A verdict on this router by {name}</a><span class="review-date">{time}</span><div class="review-text"><span>{text}</span></div><a href="/report/{n}">Report</a></div>',
        ENGLISH,
    ),
    "mailing list archive": (
        '<div class="thread">{}</div>',
        '<div class="email"><div class="email-header"><span class="name">{name}</span><span class="date">{time}</span></div><div class="email-body">{text}</div><a class="reply" href="#r{n}">Reply</a></div>',
        ENGLISH,
    ),
    "custom elements with shadow roots": (
        "<x-thread><template shadowrootmode='open'>{}</template></x-thread>",
        '<x-entry><template shadowrootmode="open"><div id="head"><a id="author" href="/u/{n}">{name}</a><span id="when">{time}</span></div><div id="said">{text}</div><button>Reply</button></template></x-entry>',
        ENGLISH,
    ),
    "floors with a wordy user card": (
        '<div id="postlist">{}</div>',
        '<div id="p_{n}"><table><tr><td class="pls"><div class="authi"><a href="space-uid-{n}.html">{name}</a></div><div class="avatar"><img alt=""></div><p><em>{name}的小屋欢迎大家常来做客</em></p><dl><dt>积分</dt><dd>{n}20</dd><dt>注册时间</dt><dd>2019-1-{n}</dd></dl></td><td class="plc"><div class="pi"><a href="#p{n}">{n}楼</a><em>发表于 {time}</em></div><div class="pct"><div class="t_msgfont">{text}</div></div></td></tr><tr><td></td><td><a href="/r/{n}">回复</a> <a href="/j/{n}">举报</a></td></tr></table></div>',
        CHINESE,
    ),
    "pinyin classes": (
        '<ul class="pl_list">{}</ul>',
        '<li><div class="tx"><img alt=""></div><div class="nr"><div class="xx"><span class="mz">{name}</span><span class="dq">来自广东</span><span class="sj">{time}</span></div><p class="txt">{text}</p><div class="cz"><a href="javascript:;">支持({n})</a><a href="javascript:;">回复</a></div></div></li>',
        CHINESE,
    ),
    "name, colon and text on one line": (
        '<div class="reply-list">{}</div>',
        '<div class="item"><p><a href="/u/{n}">{name}</a>：{text}</p><span>{time}</span></div>',
        CHINESE,
    ),
    "anonymous with a region": (
        '<div class="box"><div class="hd">网友评论</div>{}</div>',
        '<dl><dt><span>第{n}楼</span> <b>{name}网友</b> 发表于: <i>{time}</i></dt><dd>{text}<p><a href="javascript:">支持</a><em>(0)</em> <a href="javascript:">盖楼(回复)</a></p></dd></dl>',
        CHINESE,
    ),
}

OTHER_LISTS = {
    "teasers": '<article class="post"><h2><a href="/s/{n}">{title}</a></h2><span class="author">{name}</span><time>{time}</time><p>{text}</p><a class="comments-link" href="/s/{n}#comments">{n} comments</a></article>',
    "teasers with avatars": '<div class="card"><img class="avatar" alt=""><a href="/user/{n}">{name}</a><span>{time}</span><a class="t" href="/s/{n}">{title}</a><div class="summary">{text}</div></div>',
    "linked cards": '<a class="card" href="/s/{n}"><div class="t">{title}</div><div class="content">{text}</div><span class="author">{name}</span><time>{time}</time></a>',
    "teasers with a link to read more": '<div class="post"><h3>{title}</h3><span class="author">{name}</span> <time>{time}</time><div class="content">{text}</div><a href="/s/{n}">Read more</a></div>',
    "forum index": '<div class="topic"><a class="topictitle" href="/t/{n}">{title}</a><div class="preview">{text}</div><a class="username" href="/u/{n}">{name}</a><span class="replies">{n} replies</span><time>{time}</time></div>',
    "references": '<p class="ref"><span class="author">{name}</span> (<span class="date">{time}</span>). <span>{title}.</span> <i>{text}</i></p>',
    "release notes": "<section><h3>1.{n}.0</h3><p>{time}</p><ul><li>{text}</li></ul></section>",
    "events": '<div class="event"><time>{time}</time><h3 class="event-name">{title}</h3><div class="text">{text}</div></div>',
    "products": '<div class="product"><span class="name">{name}</span><span class="date">{time}</span><p class="description">{text}</p><span>${n}9.00</span><button>Add to basket</button></div>',
    "people": '<div class="member"><img class="avatar" alt=""><h3 class="name">{name}</h3><p class="bio">{text}</p></div>',
    "photo captions": '<figure><img alt=""><figcaption><span class="text">{text}</span> <span class="author">{name}</span> <time>{time}</time></figcaption></figure>',
    "highlighted code": '<pre><span class="line"><span class="comment">// {name}, {time}: {text}</span></span></pre>',
    "highlighted code outside pre": '<div class="line"><span class="keyword">let</span> x{n} <span class="comment">// {text}</span></div>',
    "recent comments widget": '<li class="recentcomments"><span class="comment-author-link">{name}</span> on <a href="/s/{n}#comment-{n}">{title}</a></li>',
    "opinion columns": '<div class="commentary-item"><span class="author">{name}</span><a href="/s/{n}">{title}</a><p>{text}</p><time>{time}</time></div>',
    "live blog": '<div class="live-post"><time>1{n}:30</time><h2>{title}</h2><p>{text}</p><button>Share</button></div>',
}


@pytest.mark.parametrize("layout", COMMENT_LAYOUTS)
def test_finds_exactly_what_the_authors_wrote(tab, layout):
    wrapper, markup, records = COMMENT_LAYOUTS[layout]
    assert tab.watch(page(wrapper.format(rows(markup, records))), useRules=False) == texts_of(records)


@pytest.mark.parametrize("layout", OTHER_LISTS)
def test_other_lists_are_not_comments(tab, layout):
    html = page(f"<div>{rows(OTHER_LISTS[layout], STORIES)}</div>").replace("<nav>", '<body class="comments"><nav>')
    assert tab.watch(html, useRules=False) == []


COMMENT = '<div class="remark"><a class="author" href="/u/1">{name}</a> <time>{time}</time><div class="said">{text}</div><a href="#">Reply</a>'


@pytest.mark.parametrize("count", [1, 2])
def test_a_short_thread(tab, count):
    html = page(rows(COMMENT + "</div>", ENGLISH[:count]))
    assert tab.watch(html, useRules=False) == texts_of(ENGLISH[:count])


def test_a_flood_of_one_remark(tab):
    flood = [record | {"text": "Nobody likes you."} for record in ENGLISH]
    assert tab.watch(page(rows(COMMENT.replace("said", "content") + "</div>", flood)), useRules=False) == texts_of(
        flood
    )


def test_paragraphs_that_open_with_a_mention_stay_one_comment(tab):
    markup = COMMENT.replace('"said">{text}', '"content"><p><a href="/t/1/{n}">Ann</a> {text}</p><p>Bye {n}</p>')
    expected = [f"Ann {text}\nBye {number}" for number, text in enumerate(texts_of(ENGLISH), 1)]
    assert tab.watch(page(rows(markup + "</div>", ENGLISH)), useRules=False) == expected


def test_a_chain_of_nested_replies(tab):
    html = page(rows(COMMENT, ENGLISH) + "</div>" * len(ENGLISH))
    assert sorted(tab.watch(html, useRules=False)) == sorted(texts_of(ENGLISH))


@pytest.mark.parametrize("replies_to", [{0: [3, 4]}, {0: [3], 2: [4]}, {1: [3]}], ids=["two", "one each", "one"])
def test_replies_in_a_layout_of_their_own(tab, replies_to):
    reply = (
        '<li class="sub"><a href="/u/2">{name}</a>：<span>{text}</span><p><i>{time}</i> <a href="#">回复</a></p></li>'
    )
    html = "".join(
        f"{COMMENT.format(**parent)}<ul>{rows(reply, [CHINESE[n] for n in replies_to.get(index, [])])}</ul></div>"
        for index, parent in enumerate(CHINESE[:3])
    )
    expected = CHINESE[:3] + [CHINESE[n] for numbers in replies_to.values() for n in numbers]
    assert sorted(tab.watch(page(html), useRules=False)) == sorted(texts_of(expected))


def test_a_comment_form_without_comments(tab):
    form = '<div id="comments"><h3 class="comment-reply-title">Leave a Reply</h3><form class="comment-form"><p class="comment-notes">Your email address will not be published.</p><p class="comment-form-author"><label>Name</label><input></p><p class="comment-form-comment"><textarea></textarea></p><button>Reply</button></form><p class="no-comments">No comments since May 1, 2024</p></div>'
    assert tab.watch(page(form), useRules=False) == []
