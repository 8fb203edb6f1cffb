"""Load each URL once: for later callers through the cache, and for concurrent ones by sharing.

An entry's key holds all that could change the page: the settings, the names of the inner stages,
where their functions were written, and the URL. So a lax pipeline never feeds a strict one.
A browser's requests also meet the rules that stand before `cache`, so those key a rendered page.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar, TypeVar
from weakref import finalize

from attrs import evolve, frozen
from returns.result import Failure, Success

from webstages.pipeline import Pipeline, Program, intercept
from webstages.pipeline.interception import Reentry
from webstages.policies import Code, Outcome, Steps, Url, next_hop
from webstages.policies.address import Network
from webstages.policies.headers import is_credential
from webstages.policies.known_urls import is_route
from webstages.stages.browser.effect import RENDER, Render
from webstages.stages.browser.requests import watched_render
from webstages.stages.cache_key import identities, is_built_in, origins
from webstages.stages.effects import Forget, Get, Join, Recall, Share, Store
from webstages.stages.page import Page, Redirect

T = TypeVar("T")
# These tell of the caller, its time or its request budget, and not of the page.
_CALLERS_OWN = (Code.TIMEOUT, Code.BLOCKED_BY_POLICY)
# Describing a pipeline is a tenth of a small fetch. By `id`, since a stage need not be hashable.
_DESCRIPTIONS: dict[int, str] = {}


@frozen
class _Rules(Reentry[str]):
    """Asks the running pipeline for the stages of its `redirects`, as part of a key."""

    needs: ClassVar[str] = "redirects"

    def program(self, pipeline: Pipeline[Any, Any], within: object) -> Program[str]:
        yield from ()
        return _rules(pipeline)


def _rules(pipeline: Pipeline[Any, Any]) -> str:
    hop = Pipeline[Any, Any](pipeline[_Rules.needs])
    return f"{hop} {','.join(identities(hop))} "


def _prefix(scope: str, load: Pipeline[Any, Any]) -> str:
    if id(load) not in _DESCRIPTIONS:
        _DESCRIPTIONS[id(load)] = f"{load} {','.join(origins(load))}"
        finalize(load, _DESCRIPTIONS.pop, id(load), None).atexit = False
    return f"{scope} {_DESCRIPTIONS[id(load)]} "


def cache(
    scope: str, allow_networks: Sequence[Network], load: Pipeline[Url, Page], url: Url
) -> Steps[Page]:
    """Give the stored page, or run `load` and store it.

    Nothing sent with credentials is kept, nor a rendering that a second try might improve.
    """
    url = url if RENDER in load and is_route(url.fragment) else url.without_fragment()
    plain = rendered = _prefix(scope, load)
    if RENDER in load:
        with suppress(TypeError):  # With no `redirects` to answer, a browser can load nothing.
            rendered += yield from _Rules()
    key = f"{rendered}{url}"
    # Joining before recalling leaves no gap in which a second download could start.
    shared = yield from Join(key)
    if shared is not None:
        return shared
    requests: list[Get] = []
    upsets: list[bool] = []
    outcome = yield from _recall(key, f"{plain}{url}", f"{plain}{url.without_fragment()}")
    if outcome is None:
        loading = watched(load(url), requests)
        outcome = yield from intercept(loading, Render, partial(watched_render, upsets))
        headers = (header for get in requests for header in get.all_headers.items())
        if any(upsets) or any(is_credential(*header) for header in headers):
            yield from Share(key, None)
            return outcome
        outcome = yield from _store(rendered if upsets else plain, url, outcome, allow_networks)
    yield from Share(key, outcome if _may_share(outcome, load) else None)
    return outcome


def sends_fragment(fetch: Pipeline[Any, Any], url: Url) -> bool:
    """Whether a browser would be given the URL's fragment. `cache` lets only a route through."""
    return RENDER in fetch and ("cache" not in fetch or is_route(url.fragment))


def _recall(rendered_key: str, key: str, key_without_route: str) -> Program[Outcome[Page] | None]:
    for one in dict.fromkeys((rendered_key, key, key_without_route)):
        known = yield from Recall(one)
        if isinstance(known, Page):
            return Success(evolve(known, cached=True))
        if known is not None and one in (rendered_key, key):
            return Failure(evolve(known, cache_key=one))
    return None


def _store(
    prefix: str, url: Url, outcome: Outcome[Page], allow_networks: Sequence[Network]
) -> Steps[Page]:
    if isinstance(outcome, Success):
        page = evolve(outcome.unwrap(), age=None)  # The cache fills it in, if it can tell.
        yield from Store(f"{prefix}{url if page.url.fragment else url.without_fragment()}", page)
    elif isinstance(redirect := outcome.failure(), Redirect):
        key = f"{prefix}{url}"
        if isinstance(next_hop(redirect.source, redirect.location, 0, allow_networks), Success):
            yield from Store(key, redirect)
        return Failure(evolve(redirect, cache_key=key))
    return outcome


def forgetting(program: Program[T], pipelines: Sequence[Pipeline[Any, Any]]) -> Program[T]:
    """The program, with what any of `pipelines` has stored for a URL dropped before its load."""
    prefixes: set[str] = set()
    for pipeline in (one for one in pipelines if "cache" in one):
        step: Any = pipeline["cache"]
        if getattr(step.function, "func", None) is cache:
            plain = _prefix(step.function.args[0], step.inner)
            may_render = RENDER in step.inner and _Rules.needs in pipeline
            prefixes |= {plain, plain + _rules(pipeline) if may_render else plain}
    done: set[str] = set()

    def join(effect: Join) -> Program[Any]:
        url = effect.key.rpartition(" ")[2]
        keys = {prefix + one for prefix in prefixes for one in (url, url.partition("#")[0])}
        for key in sorted(keys - done):
            done.add(key)
            yield from Forget(key)
        return (yield from effect)

    return intercept(program, Join, join)


def _may_share(outcome: Outcome[Page], load: Pipeline[Any, Any]) -> bool:
    """Whether the callers who wait for this load may be given its outcome.

    With a user's stage in play, a failure may be one account's: a spent quota, or a 401.
    """
    if isinstance(outcome, Success) or isinstance(outcome.failure(), Redirect):
        return True
    return all(map(is_built_in, origins(load))) and outcome.failure().code not in _CALLERS_OWN


def watched(program: Program[T], requests: list[Get]) -> Program[T]:
    """The program, with each of its requests added to `requests` before it is made."""

    def record(request: Get) -> Program[Any]:
        requests.append(request)
        return iter(request)

    return intercept(program, Get, record)
