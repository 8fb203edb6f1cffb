"""Where each post of a thread stands, who wrote it when, and whom it answers."""

import pytest

from tests.convert.conftest import URL
from webstages.handlers.cache.shared import decode, encode
from webstages.policies import normalize_url
from webstages.stages import Page

SAID = "says that the pump stops whenever the float is caught on the side of the tank, so free it."


def post(name, inner="", head="", tag="div"):
    byline = f"<div class=meta><a href=/u/{name}>{name}</a> {head}</div>"
    return f"<{tag} class=comment>{byline}<p>{name.upper()} {SAID}</p>{inner}</{tag}>"


@pytest.fixture
def thread(document):
    return lambda html, **options: document(f"<h1>Pump</h1>{html}", main_content=False, **options)


def test_posts_have_their_own_text_author_and_date(thread):
    page = thread(
        post("ann", head="<time datetime=2024-05-02T10:00Z>2 days ago</time>")
        + post("bob", head="Tue Aug 27, 2019 10:02 pm")
        + post("cy")
    )
    assert [(one.author, one.date) for one in page.posts] == [
        ("ann", "2024-05-02"),
        ("bob", "Aug 27, 2019 10:02 pm"),
        ("cy", ""),
    ]
    for one in page.posts:
        text = page.markdown[one.start : one.end]
        assert text.startswith(f"[{one.author}]")
        assert text.endswith(f"{one.author.upper()} {SAID}")
    stored = Page(normalize_url(URL).unwrap(), page)
    assert decode(encode(stored)).document.posts == page.posts


@pytest.mark.parametrize(
    "misleading",
    [
        "<p>Last edited by <a href=/u/eve>eve</a> on May 3, 2020 9:00",
        "<div>edited May 3, 2020 at 9:00</div><div><a href=/u/eve>eve</a></div>",
        "<blockquote><a href=/u/eve>eve</a> wrote on May 3, 2020 9:00:</blockquote>",
        "<p>Thanks, <a href=/u/eve>@eve</a>",
        f"<p>As <a href=/u/eve>eve</a> {SAID} {SAID}",
        "<p hidden><a href=/u/eve>eve</a></p><p>Joined: May 3, 2020 9:00",
        "<p><span class=author hidden>eve</span><span class=author>Topic Author</span>",
    ],
)
def test_an_editor_or_one_who_is_quoted_is_not_the_author(misleading, thread):
    box = f"<div class=answer>{misleading}<p>Ann {SAID}<p><span class=username>ann</span></div>"
    assert [(one.author, one.date) for one in thread(box * 2).posts] == [("ann", "")] * 2


def test_a_guest_is_named_by_the_rank_under_the_name(thread):
    box = f"<div id=p123><dl><dt><b>Allan</b><dd class=usertitle>Member</dl><p>He {SAID}</div>"
    assert [one.author for one in thread(box * 2).posts] == ["Allan"] * 2


def test_a_post_ends_where_a_reply_without_a_box_starts(thread):
    unboxed = f"<div class=meta><a href=/u/eve>eve</a></div><p>EVE {SAID}"
    page = thread(post("ann", unboxed) + post("bob"))
    assert page.markdown[page.posts[0].end :].lstrip().startswith("[eve]")


def row(name, depth):
    return f"<tr class=comtr><td indent={depth}><td><p><a href=user?id=1>{name}</a><p>It {SAID}"


def item(name, replies=""):
    return f"<li>{post(name)}<ol>{replies}</ol></li>"


@pytest.mark.parametrize(
    "html",
    [
        post("ann", post("bob", post("cy")) + post("dee")) + post("eve"),
        f"<ol>{item('ann', item('bob', item('cy')) + item('dee'))}{item('eve')}</ol>",
        "<table role=presentation>"
        + "".join(map(row, ("ann", "bob", "cy", "dee", "eve"), (0, 1, 2, 1, 0))),
    ],
    ids=["in its box", "in its item", "by depth"],
)
def test_a_reply_shows_whom_it_answers(html, thread):
    page = thread(html)
    starts = {one.author: page.markdown[one.start : one.end].lstrip("1234. ") for one in page.posts}
    assert {name: text.partition(":")[0] for name, text in starts.items() if text[0] == "I"} == {
        "bob": "In reply to ann",
        "cy": "In reply to bob",
        "dee": "In reply to ann",
    }


def test_a_name_that_a_selector_dropped_is_nowhere(thread):
    page = thread(post("ann", post("bob")), drop=".meta")
    assert page.posts == ()
    assert "ann" not in page.markdown


@pytest.mark.parametrize(
    "answer", ["<pre>fuse()</pre>", "<ol><li>a<li>b</ol>", f"<blockquote>It {SAID}</blockquote>"]
)
def test_the_accepted_answer_starts_with_its_mark(answer, thread):
    page = thread(f"<p>Why?<div class=accepted-answer>{answer}<p>It {SAID}</div><p>Other")
    assert page.markdown.startswith("# Pump\n\nWhy?\n\n**Accepted answer**\n\n")
    assert page.markdown.count("Accepted") == 1
