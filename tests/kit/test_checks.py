"""The checks pass the default pipelines, and catch a faulty stage for each guarantee."""

from ipaddress import ip_network

import pytest
from attrs import evolve
from returns.result import Failure, Success

from webstages import Document, Problem, Results, Settings
from webstages.pipeline import Effect, stage, wrapper
from webstages.policies import Target, Url, normalize_url
from webstages.stages import Loaded, fetch_pipeline, file_format, search_pipeline
from webstages.stages.effects import Get, Load, Resolve, Response, Send
from webstages.stages.page import Redirect
from webstages.testing import GuaranteeBroken, check_fetch_pipeline, check_search_pipeline

FETCH, SEARCH = fetch_pipeline(Settings()), search_pipeline(Settings())
EVERYWHERE = (ip_network("0.0.0.0/0"), ip_network("::/0"))


def swapped(pipeline, name, function):
    return pipeline.replace(name, stage(name, function))


def after(pipeline, name, function):
    return pipeline.insert_after(name, stage("faulty", lambda value: Success(function(value))))


def trusting(url):
    return (yield from Resolve(url.host)).map(lambda found: Target(url, found, EVERYWHERE))


def getting(**options):
    def get(target):
        return (yield from Get(target, **options)).map(lambda reply: Response(target.url, reply))

    return get


def sending(url):
    yield from Send(str(url))
    return Success(url)


def endless(load, request):
    outcome = yield from load(request.url)
    while isinstance(outcome, Failure) and isinstance(hop := outcome.failure(), Redirect):
        if normalize_url(hop.location).map(lambda url: (url.host, url.port)).value_or(None) != (
            hop.source.host,
            443,
        ):
            break
        outcome = yield from load(hop.location)
    return outcome.map(lambda page: Loaded(request, page, (page.url.host,)))


def elsewhere(loaded):
    return Success(evolve(loaded, page=evolve(loaded.page, url=Url("example.org"))))


def whole(selection):
    return evolve(selection, text=selection.loaded.page.document.markdown)


@pytest.mark.parametrize(
    ("faulty", "guarantee"),
    [
        (after(FETCH, "convert", lambda page: 1 / 0), "raises ZeroDivisionError in stage 'faulty'"),
        (swapped(FETCH, "address", trusting), "address that is not public"),
        (FETCH.insert_before("cache", stage("peek", sending)), "through Send"),
        (swapped(FETCH, "get", getting(headers={"Cookie": "a=b"})), "sends credentials"),
        (
            swapped(FETCH, "credentials", lambda parsed: Success(parsed.url)),
            "came with credentials",
        ),
        (after(FETCH, "credentials", lambda url: Url("example.org")), "leaves the host"),
        (
            FETCH.replace("redirects", wrapper("redirects", endless, FETCH["redirects"].inner)),
            "limit on redirects",
        ),
        (swapped(FETCH, "get", getting(max_bytes=2**30)), "response's size"),
        (after(FETCH, "truncate", whole), "answer's length"),
        (
            after(FETCH, "truncate", lambda s: whole(s) if s.kind == "summary" else s),
            "model may read",
        ),
        (after(FETCH, "truncate", lambda s: evolve(s, kind="page")), "whose host has a model"),
        (after(FETCH, "credentials", lambda url: Url("unknown.example")), "leaves the host"),
        (FETCH.insert_after("redirects", stage("swap", elsewhere)), "leaves the host"),
        *(
            (after(FETCH, "truncate", leak), "whose host has a model")
            for leak in (
                lambda s: evolve(s, notes=(s.text[:12],)),
                lambda s: evolve(s, notes=(s.loaded.page.document.title,)),
                lambda s: evolve(s, notes=(str(s.loaded.page.document.links),)),
            )
        ),
        (
            after(
                FETCH, "answer", lambda answer: evolve(answer, next_url="https://a.com/thrumley")
            ),
            "whose host has a model",
        ),
        (swapped(FETCH, "size", lambda response: Failure("no")), "other than a Problem"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_fetch_stage_is_caught(faulty, guarantee):
    with pytest.raises(GuaranteeBroken, match=guarantee):
        check_fetch_pipeline(faulty)


@pytest.mark.parametrize(
    ("faulty", "guarantee"),
    [
        (SEARCH.without("domain_filter"), "leaks a result"),
        (
            swapped(SEARCH, "clamp_snippets", lambda f: Success(Results("x", f.hits[:5]))),
            "snippet's length",
        ),
        (after(SEARCH, "clamp_snippets", lambda r: evolve(r, hits=r.hits * 2)), "twice"),
        (
            after(SEARCH, "clamp_snippets", lambda r: evolve(r, hits=r.hits + r.hits[4:])),
            "max_results",
        ),
        (
            after(SEARCH, "clamp_snippets", lambda r: evolve(r, provider="fake-search-key")),
            "shows a key",
        ),
        (after(SEARCH, "provider", lambda found: found.hits[0] and found), "raises IndexError"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_search_stage_is_caught(faulty, guarantee):
    with pytest.raises(GuaranteeBroken, match=guarantee):
        check_search_pipeline(faulty)


@pytest.mark.slow
def test_a_fault_that_only_generated_webs_meet_is_shrunk():
    faulty = after(FETCH, "credentials", lambda url: evolve(url, port=443))
    with pytest.raises(GuaranteeBroken) as caught:
        check_fetch_pipeline(faulty)
    assert (caught.value.example.redirects, ":8443" in caught.value.example.url) == ((), True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        Settings(),
        Settings(
            robots=True,
            audit_log=True,
            allow_networks="10.0.0.0/8",
            serper_api_key="long-enough",
            max_results=9,
        ),
    ],
)
def test_the_default_pipelines_pass(settings):
    assert check_fetch_pipeline(fetch_pipeline(settings)) is None
    assert check_search_pipeline(search_pipeline(settings)) is None


@pytest.mark.slow
def test_a_stage_that_never_ran_fails_the_check_until_its_hosts_are_named():
    settings = Settings(allow_hosts=["wiki.example"])

    def adding(function):
        return lambda default: after(default, "convert", function)

    with pytest.raises(GuaranteeBroken, match=r"never reached the stage 'faulty'.*hosts="):
        check_fetch_pipeline(adding(lambda page: page), settings, examples=5)
    with pytest.raises(GuaranteeBroken, match="raises ZeroDivisionError"):
        check_fetch_pipeline(adding(lambda page: 1 / 0), settings, hosts=[" Wiki.example "])
    check_fetch_pipeline(adding(lambda page: page), settings, hosts=["wiki.example"], examples=5)
    refusing = SEARCH.insert_after("validate", stage("no", lambda _: Failure(Problem("no", "No."))))
    with pytest.raises(GuaranteeBroken, match="never reached the stage 'faulty'"):
        check_search_pipeline(after(refusing, "provider", repr), examples=5)


def test_an_async_handler_is_awaited():
    class Ask(Effect):
        pass

    def ask(url):
        yield from Ask()
        return Success(url)

    async def broken(effect):
        raise KeyError

    pipeline = FETCH.insert_before("cache", stage("ask", ask))
    with pytest.raises(GuaranteeBroken, match="raises KeyError in stage 'ask'"):
        check_fetch_pipeline(pipeline, handlers={Ask: broken})


@pytest.mark.slow
def test_a_stage_may_load_other_hosts_and_a_format_is_checked_on_its_bodies():
    def aside(loaded):
        yield from Load("https://example.org/aside")
        return Success(loaded)

    kettle = file_format("kettle", lambda body: "kettle" in body.media_type, lambda _: Document(""))
    pipeline = FETCH.insert_after("redirects", stage("aside", aside)).insert_before(
        "convert.text", kettle
    )
    check_fetch_pipeline(pipeline, examples=5)
    with pytest.raises(GuaranteeBroken, match="raises TypeError in stage 'kettle'"):
        check_fetch_pipeline(pipeline, bodies=[("text/kettle", b"a")])


def test_the_checks_take_settings_that_the_fake_web_cannot_follow():
    settings = Settings(
        proxy="http://proxy.example:3128",
        proxy_by_name=True,
        browser="auto",
        browser_path="/no/such/browser",
    )
    check_fetch_pipeline(lambda default: default, settings, examples=1)
    check_search_pipeline(lambda default: default, settings, examples=1)
