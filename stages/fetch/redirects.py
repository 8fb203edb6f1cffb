"""The redirect loop. Every hop runs the whole inner pipeline, and so passes every rule again."""

from collections.abc import Sequence

from returns.result import Failure, Success

from webstages.pipeline import Pipeline
from webstages.policies import Steps, next_hop
from webstages.policies.address import Network
from webstages.stages.effects import Forget, Get
from webstages.stages.fetch.site_text import changed_outcome, scrubbing
from webstages.stages.fetch.values import FetchRequest, Loaded
from webstages.stages.fetch.watching import watched
from webstages.stages.page import Page, Redirect


def redirects(
    allow_networks: Sequence[Network], load: Pipeline[str, Page], request: FetchRequest
) -> Steps[Loaded]:
    followed: list[Redirect] = []
    requests: list[Get] = []
    url = request.url
    outcome = yield from watched(load(url), requests)
    while isinstance(outcome, Failure) and isinstance(redirect := outcome.failure(), Redirect):
        location = _with_fragment(redirect.location, _fragment(url))
        target = next_hop(redirect.source, location, len(followed), allow_networks)
        followed.append(redirect)
        if isinstance(target, Failure):
            outcome = Failure(target.failure())
            break
        url = str(target.unwrap())
        outcome = yield from watched(load(url), requests)
    # Conversion may have unpacked or decoded an echo that the raw bytes did not show.
    if secrets := [secret for sent in requests for secret in sent.secrets]:
        outcome = yield from changed_outcome(outcome, scrubbing(secrets))
    if isinstance(outcome, Failure):
        # Failures are not cached, and so neither is the road to one.
        for key in filter(None, (redirect.cache_key for redirect in followed)):
            yield from Forget(key)
        return Failure(outcome.failure())
    page = outcome.unwrap()
    requested = followed[0].source if followed else page.url
    fragment = "" if page.url.fragment else _fragment(url)  # A route names no section.
    return Success(Loaded(request, page, (requested.host, page.url.host), fragment, len(requests)))


def _fragment(url: str) -> str:
    return url.partition("#")[2].strip()


def _with_fragment(location: str, fragment: str) -> str:
    """As in a browser, a target without a fragment inherits the request's."""
    return f"{location}#{fragment}" if fragment and "#" not in location else location
