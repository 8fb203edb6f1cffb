"""The redirect loop. Every hop runs the whole inner pipeline, and so passes every rule again."""

from collections.abc import Sequence
from functools import partial

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Pipeline, Program, intercept
from webstages.policies import Code, Problem, Steps, next_hop
from webstages.policies.address import Network
from webstages.policies.url import browser_href
from webstages.stages.effects import Forget, Get, Note
from webstages.stages.fetch.cache import watched
from webstages.stages.fetch.site_text import changed_outcome, scrubbing
from webstages.stages.page import Page, Redirect
from webstages.stages.values import FetchRequest, Loaded

_NETWORK_CODES = (Code.CONNECTION_FAILED, Code.TLS_FAILURE, Code.TIMEOUT)


def redirects(
    allow_networks: Sequence[Network], load: Pipeline[str, Page], request: FetchRequest
) -> Steps[Loaded]:
    """Load the request's URL, follow the redirects that the policy allows, and gather notes."""
    followed: list[Redirect] = []
    requests: list[Get] = []
    notes: dict[str, None] = {}

    def hop(url: str) -> Steps[Page]:
        return intercept(watched(load(url), requests), Note, partial(_collect, notes))

    url = request.url
    outcome = yield from hop(url)
    while isinstance(outcome, Failure) and isinstance(redirect := outcome.failure(), Redirect):
        location = _with_fragment(redirect.location, _fragment(url))
        target = next_hop(redirect.source, location, len(followed), allow_networks)
        followed.append(redirect)
        if isinstance(target, Failure):
            outcome = Failure(target.failure())
            break
        url = str(target.unwrap())
        outcome = yield from hop(url)
    # Conversion may have unpacked or decoded an echo that the raw bytes did not show.
    if secrets := [secret for sent in requests for secret in sent.secrets]:
        outcome = yield from changed_outcome(outcome, scrubbing(secrets))
    if isinstance(outcome, Failure):
        # Failures are not cached, and so neither are the redirects that led to one.
        for key in filter(None, (redirect.cache_key for redirect in followed)):
            yield from Forget(key)
        typed = followed[-1].location if followed else request.url
        return Failure(_noting_upgrade(outcome.failure(), typed))
    page = outcome.unwrap()
    if notes:
        page = evolve(page, document=evolve(page.document, notes=(*page.document.notes, *notes)))
    requested = followed[0].source if followed else page.url
    fragment = "" if page.url.fragment else _fragment(url)  # A route names no section.
    return Success(Loaded(request, page, (requested.host, page.url.host), fragment, len(requests)))


def _collect(notes: dict[str, None], note: Note) -> Program[None]:
    notes[note.text] = None
    yield from ()


def _noting_upgrade(problem: Problem, typed_url: str) -> Problem:
    """The problem, saying that only HTTPS was tried if an http:// URL could not be reached."""
    is_network = isinstance(problem, Problem) and problem.code in _NETWORK_CODES
    if not is_network or not (browser_href(typed_url.strip()) or "").startswith("http:"):
        return problem
    note = "Only HTTPS was tried: an http:// URL is upgraded, and the site may not offer HTTPS."
    return evolve(problem, message=problem.message + f" {note}")


def _fragment(url: str) -> str:
    return url.partition("#")[2].strip()


def _with_fragment(location: str, fragment: str) -> str:
    """The location with the request's fragment, unless it has its own, as in a browser."""
    return f"{location}#{fragment}" if fragment and "#" not in location else location
