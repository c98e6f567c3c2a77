"""Model-written pages on which a part looks like something that it is not."""

# ruff: noqa: E501  (markup and sample text read best one to a line)

import pytest

from extension.find.samples import CHINESE, ENGLISH, STORIES, page, rows, texts_of

# Each of the added remarks is also the label of a control or a floor.
TERSE = CHINESE + [CHINESE[n] | {"text": text} for n, text in enumerate(["支持", "沙发", "感谢分享", "坚决反对"])]

# Name: (wrapper, one comment, what fills them).
THREADS = {
    "a joining date that looks like the posting date": (
        '<table class="forumline"><tr><th>Author</th><th>Message</th></tr>{}</table>',
        '<tr><td class="row1"><span class="name"><a name="{n}"></a><b>{name}</b></span><br><span class="postdetails">Regular<br>Joined: 0{n} Jan 2005<br>Posts: {n}2<br>Location: Town {name}</span></td><td class="row1"><table><tr><td><a href="viewtopic.php?p={n}#{n}"><img alt="Post"></a><span class="postdetails">Posted: Tue Mar 0{n}, 2006 4:1{n} pm<span class="gen">&nbsp;</span> Post subject: </span></td><td><a href="posting.php?mode=quote&p={n}"><img alt="Reply with quote"></a></td></tr><tr><td colspan=2><hr></td></tr><tr><td colspan=2><span class="postbody">{text}</span><span class="gensmall"></span></td></tr></table></td></tr><tr><td class="row1"><span class="nav"><a href="#top" class="nav">Back to top</a></span></td><td class="row1"><a href="profile.php?mode=viewprofile&u={n}"><img alt="View profile"></a></td></tr><tr><td class="spaceRow" colspan=2><img></td></tr>',
        ENGLISH,
    ),
    "subjects that are links": (
        '<ul id="commentlisting">{}</ul>',
        '<li id="tree_{n}" class="comment full contain"><div id="comment_{n}" class="cw"><div class="commentTop"><div class="title"><h4><a href="//x.test/comments.pl?sid=1&cid={n}">Re: what {name} thinks about the router</a> <span class="score">(Score:{n})</span></h4></div><div class="details"><span class="by">by <a href="/~{name}">{name}</a></span><span class="otherdetails"> on Tuesday March 0{n}, 2019 @10:1{n}AM</span></div></div><div class="commentBody"><div id="comment_body_{n}">{text}</div></div></div></li>',
        ENGLISH,
    ),
    "a thread in an aside": (
        '<aside id="comments" class="comments-area">{}</aside>',
        '<article class="c"><header><b class="fn">{name}</b> <time>March {n}, 2019</time></header><section>{text}</section></article>',
        ENGLISH,
    ),
    "a thread in a side panel": (
        '<div class="comments-sidebar"><h2>Responses (8)</h2><div>{}</div></div>',
        '<div class="a b"><div class="c"><a href="/@{n}x">{name}</a><p class="d">{n} days ago</p></div><div class="e f">{text}</div></div>',
        ENGLISH,
    ),
    "a body named after the user": (
        '<div class="list">{}</div>',
        '<div class="entry"><img class="avatar"><a href="/u/{n}">{name}</a><time>{n}h</time><p class="user-comment">{text}</p><button>Reply</button></div>',
        ENGLISH,
    ),
    "a title named as a quote": (
        '<div class="reviews">{}</div>',
        '<div class="review-container"><div class="member_info"><div class="username">{name}</div></div><span class="ratingDate">Reviewed March {n}, 2019</span><div class="quote"><a href="/ShowUserReviews-{n}"><span class="noQuotes">A stay that {name} will remember {n}</span></a></div><div class="entry"><p class="partial_entry">{text}</p></div><span>Thank {name}</span></div>',
        ENGLISH,
    ),
    "profile links with a tilde": (
        '<div class="tree">{}</div>',
        '<details open class="node"><summary><a href="/~u{n}">{name}</a> <span title="x">{n} hours ago</span> | <a href="/c/{n}">link</a></summary><div class="t"><p>{text}</p></div></details>',
        ENGLISH,
    ),
    "a body that is a link": (
        '<div class="comments">{}</div>',
        '<div class="comment"><a href="/u/{n}" class="author">{name}</a><time>{n}d</time><a href="/comment/{n}" class="comment-text">{text}</a></div>',
        ENGLISH,
    ),
    "a weekday for a time": (
        "<div>{}</div>",
        '<div class="message"><div class="message-userinfo"><a href="/members/{n}" class="username">{name}</a></div><div class="message-inner"><div class="when">Tuesday</div><div class="message-text">{text}</div></div></div>',
        ENGLISH,
    ),
    "a name and a time in one sentence": (
        "<h2>Comments</h2><div>{}</div>",
        "<div><p>On March {n}, 2009, {name} wrote:</p><div>{text}</div></div>",
        ENGLISH,
    ),
    "a profile link as the only heading": (
        "<h4>8 comments:</h4><dl>{}</dl>",
        '<dt id="c{n}"><a href="https://www.blogger.test/profile/{n}">{name}</a> said...</dt><dd><p>{text}</p><p class="comment-timestamp"><a href="#c{n}">10:1{n} PM</a></p></dd>',
        ENGLISH,
    ),
    "a signature under a rule": (
        "<div>{}</div>",
        '<div class="post"><a class="username" href="/u/{n}">{name}</a><span class="date">March {n}, 2019</span><div class="a">{text}</div><div>__________________<br>{name} drives an old truck and never tires of talking about it</div></div>',
        ENGLISH,
    ),
    "a motto on the user card": (
        "<div>{}</div>",
        '<div class="post"><div class="left"><a href="/u/{n}">{name}</a><img class="avatar"><div class="motto">{name} says that life is too short for slow routers and cold tea</div></div><div class="right"><span>March {n}, 2019</span><div class="x">{text}</div></div></div>',
        ENGLISH,
    ),
    "beside a digest in an engine's markup": (
        '<aside class="widget recent-comments"><ul><li class="comment"><a href="/s/1#c">Ann</a><div class="comment-content">An excerpt from another page…</div></li></ul></aside><div id="talk">{}</div>',
        '<div class="remark"><a class="author" href="/u/{n}">{name}</a> <time>{n} days ago</time><div class="said">{text}</div><a href="#">Reply</a></div>',
        ENGLISH,
    ),
    "a heading inside an engine's body": (
        '<ol class="commentlist">{}</ol>',
        '<li class="comment"><div class="comment-content"><h4 class="name">{name}</h4><span class="date">March {n}, 2019 at 10:1{n} am</span><div class="text"><p>{text}</p></div></div></li>',
        ENGLISH,
    ),
    "remarks that read as controls, and a signature": (
        '<div id="m_posts_c">{}</div>',
        '<table class="forumbox postbox"><tr class="postrow row1"><td class="c1"><span class="posterinfo"><a href="nuke.php?func=ucp&uid={n}" class="author b">{name}</a></span></td><td class="c2" id="postcontainer{n}"><div class="postInfo"><span title="reply time">2019-03-0{n} 10:1{n}</span></div><span id="postcontentandsubject{n}"><h3 id="postsubject{n}"></h3><br><span id="postcontent{n}" class="postcontent ubbcode">{text}</span></span><div class="postsign">{name}的签名，人生得意须尽欢莫使金樽空对月</div></td></tr></table>',
        TERSE,
    ),
    "remarks that read as controls": (
        '<div id="zwlist">{}</div>',
        '<div class="zwli clearfix"><div class="zwlitx"><div class="zwlianame"><span class="zwnick"><a href="http://i.test/{n}">{name}</a></span></div><div class="zwlitime">发表于 2019-03-0{n} 10:1{n}:00</div><div class="zwlitext stockcodec"><div class="short_text">{text}</div></div></div></div>',
        TERSE,
    ),
    "a day and a region for a time": (
        '<div class="box">{}</div>',
        '<div class="it"><div class="top"><img class="avatar"><span class="nm">{name}</span></div><div class="bd">{text}</div><div class="ft">昨天 · 广东</div></div>',
        TERSE,
    ),
    "a question that every item asks": (
        '<div id="wgt-answers">{}</div>',
        '<div class="bd answer" id="answer-{n}"><div class="wgt-replyer-all"><span class="wgt-replyer-all-uname">{name}</span><span class="wgt-replyer-all-time">2019-03-0{n}</span><span>· TA获得超过{n}20个赞</span></div><div class="answer-text mb-10"><div class="wgt-answers-mask"><div class="wgt-answers-showbtn">展开全部</div></div>{text}</div><div class="quality-content-view-more">已赞过 已踩过 你对这个回答的评价是？</div></div>',
        TERSE,
    ),
    "short remarks beside a permalink": (
        '<ol class="commentlist">{}</ol>',
        '<li id="comment-{n}"><div><div class="row"><div class="author"><strong>{name}</strong><br><small><a href="#footer">@{n} hours ago</a></small></div><div class="text"><span class="righttext"><a href="/t/{n}">41{n}</a></span><p>{text}</p></div><div class="jandan-vote"><a>OO</a> [<span>{n}</span>] <a>XX</a> [0] <a> 吐槽 [{n}] </a></div></div></div></li>',
        TERSE,
    ),
}

OTHER_LISTS = {
    "a front page with reply links": '<article class="post"><h2><a href="/{n}">{title}</a></h2><span class="author">{name}</span><time>{time}</time><div class="entry-content"><p>{text}</p></div><a class="comments-link" href="/{n}#respond">Reply</a></article>',
    "a digest of recent comments": '<li><img class="avatar"><span class="comment-author">{name}</span> on <a href="/s/{n}#comment-77{n}">{title}</a><p class="comment-text">{text}</p><time>{time}</time></li>',
    "a digest of linked comments": '<li><img class="avatar"><span class="author">{name}</span><span>{time}</span><a class="comment-text" href="/s/{n}#comment-77{n}">{text}</a></li>',
    "summaries without headline links": '<div class="feed-item"><a class="cover" href="/n/{n}"></a><h3>{title}</h3><p class="summary">{text}</p><img class="avatar"><span class="author">{name}</span><time>{time}</time></div>',
}


@pytest.mark.parametrize("layout", THREADS)
def test_finds_exactly_what_the_authors_wrote(tab, layout):
    wrapper, markup, records = THREADS[layout]
    assert tab.watch(page(wrapper.format(rows(markup, records)))) == texts_of(records)


@pytest.mark.parametrize("layout", OTHER_LISTS)
def test_other_lists_are_not_comments(tab, layout):
    assert tab.watch(page(f"<div>{rows(OTHER_LISTS[layout], STORIES)}</div>")) == []


def test_an_engines_empty_template_does_not_silence_the_generic_finder(tab):
    template = '<ul hidden><li class="comment"><div class="comment-content"></div></li></ul>'
    wrapper, markup, records = THREADS["a body named after the user"]
    assert tab.watch(page(template + wrapper.format(rows(markup, records)))) == ["", *texts_of(records)]
