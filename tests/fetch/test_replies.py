"""What a reply's status and headers say reaches the agent, with advice that fits the cause."""

import pytest

from webstages.policies.message import Topic, topic_of

SITE = "https://example.com"
URL = f"{SITE}/docs/v1/hooks"


def topics(answer):
    return [topic_of(note) for note in answer.notes]


@pytest.mark.parametrize(
    ("link", "next_url", "is_noted"),
    [
        (f'<{URL}?page=9>; rel="last", <{URL}?page=2>; rel="next"', f"{URL}?page=2", True),
        ("<?after=a,b>; rel=next", f"{URL}?after=a,b", True),
        ("<https://example.org/2>; rel=next", None, True),
        ("<javascript:next()>; rel=next, <#top>; rel=next", None, False),
        ("<https://user:word@example.com/2>; rel=next", None, False),
        ("<?page=1>; rel=prev", None, False),
    ],
)
def test_the_link_header_names_the_next_page(fake_web, link, next_url, is_noted):
    web = fake_web.page(URL, "[1]", "application/json", headers={"Link": link}).web()
    for answer in (web.fetch(URL, "a").unwrap() for _ in range(2)):
        assert (answer.next_url, Topic.EXTENT in topics(answer)) == (next_url, is_noted)


def test_the_link_header_s_urls_do_not_pass_a_model(fake_web):
    link = '</CANARY>; rel=next, </CANARY.md>; rel=alternate; type="text/markdown"'
    fake_web.page(URL, "<p>Tea", headers={"Link": link})
    assert f"{SITE}/CANARY.md" in told(fake_web.web())
    shown = told(fake_web.model("A summary.").web())
    assert "CANARY" not in shown
    assert "next page" in shown


def told(web, url=URL):
    return web.tools()[0].call({"url": url, "prompt": "a"}).text
