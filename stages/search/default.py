"""The default search pipeline: validate > provider > domain_filter > clamp_snippets."""

from collections.abc import Iterable
from functools import partial
from itertools import islice

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Pipeline, checkpoint, stage
from webstages.policies import (
    Code,
    DomainFilter,
    Outcome,
    Problem,
    Steps,
    check_query,
    clamp,
    domain_filter,
)
from webstages.policies.dates import parse_date
from webstages.policies.limits import MAX_SNIPPET_CHARS, MAX_TITLE_CHARS
from webstages.policies.text import one_line
from webstages.policies.url import browser_href, normalize_url
from webstages.stages.effects import Reply
from webstages.stages.endpoint import exchange, without_keys
from webstages.stages.options import OwnOptions, with_defaults
from webstages.stages.search.choice import SearchOptions, choose_provider
from webstages.stages.search.provider import MAX_HITS, Provider
from webstages.stages.search.snippets import best_part
from webstages.stages.search.values import RECENCIES, Found, Hit, Query, Results, SearchRequest

_ANY_DATE = "This provider does not apply recency, so the results may be of any date."


def search_pipeline(
    settings: SearchOptions | OwnOptions, provider: Provider | None = None
) -> Pipeline[SearchRequest, Results]:
    """`provider` takes the place of the one that the settings name."""
    settings = with_defaults(settings, SearchOptions)
    chosen = choose_provider(settings) if provider is None else Success(provider)
    return Pipeline(
        stage("validate", validate),
        stage("provider", partial(search, settings, chosen)),
        stage("domain_filter", filter_hits, heavy=True),
        stage("clamp_snippets", partial(clamp_snippets, settings), heavy=True),
    )


def validate(request: SearchRequest) -> Outcome[Query]:
    recency = request.recency
    recency = recency.strip().lower() or None if isinstance(recency, str) else recency
    if recency is not None and recency not in RECENCIES:
        message = f"recency must be one of: {', '.join(RECENCIES)}. Leave it out for any date."
        return Failure(Problem(Code.INVALID_ARGUMENT, message))
    domains = domain_filter(request.allowed_domains, request.blocked_domains)
    return check_query(request.query).bind(
        lambda text: domains.map(lambda checked: Query(text, checked, recency))
    )


def search(settings: SearchOptions, chosen: Outcome[Provider], query: Query) -> Steps[Found]:
    if isinstance(chosen, Failure):
        return Failure(chosen.failure())
    provider, plain = chosen.unwrap(), evolve(query, domains=DomainFilter())
    outcome = yield from _ask(provider, query, settings.max_results)
    notes = []
    if _rejects_filter(outcome) and query != plain:
        notes.append(
            "The provider refused the domain filter, so it was applied to its results only."
        )
        outcome = yield from _ask(provider, plain, settings.max_results)
    if _rejects_filter(outcome):
        return Failure(evolve(outcome.failure(), code=Code.INVALID_QUERY))
    return outcome.map(lambda found: evolve(found, query=query, notes=(*notes, *found.notes)))


def _rejects_filter(outcome: Outcome[Found]) -> bool:
    return isinstance(outcome, Failure) and outcome.failure().code == Code.INVALID_DOMAIN


def _ask(provider: Provider, query: Query, count: int) -> Steps[Found]:
    request = provider.request(query, count)
    applies = bool(getattr(provider, "applies_recency", False))

    def clean(text: str) -> str:
        return without_keys(one_line(text), request.secrets)

    def as_found(reply: Reply, given: Iterable[Hit]) -> Found:
        hits = [
            Hit(clean(hit.title), clean(hit.url), clean(hit.snippet), parse_date(hit.published))
            for hit in islice(given, MAX_HITS + 1)
        ]
        own_notes = getattr(provider, "notes", None)
        notes = list(map(clean, own_notes(reply))) if callable(own_notes) else []
        if len(hits) > MAX_HITS:
            notes.append(f"Only the provider's first {MAX_HITS} results were read.")
        return Found(query, provider.name, tuple(hits[:MAX_HITS]), tuple(notes), applies)

    outcome = yield from exchange(
        request, lambda reply: provider.read(reply).map(partial(as_found, reply))
    )
    return outcome.alt(lambda problem: evolve(problem, message=clean(problem.message)))


def filter_hits(found: Found) -> Outcome[Found]:
    """Hold the filter whatever the provider did, and drop duplicates and non-web URLs."""
    kept: dict[object, Hit] = {}
    filtered = 0
    for hit in found.hits:
        checkpoint()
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
        evolve(
            hit,
            title=clamp(hit.title, MAX_TITLE_CHARS),
            snippet=best_part(hit.snippet, found.query.text, MAX_SNIPPET_CHARS),
        )
        for hit in found.hits[: settings.max_results]
    )
    notes = (_ANY_DATE,) if found.query.recency and not found.recency_applied else ()
    return Success(Results(found.provider, hits, found.notes + notes))
