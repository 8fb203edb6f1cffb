"""Load each URL once: for later callers through the cache, and for concurrent ones by sharing."""

from collections.abc import Sequence

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Pipeline
from webstages.policies import Steps, Url, next_hop
from webstages.policies.address import Network
from webstages.stages.effects import Join, Recall, Share, Store
from webstages.stages.page import Page, Redirect


def cache(
    scope: str, allow_networks: Sequence[Network], load: Pipeline[Url, Page], url: Url
) -> Steps[Page]:
    url = url.without_fragment()
    # With the settings and the stages in the key, a lax pipeline never feeds a strict one.
    key = f"{scope} {','.join(load.names)} {url}"
    # Joining before recalling leaves no gap in which a second download could start.
    shared = yield from Join(key)
    if shared is not None:
        return shared
    outcome = yield from _recall_or_load(key, allow_networks, load, url)
    yield from Share(key, outcome)
    return outcome


def _recall_or_load(
    key: str, allow_networks: Sequence[Network], load: Pipeline[Url, Page], url: Url
) -> Steps[Page]:
    known = yield from Recall(key)
    if isinstance(known, Page):
        return Success(evolve(known, cached=True))
    if isinstance(known, Redirect):
        return Failure(evolve(known, cache_key=key))
    outcome = yield from load(url)
    if isinstance(outcome, Success):
        yield from Store(key, outcome.unwrap())
    elif isinstance(redirect := outcome.failure(), Redirect):
        if isinstance(next_hop(redirect.source, redirect.location, 0, allow_networks), Success):
            yield from Store(key, redirect)
        return Failure(evolve(redirect, cache_key=key))
    return outcome
