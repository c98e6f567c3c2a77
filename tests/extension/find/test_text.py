import pytest

HOST = "www.v2ex.com"


def body(markup):
    return f'<div class="reply_content">{markup}</div>'


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("\n  one \t two&nbsp; <b>thr</b>ee  ", "one two three"),
        ("<p>one</p><p>two<br>three</p><ul><li>four<li>five</ul>", "one\ntwo\nthree\nfour\nfive"),
        ("<blockquote>you idiot</blockquote>No need for that.", "No need for that."),
        ('<aside class="quote">you idiot</aside>No need for that.', "No need for that."),
        ("&gt; you idiot<p>No need for that.</p>", "No need for that."),
        ("&gt;you idiot", ">you idiot"),
        ("&gt;_&lt; oops<br>sorry", ">_< oops\nsorry"),
        ("run<code>kill -9</code>now<pre>die()</pre>", "run now"),
        ("a<textarea>draft</textarea><div contenteditable>draft</div><input value=draft>", "a"),
        ("once<noscript>once</noscript><script>1</script><style>p{}</style><span hidden>no</span>", "once"),
        ('Fine. <a href="#r">Reply</a><button>Like</button>', "Fine."),
        ('see <a href="/x">this reply</a>', "see this reply"),
        ('go<img alt="🖕">away<img alt="[doge]"><img alt="photo.jpg">', "go🖕away[doge]"),
        ('so<img class="chat-line__message--emote" alt="Kappa">funny', "so Kappa funny"),
        (": 推", "推"),
        (":被M了", "被M了"),
        (":) nice", ":) nice"),
        ("<img>", ""),
    ],
)
def test_text_is_the_authors_own_words(tab, markup, text):
    assert tab.watch(body(markup), HOST) == [text]


def test_a_nested_reply_and_its_author_are_not_part_of_the_parent(tab):
    html = body(f"<p>Parent</p><ul><li><b>Ann</b>{body('Child')}</li></ul>")
    assert tab.watch(html, HOST) == ["Parent", "Child"]


@pytest.mark.parametrize("wrapper", ["<div contenteditable>{}</div>", "<pre>{}</pre>", '<div role="textbox">{}</div>'])
def test_nothing_in_an_editor_or_in_code_is_a_comment(tab, wrapper):
    assert tab.watch(wrapper.format(body("draft")), HOST) == []


def test_every_span_of_the_text_maps_back_to_the_same_characters(tab):
    html = body(': 😀 you\n   <b>id</b>iot<blockquote>no</blockquote><p>真<img alt="🐶">蠢 <code>x</code> end</p>')
    assert tab.watch(html, HOST) == ["😀 you idiot\n真🐶蠢 end"]
    mismatches = tab.page.evaluate(
        """() => {
            const [{ text, rangesFor }] = probe.found.values();
            const shown = (range) => String(range) || range.cloneContents().firstChild.alt;
            const bounds = [...text.matchAll(/|/gu)].map((match) => match.index);
            return bounds.flatMap((start) => bounds.filter((end) => end >= start).map((end) => [start, end]))
                .map(([start, end]) => [text.slice(start, end), rangesFor(start, end).map(shown).join("")])
                .filter(([wanted, got]) => wanted.replace(/\\s/g, "") !== got.replace(/\\s/g, ""));
        }"""
    )
    assert mismatches == []


def test_rewritten_text_gives_no_stale_range(tab):
    tab.watch(body("you idiot"), HOST)
    script = "([{ element, rangesFor }] = probe.found.values()) => (element.firstChild.data = 'hi', rangesFor(4, 9))"
    assert tab.page.evaluate(f"({script})()") == []
