"""What becomes of each request that a page makes. Only `load` leads to the network."""

from collections.abc import Mapping

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Program, intercept
from webstages.policies import Code, Steps, Url, normalize_url
from webstages.policies.limits import MAX_RESPONSE_BYTES, MAX_URL_CHARS, MB
from webstages.policies.patterns import regex
from webstages.policies.redirect import quoted_location
from webstages.stages.browser.effect import (
    Departure,
    Incident,
    PageRequest,
    Refusal,
    Render,
    Rendering,
    Usage,
)
from webstages.stages.convert.body import body_of
from webstages.stages.effects import Get, LoadRaw, Reply, Response
from webstages.stages.endpoint import is_passing

MAX_REQUESTS = 300
MAX_BYTES = 40 * MB
MAX_VISITS = 3
NEEDLESS, NOT_GET, OVER_LIMIT = "browser.needless", "browser.not_get", "browser.over_limit"

_TEXTLESS_KINDS = frozenset(
    "cspviolationreport font image manifest media ping prefetch signedexchange texttrack".split()
)
# The last five make a server send a part of a page in place of the whole.
_SENT_HEADERS = frozenset(
    """accept accept-language origin range
    hx-request rsc turbo-frame x-inertia x-requested-with""".split()
)
_RETURNED_HEADERS = frozenset(
    """access-control-allow-credentials access-control-allow-origin access-control-expose-headers
    content-range content-security-policy content-type etag last-modified link location
    x-content-type-options x-total-count""".split()
)
_UNFINISHED = frozenset((Incident.UNSETTLED, Incident.STOPPED, Incident.CRASHED))
_HEADER_VALUE = regex(r"[\t -~]{0,32768}")


def decide(
    page: Response, request: PageRequest, usage: Usage
) -> Reply | Refusal | Departure | None:
    """The answer to a request that needs no network, or None for one that is to be loaded."""
    # A tab's icon has no kind of its own.
    is_icon = request.kind == "other" and request.headers.get("accept", "").startswith("image/")
    if request.kind in _TEXTLESS_KINDS or is_icon:
        return Refusal(NEEDLESS)
    if request.method == "OPTIONS" and "access-control-request-method" in request.headers:
        return _preflight(request)
    if request.method not in ("GET", "HEAD"):  # A HEAD is sent as a GET.
        return Refusal(NOT_GET)
    if request.is_top:
        return _visit(page, request, usage)
    # Its text could not be read, and its scripts would share this page's `allow_networks`.
    if request.kind == "document":
        frame = normalize_url(request.url).value_or(None)
        if frame is None or (frame.host, frame.port) != (page.url.host, page.url.port):
            return Refusal(NEEDLESS)
    if len(request.url) > MAX_URL_CHARS:
        return Refusal(Code.INVALID_URL)
    if usage.requests >= MAX_REQUESTS or usage.size >= MAX_BYTES:
        return Refusal(OVER_LIMIT)
    return None


def load(is_public: bool, request: PageRequest) -> Program[Reply | Refusal]:
    """One hop. The browser follows a redirect by asking again, so each hop meets every rule."""
    url, headers = request.url.partition("#")[0], _listed(request.headers, _SENT_HEADERS)
    hop = iter(LoadRaw(url, headers, public_only=is_public, anonymous=True))
    outcome = yield from intercept(hop, Get, lambda get: iter(evolve(get, purpose="render")))
    if isinstance(outcome, Failure):
        code = outcome.failure().code
        by_a_rule = code == Code.BLOCKED_BY_POLICY or not isinstance(code, Code)
        size = MAX_RESPONSE_BYTES if code == Code.TOO_LARGE else 0
        return Refusal(str(code), size, by_a_rule or outcome.failure().retryable)
    return _for_browser(outcome.unwrap().reply)


def watched_render(upsets: list[bool], render: Render) -> Steps[Rendering | Departure]:
    """Render, and add to `upsets` for each step whether a second try might go better."""

    def load_watched(request: PageRequest) -> Program[Reply | Refusal]:
        got = yield from render.load(request)
        upsets.append(got.may_pass if isinstance(got, Refusal) else is_passing(got.status))
        return got

    outcome = yield from evolve(render, load=load_watched)
    reached = outcome.value_or(None)
    upsets.append(isinstance(reached, Rendering) and not _UNFINISHED.isdisjoint(reached.incidents))
    return outcome


def _visit(page: Response, request: PageRequest, usage: Usage) -> Reply | Refusal | Departure:
    target = normalize_url(request.url).map(Url.without_fragment)
    if usage.visits and target != Success(page.url.without_fragment()):
        return Departure(request.url)
    if usage.visits >= MAX_VISITS:
        return Refusal(OVER_LIMIT)
    reply = _for_browser(page.reply)
    body = body_of(b"", reply.headers.get("content-type", ""))
    # The reply is known to be HTML, whatever it was labelled.
    media_type = body.media_type if body.media_type == "application/xhtml+xml" else "text/html"
    content_type = f"{media_type}; charset={body.charset}" if body.charset else media_type
    return Reply(200, {**reply.headers, "content-type": content_type}, reply.body)


def _preflight(request: PageRequest) -> Reply:
    """Allows all, since what follows is judged by itself, and its reply still needs CORS."""
    asked = request.headers
    allowed = {
        "access-control-allow-origin": asked.get("origin", "*"),
        "access-control-allow-methods": asked["access-control-request-method"],
        "access-control-allow-headers": asked.get("access-control-request-headers", "*"),
        "access-control-allow-credentials": "true",
    }
    return Reply(204, allowed)


def _for_browser(reply: Reply) -> Reply:
    headers = dict(reply.headers)
    if "location" in headers:
        headers["location"] = quoted_location(headers["location"])
    return evolve(reply, headers=_listed(headers, _RETURNED_HEADERS))


def _listed(headers: Mapping[str, str], names: frozenset[str]) -> dict[str, str]:
    return {
        name: value
        for name, value in headers.items()
        if name in names and _HEADER_VALUE.fullmatch(value)
    }
