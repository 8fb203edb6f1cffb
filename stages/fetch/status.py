"""What a status line means: a page, a redirect, or an error that an agent can act on."""

from functools import partial

from returns.result import Failure, Success

from webstages.pipeline import Compute
from webstages.policies import Code, Problem, Steps
from webstages.policies.budget import OverLimit
from webstages.policies.redirect import REDIRECT_STATUSES, quoted_location
from webstages.stages.convert.body import body_of
from webstages.stages.convert.detect import Format, detect_format
from webstages.stages.convert.html.about.emptiness import has_wall_header, has_wall_markup
from webstages.stages.convert.html.engines import load_engine
from webstages.stages.convert.html.steps import is_html, plain_text
from webstages.stages.effects import Reply, Response
from webstages.stages.endpoint import is_passing, quoted_reason, retry_after
from webstages.stages.page import Redirect

_PARTIAL_CONTENT = 206
_REASON_BYTES = 32 * 1024
_PRIVATE = "The page is private or refuses automated readers. Look for a public source."
_GONE = "Check the URL, or search for the page."
_ADVICE = {401: _PRIVATE, 403: _PRIVATE, 404: _GONE, 410: _GONE}


def check_status(response: Response, converter: str) -> Steps[Response]:
    reply = response.reply
    if reply.status in REDIRECT_STATUSES and "location" in reply.headers:
        location, is_private = quoted_location(reply.headers["location"]), reply.is_private
        return Failure(Redirect(source=response.url, location=location, is_private=is_private))
    is_whole_page = 200 <= reply.status < 300 and reply.status != _PARTIAL_CONTENT
    if is_whole_page and not has_wall_header(reply.headers):
        return Success(response)
    return Failure((yield from Compute(partial(_status_problem, response, converter), "status")))


def _status_problem(response: Response, converter: str) -> Problem:
    reply = response.reply
    wait = retry_after(reply)
    is_wall = has_wall_header(reply.headers) or has_wall_markup(reply.body)
    retryable = is_passing(reply.status) and not is_wall
    if is_wall:
        advice = "This is a bot wall, which only a browser can pass. Look for another source."
    elif retryable:
        advice = "Try again later." if wait is None else f"Try again in {wait:g} seconds."
    else:
        advice = _ADVICE.get(reply.status, "Look for another source.")
    reason = _visible_text(reply, converter)
    message = f"The site answered with HTTP status {reply.status}. {advice}" + quoted_reason(reason)
    return Problem(Code.HTTP_STATUS, message, retryable, str(response.url), reply.status, wait)


def _visible_text(reply: Reply, converter: str) -> str:
    """The start of an error page as plain text, or nothing if it has none."""
    body = body_of(reply.body[:_REASON_BYTES], reply.headers.get("content-type", ""))
    if not is_html(body):
        return body.text() if detect_format(body) in (Format.TEXT, Format.XML) else ""
    try:
        return plain_text(load_engine(converter), body.data, body.charset)
    except OverLimit:
        return ""
