"""The redirect loop. Every hop runs the whole inner pipeline, and so passes every rule again."""

import re
from collections.abc import Sequence
from functools import partial

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Pipeline, Program, intercept
from webstages.policies import Code, Problem, Steps, Url, clamp, next_hop, normalize_url
from webstages.policies.address import Network
from webstages.policies.message import Message, Part, Role, Topic, offered_url, topic_of
from webstages.policies.patterns import regex
from webstages.policies.secret import scrub
from webstages.policies.url import without_punctuation
from webstages.stages.effects import Forget, Get, Note
from webstages.stages.endpoint import REASON_CHARS
from webstages.stages.fetch.cache import watched
from webstages.stages.fetch.site_text import changed_outcome
from webstages.stages.fetch.status import MARKDOWN_REFUSALS, ask_for_html
from webstages.stages.page import Page, Redirect
from webstages.stages.values import FetchRequest, Loaded

_NETWORK_CODES = (Code.CONNECTION_FAILED, Code.TLS_FAILURE, Code.TIMEOUT)
_UPGRADED = " Only HTTPS was tried: an http:// URL is upgraded, and the site may not offer HTTPS."
_DOWNGRADES = (
    "The page keeps redirecting from HTTPS to plain HTTP, which is never used. "
    "Look for another source."
)
_MOVED_AWAY = Message(
    Topic.NO_MATCH,
    "The URL redirects to a more general page. The one asked for may be gone, or need a login.",
)
_LANGUAGE_OR_INDEX = regex(r"(?:^/[a-z]{2}(?:[-_][a-z]{2,4})?|/index|/default|/home)(?![^/.])")
_MARKDOWN_URL = regex(r"(?i)[^/]*+//[^/?#]*+/[^?#]*\.(?:md|mdx|markdown)(?![^?#])")
_DEAD_END = regex(r"(?:log.?in|sign.?in|\b404|not.?found|/error)(?![^/.])")


def redirects(
    allow_networks: Sequence[Network],
    load: Pipeline[str, Page],
    request: FetchRequest,
    *,
    is_repeat: bool = False,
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
            url, outcome = "", Failure(target.failure())
            break
        url = str(target.unwrap())
        outcome = yield from hop(url)
    # Conversion may have unpacked or decoded an echo that the raw bytes did not show.
    if secrets := [secret for sent in requests for secret in sent.secrets]:
        outcome = yield from changed_outcome(outcome, partial(scrub, secrets=secrets))
    if isinstance(outcome, Failure):
        # Failures are not cached, and so neither are the redirects that led to one.
        for key in filter(None, (redirect.cache_key for redirect in followed)):
            yield from Forget(key)
        # A site may send a request for Markdown to a file that it lacks.
        is_file = followed and _MARKDOWN_URL.match(url) and not _MARKDOWN_URL.match(request.url)
        if is_file and outcome.failure().status in MARKDOWN_REFUSALS and not is_repeat:
            program = redirects(allow_networks, load, request, is_repeat=True)
            again = yield from intercept(program, Get, partial(ask_for_html, is_repeat=True))
            if isinstance(again, Success):
                return again
        return Failure(_explained(outcome.failure(), request.url, followed, url))
    page = outcome.unwrap()
    requested = followed[0].source if followed else page.url
    if followed and _leads_away(requested, page.url):
        notes[_MOVED_AWAY] = None
    if notes:
        page = evolve(page, document=evolve(page.document, notes=(*page.document.notes, *notes)))
    fragment = "" if page.url.fragment else _fragment(url)  # A route names no section.
    count = sum(sent.purpose != "render" for sent in requests)
    return Success(Loaded(request, page, (requested.host, page.url.host), fragment, count))


def _collect(notes: dict[str, None], note: Note) -> Program[None]:
    notes[note.text] = None
    yield from ()


def _leads_away(asked: Url, reached: Url) -> bool:
    """Whether a redirect drops a page's name, and ends higher up or at a login or error page."""
    old, new = (_LANGUAGE_OR_INDEX.sub("", url.canonical_path.lower()) for url in (asked, reached))
    old_names, new_names = (re.findall(r"/([^/.]++)", path) for path in (old, new))
    if not old_names or any(old_names[-1] in name for name in new_names):
        return False
    return len(new_names) < len(old_names) or bool(_DEAD_END.search(new))


def _explained(problem: Problem, typed: str, followed: list[Redirect], last_url: str) -> Problem:
    """The problem, with what the way to it shows. `last_url` is empty if it was not tried."""
    if not isinstance(problem, Problem) or not isinstance(typed, str):
        return problem
    message, locations = problem.message, [typed, *(redirect.location for redirect in followed)]
    is_plain = [url.strip().lower().startswith("http:") for url in locations]
    if problem.code == Code.TOO_MANY_REDIRECTS:
        is_loop = len({redirect.source.without_fragment() for redirect in followed}) < len(followed)
        return evolve(problem, message=_DOWNGRADES) if is_loop and any(is_plain[-2:]) else problem
    if problem.code in _NETWORK_CODES and is_plain[-1]:
        message += _UPGRADED
    if problem.code in (Code.HTTP_STATUS, Code.DNS_FAILURE) and not problem.retryable:
        bare = normalize_url(without_punctuation(typed.strip())).value_or(None)
        if bare and "#" not in typed and str(bare) != str(normalize_url(typed).value_or(bare)):
            words = " The URL ends in punctuation, which may not belong to it. Try "
            message = Message(topic_of(message), message, words, offered_url(str(bare)))
    if followed and last_url:
        reached = Part(clamp(last_url.partition("#")[0], REASON_CHARS), Role.QUOTE)
        message = Message(topic_of(message), message, " The URL had redirected to ", reached)
    return problem if message is problem.message else evolve(problem, message=message)


def _fragment(url: str) -> str:
    return url.partition("#")[2].strip()


def _with_fragment(location: str, fragment: str) -> str:
    """The location with the request's fragment, unless it has its own, as in a browser."""
    return f"{location}#{fragment}" if fragment and "#" not in location else location
