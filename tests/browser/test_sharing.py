"""Which renderings are cached, and for whom. A stand-in for the browser shows one API's reply."""

import sys

import pytest
from returns.result import Failure, Success

from tests.browser.support import app
from webstages import Code, Problem, Settings
from webstages.handlers import MemoryCache
from webstages.pipeline import stage
from webstages.policies import Url
from webstages.stages.browser.effect import Incident, PageRequest, Render, Rendering

PAGE, API = "https://example.com/", "https://data.example.org/price"
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses the browser.")


@pytest.fixture
def web(fake_web):
    """Makes webs on one cache."""
    cache = MemoryCache(fake_web.page(PAGE, app("")).page(API, "42 euros").clock)

    def make(edit=None, incidents=(), requests=1, **settings):
        def stand_in(effect, deadline, start):
            replies = [start(effect.load(PageRequest(API))).result() for _ in range(requests)]
            price = getattr(replies[-1], "body", b"").decode() or "unknown"
            return Success(Rendering(f"<p>Price: {price}", frozenset(incidents)))

        chosen = Settings(browser="auto", browser_path=sys.executable, **settings)
        return fake_web.web(chosen, handlers={Render: stand_in}, cache=cache, fetch_pipeline=edit)

    return make


def read(web, url=PAGE, mode="auto", **options):
    answer = web.fetch(url, "price", mode, **options).unwrap()
    return "42 euros" in answer.text, answer.cached


class Rule:
    def __init__(self, host):
        self.host = host

    def __call__(self, url: Url):
        return Failure(Problem("no", "No.")) if url.host == self.host else Success(url)


def with_rule(rule):
    return {"edit": lambda default: default.insert_before("cache", stage("rule", rule))}


def test_a_browser_s_requests_are_not_a_walk_s(web, fake_web):
    fake_web.page(PAGE, app("<a href=/tea>Tea</a>"))
    assert read(web(requests=20), mode="site") == (True, False)
    assert f"{PAGE}llms.txt" in fake_web.requested


@pytest.mark.parametrize(("fault", "is_kept"), [(503, False), (Code.TIMEOUT, False), (404, True)])
def test_a_rendering_that_met_a_passing_error_is_not_kept(web, fake_web, fault, is_kept):
    fake_web.page_replies(API, fault, "42 euros")
    assert [read(web()), read(web())] == [(False, False), (not is_kept, is_kept)]


def test_a_rendering_that_ran_out_of_time_is_not_kept(web):
    assert read(web(incidents=[Incident.UNSETTLED])) == read(web()) == (True, False)


@pytest.mark.parametrize(
    ("lax", "strict"),
    [
        ({}, {"block_hosts": "data.example.org"}),
        ({"block_hosts": "ads.example"}, {"block_hosts": "data.example.org"}),
        *(
            (with_rule(form(Rule("ads.example"))), with_rule(form(Rule("data.example.org"))))
            for form in (
                lambda rule: rule,
                lambda rule: rule.__call__,
                lambda rule: lambda url: rule(url),
                lambda rule: lambda url, held=rule: held(url),
            )
        ),
    ],
)
def test_a_rendering_serves_only_webs_with_the_same_rules(web, fake_web, lax, strict):
    one, other = web(**lax), web(**strict)
    assert [read(each) for each in (other, one, other, one)] == [
        (False, False),
        (True, False),
        (False, False),
        (True, True),
    ]
    fake_web.page(f"{PAGE}plain", "<p>42 euros")
    assert [read(each, f"{PAGE}plain")[1] for each in (one, other)] == [False, True]


def test_webs_with_equal_host_lists_share_a_rendering(web):
    assert [read(web(block_hosts="ads.example"))[1] for _ in range(2)] == [False, True]


def test_fresh_drops_a_rendering_of_the_other_form(web, fake_web):
    assert read(web()) == (True, False)
    fake_web.page(API, "43 euros")
    assert read(web(), fresh=True, whole_page=True) == read(web()) == (False, False)
