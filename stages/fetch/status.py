"""What a status line means: a page, a redirect, or an error that an agent can act on."""

import string
from urllib.parse import quote

from returns.result import Failure, Success

from webstages.policies import Code, Outcome, Problem
from webstages.stages.convert import visible_text
from webstages.stages.convert.walls import has_wall_header, has_wall_markup
from webstages.stages.effects import Response
from webstages.stages.endpoint import is_passing, quoted_reason, retry_after
from webstages.stages.page import Redirect

REDIRECT_STATUSES = (301, 302, 303, 307, 308)
_PARTIAL_CONTENT = 206
_PRIVATE = "The page is private or refuses automated readers. Look for a public source."
_GONE = "Check the URL, or search for the page."
_ADVICE = {401: _PRIVATE, 403: _PRIVATE, 404: _GONE, 410: _GONE}


def check_status(response: Response, converter: str) -> Outcome[Response]:
    reply = response.reply
    if reply.status in REDIRECT_STATUSES and "location" in reply.headers:
        return Failure(Redirect(source=response.url, location=_location(reply.headers["location"])))
    is_whole_page = 200 <= reply.status < 300 and reply.status != _PARTIAL_CONTENT
    if is_whole_page and not has_wall_header(reply.headers):
        return Success(response)
    return Failure(_status_problem(response, converter))


def _location(header: str) -> str:
    """Header bytes arrive as Latin-1. Quoting those same bytes is right for any encoding."""
    encoding = "latin-1" if max(header, default="") <= "\xff" else "utf-8"
    return quote(header.strip(" \t"), safe=string.punctuation, encoding=encoding, errors="replace")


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
    reason = visible_text(reply.body, reply.headers.get("content-type", ""), converter)
    message = f"The site answered with HTTP status {reply.status}. {advice}{quoted_reason(reason)}"
    return Problem(Code.HTTP_STATUS, message, retryable, str(response.url), reply.status, wait)
