"""A request for Markdown never loses a page that a browser gets."""

import json

import pytest
from attrs import evolve
from returns.result import Success

from tests.support.servers import response
from webstages import Settings
from webstages.pipeline import stage
from webstages.policies import Secret, Url
from webstages.stages.effects import LoadRaw, Reply
from webstages.testing import FakeWeb, record

SITE = "https://example.com"
URL = f"{SITE}/plans"
MARKDOWN = {"content-type": "text/markdown"}


def negotiating(fake, for_markdown, settings=None):
    """A web in which a request for the Markdown of `URL` gets this reply, and any other a page."""

    def get(effect, deadline):
        reply = fake.get(effect, deadline)
        asks = "markdown" in effect.all_headers["Accept"] and str(effect.target.url) == URL
        return Success(for_markdown) if asks else reply

    return fake.page(URL, "<p>12 euros").web(settings, get=get)


@pytest.mark.parametrize(
    "reply",
    [
        *map(Reply, (204, 400, 403, 404, 406, 415, 500)),
        Reply(200, MARKDOWN, b"\n"),
        Reply(200, {"content-type": "Text/Markdown"}, b"\xef\xbb\xbf---\ntitle: Plans\n---\n"),
        *(Reply(302, {"location": to}) for to in ("/plans.md", "/plans.MDX", "/index.md?of=plans")),
    ],
)
def test_a_page_that_is_refused_as_markdown_is_read_as_html_and_cached(fake_web, reply):
    web = negotiating(fake_web, reply)
    answers = [web.fetch(URL, "a").unwrap() for _ in range(2)]
    assert [(a.text, a.cached) for a in answers] == [("12 euros", False), ("12 euros", True)]


@pytest.mark.parametrize(("status", "requests"), [(404, 2), (401, 1), (410, 1), (429, 1), (503, 1)])
def test_a_true_error_stays_one(fake_web, status, requests):
    assert fake_web.page_replies(URL, status).web().fetch(URL, "a").failure().status == status
    assert len(fake_web.requested) == requests


def test_a_host_s_name_is_not_taken_for_a_markdown_file(fake_web):
    url = "https://www.mdx.example/plans"
    fake_web.page_replies(url, Reply(302, {"location": "/plans.md"}), "<p>12 euros")
    assert fake_web.web().fetch(url, "a").unwrap().text == "12 euros"


def test_a_missing_markdown_file_is_reported_if_every_request_is_sent_there(fake_web):
    problem = fake_web.redirect(URL, "/plans.md").web().fetch(URL, "a").failure()
    assert (problem.status, problem.url) == (404, f"{URL}.md")


@pytest.mark.parametrize("main_content", [True, False])
def test_an_empty_component_is_noted_and_the_whole_page_is_html(fake_web, main_content):
    hollow = Reply(200, MARKDOWN, b'# Plans\n\n<Prices of="tea" />\n')
    web = negotiating(fake_web, hollow, Settings(main_content=main_content))
    assert "whole_page" in web.fetch(URL, "a").unwrap().notes[0]
    assert web.fetch(URL, "a", whole_page=True).unwrap().text == "12 euros"


@pytest.mark.parametrize("text", ["```jsx\n<App />\n```", "<Note>Tea</Note>", "Use `<A />`.<br/>"])
def test_other_tags_in_markdown_are_not_noted(fake_web, text):
    assert not fake_web.page(URL, text, "text/markdown").web().fetch(URL, "a").unwrap().notes


def test_robots_txt_and_a_walk_s_guesses_are_asked_for_once(fake_web):
    web = fake_web.page(URL, "<p>Tea").web()
    assert web.fetch(URL, "kettle", "site").unwrap()
    assert {f"{SITE}/robots.txt", f"{SITE}/llms.txt"} < set(fake_web.requested)
    assert len(fake_web.requested) == len(set(fake_web.requested))


def test_a_walk_reads_a_linked_page_that_is_refused_as_markdown(fake_web):
    web = negotiating(fake_web.page(SITE, "<a href=/plans>Euros</a>"), Reply(406))
    assert "12 euros" in web.fetch(SITE, "euros", "site").unwrap().text


def test_a_raw_load_is_made_once_and_its_error_holds_no_secret(fake_web):
    got = []

    def ask(url: Url):
        if url.path == "/":
            got.append((yield from LoadRaw(URL)).unwrap().reply)
        return Success(url)

    def edit(default):
        headers = {"X-Token": Secret("abcdef123456")}
        sign = stage("sign", lambda target: Success(evolve(target, headers=headers)))
        return default.insert_before("cache", stage("ask", ask)).insert_after("address", sign)

    fake_web.page(URL, "bad abcdef123456", "abcdef123456", status=404).page(SITE, "<p>Tea")
    assert fake_web.web(fetch_pipeline=edit).fetch(SITE, "a").unwrap()
    assert got == [Reply(404, {"content-type": "[hidden]"}, b"bad [hidden]")]
    assert fake_web.requested.count(URL) == 1


def test_second_requests_replay_and_a_recording_without_them_does_too(site, tmp_path):
    def run(web):
        return [web.fetch(url, "a").map(lambda answer: answer.text).value_or(None) for url in urls]

    site.serve("/late", response("", 404), response("", 404), response("<p>Late"))
    site.serve("/html", response("", 406), response("<p>Tea"))
    urls = [site.url(path, "localhost") for path in ("/late", "/late", "/html")]
    path, settings = tmp_path / "run.json", Settings(allow_networks="127.0.0.0/8,::1")
    with record(path, settings) as web:
        assert run(web) == [None, "Late", "Tea"]
    assert run(FakeWeb().replay(path).web(settings)) == [None, "Late", "Tea"]
    stored = json.loads(path.read_text())
    del stored["repeats"]
    path.write_text(json.dumps(stored))
    assert run(FakeWeb().replay(path).web(settings)) == [None, "Late", None]
