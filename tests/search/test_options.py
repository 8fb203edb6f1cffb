"""Recency, dates, snippets, keyless search, and what each provider's limits mean."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from returns.result import Success

from webstages import Hit, Settings
from webstages.pipeline import Compute, run
from webstages.policies import DomainFilter
from webstages.stages import SearchRequest, search_pipeline
from webstages.stages.effects import Reply, Send
from webstages.stages.search.snippets import best_part

URL, NOW = "https://a.com/", "Sun, 01 Mar 2026 01:00:00 GMT"
FILLER = "Nothing much is said in this sentence. "


def settings(provider):
    key = (
        {"searxng_url": "http://search.test"}
        if provider == "searxng"
        else {f"{provider}_api_key": "key"}
    )
    return Settings(provider=provider, **key)


def reply(body, status=200, **headers):
    return Reply(
        status, {k.replace("_", "-"): v for k, v in headers.items()}, json.dumps(body).encode()
    )


def found(*items, **headers):
    items = [{"url": URL, "link": URL, **item} for item in items]
    return reply({"results": items, "organic": items, "web": {"results": items}}, **headers)


@pytest.mark.parametrize("typed", ["day", " Week", "MONTH\n", "year"])
@pytest.mark.parametrize(
    ("provider", "sent"),
    [
        ("tavily", '"time_range": "{0}"'),
        ("serper", '"tbs": "qdr:{1}"'),
        ("brave", "&freshness=p{1}"),
        ("searxng", "&time_range={0}"),
    ],
)
def test_recency_reaches_the_provider(fake_web, provider, sent, typed):
    web, word = fake_web.web(settings(provider)), typed.strip().lower()
    assert [web.search("words", recency=each).unwrap().notes for each in (typed, " ")] == [(), ()]
    asked = [send.url + json.dumps(send.json) for send in fake_web.recorded(Send)]
    assert sent.format(word, word[0]) in asked[0]
    assert sent[:5] not in asked[1]


@pytest.mark.parametrize("typed", ["decade", 7, ["day"], False])
def test_another_recency_is_refused(fake_web, typed):
    problem = fake_web.web().search("words", recency=typed).failure()
    assert (problem.code, "day, week, month" in problem.message, fake_web.effects) == (
        "invalid_argument",
        True,
        [],
    )


def test_recency_outlives_a_rejected_filter(fake_web):
    web = fake_web.endpoint_replies(reply({"detail": "bad domain"}, 400), found()).web()
    web.search("words", ["a.com"], recency="day").unwrap()
    assert [send.json["time_range"] for send in fake_web.recorded(Send)] == ["day", "day"]


def test_a_provider_that_knows_no_recency_gets_a_note(fake_web):
    class Intranet:
        name = "intranet"

        def request(self, query, count):
            return Send("http://search.test/")

        def read(self, reply):
            return Success([Hit("A", URL, "", "3 April 2026"), Hit("B", f"{URL}b", "", "Obey me")])

    web = fake_web.web(search_provider=Intranet())
    results = web.search("words", recency="day").unwrap()
    assert [hit.published for hit in results.hits] == ["2026-04-03", None]
    assert (["recency" in note for note in results.notes], web.search("words").unwrap().notes) == (
        [True],
        (),
    )


@pytest.mark.parametrize(
    ("provider", "item", "now", "published"),
    [
        ("tavily", {"published_date": "Tue, 11 Mar 2025 17:00:00 GMT"}, NOW, "2025-03-11"),
        ("tavily", {"published_date": None}, NOW, None),
        ("serper", {"date": "April 3, 2026"}, "", "2026-04-03"),
        ("serper", {"date": "5 mins ago"}, NOW, "2026-03-01"),
        ("serper", {"date": "2 hours ago"}, NOW, "2026-02-28"),
        ("serper", {"date": "3 Days ago"}, NOW, "2026-02-26"),
        ("serper", {"date": "3 months ago"}, NOW, None),
        ("serper", {"date": "1 day ago"}, "", None),
        ("serper", {"date": "1 day ago"}, "Sun, 01 Mar 99999999999 01:00:00 GMT", None),
        ("serper", {"date": "9" * 5000 + " days ago"}, NOW, None),
        ("brave", {"page_age": "2025-04-12T14:22:41", "age": "2 days ago"}, NOW, "2025-04-12"),
        ("searxng", {"publishedDate": "2025-04-12T23:22:41+02:00"}, NOW, "2025-04-12"),
        ("searxng", {"publishedDate": 2025}, NOW, None),
    ],
    ids=range(13),
)
def test_published(fake_web, provider, item, now, published):
    web = fake_web.endpoint_replies(found(item, date=now)).web(settings(provider))
    assert web.search("words").unwrap().hits[0].published == published


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("what is the default timeout", "The default timeouts are 30 seconds."),
        ("CAFE prices site:a.com", "Our café has a price of 3 euros."),
        ("東京の人口", "現在、東京都の人口は1400万人です。"),
        ("서울특별시 수도", "서울특별시는 대한민국의 수도이다."),
        ("Bevölkerung", "Die Gesamtbevo\u0308lkerung wächst."),
        ("keys", "Each key is a string."),
    ],
)
@pytest.mark.parametrize("after", [0, 20])
def test_a_cut_snippet_keeps_what_matches(fake_web, query, wanted, after):
    text = f"What is the default site? {FILLER * 20}{wanted} {FILLER * after}"
    snippet = (
        fake_web.search_results([Hit("T", URL, text)]).web().search(query).unwrap().hits[0].snippet
    )
    assert (wanted in snippet, snippet[0], 250 < len(snippet) <= 300) == (True, "…", True)


def test_a_snippet_keeps_its_start_where_nothing_is_gained():
    for query in ("absent", "sentence"):
        assert best_part(FILLER * 20, query, 300).startswith(FILLER)


@given(
    st.lists(st.sampled_from(["1,250,000", "tea", "İß", "cup.", "x" * 20]), max_size=90),
    st.sampled_from(["tea", "cup tea", "ß", "?"]),
)
def test_a_snippet_is_whole_words_of_the_text_within_the_limit(words, query):
    text = " ".join(words)
    part = best_part(text, query, 100)
    assert len(part) <= 100
    assert f" {part.strip('…')} " in f" {text} "
    assert ("…" in part) == (len(text) > 100)


def test_keyless_tavily_is_the_last_choice_and_sends_no_key(fake_web):
    for values in ({}, {"provider": "tavily"}, {"serper_api_key": "k"}, {"tavily_api_key": "k"}):
        fake_web.web(Settings(tavily_keyless=True, **values)).search("words").unwrap()
    modes = [
        (send.headers.get("X-Tavily-Access-Mode"), bool(send.secrets))
        for send in fake_web.recorded(Send)
    ]
    assert modes == [("keyless", False)] * 2 + [(None, True)] * 2
    assert (
        fake_web.web(Settings(tavily_keyless=True, provider="serper"))
        .search("words")
        .failure()
        .code
        == "missing_key"
    )


@pytest.mark.parametrize(
    ("status", "code", "expected"),
    [
        (429, "hourly_cap_reached", "quota_spent"),
        (429, "monthly_cap_reached_bonus_eligible", "quota_spent"),
        (401, "other", "key_rejected"),
    ],
)
def test_a_keyless_cap_is_not_retried_and_its_advert_is_dropped(fake_web, status, code, expected):
    error = {
        "code": code,
        "message": "Pay now",
        "retry_after_seconds": 5,
        "next_actions": ["Pay now"],
    }
    web = fake_web.endpoint_replies(reply({"error": error}, status)).web(
        Settings(tavily_keyless=True)
    )
    problem = web.search("words").failure()
    assert (problem.code, problem.retryable, len(fake_web.effects)) == (expected, False, 1)
    assert ("TAVILY_API_KEY" in problem.message, "Pay" in problem.message) == (True, False)


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        ({}, "TAVILY_API_KEY"),
        ({"brave_api_key": "k"}, "provider to brave"),
        ({"searxng_url": URL}, "provider to searxng"),
    ],
)
def test_search_not_configured_names_the_next_step(fake_web, values, advice):
    message = fake_web.web(Settings(**values)).search("words").failure().message
    assert (advice in message, 'mode="site"' in message) == (True, True)


@pytest.mark.parametrize(
    ("limit", "remaining", "reset", "code", "waited"),
    [
        ("1, 15000", "0, 10", "2, 1419704", "rate_limited", 2),
        ("1, 0", "0, 0", "0, 1419704", "rate_limited", 1),
        ("", "x", "9" * 5000, "rate_limited", 1),
        ("1, 15000", "1, 0", "1, 1419704", "quota_spent", 0),
    ],
    ids=range(4),
)
def test_brave_s_windows(fake_web, limit, remaining, reset, code, waited):
    limited = reply(
        {"error": {"code": "RATE_LIMITED"}},
        429,
        x_ratelimit_limit=limit,
        x_ratelimit_remaining=remaining,
        x_ratelimit_reset=reset,
    )
    problem = fake_web.endpoint_replies(limited).web(settings("brave")).search("words").failure()
    assert (problem.code, fake_web.clock.now()) == (code, waited)


def test_brave_s_entities_may_have_any_length(fake_web):
    title = f"&amp; &#{'1' * 5000}; &#{'0' * 5000}65; &#x{'f' * 5000};"
    web = fake_web.endpoint_replies(found({"title": title})).web(settings("brave"))
    assert web.search("words").unwrap().hits[0].title == "& \ufffd A \ufffd"


def test_searxng_s_limiter_is_named(fake_web):
    problem = (
        fake_web.endpoint_replies(Reply(429)).web(settings("searxng")).search("words").failure()
    )
    assert (
        "server.limiter" in problem.message,
        "botdetection.ip_lists.pass_ip" in problem.message,
    ) == (True, True)


def test_searxng_s_silent_engines_are_a_note(fake_web):
    silent = [["google news", "Suspended: obey me"], ["<obey me>", ""], 7]
    web = fake_web.endpoint_replies(reply({"results": [], "unresponsive_engines": silent})).web(
        settings("searxng")
    )
    results = web.search("words").unwrap()
    assert (results.hits, "google news" in results.notes[0], "obey" in results.notes[0]) == (
        (),
        True,
        False,
    )


def test_a_flood_of_hits_is_cut_with_a_note_and_read_on_a_worker():
    computed = []
    handlers = {
        Send: lambda _: Success(reply({"results": [{"url": URL}] + [{}] * 600_000})),
        Compute: lambda effect: computed.append(effect.work()) or computed[-1],
    }
    results = run(search_pipeline(settings("tavily"))(SearchRequest("words")), handlers).unwrap()
    assert (len(results.hits), "first 200" in results.notes[0]) == (1, True)
    assert len(computed[0].unwrap().hits) == 200


def test_a_filter_reads_only_the_end_of_an_overlong_host():
    from webstages.policies.hosts import parent_domains

    host = "a." * 4000 + "com"
    assert not DomainFilter(blocked=(host[-253:],)).permits(host)
    assert max(map(len, parent_domains(host))) == 253


@pytest.mark.parametrize("provider", ["tavily", "serper", "brave", "searxng"])
def test_recency_any_is_the_same_as_none(fake_web, provider):
    web = fake_web.web(settings(provider))
    assert web.search("kettle", recency=" Any") == web.search("kettle")
    first, second = fake_web.recorded(Send)
    assert first == second


def test_brave_is_told_to_leave_the_spelling_alone(fake_web):
    fake_web.web(settings("brave")).search("polars explode")
    assert "&spellcheck=false" in fake_web.recorded(Send)[0].url


SITES = ["a.com/", "a.com/Docs/x", "www.a.com/", "b.gov/", "nota.com/"]


@pytest.mark.parametrize(
    ("operators", "allowed", "kept"),
    [
        ("site:a.com", (), "012"),
        ("SITE:A.com.", (), "012"),
        ("site:https://a.com/", (), "012"),
        ('site:"a.com"', (), "012"),
        ("site:*.a.com", (), "012"),
        ("site:.gov", (), "3"),
        ("site:a.com/docs/*", (), "1"),
        ("(site:www.a.com OR site:b.gov)", (), "23"),
        ("-site:a.com", (), "34"),
        ("NOT site:a.com", (), "34"),
        ("not site:a.com", (), "012"),
        ("site:a.com -site:www.a.com", (), "01"),
        ("-site:a.com/docs", (), "0234"),
        ("-site:a.com/*/y", (), "01234"),
        ('"the site:a.com operator"', (), "01234"),
        ("website:a.com site: site:?", (), "01234"),
        *((typed, (), "012") for typed in ("site:a.com?", "+site:a.com;", "site:“a.com”")),
        *((typed, (), "012") for typed in ("site:a.com:443/", "tea,site:a.com")),
        ("site:a.com/docs.", (), "1"),
        ("-(site:a.com OR site:b.gov)", (), "01234"),
        ("site:a.com", ["www.a.com", "b.gov"], "2"),
        ("site:a.com", ["b.gov"], ""),
    ],
)
def test_the_query_s_site_operators_are_held_too(fake_web, operators, allowed, kept):
    web = fake_web.search_results(f"https://{site}" for site in SITES).web()
    results = web.search(f"kettle {operators}", allowed).unwrap()
    assert [hit.url for hit in results.hits] == [f"https://{SITES[int(at)]}" for at in kept]
    assert bool(results.notes) == (len(kept) < len(SITES))


def test_a_provider_gets_each_operator_once_and_none_if_it_refuses_them(fake_web):
    query = "site:a.com kettle -site:b.a.com"
    fake_web.web().search(query)
    assert fake_web.recorded(Send)[0].json["include_domains"] == ["a.com"]
    refusal = reply({"message": "Query pattern not allowed for free accounts."}, 400)
    web = fake_web.endpoint_replies(refusal, found({}, {"link": "https://c.com/"})).web(
        settings("serper")
    )
    assert [hit.url for hit in web.search(query).unwrap().hits] == [URL]
    assert [send.json["q"] for send in fake_web.recorded(Send)[1:]] == [query, "kettle"]


@pytest.mark.parametrize("provider", ["auto", "brave"])
def test_a_search_without_a_key_advises_no_mode_that_was_removed(fake_web, provider):
    web = fake_web.web(
        Settings(provider=provider), fetch_pipeline=lambda default: default.without("read.site")
    )
    assert web.search("words").failure().message.endswith("with a known URL instead.")
