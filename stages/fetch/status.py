"""What a status line means: a page, a redirect, or an error that an agent can act on."""

import re
from functools import partial
from math import ceil

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Compute, intercept
from webstages.policies import Code, Problem, Steps, Url, clamp, next_hop
from webstages.policies.budget import Budget, OverLimit
from webstages.policies.message import Message, Topic, offered_url
from webstages.policies.patterns import regex
from webstages.policies.redirect import REDIRECT_STATUSES, quoted_location
from webstages.policies.text import one_line, without_noise
from webstages.stages.convert.body import Body, body_of
from webstages.stages.convert.detect import Format, detect_format
from webstages.stages.convert.html.about.emptiness import has_wall_header, has_wall_markup
from webstages.stages.convert.html.engines import load_engine
from webstages.stages.convert.html.engines.element import head_of
from webstages.stages.convert.html.read.reader import read_page
from webstages.stages.convert.html.rules import built_in_rules
from webstages.stages.convert.html.steps import is_html
from webstages.stages.convert.html.write.writer import Writer
from webstages.stages.effects import Get, Reply, Response, unrepeated
from webstages.stages.endpoint import (
    REASON_CHARS,
    is_passing,
    quoted_reason,
    retry_after,
    spent_quotas,
)
from webstages.stages.markdown.inline import MASK, links, masked
from webstages.stages.markdown.targets import Links
from webstages.stages.markdown.write import escape
from webstages.stages.page import Redirect

MARKDOWN_REFUSALS = (204, 400, 403, 404, 406, 415, 422, 500, 501)
_READ_BYTES = 96 * 1024
_READ_LINKS, _OFFERED_LINKS, _OFFERED_CHARS = 200, 3, 140
_WALL = "This is a bot wall, which only a browser can pass. Look for another source."
_PRIVATE = "The page is private or refuses automated readers. Look for a public source."
_PAID = "The site asks for payment, which this tool never makes. Look for a free source."
_GONE = "Check the URL, or search for the page."
_ADVICE = {206: "It sent only a part of the page. Look for another source."}
_ADVICE |= {401: _PRIVATE, 402: _PAID, 403: _PRIVATE, 404: _GONE, 410: _GONE}
_NO_TEXT = regex(rb"(?s)(?:\xef\xbb\xbf)?\s*+(?:---(?:(?!\n---).)*+\n---\s*+)?")  # Or front matter.
_RANGE = regex(r"(?i)(?:[a-z]++[ =])?([0-9]{1,12}+)-([0-9]{1,12}+)/([0-9]{1,12}+)")
_LIMITED = regex(rb"(?i)rate.limit(?:ed| exceeded)|secondary rate limit|too many requests")


def check_status(response: Response, converter: str) -> Steps[Response]:
    """The response if it is a whole page, or else a `Redirect` or the status as a problem."""
    reply = response.reply
    if reply.status in REDIRECT_STATUSES and "location" in reply.headers:
        location, is_private = quoted_location(reply.headers["location"]), reply.is_private
        return Failure(Redirect(source=response.url, location=location, is_private=is_private))
    if _is_whole(reply) and not has_wall_header(reply.headers):
        return Success(response)
    return Failure((yield from Compute(partial(_status_problem, response, converter), "status")))


def _is_whole(reply: Reply) -> bool:
    if reply.status != 206:
        return 200 <= reply.status < 300 and reply.status != 202
    sent, total = range_sent(reply)
    size = total if "content-encoding" in reply.headers else len(reply.body)
    return 0 < sent == total == size


def range_sent(reply: Reply) -> tuple[int, int]:
    """How many bytes or items `Content-Range` says were sent, and of how many. Else zeros."""
    found = _RANGE.fullmatch(reply.headers.get("content-range", "").strip())
    return (int(found[2]) - int(found[1]) + 1, int(found[3])) if found else (0, 0)


def is_markdown(reply: Reply) -> bool:
    return "markdown" in reply.headers.get("content-type", "").lower()


def may_blame_markdown(reply: Reply) -> bool:
    """Whether a browser, which does not ask for Markdown, might have been sent the page."""
    if reply.status == 200:
        return is_markdown(reply) and _NO_TEXT.fullmatch(reply.body) is not None
    is_suspect = reply.status in MARKDOWN_REFUSALS
    return is_suspect and not (_asks_to_wait(reply) or _asks_for_payment(reply) or _is_wall(reply))


def ask_for_html(get: Get, *, is_repeat: bool = False) -> Steps[Reply]:
    """Make a request as a browser would, without asking for Markdown."""
    headers = {**get.headers, "Accept": "text/html, */*;q=0.8"}
    purpose = "repeat" if is_repeat and get.purpose == "page" else get.purpose
    return iter(evolve(get, headers=headers, purpose=purpose))


def as_html(program: Steps[Response]) -> Steps[Response]:
    """The program of a `get` stage, asking once, and not for Markdown."""
    return intercept(unrepeated(program), Get, ask_for_html)


def _asks_to_wait(reply: Reply) -> bool:
    # Any reply may use up a quota, so only a refusal is taken to be caused by that.
    is_spent = spent_quotas(reply) or _LIMITED.search(reply.body[:4000])
    names_a_wait = any(map(str.isdigit, reply.headers.get("retry-after", "")))
    return names_a_wait or (reply.status == 403 and bool(is_spent))


def _asks_for_payment(reply: Reply) -> bool:
    return not {"crawler-price", "payment-required"}.isdisjoint(reply.headers)


def _is_wall(reply: Reply) -> bool:
    return has_wall_header(reply.headers) or has_wall_markup(reply.body)


def _status_problem(response: Response, converter: str) -> Problem:
    reply, status = response.reply, response.reply.status
    reason, hrefs = _text_and_links(response, converter)
    is_soon_over = (is_passing(status) or status == 202) and not _is_wall(reply)
    retryable = is_soon_over or _asks_to_wait(reply)
    wait = retry_after(reply, is_limited=retryable and status in (403, 429))
    if retryable:
        cause = {202: "The page is not ready yet. ", 403: "This is a rate limit. "}.get(status, "")
        advice = f"{cause}Try again {'later' if wait is None else f'in {ceil(wait):,} seconds'}."
    elif _asks_for_payment(reply):
        advice = _PAID
    else:
        advice = _WALL if _is_wall(reply) else _ADVICE.get(status, "Look for another source.")
    message = Message(Topic.OTHER, f"The site answered with HTTP status {status}. {advice}")
    offered = _suggestions(response.url, hrefs) if status in (300, 404, 410) else []
    # A link's path is the site's own words too, so it takes its room from the quote.
    room = REASON_CHARS - sum(len(url.path) for url in offered)
    message += quoted_reason(clamp(one_line(reason), room))
    if offered:
        urls = (part for url in offered for part in (" ", offered_url(str(url))))
        message = Message(Topic.OTHER, message, " Its page links to", *urls)
    return Problem(Code.HTTP_STATUS, message, retryable, str(response.url), status, wait)


def _suggestions(own: Url, hrefs: list[str]) -> list[Url]:
    """A few of an error page's links on its own site: those most like the URL that failed."""
    found = (next_hop(own, href.partition("#")[0]).value_or(own) for href in hrefs[:_READ_LINKS])
    urls = [url for url in dict.fromkeys(found) if url.path not in ("/", own.path)]
    words = set(re.findall(r"[^\W_]{3,}", own.path.lower()))
    kept: list[Url] = []
    for url in sorted(urls, key=lambda url: -sum(word in url.path.lower() for word in words)):
        kept += [url] * (sum(len(one.path) for one in (*kept, url)) <= _OFFERED_CHARS)
    return kept[:_OFFERED_LINKS]


def _text_and_links(response: Response, converter: str) -> tuple[str, list[str]]:
    """The start of an error page as plain text, and the targets of its links outside menus."""
    reply = response.reply
    body = body_of(reply.body[:_READ_BYTES], reply.headers.get("content-type", ""))
    if is_html(body):
        markdown = _as_markdown(body, str(response.url), converter)
        text = masked(markdown)[0].replace(MASK, "")
    else:
        text = markdown = body.text() if detect_format(body) in (Format.TEXT, Format.XML) else ""
    return without_noise(text), [link.target for link in links(markdown) if link.kind != "image"]


def _as_markdown(body: Body, url: str, converter: str) -> str:
    """An HTML page without its menus, or else its title."""
    engine, budget = load_engine(converter), Budget()
    try:
        root = engine.parse(body.data, body.charset)
        _, tree = read_page(engine, root, built_in_rules(), skip_navigation=True)
        markdown = Writer(engine, Links(url, None, budget), budget).write(tree)
    except OverLimit:
        return ""
    titles = (escape(title.text) for title in head_of(root).iter_elements(("title",)))
    return markdown or next(titles, "")
