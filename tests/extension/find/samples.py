"""Model-written comments and teasers, and the means to pour them into markup."""

# ruff: noqa: E501  (markup and sample text read best one to a line)

ENGLISH = [
    {"name": "maple", "time": "3 hours ago", "text": "I tried this last week and the second step failed twice for me."},
    {"name": "tin_roof", "time": "2 hours ago", "text": "Same here"},
    {"name": "Quill", "time": "55 minutes ago", "text": "Did you clear the cache first? That is what fixed it on both of my machines, though it took a while."},
    {"name": "oak42", "time": "20 minutes ago", "text": "Nobody asked for this change."},
    {"name": "maple", "time": "5 minutes ago", "text": "Thanks, that worked!"},
]  # fmt: skip
CHINESE = [
    {"name": "山间小路", "time": "2024-03-02 09:15", "text": "我上周也试过，第二步一直报错，不知道为什么。"},
    {"name": "阿木", "time": "2024-03-02 09:40", "text": "顶"},
    {"name": "lanlan88", "time": "2024-03-02 11:02", "text": "你先清一下缓存吧，我两台电脑都是这样解决的，就是有点慢。"},
    {"name": "北窗", "time": "2024-03-03 18:30", "text": "没人要这个"},
    {"name": "山间小路", "time": "2024-03-04 07:05", "text": "可以了，谢谢"},
]  # fmt: skip
STORIES = [
    {"name": "Dana Field", "time": "March 2, 2024", "title": "Council approves the new harbour bridge", "text": "The vote ends a decade of argument over the crossing and its cost to the city."},
    {"name": "Lee Marsh", "time": "March 1, 2024", "title": "Why are spring floods arriving earlier?", "text": "Warmer winters melt the snow sooner, according to a study of forty rivers."},
    {"name": "Dana Field", "time": "February 27, 2024", "title": "Library extends its weekend opening hours", "text": "Branches will stay open until eight from next month."},
    {"name": "Sam Brook", "time": "February 20, 2024", "title": "Ten walks to take before the summer heat", "text": "From the salt marsh to the old quarry, these routes are all within an hour of the station."},
]  # fmt: skip


def rows(markup, records):
    return "".join(markup.format(n=number, **record) for number, record in enumerate(records, 1))


def page(content):
    return (
        '<!doctype html><nav><a href="/">Home</a> <a href="/user/login">Log in</a></nav>'
        '<main><article><h1>Upgrading the router</h1><p class="byline">By <a href="/author/ed">Ed</a>, May 1, 2024</p>'
        f"<p>The new firmware installs in three steps, and keeps the old settings.</p></article>{content}</main>"
        "<footer>Last built 2024-05-01 10:00</footer>"
    )


def texts_of(records):
    return [record["text"] for record in records]
