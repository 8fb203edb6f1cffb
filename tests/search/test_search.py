import asyncio
from urllib.parse import parse_qs, urlsplit

import pytest
from returns.result import Success

from tests.support.servers import free_port, json_response, response
from webstages import Hit, Settings
from webstages.stages import search_pipeline
from webstages.stages.effects import Send
from webstages.testing.fake_web import search_reply

KEY = "key/secret-1234"
FOUND = response(search_reply([Hit("Title", "https://a.com/1", f"Echo {KEY}")]).body)


@pytest.fixture
def search(endpoint, make_web):
    def search(provider, *replies, query="two words", allow=(), block=(), **values):
        values[f"{provider}_url"] = endpoint.serve("/search", *replies)
        if provider != "searxng":
            values[f"{provider}_api_key"] = KEY
        return make_web(provider=provider, **values).search(query, allow, block)

    return search


def test_tavily_s_request(search, endpoint):
    results = search("tavily", FOUND, allow=["A.com."], block=["b.a.com"]).unwrap()
    assert (results.provider, results.hits) == (
        "tavily",
        (Hit("Title", "https://a.com/1", "Echo [hidden]"),),
    )
    assert endpoint.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert endpoint.requests[0].json == {
        "query": "two words",
        "max_results": 20,
        "search_depth": "basic",
        "include_answer": False,
        "include_raw_content": False,
        "include_published_date": True,
        "include_domains": ["a.com"],
        "include_domains_mode": "restrict",
        "exclude_domains": ["b.a.com"],
    }


def test_serper_s_request(search, endpoint):
    assert search("serper", FOUND, allow=["a.com", "b.com"], block=["c.com"]).unwrap().hits
    assert endpoint.requests[0].headers["X-API-KEY"] == KEY
    query = "two words site:a.com OR site:b.com -site:c.com"
    assert endpoint.requests[0].json == {"q": query, "gl": "us", "num": 10, "autocorrect": False}


def test_an_allow_list_too_long_for_the_query_is_held_locally(search, endpoint):
    assert search("serper", FOUND, allow=[f"{n}x.com" for n in range(20)]).unwrap().hits == ()
    assert endpoint.requests[0].json["q"] == "two words"


@pytest.mark.parametrize(
    ("provider", "sent"), [("brave", "a&b=c !!x site:a.com"), ("searxng", 'a&b=c "!!x" site:a.com')]
)
def test_a_query_stays_text_in_a_url(search, endpoint, provider, sent):
    assert (
        search(provider, FOUND, query="a&b=c !!x", allow="a.com").unwrap().hits[0].title == "Title"
    )
    (request,) = endpoint.requests
    assert (request.method, parse_qs(urlsplit(request.path).query)["q"]) == ("GET", [sent])
    assert request.headers["X-Subscription-Token"] == (KEY if provider == "brave" else None)


@pytest.mark.parametrize("provider", ["tavily", "serper", "brave", "searxng"])
def test_no_hits_is_a_success_and_ready_made_answers_are_not_read(search, provider):
    reply = json_response({"answer": "Made up", "answerBox": {"link": "https://a.com/"}})
    assert search(provider, reply).unwrap().hits == ()


@pytest.mark.parametrize(
    ("provider", "status", "body", "code", "requests"),
    [
        ("tavily", 400, {"detail": {"error": "Query is too long."}}, "invalid_query", 1),
        ("tavily", 401, {"detail": {"error": f"Bad key {KEY}"}}, "key_rejected", 1),
        ("tavily", 422, {"detail": [{"msg": "x" * 195 + KEY}]}, "provider_failed", 1),
        ("tavily", 429, {}, "rate_limited", 2),
        ("tavily", 432, {}, "quota_spent", 1),
        ("tavily", 433, {}, "quota_spent", 1),
        ("tavily", 500, None, "provider_failed", 2),
        ("tavily", 302, {}, "provider_failed", 1),
        ("tavily", 200, [], "provider_failed", 1),
        ("tavily", 200, {"results": "x" * 3_000_000}, "provider_failed", 1),
        ("serper", 403, {"message": "Unauthorized."}, "key_rejected", 1),
        ("serper", 400, {"message": "Not enough credits"}, "quota_spent", 1),
        (
            "serper",
            400,
            {"message": "Query pattern not allowed for free accounts."},
            "invalid_query",
            1,
        ),
        ("brave", 422, {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, "key_rejected", 1),
        ("brave", 429, {"error": {"code": "RATE_LIMITED"}}, "rate_limited", 2),
        ("searxng", 403, None, "provider_failed", 1),
        ("searxng", 429, None, "rate_limited", 1),
    ],
    ids=range(17),
)
def test_errors(search, endpoint, provider, status, body, code, requests):
    problem = search(provider, json_response(body, status, retry_after=0, location="/x")).failure()
    assert (problem.code, problem.retryable, len(endpoint.requests)) == (
        code,
        requests == 2,
        requests,
    )
    assert KEY[:4] not in problem.message


def test_a_passing_error_is_retried_only_within_the_deadline(search, endpoint):
    assert search("tavily", response("", 503, retry_after=0), FOUND).unwrap().hits
    assert search("tavily", response("", 429, retry_after=31), FOUND).failure().retry_after == 31
    assert len(endpoint.requests) == 3


def test_faults_on_the_wire(search, endpoint, make_web):
    assert search("tavily", endpoint.drip(b"", FOUND), timeout=0.2).failure().code == "timeout"
    web = make_web(tavily_api_key=KEY, tavily_url=f"http://127.0.0.1:{free_port()}/", timeout=0.4)
    assert web.search("words").failure().code == "connection_failed"


@pytest.mark.parametrize(
    ("provider", "body"),
    [
        ("tavily", {"detail": {"error": "All domains in include_domains are invalid"}}),
        ("serper", {"message": "Query pattern not allowed for free accounts."}),
    ],
)
def test_a_rejected_filter_is_dropped_once_and_held_locally(search, endpoint, provider, body):
    results = search(provider, json_response(body, 400), FOUND, allow=["nhs.uk"]).unwrap()
    assert [b"nhs.uk" in request.body for request in endpoint.requests] == [True, False]
    assert (results.hits, len(results.notes)) == ((), 2)


@pytest.mark.parametrize(
    ("values", "outcome"),
    [
        ({"tavily_api_key": KEY, "serper_api_key": KEY}, "tavily"),
        ({"serper_api_key": KEY}, "serper"),
        ({"provider": "serper", "tavily_api_key": KEY, "serper_api_key": KEY}, "serper"),
        ({"provider": "serper", "tavily_api_key": KEY}, "missing_key"),
        ({"provider": "tavily"}, "missing_key"),
        ({"provider": "searxng"}, "search_not_configured"),
        ({"brave_api_key": KEY}, "search_not_configured"),
    ],
)
def test_the_choice_of_provider(fake_web, values, outcome):
    found = asyncio.run(fake_web.web(Settings(**values)).asearch("words"))
    assert (
        found.unwrap().provider if isinstance(found, Success) else found.failure().code
    ) == outcome
    assert isinstance(found, Success) or "WebFetch with a known URL" in found.failure().message


def test_bad_input_is_refused_before_any_request(fake_web):
    web = fake_web.web()
    assert {web.search(query).failure().code for query in (" a ", "a" * 401)} == {"invalid_query"}
    assert '"https://a.com"' in web.search("ab", (), ["https://a.com"]).failure().message
    assert fake_web.effects == []


def test_results_are_filtered_deduplicated_and_limited(fake_web):
    dropped = [
        "https://B.a.com./",
        "https://nota.com/",
        "ftp://a.com/",
        "https://a.com@b.com/",
        "x",
    ]
    kept = ["http://a.com", *(f"https://c.a.com/{n}" for n in range(5))]
    hits = [
        Hit("t" * 999, url, "é" * size) for url, size in zip(kept, range(299, 305), strict=True)
    ]
    web = fake_web.search_results([*dropped, hits[0], "https://a.com/#same", *hits[1:]]).web()
    found = web.search("ab", ["a.com"], ["b.a.com"]).unwrap().hits
    assert [hit.url for hit in found] == kept[:5]
    assert [hit.snippet for hit in found[:3]] == ["é" * 299, "é" * 300, "é" * 299 + "…"]


def test_a_provider_of_one_s_own(fake_web):
    class Intranet:
        name = "intranet"

        def request(self, query, count):
            return Send("http://search.test/", json={"q": query.text})

        def read(self, reply):
            return Success([Hit("A", "https://a.com/", ""), Hit("B", "https://b.com/", "")])

    web = fake_web.web(search_pipeline=search_pipeline(Settings(), Intranet()))
    assert [hit.title for hit in web.search("ab", blocked_domains=["a.com"]).unwrap().hits] == ["B"]
