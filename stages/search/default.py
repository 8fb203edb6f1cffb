"""The search pipeline, and its settings."""

from collections.abc import Collection, Iterable
from functools import partial
from itertools import islice

from attrs import evolve, field, frozen
from returns.result import Failure, Success

from webstages.pipeline import Gather, Pipeline, Program, checkpoint, intercept, stage, wrapper
from webstages.policies import (
    Code,
    DomainFilter,
    Outcome,
    Problem,
    Secret,
    Steps,
    check_query,
    clamp,
    domain_filter,
)
from webstages.policies.dates import parse_date
from webstages.policies.limits import MAX_SNIPPET_CHARS, MAX_TITLE_CHARS
from webstages.policies.message import Message, Topic, argument
from webstages.policies.text import one_line
from webstages.policies.url import browser_href, normalize_url
from webstages.stages import options
from webstages.stages.effects import Pause, Reply
from webstages.stages.endpoint import exchange, without_keys
from webstages.stages.options import OwnOptions, with_defaults
from webstages.stages.reading.options import ReadOptions
from webstages.stages.search.operators import SiteOperators, permits, without_site_operators
from webstages.stages.search.provider import MAX_HITS, Brave, Provider, SearXNG, Serper, Tavily
from webstages.stages.search.read import check_results, read_stage
from webstages.stages.search.snippets import best_part
from webstages.stages.search.values import (
    MAX_READ,
    RECENCIES,
    Found,
    Hit,
    Query,
    Results,
    SearchRequest,
)

PROVIDERS = ("tavily", "serper", "brave", "searxng")
_INSTEAD = Message(
    Topic.OTHER,
    " Use WebFetch with a known URL instead. With ",
    argument("mode", "site"),
    " it searches a whole site from any page.",
)
_ANY_DATE = "This provider does not apply recency, so the results may be of any date."
_OWN_FILTER = "The provider refused the domain filter, so it was applied to its results only."
_SPENT_OR_DOWN = (
    *(Code.QUOTA_SPENT, Code.RATE_LIMITED, Code.PROVIDER_FAILED, Code.TOO_LARGE),
    *(Code.TIMEOUT, Code.DNS_FAILURE, Code.CONNECTION_FAILED, Code.TLS_FAILURE),
    Code.UNREADABLE_CONTENT,
)
_LONGEST_PAUSE_SECONDS = 2  # Before a retry, where another provider could answer meanwhile.


def _provider_names(value: Collection[str] | None) -> tuple[str, ...]:
    names = [str(entry).strip().lower() for entry in options.entries(value)]
    if not set(names).issubset(PROVIDERS):
        raise ValueError(f"a list of providers from: {', '.join(PROVIDERS)}")
    return tuple(dict.fromkeys(names))


@frozen(kw_only=True, slots=False, field_transformer=options.as_settings)
class SearchOptions:
    """The settings of the search pipeline."""

    provider: str = field(
        default="auto", converter=options.word, validator=options.one_of("auto", *PROVIDERS)
    )
    tavily_api_key: Secret | None = field(default=None, converter=options.key)
    serper_api_key: Secret | None = field(default=None, converter=options.key)
    brave_api_key: Secret | None = field(default=None, converter=options.key)
    tavily_url: str = field(default="https://api.tavily.com/search", converter=options.endpoint)
    serper_url: str = field(default="https://google.serper.dev/search", converter=options.endpoint)
    brave_url: str = field(
        default="https://api.search.brave.com/res/v1/web/search", converter=options.endpoint
    )
    searxng_url: str | None = field(default=None, converter=options.endpoint)
    tavily_keyless: bool = field(default=False, converter=options.switch)
    max_results: int = field(default=5, converter=options.whole, validator=options.between(1, 10))
    fallback_providers: tuple[str, ...] = field(default=(), converter=_provider_names)
    search_reads: int = field(
        default=0, converter=options.whole, validator=options.between(0, MAX_READ)
    )


def search_pipeline(
    settings: SearchOptions | OwnOptions, provider: Provider | None = None
) -> Pipeline[SearchRequest, Results]:
    """The default search pipeline. `provider` replaces the one that the settings name."""
    reading = settings if isinstance(settings, ReadOptions) else ReadOptions()
    settings = with_defaults(settings, SearchOptions)
    chosen = choose_provider(settings) if provider is None else Success(provider)
    return Pipeline(
        stage("validate", validate),
        stage("provider", partial(search, settings, chosen)),
        stage("domain_filter", filter_hits, heavy=True),
        stage("clamp_snippets", partial(clamp_snippets, settings), heavy=True),
        wrapper("summary.check", check_results, read_stage(reading)),
    )


def choose_provider(settings: SearchOptions, name: str = "") -> Outcome[Provider]:
    """The provider of this name, or else the settings' own. A problem says what is not set."""
    name = name or settings.provider
    if name in ("auto", "tavily") and settings.tavily_api_key:
        return Success(Tavily(settings.tavily_url, settings.tavily_api_key))
    if name in ("auto", "serper") and settings.serper_api_key:
        return Success(Serper(settings.serper_url, settings.serper_api_key))
    if name in ("auto", "tavily") and settings.tavily_keyless:
        return Success(Tavily(settings.tavily_url, None))
    if name == "brave" and settings.brave_api_key:
        return Success(Brave(settings.brave_url, settings.brave_api_key))
    if name == "searxng" and settings.searxng_url:
        return Success(SearXNG(settings.searxng_url))
    if name in ("auto", "searxng"):
        message = f"Search is not configured: the operator must set {_needed(settings)}."
        return Failure(Problem(Code.SEARCH_NOT_CONFIGURED, message + _INSTEAD))
    message = (
        f"The provider {name} has no key: the operator must set {name}_api_key "
        f"({name.upper()}_API_KEY)."
    )
    return Failure(Problem(Code.MISSING_KEY, message + _INSTEAD))


def _needed(settings: SearchOptions) -> str:
    if settings.provider == "searxng":
        return "searxng_url"
    if settings.brave_api_key or settings.searxng_url:
        name = "brave" if settings.brave_api_key else "searxng"
        return f"provider to {name}, since auto chooses only Tavily or Serper"
    return "TAVILY_API_KEY or SERPER_API_KEY"


def validate(request: SearchRequest) -> Outcome[Query]:
    recency = request.recency
    recency = recency.strip().lower() or None if isinstance(recency, str) else recency
    if recency is not None and recency not in RECENCIES:
        message = f"recency must be one of: {', '.join(RECENCIES)}."
        return Failure(Problem(Code.INVALID_ARGUMENT, message))
    if type(request.read) is not int or not 0 <= request.read <= MAX_READ:
        message = f"read must be a whole number from 0 to {MAX_READ}."
        return Failure(Problem(Code.INVALID_ARGUMENT, message))
    domains = domain_filter(request.allowed_domains, request.blocked_domains)
    span = None if recency == "any" else recency

    def query(text: str, given: DomainFilter) -> Query:
        narrowed = SiteOperators.of(text).narrowing(given)
        return Query(text, narrowed, span, request.read, request.has_model)

    return check_query(request.query).bind(lambda text: domains.map(partial(query, text)))


def search(settings: SearchOptions, chosen: Outcome[Provider], query: Query) -> Steps[Found]:
    """The stage that asks the provider and, while each is spent or down, the next fallback.

    Each gets an equal share of the time left, so one that hangs leaves the others some.
    """
    if isinstance(chosen, Failure):
        return Failure(chosen.failure())
    fallbacks = {name: choose_provider(settings, name) for name in settings.fallback_providers}
    ready = [one.unwrap() for one in fallbacks.values() if isinstance(one, Success)]
    waiting = [chosen.unwrap(), *(one for one in ready if one != chosen.unwrap())]
    failed: list[str] = []
    while True:
        provider = waiting.pop(0)
        asking = _search_one(provider, query, settings.max_results)
        if waiting:
            hurried = intercept(asking, Pause, _short_pause)
            (outcome,) = yield from Gather(hurried, time_share=1 / (len(waiting) + 1))
        else:
            outcome = yield from asking
        if isinstance(outcome, Success):
            note = f"{provider.name} was asked, since these failed: {', '.join(failed)}."
            found: Found = outcome.unwrap()
            return Success(evolve(found, notes=(note, *found.notes)) if failed else found)
        problem = outcome.failure()
        failed.append(f"{provider.name} ({problem.code})")
        if not waiting or problem.code not in _SPENT_OR_DOWN:
            break
    failed += [
        f"{name} (not set up)" for name, one in fallbacks.items() if isinstance(one, Failure)
    ]
    tried = f" Providers tried: {', '.join(failed)}." if len(failed) > 1 else ""
    return Failure(evolve(problem, message=problem.message + tried))


def _short_pause(pause: Pause) -> Program[bool]:
    return pause.seconds <= _LONGEST_PAUSE_SECONDS and (yield from pause)


def _search_one(provider: Provider, query: Query, count: int) -> Steps[Found]:
    """Ask one provider, and once more without the filter if it refuses that."""
    outcome = yield from _ask(provider, query, count)
    notes = []
    if _rejects_filter(outcome) and query.domains != DomainFilter():
        notes.append(_OWN_FILTER)
        plain = evolve(query, text=without_site_operators(query.text), domains=DomainFilter())
        outcome = yield from _ask(provider, plain, count)
    if _rejects_filter(outcome):
        return Failure(evolve(outcome.failure(), code=Code.INVALID_QUERY))
    return outcome.map(lambda found: evolve(found, query=query, notes=(*notes, *found.notes)))


def _rejects_filter(outcome: Outcome[Found]) -> bool:
    return isinstance(outcome, Failure) and outcome.failure().code == Code.INVALID_DOMAIN


def _ask(provider: Provider, query: Query, count: int) -> Steps[Found]:
    request = provider.request(query, count)
    applies = bool(getattr(provider, "applies_recency", False))

    def clean(text: str) -> str:
        cleaned = without_keys(one_line(text), request.secrets)
        return text if cleaned == text else cleaned  # A `Message` keeps its parts.

    def as_found(reply: Reply, given: Iterable[Hit]) -> Found:
        hits = [
            Hit(clean(hit.title), clean(hit.url), clean(hit.snippet), parse_date(hit.published))
            for hit in islice(given, MAX_HITS + 1)
        ]
        own_notes = getattr(provider, "notes", None)
        notes = list(map(clean, own_notes(reply))) if callable(own_notes) else []
        if len(hits) > MAX_HITS:
            note = f"Only the provider's first {MAX_HITS} results were read."
            notes.append(Message(Topic.EXTENT, note))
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
        if url is not None and permits(found.query, url):
            kept.setdefault(url.without_fragment(), evolve(hit, url=_unambiguous(hit.url)))
        elif url is not None:
            filtered += 1
    note = Message(Topic.EXTENT, f"Results left out by the domain filter: {filtered}.")
    notes = (note,) if filtered else ()
    return Success(evolve(found, hits=tuple(kept.values()), notes=found.notes + notes))


def _unambiguous(url: str) -> str:
    """The URL in the spelling that was checked, so that no parser finds another host in it."""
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
    query, notes = found.query, found.notes
    if query.recency and not found.recency_applied:
        query, notes = evolve(query, recency=None), (*notes, Message(Topic.NOT_APPLIED, _ANY_DATE))
    return Success(Results(found.provider, hits, notes, query=query))
