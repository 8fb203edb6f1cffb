"""One contract for `FakeWeb` and for the real handlers."""

from types import SimpleNamespace

import pytest
from returns.result import Success

from tests.support.servers import response, then_close
from webstages import Hit, Settings
from webstages.stages.effects import Reply
from webstages.testing.fake_web import search_reply


@pytest.fixture(params=["fake", "real"])
def world(request, fake_web, site, endpoint):
    settings = Settings(
        allow_networks="127.0.0.0/8,::1", tavily_api_key="key", tavily_url=endpoint.url()
    )
    is_real = request.param == "real"

    def page(path, body, status=200, **headers):
        fake_web.page(site.url(path), body, status=status, headers=headers)
        return site.serve(path, response(body, status, **headers))

    def broken(path):
        fake_web.fault(site.url(path))
        return site.serve(path, then_close(b""))

    def provider(reply):
        fake_web.endpoint_replies(reply)
        endpoint.serve("/", response(reply.body, reply.status))

    def requests():
        return len(site.requests if is_real else fake_web.requested)

    real = dict.fromkeys(("resolve", "get", "send", "clock")) if is_real else {}
    with fake_web.web(settings, **real) as web:
        yield SimpleNamespace(
            web=web, page=page, broken=broken, provider=provider, requests=requests
        )


def test_a_page_behind_a_redirect_is_fetched_once(world):
    final, url = world.page("/b", "<h1>é</h1>"), world.page("/", "", 301, Location="/b")
    answers = [world.web.fetch(url, "a").unwrap() for _ in range(2)]
    assert [(a.text, a.url, a.cached) for a in answers] == [
        ("# é", final, False),
        ("# é", final, True),
    ]
    assert world.requests() == 2


def test_failures(world):
    urls = [
        world.broken("/a"),
        world.page("/b", "a" * (10 * 2**20 + 1)),
        world.page("/c", "", 429, **{"Retry-After": "3"}),
    ]
    problems = [world.web.fetch(url, "a").failure() for url in [*urls, urls[0] + "bsent"]]
    assert [(p.code, p.retryable, p.status, p.retry_after) for p in problems] == [
        ("connection_failed", True, None, None),
        ("too_large", False, None, None),
        ("http_status", True, 429, 3),
        ("http_status", False, 404, None),
    ]
    assert [problem.url for problem in problems[:3]] == urls


def test_search(world):
    hit = Hit("A", "https://a.com/", "About a.")
    world.provider(search_reply([hit]))
    assert world.web.search("words").map(lambda results: results.hits) == Success((hit,))
    world.provider(Reply(401))
    assert world.web.search("words").failure().code == "key_rejected"
