import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from returns.result import Success

from webstages import KnownUrls, Settings, known_urls
from webstages.pipeline import stage
from webstages.policies import normalize_url
from webstages.stages import fetch_pipeline
from webstages.stages.effects import Load, Resolve
from webstages.stages.fetch.cache import sends_fragment
from webstages.testing import FakeWeb

A, B = "https://example.com/a", "https://example.org/b?x=1&y=2"
REFUSED = "Error (blocked_by_policy)"


def conversation(fake, message=f"Read {A}.", **settings):
    known = KnownUrls()
    known.add(message)
    fetch, search = fake.web(Settings(**settings)).tools(known_urls=known)
    return (
        known,
        lambda url, prompt="tea", **more: fetch.call({"url": url, "prompt": prompt, **more}).text,
        search,
    )


def test_a_made_up_url_is_refused_before_any_look_up(caplog):
    fake = FakeWeb().page(A, "<p>Tea")
    _, fetch, _ = conversation(fake, audit_log=True)
    with caplog.at_level(logging.INFO, "webstages.audit"):
        for url in (B, f"{A}?secret", f"{A}/", "https://example.com./a", "https://example.com/%61"):
            assert fetch(url).startswith(REFUSED)
    assert "a search returned" in fetch(B)
    assert fake.recorded(Resolve) == []
    assert "blocked_by_policy" in caplog.text
    assert "Tea" in fetch(" HTTP://EXAMPLE.com:80/a#any-fragment ")


@pytest.mark.parametrize("has_model", [False, True])
@pytest.mark.parametrize(
    ("body", "media_type"),
    [
        (f"<nav><a href='{B}'>Menu</a></nav><main><p>Tea", "text/html"),
        (f"<p>Run <code>curl {B}</code>", "text/html"),
        ("[b](//example.org/b?x=1&y=2)", "text/markdown"),
        (r'{"next": "https:\/\/example.org\/b?x=1\u0026y=2"}', "application/json"),
    ],
)
def test_a_page_s_links_become_known(body, media_type, has_model):
    fake = FakeWeb().page(A, body, media_type).page(B, "<p>Tea")
    _, fetch, _ = conversation(fake.model("Tea.") if has_model else fake)
    assert fetch(B).startswith(REFUSED)
    fetch(A)
    assert "Tea" in fetch(B)


def test_redirects_hits_and_notes_become_known():
    blob = "https://github.com/a/b/blob/main/c.py"
    fake = FakeWeb().redirect(A, B).search_results([blob]).page(blob, "<p>Code")
    known, fetch, search = conversation(fake, tavily_api_key="key")
    fetch(A)
    asyncio.run(search.acall({"query": "https://example.net/query"}))
    fetch(blob + "#own")
    assert B in known
    assert "https://raw.githubusercontent.com/a/b/main/c.py" in known
    assert "https://example.net/query" not in known


@pytest.mark.parametrize("mode", ["auto", "find", "excerpts", "section", "links", "site"])
@pytest.mark.parametrize("has_model", [False, True])
def test_nothing_that_the_agent_wrote_becomes_known(mode, has_model):
    leak = "https://example.net/secret"
    docsify = (
        "<div id=app></div><script>window.$docsify = {}</script><script src=docsify.js></script>"
    )
    fake = FakeWeb().page(A, docsify + "<p>Tea" * has_model).redirect(f"{A}2", B)
    fake = fake.model(f"See {leak}") if has_model else fake
    known, fetch, _ = conversation(fake, f"{A} {A}2", allow_verbatim=True)
    for url in ("example.net/secret", leak, f"{A}#{leak}", f"{A}#/secret", f"{A}2#/secret"):
        fetch(url, leak, mode=mode)
    for url in (leak, "https://example.com/secret.md", f"{A}#/secret", f"{B}#/secret"):
        assert url not in known


def test_a_fragment_counts_where_a_browser_would_get_it():
    route, section = (normalize_url(f"{A}#{name}").unwrap() for name in ("/plans", "plans"))
    rendering = fetch_pipeline(Settings(browser="auto"))
    assert not sends_fragment(fetch_pipeline(Settings()), route)
    assert not sends_fragment(rendering, section)
    assert sends_fragment(rendering.without("cache"), section)
    _, fetch, _ = conversation(FakeWeb().page(A, "Tea", "text/plain"), f"{A}#/a", browser="auto")
    assert fetch(f"{A}#/secret").startswith(REFUSED)
    assert "Tea" in fetch(f"{A}#/a")


@given(
    st.sampled_from(
        ["{}", "See {}.", "({})", "<{}>", "[a]({})b", "`{}`", '"{}",', "见{}。", "**{}**"]
    )
)
def test_a_host_s_text_gives_its_urls_however_they_stand(frame):
    for url in (B, "https://example.org/wiki/Mercury_(planet)", "HTTP://example.org"):
        known = KnownUrls()
        known.add(frame.format(url))
        assert url in known


def test_a_person_may_leave_out_the_scheme():
    known = KnownUrls()
    known.add("Look at Example.com/a, and write to bob@example.org")
    assert A in known
    assert "https://example.org/" not in known


def test_no_page_pushes_out_what_the_host_added(monkeypatch):
    monkeypatch.setattr(known_urls, "MAX_URLS", 10)
    links = "".join(f"<a href=/{n}>{n}</a> " for n in range(50))
    known, fetch, _ = conversation(FakeWeb().page(A, links), f"{A} {B}")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fetch, [A] * 8))
    assert B in known
    assert sum(f"https://example.com/{n}" in known for n in range(50)) <= 10


def test_a_picture_that_the_tool_shows_can_be_fetched():
    fake = FakeWeb().page(A, "![Chart](chart.png) [![Badge](/badge.png)](/b)", "text/markdown")
    known, fetch, _ = conversation(fake, images=True)
    shown = fetch(A)
    for url in ("https://example.com/chart.png", "https://example.com/badge.png"):
        assert url in shown
        assert url in known


def test_what_parsing_drops_from_a_url_does_not_come_back_in_advice():
    known, fetch, _ = conversation(FakeWeb().page(A, "Tea"), "https://example.com/gone/")
    assert "secret" not in fetch("https://example.com/gone/secret/..")
    assert "https://example.com/gone/secret/" not in known


def test_a_fetch_that_times_out_says_so():
    fake = FakeWeb().page(A, "<a href=/b>Tea</a>")
    get = fake.get
    fake.get = lambda effect, deadline: fake.clock.advance(31) or get(effect, deadline)
    assert conversation(fake)[1](A).startswith("Error (timeout)")


@pytest.mark.parametrize(
    ("body", "status"),
    [("<a href=/ab>Tea</a>", 404), (f"Moved to {A}b", 410), (f"<title>{A}b</title>Tea", 200)],
)
def test_a_url_that_an_error_page_or_a_title_shows_can_be_fetched(body, status):
    known, fetch, _ = conversation(FakeWeb().page(A, body, status=status))
    assert f"{A}b" in fetch(f"{A}#own")
    assert f"{A}b" in known


def test_a_redirect_s_target_is_known_although_it_failed():
    known, fetch, _ = conversation(FakeWeb().redirect(A, "/b").fault("https://example.com/b"))
    fetch(A)
    assert "https://example.com/b" in known


def test_a_walk_s_relative_links_are_known():
    fake = FakeWeb().page(A, "<a href=/tea.md>tea</a>")
    fake.page("https://example.com/tea.md", "# tea\n\ntea is [good](good.md)", "text/markdown")
    known, fetch, _ = conversation(fake)
    assert "https://example.com/good.md" in fetch(A, mode="site")
    assert "https://example.com/good.md" in known


@pytest.mark.parametrize("has_model", [False, True])
def test_the_links_of_hits_that_were_read_are_known_but_not_those_of_other_loads(has_model):
    def asking(results):
        yield from Load(B)
        return Success(results)

    fake = FakeWeb().page(A, "tea is [good](b)", "text/markdown").search_results([A])
    fake.page(B, "https://example.net/query")
    web = (fake.model("Good.") if has_model else fake).web(
        Settings(tavily_api_key="a-long-key", search_reads=1),
        search_pipeline=lambda default: default.insert_after("search.read", stage("ask", asking)),
    )
    web.tools(known_urls=(known := KnownUrls()))[1].call({"query": "tea", "read": 1})
    assert "https://example.com/b" in known
    assert "https://example.net/query" not in known
