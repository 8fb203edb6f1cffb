"""The default search pipeline: validate > provider > domain_filter > clamp_snippets."""

from functools import partial

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Pipeline, stage
from webstages.policies import Code, Outcome, Steps, check_query, clamp, domain_filter
from webstages.policies.limits import MAX_SNIPPET_CHARS, MAX_TITLE_CHARS
from webstages.policies.text import one_line
from webstages.policies.url import browser_href, normalize_url
from webstages.stages.endpoint import exchange, without_keys
from webstages.stages.search.choice import SearchOptions, choose_provider
from webstages.stages.search.provider import Provider
from webstages.stages.search.values import Found, Hit, Query, Results, SearchRequest


def search_pipeline(
    settings: SearchOptions, provider: Provider | None = None
) -> Pipeline[SearchRequest, Results]:
    """`provider` takes the place of the one that the settings name."""
    chosen = choose_provider(settings) if provider is None else Success(provider)
    return Pipeline(
        stage("validate", validate),
        stage("provider", partial(search, settings, chosen)),
        stage("domain_filter", filter_hits),
        stage("clamp_snippets", partial(clamp_snippets, settings)),
    )


def validate(request: SearchRequest) -> Outcome[Query]:
    domains = domain_filter(request.allowed_domains, request.blocked_domains)
    return check_query(request.query).bind(lambda text: domains.map(partial(Query, text)))


def search(settings: SearchOptions, chosen: Outcome[Provider], query: Query) -> Steps[Found]:
    if isinstance(chosen, Failure):
        return Failure(chosen.failure())
    provider, plain, count = chosen.unwrap(), Query(query.text), settings.max_results
    outcome = yield from _ask(provider, query, count)
    notes: tuple[str, ...] = ()
    if _rejects_filter(outcome) and query != plain:
        notes = ("The provider refused the domain filter, so it was applied to its results only.",)
        outcome = yield from _ask(provider, plain, count)
    if _rejects_filter(outcome):
        return Failure(evolve(outcome.failure(), code=Code.INVALID_QUERY))
    return outcome.map(lambda hits: Found(query, provider.name, hits, notes))


def _rejects_filter(outcome: Outcome[tuple[Hit, ...]]) -> bool:
    return isinstance(outcome, Failure) and outcome.failure().code == Code.INVALID_DOMAIN


def _ask(provider: Provider, query: Query, count: int) -> Steps[tuple[Hit, ...]]:
    request = provider.request(query, count)
    outcome = yield from exchange(request, provider.read)

    def clean(text: str) -> str:
        return without_keys(one_line(text), request.secrets)

    return outcome.map(
        lambda hits: tuple(Hit(clean(h.title), clean(h.url), clean(h.snippet)) for h in hits)
    ).alt(lambda problem: evolve(problem, message=clean(problem.message)))


def filter_hits(found: Found) -> Outcome[Found]:
    """Hold the filter whatever the provider did, and drop duplicates and non-web URLs."""
    kept: dict[object, Hit] = {}
    filtered = 0
    for hit in found.hits:
        url = normalize_url(hit.url).value_or(None)
        if url is not None and found.query.domains.permits(url.host):
            kept.setdefault(url.without_fragment(), evolve(hit, url=_unambiguous(hit.url)))
        elif url is not None:
            filtered += 1
    notes = (f"Results left out by the domain filter: {filtered}.",) if filtered else ()
    return Success(evolve(found, hits=tuple(kept.values()), notes=found.notes + notes))


def _unambiguous(url: str) -> str:
    """The spelling that was checked, so that no other parser can find another host in it."""
    href = browser_href(url)
    return url if href is None or href == f"{url}/" else href


def clamp_snippets(settings: SearchOptions, found: Found) -> Outcome[Results]:
    hits = tuple(
        Hit(clamp(hit.title, MAX_TITLE_CHARS), hit.url, clamp(hit.snippet, MAX_SNIPPET_CHARS))
        for hit in found.hits[: settings.max_results]
    )
    return Success(Results(found.provider, hits, found.notes))
