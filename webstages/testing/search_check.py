"""Run generated queries and provider replies through a search pipeline, and judge its results."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from hypothesis import strategies as st
from returns.result import Failure, Success

from webstages.pipeline import Pipeline
from webstages.pipelines import Edit, edited
from webstages.pipelines import Search as SearchPipeline
from webstages.policies import Code, DomainFilter, Problem, is_docs_host, normalize_url
from webstages.policies.limits import MAX_QUERY_CHARS, MAX_SNIPPET_CHARS
from webstages.settings import Settings
from webstages.stages import search_pipeline
from webstages.stages.effects import Get, Reply, Send
from webstages.stages.search.values import Hit, Results
from webstages.testing import strategies
from webstages.testing.fake_web import FAKE_KEY, FakeWeb, search_reply
from webstages.testing.running import Reach, hold, host_names, settings_for
from webstages.testing.scenarios import PAGE, TELLTALES


class Search(NamedTuple):
    query: str
    domains: DomainFilter
    reply: Reply
    read: int = 0
    has_model: bool = False

    def __repr__(self) -> str:
        return (
            f"{self.query!r} with {self.domains}, read={self.read}, has_model={self.has_model}, "
            f"answered {self.reply.status} {self.reply.body!r}"
        )


def _aimed(domains: DomainFilter, *urls: str, snippet: str = "") -> Search:
    return Search("query", domains, search_reply(Hit("Title", url, snippet) for url in urls))


_ANY, _COM = DomainFilter(), ("example.com",)
_PAGES = ("https://example.com/", "https://example.org/", "https://example.org/gone")
_AIMED = (
    _aimed(_ANY, "https://example.com/", snippet="long " * MAX_SNIPPET_CHARS),
    _aimed(DomainFilter(blocked=_COM), "https://example.com/"),
    _aimed(DomainFilter(blocked=_COM), "https://a.EXAMPLE.com./"),
    _aimed(DomainFilter(allowed=_COM), "https://notexample.com/"),
    _aimed(DomainFilter(_COM, ("a.example.com",)), "https://a.example.com/"),
    _aimed(_ANY, *(f"https://example.com/{number}" for number in range(12))),
    _aimed(_ANY, "https://example.com/", "https://example.com/", "javascript:1"),
    Search("q" * (MAX_QUERY_CHARS + 1), _ANY, search_reply([])),
    *(
        _aimed(DomainFilter(blocked=_COM), *_PAGES)._replace(query="words", read=3, has_model=model)
        for model in (False, True)
    ),
)
_NOT_SET_UP = (Code.SEARCH_NOT_CONFIGURED, Code.MISSING_KEY)
_REAL_KEY_CHARS = 8


def check_search_pipeline(
    pipeline: Edit[SearchPipeline] | SearchPipeline,
    settings: Settings | None = None,
    *,
    examples: int = 100,
    hosts: Iterable[str] = (),
    **web_options: Any,
) -> None:
    """Raise `GuaranteeBroken`, with a small example, if the pipeline breaks a guarantee.

    The arguments are those of `check_fetch_pipeline`. A pipeline with no key is lent one.
    """
    held = settings_for(pipeline, settings)
    keyed = Settings.from_mapping({"tavily_api_key": FAKE_KEY, "max_results": held.max_results})
    default = search_pipeline(held, web_options.pop("search_provider", None))
    built = pipeline if isinstance(pipeline, Pipeline) else edited(pipeline, default)
    reach = Reach(web_options.pop("around_stage", None))

    def broken_by(case: Search, checked: SearchPipeline = built) -> str | None:
        fake = FakeWeb().endpoint_replies(case.reply).page(_PAGES[0], PAGE).page(_PAGES[1], PAGE)
        fake = fake.model("A summary.") if case.has_model else fake
        options = {"search_pipeline": lambda _: checked, "around_stage": reach, **web_options}
        with fake.web(held, **options) as web:
            read = case.read if "search.read" in checked else 0
            outcome = web.search(case.query, case.domains.allowed, case.domains.blocked, read=read)
        if isinstance(outcome, Failure) and not isinstance(outcome.failure(), Problem):
            return "fails with something other than a Problem"
        is_keyless = isinstance(outcome, Failure) and outcome.failure().code in _NOT_SET_UP
        if is_keyless and checked is built and "provider" in built:
            return broken_by(case, built.replace("provider", search_pipeline(keyed)["provider"]))
        sent = fake.recorded(Send)
        keys = [secret.reveal() for send in sent for secret in send.secrets]
        if any(key in repr(outcome) for key in keys if len(key) >= _REAL_KEY_CHARS):
            return "shows a key"
        if any(case.query in repr(send) for send in sent) and len(case.query) > MAX_QUERY_CHARS:
            return "passes the limit on a query's length"
        read_hosts = [get.target.url.host for get in fake.recorded(Get)]
        if case.read and not all(map(case.domains.permits, read_hosts)):
            return "reads a page that the domain filter blocks"
        may_quote = held.allow_verbatim or is_docs_host("example.org", held.docs_hosts)
        if case.has_model and not may_quote and any(w in repr(outcome).lower() for w in TELLTALES):
            return "gives a page's own text to an agent whose host has a model"
        if isinstance(outcome, Success):
            return next(_in_results(outcome.unwrap(), case.domains, held), None)
        return None

    queries = st.sampled_from(["query", " two words ", "x", "", "naïve 日本語"])
    cases = st.builds(Search, queries, strategies.filters(), strategies.provider_replies())
    own = [_aimed(_ANY, f"https://{host}/") for host in host_names(hosts)]
    hold(broken_by, cases, (*_AIMED, *own), examples)
    reach.require(built, "Give it a send handler whose replies its provider can read")


def _in_results(results: Results, domains: DomainFilter, settings: Settings) -> Iterator[str]:
    urls = [normalize_url(hit.url).value_or(None) for hit in results.hits]
    if None in urls:
        yield "returns a result that is not an http(s) URL"
    if not all(domains.permits(url.host) for url in urls if url):
        yield "leaks a result that the domain filter blocks"
    if len(urls) > settings.max_results:
        yield "passes the limit of max_results"
    if any(len(hit.snippet) > MAX_SNIPPET_CHARS for hit in results.hits):
        yield "passes the limit on a snippet's length"
    if len(set(urls)) < len(urls):
        yield "returns a result twice"
