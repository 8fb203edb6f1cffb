"""A redirect is followed only on the same host and port, and only three times."""

import string
from collections.abc import Sequence
from urllib.parse import quote

from returns.result import Failure, Success

from webstages.policies.address import Network, check_addresses, literal_address
from webstages.policies.limits import MAX_REDIRECTS, clamp
from webstages.policies.message import Message, Topic, offered_url
from webstages.policies.problem import Code, Outcome, Problem
from webstages.policies.url import Url, browser_href, normalize_url

REDIRECT_STATUSES = (301, 302, 303, 307, 308)
MAX_SHOWN_URL_CHARS = 300
"""How much of a URL that a site chose may stand among our own words."""


def site(url: Url) -> str:
    """The host, less a final dot and one leading `www.`."""
    return url.canonical_host.removeprefix("www.")


def same_site(one: Url, other: Url) -> bool:
    """Whether a redirect from one to the other may be followed."""
    return one.port == other.port and site(one) == site(other)


def quoted_location(header: str) -> str:
    """A `Location` header with its spaces and non-ASCII bytes percent-encoded.

    Header bytes arrive as Latin-1. Quoting those same bytes is right for any encoding.
    """
    encoding = "latin-1" if max(header, default="") <= "\xff" else "utf-8"
    return quote(header.strip(" \t"), safe=string.punctuation, encoding=encoding, errors="replace")


def next_hop(
    current: Url, location: str, followed: int = 0, allow_networks: Sequence[Network] = ()
) -> Outcome[Url]:
    """Where `location` leads, if it may be followed after `followed` earlier redirects."""
    href = browser_href(location, str(current))
    if href is None:
        message = "The page redirects to an invalid URL. Look for another source."
        return Failure(Problem(Code.INVALID_URL, message, url=str(current)))
    return (
        normalize_url(href)
        .bind(lambda target: _check_literal(target, allow_networks))
        .alt(_refused_target)
        .bind(lambda target: _follow(current, target, followed))
    )


def _check_literal(url: Url, allow_networks: Sequence[Network]) -> Outcome[Url]:
    literal = literal_address(url)
    if literal is None:
        return Success(url)
    return check_addresses(url, [literal], allow_networks).map(lambda target: target.url)


def _refused_target(problem: Problem) -> Problem:
    return Problem(problem.code, f"The page redirects to a refused URL. {problem.message}")


def _follow(current: Url, target: Url, followed: int) -> Outcome[Url]:
    if not same_site(current, target):
        shown = clamp(str(target), MAX_SHOWN_URL_CHARS)
        advice = Message(
            Topic.READ_ON,
            "The page redirects to another host or port: ",
            offered_url(str(target), shown),
            " To read it, call WebFetch again with that URL and the same prompt.",
        )
        return Failure(Problem(Code.REDIRECT_ELSEWHERE, advice, url=str(target)))
    if followed >= MAX_REDIRECTS:
        message = (
            f"The page redirects more than {MAX_REDIRECTS} times, and may need cookies or a login. "
            "Look for another source."
        )
        return Failure(Problem(Code.TOO_MANY_REDIRECTS, message, url=str(current)))
    return Success(target)
