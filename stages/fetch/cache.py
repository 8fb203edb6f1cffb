"""Load each URL once: for later callers through the cache, and for concurrent ones by sharing.

An entry's key holds all that could change the page: the settings, the names of the inner stages,
where their functions were written, and the URL. So a lax pipeline never feeds a strict one.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Pipeline, Program, intercept
from webstages.policies import Code, Outcome, Steps, Url, next_hop
from webstages.policies.address import Network
from webstages.policies.headers import is_credential
from webstages.policies.known_urls import is_route
from webstages.stages.browser.effect import RENDER
from webstages.stages.cache_key import is_built_in, origins
from webstages.stages.effects import Get, Join, Recall, Share, Store
from webstages.stages.page import Page, Redirect

T = TypeVar("T")
# These tell of the caller, its time or its request budget, and not of the page.
_CALLERS_OWN = (Code.TIMEOUT, Code.BLOCKED_BY_POLICY)


def cache(
    scope: str, allow_networks: Sequence[Network], load: Pipeline[Url, Page], url: Url
) -> Steps[Page]:
    """Give the stored page, or run `load` and store it. Nothing sent with credentials is kept."""
    url = url if RENDER in load and is_route(url.fragment) else url.without_fragment()
    prefix = f"{scope} {load} {','.join(origins(load))} "
    key = f"{prefix}{url}"
    # Joining before recalling leaves no gap in which a second download could start.
    shared = yield from Join(key)
    if shared is not None:
        return shared
    requests: list[Get] = []
    outcome = yield from _recall(prefix, url)
    if outcome is None:
        outcome = yield from watched(load(url), requests)
        if any(is_credential(*header) for get in requests for header in get.all_headers.items()):
            yield from Share(key, None)
            return outcome
        outcome = yield from _store(prefix, url, outcome, allow_networks)
    yield from Share(key, outcome if _may_share(outcome, load) else None)
    return outcome


def sends_fragment(fetch: Pipeline[Any, Any], url: Url) -> bool:
    """Whether a browser would be given the URL's fragment. `cache` lets only a route through."""
    return RENDER in fetch and ("cache" not in fetch or is_route(url.fragment))


def _recall(prefix: str, url: Url) -> Program[Outcome[Page] | None]:
    key = f"{prefix}{url}"
    known = yield from Recall(key)
    if known is None and url.fragment:
        plain = yield from Recall(f"{prefix}{url.without_fragment()}")
        if isinstance(plain, Page) and not (plain.document.is_rendered or plain.document.is_shell):
            known = plain
    if isinstance(known, Redirect):
        return Failure(evolve(known, cache_key=key))
    return None if known is None else Success(evolve(known, cached=True))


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
