"""Stages that ask for other pages."""

import logging
import threading

import pytest
from attrs import evolve
from returns.result import Success

from tests.support.pdfs import pdf
from webstages import Settings
from webstages.pipeline import run, stage
from webstages.policies import Secret
from webstages.stages import FetchRequest, effects, fetch_pipeline
from webstages.stages.effects import Gather, Get, Load, LoadRaw

URL, OTHER = "https://example.com/", "https://example.org/a"


def asking(effect, replies, after="redirects"):
    def ask(value):
        replies.append((yield from effect))
        return Success(value)

    return lambda default: default.insert_after(after, stage("ask", ask))


@pytest.fixture
def reply(fake_web, fetch):
    def reply(effect, settings=None, edit=lambda default: default, **options):
        replies = []
        web = fake_web.page(URL, "start").web(
            settings, fetch_pipeline=lambda d: edit(asking(effect, replies)(d)), **options
        )
        assert fetch(web, URL).unwrap().text == "start"
        return replies[0]

    return reply


def test_a_load_follows_redirects_uses_the_cache_and_is_audited(fake_web, reply, caplog):
    fake_web.redirect(OTHER, "/b").page("https://example.org/b", "<h1>B</h1>")
    with caplog.at_level(logging.INFO, "webstages.audit"):
        first, again = reply(Gather(Load(OTHER), Load(OTHER), limit=1), Settings(audit_log=True))
    assert (first.unwrap().document.markdown, again.unwrap().cached) == ("# B", True)
    assert caplog.messages[0] == f"fetch {OTHER}: loaded https://example.org/b"
    assert len(fake_web.requested) == 3


@pytest.mark.parametrize("load", [Load, LoadRaw])
@pytest.mark.parametrize(
    ("url", "code"),
    [
        (OTHER, "blocked_by_policy"),
        ("https://10.0.0.1/", "non_public_address"),
        ("https://a:b@example.com/", "credentials_in_url"),
        ("file:///etc/passwd", "invalid_url"),
    ],
)
def test_every_rule_holds(fake_web, reply, load, url, code):
    assert reply(load(url), Settings(block_hosts=["example.org"])).failure().code == code
    assert fake_web.requested == [URL]


@pytest.mark.parametrize("status", [200, 302, 404, 500])
def test_a_raw_load_is_one_uncached_hop_whatever_its_status(fake_web, reply, status):
    fake_web.page(OTHER, b"\x89PNG\0", "image/png", status=status, headers={"location": "/b"})
    raw = LoadRaw(OTHER, {"Accept": "image/*"})
    for outcome in reply(Gather(raw, raw, limit=1)):
        assert (outcome.unwrap().reply.status, outcome.unwrap().reply.body) == (
            status,
            b"\x89PNG\0",
        )
    assert fake_web.requested == [URL, OTHER, OTHER]
    assert fake_web.recorded(Get)[-1].all_headers["Accept"] == "image/*"


def test_a_raw_load_can_close_private_networks_and_drop_credentials(fake_web, reply):
    def signed(default):
        token = {"X-Token": Secret("the-token"), "X-Plain": "a"}
        return default.insert_after(
            "address", stage("t", lambda t: Success(evolve(t, headers=token)))
        )

    opened = Settings(allow_networks="10.0.0.0/8")
    fake_web.page(OTHER, "a").dns("example.org", "10.0.0.1")
    assert reply(LoadRaw(OTHER, public_only=True), opened).failure().code == "non_public_address"
    assert not reply(LoadRaw(OTHER, anonymous=True), opened, signed).unwrap().is_public
    assert fake_web.recorded(Get)[-1].target.headers == {"X-Plain": "a"}


def test_gathered_loads_run_together_and_keep_their_order(fake_web, reply):
    urls, together = [f"{OTHER}{number}" for number in range(6)], threading.Barrier(3)

    def get(effect, deadline):
        if effect.target.url.host == "example.org":
            together.wait(20)
        return fake_web.get(effect, deadline)

    for url in urls:
        fake_web.page(url, url, "text/plain")
    pages = reply(Gather(map(Load, urls), limit=3), get=get)
    assert [page.unwrap().document.markdown for page in pages] == urls


@pytest.mark.parametrize("effect", [Load(URL), Gather(Load(URL))])
def test_a_load_of_the_page_being_loaded_does_not_wait_on_itself(fake_web, fetch, effect):
    replies = []
    web = fake_web.page(URL, "a").web(fetch_pipeline=asking(effect, replies, "convert"))
    assert fetch(web, URL).unwrap().text == "a"
    assert "blocked_by_policy" in repr(replies[0])


def test_loads_do_not_nest_without_end(fake_web, fetch):
    def deeper(url):
        yield from Load(f"{url}a")
        return Success(url)

    web = fake_web.page(URL, "a").web(
        fetch_pipeline=lambda default: default.insert_before("cache", stage("deeper", deeper))
    )
    assert (fetch(web, URL).unwrap().text, len(set(fake_web.requested))) == ("a", 4)


def test_a_search_stage_loads_through_the_fetch_pipeline(fake_web):
    replies = []
    web = fake_web.page(URL, "a").web(search_pipeline=asking(Load(URL), replies, "provider"))
    web.search("words")
    assert replies[0].unwrap().document.markdown == "a"


def test_a_map_of_the_released_handlers_serves_loads_and_child_processes(fake_web):
    replies = []
    fake_web.page(URL, "a").page(OTHER, pdf("Printed words"), "application/pdf")
    handlers = dict.fromkeys(
        (effects.Join, effects.Share, effects.Recall, effects.Store), lambda _: None
    )
    handlers[effects.Resolve] = lambda effect: fake_web.resolve(effect, None)
    handlers[Get] = lambda effect: fake_web.get(effect, None)
    pipeline = asking(Gather(Load(OTHER)), replies)(fetch_pipeline(Settings()))
    run(pipeline(FetchRequest(URL, "a")), handlers)
    assert "Printed words" in replies[0][0].unwrap().document.markdown
