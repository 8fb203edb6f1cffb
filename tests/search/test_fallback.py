"""`fallback_providers`: who is asked after whom, and what the caller is told."""

import pytest
from returns.result import Success

from tests.support.servers import response
from webstages import Hit, Settings
from webstages.policies import Code
from webstages.stages.effects import Reply, Send
from webstages.testing.fake_web import search_reply

FOUND = search_reply([Hit("Title", "https://a.com/", "Text")])
KEYS = {"tavily_api_key": "t" * 12, "serper_api_key": "s" * 12, "brave_api_key": "b" * 12}


def search(fake, *replies, fallbacks="serper", **values):
    settings = Settings(fallback_providers=fallbacks, **(KEYS | values))
    return fake.endpoint_replies(*replies).web(settings).search("two words")


def asked(fake):
    names = ("tavily", "serper", "brave")
    return [name for send in fake.recorded(Send) for name in names if name in send.url]


@pytest.mark.parametrize(
    ("replies", "code"),
    [
        ([Reply(432)], "quota_spent"),
        ([Reply(429)] * 2, "rate_limited"),
        ([Reply(429, {"retry-after": "9"})], "rate_limited"),
        ([Reply(500)] * 2, "provider_failed"),
        ([Reply(200, body=b"<html>")], "provider_failed"),
        ([Reply(200, body=b'{"error": "No quota."}')], "provider_failed"),
        ([Code.CONNECTION_FAILED] * 2, "connection_failed"),
        ([Code.DNS_FAILURE], "dns_failure"),
        ([Code.TLS_FAILURE], "tls_failure"),
    ],
)
def test_the_next_is_asked_when_one_is_spent_or_down(fake_web, replies, code):
    results = search(fake_web, *replies, FOUND).unwrap()
    assert (results.provider, len(results.hits)) == ("serper", 1)
    assert results.notes == (f"serper was asked, since these failed: tavily ({code}).",)
    assert fake_web.clock.now() < 1


@pytest.mark.parametrize("reply", [Reply(401), Reply(400, body=b"Query is too long"), FOUND])
def test_nothing_else_moves_on(fake_web, reply):
    search(fake_web, reply, FOUND)
    assert asked(fake_web) == ["tavily"]


def test_no_hits_is_an_answer_and_by_default_there_is_no_fallback(fake_web):
    assert search(fake_web, search_reply([]), FOUND).unwrap().provider == "tavily"
    problem = search(fake_web, Reply(432), FOUND, fallbacks=None).failure()
    assert (problem.code, "tried" in problem.message) == ("quota_spent", False)


def test_each_is_asked_once_in_order_and_the_failure_names_them_all(fake_web):
    fallbacks = " Brave, tavily,searxng,serper, brave"
    problem = search(fake_web, Reply(402), fallbacks=fallbacks).failure()
    assert asked(fake_web) == ["tavily", "brave", "serper"]
    assert problem.message.endswith(
        "tavily (quota_spent), brave (quota_spent), serper (quota_spent), searxng (not set up)."
    )


def test_an_unknown_name_is_refused():
    with pytest.raises(ValueError, match=r"fallback_providers.*searxng"):
        Settings(fallback_providers=["auto"])


def test_a_host_s_own_provider_has_fallbacks_too(fake_web):
    class Own:
        name = "own"

        def request(self, query, count):
            return Send("https://own.test/")

        def read(self, reply):
            return Success([])

    fake_web.endpoint_replies(Code.DNS_FAILURE, FOUND)
    web = fake_web.web(Settings(fallback_providers=["brave"], **KEYS), search_provider=Own())
    assert web.search("two words").unwrap().provider == "brave"


def test_one_that_hangs_leaves_the_next_some_time(endpoint, make_web):
    web = make_web(
        tavily_url=endpoint.serve("/hang", lambda *_: endpoint.stopped.wait()),
        serper_url=endpoint.serve("/search", response(FOUND.body)),
        fallback_providers=["serper"],
        timeout=3,
        **KEYS,
    )
    assert "tavily (timeout)" in web.search("two words").unwrap().notes[0]
