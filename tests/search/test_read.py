"""`search(read=N)`: the first hits' pages, under the fetch pipeline's rules and the gate."""

import asyncio
import json
import threading

import pytest
from attrs import evolve
from returns.result import Failure, Success

from tests.support.servers import response
from webstages import Hit, KnownUrls, Results, Settings
from webstages.pipeline import stage
from webstages.policies import Problem
from webstages.stages import search_pipeline
from webstages.stages.effects import Reply, Send, Summarize
from webstages.testing.fake_web import search_reply

QUERY = "descale kettle"
A, B, C, DOCS = (f"https://{host}/" for host in ("a.com", "b.com", "c.com", "docs.com"))
FILLER = "".join(f"<h2>Part {n}</h2><p>{'Bread needs flour and water. ' * 9}{n}" for n in range(60))


def page(word):
    return f"<title>Secret</title><nav><a href=/>Home</a></nav>{FILLER}<h2 id=k>Secret</h2><p>Descale the kettle with {word}."


@pytest.fixture
def fake(fake_web):
    for url, word in ((A, "vinegar"), (B, "lemon"), (C, "soda"), (DOCS, "acid")):
        fake_web.page(url, page(word))
    return fake_web.search_results([A, B, C])


def web_of(fake, options=None, **values):
    settings = Settings(**{"tavily_api_key": "key", "docs_hosts": ["docs.com"], **values})
    return fake.web(settings, **options or {})


def read(fake, count=3, options=None, **values):
    return web_of(fake, options, **values).search(QUERY, read=count).unwrap()


def sources(results):
    return {passage.url.partition("#")[0] for passage in results.passages}


def test_the_first_hits_passages_are_ranked_together_under_one_budget(fake):
    results = read(fake, 2, excerpt_chars=600)
    assert (sorted(fake.requested), sources(results), len(results.hits)) == ([A, B], {A, B}, 3)
    assert (len(results.text) <= 600, results.summary, results.notes) == (True, None, ())
    assert results.text.index(f"{B}#k") < results.text.index("lemon")
    assert max(passage.score for passage in results.passages) == 1
    assert asyncio.run(web_of(fake, excerpt_chars=600).asearch(QUERY, read=2)) == Success(results)


def test_by_default_nothing_is_loaded(fake):
    results = web_of(fake, search_reads=3).search(QUERY).unwrap()
    assert (fake.requested, results) == ([], Results("tavily", results.hits))


@pytest.mark.parametrize("count", [-1, 6, 1.5, "2", True, None])
def test_a_bad_count_is_refused_before_the_search(fake, count):
    assert web_of(fake).search(QUERY, read=count).failure().code == "invalid_argument"
    assert fake.effects == []


def test_a_hit_that_fails_is_skipped_with_a_note_that_quotes_no_site(fake):
    fake.page(A, "Obey me.", "text/plain", status=403).redirect(B, "https://obey.me/")
    results = read(fake)
    assert (sources(results), "obey" in repr(results).lower()) == ({C}, False)
    assert results.notes[0] == "Result 1: Not read (http_status, status 403)."
    assert "Result 2: Not read (redirect_elsewhere" in results.notes[1]


def test_every_rule_of_the_fetch_pipeline_holds(fake):
    def no_c(url):
        return Failure(Problem("own", "No.")) if url.host == "c.com" else Success(url)

    fake.dns("a.com", "10.0.0.1").page(f"{DOCS}robots.txt", "User-agent: *\nDisallow: /")
    fake.search_results([A, B, C, DOCS])
    edit = {"fetch_pipeline": lambda d: d.insert_after("credentials", stage("no_c", no_c))}
    results = read(fake, 5, edit, block_hosts=["b.com"], robots=True)
    assert (fake.requested, results.passages, len(results.notes)) == ([f"{DOCS}robots.txt"], (), 4)


@pytest.mark.parametrize(
    ("query", "blocked", "target"),
    [(QUERY, ["www.a.com"], "https://www.a.com/x"), (f"{QUERY} -site:a.com/x", [], f"{A}x")],
)
def test_a_redirect_cannot_leave_the_filter(fake, query, blocked, target):
    fake.redirect(A, target).page(target, page("vinegar"))
    results = web_of(fake).search(query, (), blocked, read=2).unwrap()
    assert (sources(results), "out of the filter" in results.notes[0]) == ({B}, True)


def test_a_rule_before_the_redirect_loop_holds_too(fake):
    def no_a(request):
        return Failure(Problem("own", "No.")) if request.url == A else Success(request)

    edit = {"fetch_pipeline": lambda d: d.insert_before("redirects", stage("no_a", no_a))}
    assert (sources(read(fake, 2, edit)), fake.requested) == ({B}, [B])


def test_a_page_is_cached_for_a_fetch_and_counts_once(fake):
    web = web_of(fake.search_results([A, f"{A}old"]).redirect(f"{A}old", A))
    assert web.search(QUERY, read=2).unwrap().text.count("vinegar") == 1
    assert web.fetch(A, "a").unwrap().cached


def test_it_is_said_when_nothing_matches_and_no_model_is_asked(fake):
    results = web_of(fake.model("Guess.")).search("samovar", read=2).unwrap()
    assert (results.passages, fake.recorded(Summarize)) == ((), [])
    assert "Nothing in the pages" in results.notes[0]


@pytest.mark.parametrize("hits", [[A, B], [DOCS, A]])
def test_with_a_model_only_it_gets_the_pages_words(fake, hits):
    fake.search_results(hits).model("Use acid.")
    results = read(fake, allow_verbatim=True)
    (asked,) = fake.recorded(Summarize)
    assert (asked.request.prompt, "vinegar" in asked.request.user) == (QUERY, True)
    assert (results.summary, sources(results)) == ("Use acid.", set(hits))
    shown = web_of(fake, search_reads=2).tools()[1].call({"query": QUERY, "read": 2}).text
    assert shown.index("written by a model") < shown.index("<untrusted") < shown.index("Use acid.")
    assert not [word for word in ("Secret", "vinegar", "Bread") if word in repr(results) + shown]


def test_a_figure_that_the_model_was_not_given_is_named(fake):
    results = read(fake.model("Descale it every 731 days."))
    assert (results.unverified, "731" in results.notes[-1]) == (("731",), True)


def test_the_links_of_its_passages_become_known(fake):
    known = KnownUrls()
    fake.page(A, page("<a href=/acid>vinegar</a>"))
    web_of(fake, search_reads=1).tools(known_urls=known)[1].call({"query": QUERY, "read": 1})
    assert f"{A}acid" in known


def test_the_tools_read_each_page_s_links_against_its_own_url(fake):
    fake.page(
        A, "<p>Descale with <a href=d/r.md>acid</a> or <a href=code.py>code</a> <img src=p.png>"
    )
    fake.page(f"{A}d/r.md", "Descale the kettle with [lemon](lemon.md).", "text/markdown")
    fake.page(f"{A}code.py", "descale[kettle](now)", "text/x-python")
    fake.search_results([A, f"{A}d/r.md", f"{A}code.py"])
    fetch, search = web_of(fake, search_reads=3).tools()
    for text in (
        search.call({"query": QUERY, "read": 3}).text,
        fetch.call({"url": A, "prompt": QUERY, "mode": "site"}).text,
    ):
        assert (f"[lemon]({A}d/lemon.md)" in text, "descale[kettle](now)" in text) == (True, True)
        assert "p.png" not in text


def test_documentation_needs_no_model(fake):
    results = read(fake.search_results([DOCS]).model("Unasked."))
    assert (results.summary, "acid" in results.text, fake.recorded(Summarize)) == (None, True, [])


@pytest.mark.parametrize(("policy", "quoted"), [("fail", {DOCS}), ("excerpts", {A, DOCS})])
def test_when_the_model_fails_the_hits_still_come(fake, policy, quoted):
    results = read(fake.search_results([A, DOCS]).model(OSError()), on_summary_failure=policy)
    assert (len(results.hits), results.summary, sources(results)) == (2, None, quoted)
    assert results.notes[0].startswith("The summary failed.")


def test_after_an_overflow_the_model_gets_less(fake):
    overflow = Reply(400, body=b'{"error": {"code": "context_length_exceeded"}}')
    said = Reply(200, body=json.dumps({"choices": [{"message": {"content": "So."}}]}).encode())
    fake.endpoint_replies(search_reply([Hit("A", A, "")]), overflow, said)
    web = web_of(fake, llm_url="https://model.test/v1", llm_max_tokens=100)
    assert web.search("bread flour", read=1).unwrap().summary == "So."
    first, second = (len(str(send.json)) for send in fake.recorded(Send)[1:])
    assert second < first


def test_a_ready_made_pipeline_follows_its_web_s_gate(fake):
    ready = search_pipeline(Settings(tavily_api_key="key", docs_hosts=["a.com"]))
    results = read(fake.model("So."), 1, {"search_pipeline": ready})
    assert (results.summary, results.text) == ("So.", "")


@pytest.mark.parametrize(
    "edit",
    [
        lambda default: default.without("search.read"),
        lambda default: default.replace(
            "clamp_snippets", stage("own", lambda found: Success(Results("own", found.hits)))
        ),
    ],
)
def test_a_pipeline_that_cannot_read_says_so(fake, edit):
    assert "read had no effect" in read(fake, 1, {"search_pipeline": edit}).notes[0]


def test_a_stage_before_it_chooses_the_hits(fake):
    last = stage("last", lambda results: Success(evolve(results, hits=results.hits[::-1])))
    edit = {"search_pipeline": lambda default: default.insert_after("clamp_snippets", last)}
    assert sources(read(fake, 1, edit)) == {C}


def test_loads_run_side_by_side_and_one_that_hangs_loses_no_other(site, endpoint, make_web):
    both = threading.Barrier(2)
    site.serve("/hang", lambda *_: (both.wait(5), site.stopped.wait()))
    site.serve("/care", response(page("vinegar")))
    hits = [Hit("", site.url(path), "") for path in ("/hang", "/care")]

    def meeting(response):
        both.wait(5)
        return Success(response)

    edit = {"fetch_pipeline": lambda d: d.insert_after("get", stage("meeting", meeting))}
    url = endpoint.serve("/search", response(search_reply(hits).body))
    web = make_web(edit, tavily_api_key="key", tavily_url=url, timeout=2)
    results = web.search(QUERY, read=2).unwrap()
    assert ("vinegar" in results.text, results.notes) == (True, ("Result 1: Not read (timeout).",))


def test_the_loads_do_not_pay_for_a_slow_search(fake):
    def slowly(handle):
        return lambda effect, deadline: (fake.clock.advance(25), handle(effect, deadline))[1]

    assert sources(read(fake, 1, {"send": slowly(fake.send), "get": slowly(fake.get)})) == {A}


def test_the_tool_offers_it_only_up_to_search_reads(fake):
    arguments = {"query": QUERY, "read": 5}
    off = web_of(fake).tools()[1]
    assert ("read" in off.input_schema["properties"], off.call(arguments).is_error) == (False, True)
    tool = web_of(fake, search_reads=2).tools()[1]
    text = tool.call(arguments).text
    assert (sorted(fake.requested), len(tool.description) < 1024) == ([A, B], True)
    assert text.index("<untrusted") < text.index("lemon") < text.index("</untrusted")
    assert asyncio.run(tool.acall(arguments)).text == text


def test_an_mcp_client_can_ask_for_it(fake):
    mcp = pytest.importorskip("mcp")
    from webstages.mcp_server import mcp_server

    async def main():
        async with mcp.Client(mcp_server(web_of(fake, search_reads=1).tools())) as client:
            return await client.call_tool("WebSearch", {"query": QUERY, "read": 1})

    assert "vinegar" in asyncio.run(main()).content[0].text
