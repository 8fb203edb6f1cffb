"""`browser.render`: convert the plain reply and, if scripts would fill it, the rendered tree."""

from collections.abc import Iterator
from functools import partial

from attrs import evolve, field, frozen
from returns.result import Failure, Success

from webstages.pipeline import Compute, Pipeline
from webstages.policies import Code, Problem, Steps
from webstages.policies.limits import MB
from webstages.policies.message import Message, Topic, topic_of
from webstages.stages import options
from webstages.stages.browser import requests
from webstages.stages.browser.effect import RENDER, Departure, Incident, Render, Rendering
from webstages.stages.convert.body import body_of
from webstages.stages.convert.html.about.emptiness import may_gain_text
from webstages.stages.convert.html.engines import load_engine
from webstages.stages.convert.html.steps import is_html
from webstages.stages.convert.options import ConvertOptions
from webstages.stages.effects import Reply, Response
from webstages.stages.markdown.inline import without_link_ends
from webstages.stages.options import IN_CACHE_KEY
from webstages.stages.page import Document, Page, Redirect

_SHORT_CHARS = 500
_PLACEHOLDER_CHARS = 40
_MEASURED_CHARS = 50_000
_RENDERED = Message(Topic.RENDERED, "The page was rendered in a browser.")
_NOT_RENDERED = Message(
    Topic.INCOMPLETE,
    "Rendering in a browser gave little or no text, so this is the page without its scripts. "
    "If content is missing, try another source, or the site's API.",
)
_SHRUNK = Message(
    Topic.INCOMPLETE,
    "It shows under half of the text in its HTML: style sheets or scripts hide the rest.",
)
_INCIDENTS = {
    Incident.UNSETTLED: "The page was still loading when it was read, so parts may be missing.",
    Incident.STOPPED: "A script did not end and was stopped, so parts may be missing.",
    Incident.CRASHED: "The page crashed the browser, or passed its memory limit.",
    Incident.CUT: "The rendered page was too large or too deeply nested, so parts are left out.",
    Incident.DIALOG: "The page opened a dialog, which was dismissed.",
    Incident.DOWNLOAD: "The page began a download, which was refused.",
    Incident.SOCKET: "The page's WebSocket was refused, so live data may be missing.",
    Incident.FOREIGN_FRAME: "Frames from other origins are left out.",
}


@frozen(kw_only=True, slots=False, field_transformer=options.as_settings)
class BrowserOptions(ConvertOptions):
    """The settings of `browser.render`."""

    browser: str = field(
        default="off",
        converter=options.word,
        validator=options.one_of("off", "auto", "always"),
        metadata=IN_CACHE_KEY,
    )


def render(
    settings: BrowserOptions, convert: Pipeline[Response, Page], response: Response
) -> Steps[Page]:
    """Convert a response and, if scripts would fill it, render it and convert that."""
    outcome = yield from convert(response)
    if isinstance(outcome, Failure):
        return outcome
    plain = outcome.unwrap()
    chars = _text_chars(plain.document)
    is_unfilled = plain.document.is_shell or chars < _SHORT_CHARS
    if not is_unfilled and settings.browser != "always":
        return outcome
    if not (yield from Compute(partial(_is_wanted, settings, response, plain.document), RENDER)):
        return outcome
    rendered = yield from Render(
        str(response.url),
        partial(requests.decide, response),
        partial(requests.load, response.is_public),
        _PLACEHOLDER_CHARS + (chars if is_unfilled else 0),
    )
    if isinstance(rendered, Failure):
        return Failure(evolve(rendered.failure(), url=str(response.url)))
    reached = rendered.unwrap()
    if isinstance(reached, Departure):
        location, source = reached.location, response.url.without_fragment()
        if response.url.fragment and "#" not in location:
            location += "#"  # Unlike an HTTP redirect, a script's does not hand the route on.
        is_private = response.reply.is_private
        return Failure(Redirect(source=source, location=location, is_private=is_private))
    return (yield from _better_page(convert, response, plain, reached))


def _is_wanted(settings: BrowserOptions, response: Response, document: Document) -> bool:
    """Whether rendering is worth its time: the reply is HTML, and scripts may add text."""
    reply = response.reply
    body = body_of(reply.body, reply.headers.get("content-type", ""), str(response.url))
    if not is_html(body):
        return False
    if settings.browser == "always" or document.is_shell:
        return True
    # Too little is known to call it a shell, but so short a page is cheap to be wrong about.
    root = load_engine(settings.converter).parse(body.data, body.charset)
    return not document.is_bot_wall and may_gain_text(root, body.url)


def _better_page(
    convert: Pipeline[Response, Page], response: Response, plain: Page, rendering: Rendering
) -> Steps[Page]:
    """The rendered page or, if rendering lost its text, the plain one. Notes say which."""
    html = rendering.html.encode(errors="replace")
    reply = Reply(200, {"content-type": "text/html; charset=utf-8"}, html)
    outcome = yield from convert(evolve(response, reply=reply))
    if isinstance(outcome, Failure):
        return outcome
    document = outcome.unwrap().document
    notes = tuple(Message(Topic.INCOMPLETE, note) for note in _shortfalls(rendering))
    chars, plain_chars = _text_chars(document), _text_chars(plain.document)
    if not chars and not plain_chars and Incident.UNSETTLED in rendering.incidents:
        message = "The page was still loading, and empty, at the timeout. Try again later."
        return Failure(Problem(Code.TIMEOUT, message, True, str(response.url)))
    # An app that cannot load its data may put an error message in place of a whole page.
    has_collapsed = bool(notes) and chars < min(_SHORT_CHARS, plain_chars / 4)
    if not chars or has_collapsed:
        # As a shell, it does not stand in the cache for the URL's other routes.
        is_shell = plain.document.is_shell or plain_chars < _SHORT_CHARS
        document = _noted(evolve(plain.document, is_shell=is_shell), _NOT_RENDERED, *notes)
    else:
        if plain_chars > max(2 * chars, _SHORT_CHARS):
            notes = (_SHRUNK, *notes)
        document = _noted(evolve(document, is_rendered=True, is_shell=False), _RENDERED, *notes)
    return Success(evolve(plain, url=response.url, document=document))


def _noted(document: Document, *notes: str) -> Document:
    """The document with these notes first, and without those that advise a browser."""
    kept = (note for note in document.notes if topic_of(note) != Topic.NEEDS_BROWSER)
    return evolve(document, notes=(*notes, *kept))


def _text_chars(document: Document) -> int:
    return len(without_link_ends(document.markdown[:_MEASURED_CHARS]).strip())


def _shortfalls(rendering: Rendering) -> Iterator[str]:
    """A note for each thing that may have kept content from the page."""
    yield from (note for incident, note in _INCIDENTS.items() if incident in rendering.incidents)
    failures = dict(rendering.failures)
    failures.pop(requests.NEEDLESS, None)
    if count := failures.pop(requests.NOT_GET, 0):
        yield (
            f"Refused: {_requests(count)} by POST or another method that can write, since only GET "
            "is sent. Content that the page loads that way is missing."
        )
    if failures.pop(requests.OVER_LIMIT, 0):
        yield (
            f"The page passed its limit of {requests.MAX_REQUESTS} requests, "
            f"{requests.MAX_BYTES // MB} MB or {requests.MAX_VISITS - 1} reloads, "
            "so parts may be missing."
        )
    if failures:
        yield (
            f"Failed or refused: {_requests(sum(failures.values()))} of the page "
            f"({', '.join(sorted(failures))}), so parts may be missing."
        )


def _requests(count: int) -> str:
    return "1 request" if count == 1 else f"{count:,} requests"
