"""The interface of a search provider, and the parts that the built-in ones share."""

import re
from collections.abc import Sequence
from typing import Any, Protocol
from urllib.parse import urlencode

from returns.result import Failure, Success

from webstages.policies import Code, Outcome, Problem, Secret
from webstages.policies.dates import parse_date
from webstages.stages.effects import Reply, Send
from webstages.stages.endpoint import (
    dig,
    error_text,
    is_passing,
    json_body,
    quoted_reason,
    retry_after,
    text_at,
)
from webstages.stages.search.operators import SiteOperators
from webstages.stages.search.values import Hit, Query

MAX_HITS = 200  # Ten times what any provider is asked for.
_ADVICE = {
    Code.KEY_REJECTED: "rejected the key. The operator must check it; meanwhile use WebFetch.",
    Code.QUOTA_SPENT: "has no quota left for this key. Waiting will not help: use WebFetch.",
    Code.RATE_LIMITED: "is limiting the rate of searches. Try again shortly.",
    Code.INVALID_QUERY: "refused the query. Use fewer, plainer words.",
    Code.INVALID_DOMAIN: "refused the query's operators or domains. Use plain words.",
    Code.PROVIDER_FAILED: "failed. Try again later, or use WebFetch with a known URL.",
}
# "2 weeks ago" and longer name no one day, and a date would claim that they do.
_SECONDS = {"sec": 1, "min": 60, "hour": 3600, "day": 86_400}
_AGO = r"(\d{1,4}|an?) (sec|min|hour|day)(?:ond|ute)?s? ago"


class Provider(Protocol):
    """A search service, as two pure functions: one writes the request, and one reads the reply.

    The pipeline adds the retry, the local filter and the limits, and takes keys out of all text.

    One that applies `query.recency` says so with the attribute `applies_recency = True`. One with
    a method `notes(reply)` adds those texts to the results' notes.
    """

    @property
    def name(self) -> str: ...

    def request(self, query: Query, count: int) -> Send:
        """The request for at least `count` hits."""

    def read(self, reply: Reply) -> Outcome[Sequence[Hit]]:
        """The hits. On `invalid_domain` the pipeline searches once more, without the filter."""


def provider_problem(name: str, code: Code | None, reply: Reply, key: Secret | None) -> Problem:
    """An error reply as a problem. With no `code`, the status has its usual meaning."""
    usual = {401: Code.KEY_REJECTED, 402: Code.QUOTA_SPENT, 429: Code.RATE_LIMITED}
    code = code or usual.get(reply.status, Code.PROVIDER_FAILED)
    reason = quoted_reason(error_text(reply), [key] if key else [])
    message = f"{name.title()} (status {reply.status}) {_ADVICE[code]}{reason}"
    retryable = is_passing(reply.status) and code != Code.QUOTA_SPENT
    return Problem(code, message, retryable, None, reply.status, retry_after(reply))


def read_hits(
    name: str,
    reply: Reply,
    path: Sequence[str],
    url_field: str,
    snippet_field: str,
    date_field: str,
) -> Outcome[Sequence[Hit]]:
    """The hits listed at `path`. Ready-made answers stand elsewhere, and are never read."""
    body: Any = json_body(reply)
    items = dig(body, *path)
    if not isinstance(body, dict) or not isinstance(items, list | None):
        message = f"{name.title()} sent a reply that is not search results. Check its URL setting."
        return Failure(Problem(Code.PROVIDER_FAILED, message, status=reply.status))
    return Success(
        [
            Hit(
                text_at(item, "title"),
                text_at(item, url_field),
                text_at(item, snippet_field),
                _published_date(text_at(item, date_field), reply.headers.get("date", "")),
            )
            for item in (items or [])[: MAX_HITS + 1]
        ]
    )


def with_site_operators(query: Query, max_words: int, max_chars: int) -> str:
    """The query, with as much of its domain filter in `site:` operators as the engine will read.

    Part of an allow list would hide allowed results, so that list goes whole or not at all.
    """
    text, typed = query.text, SiteOperators.of(query.text).domains
    allowed = () if query.domains.allowed == typed.allowed else query.domains.allowed
    blocked = (f"-site:{host}" for host in query.domains.blocked if host not in typed.blocked)
    for clause in (" OR ".join(f"site:{host}" for host in allowed), *blocked):
        longer = f"{text} {clause}".rstrip()
        if len(longer.split()) <= max_words and len(longer) <= max_chars:
            text = longer
    return text


def with_parameters(url: str, **parameters: str | None) -> str:
    given = {name: value for name, value in parameters.items() if value is not None}
    return url + ("&" if "?" in url else "?") + urlencode(given, errors="replace")


def _published_date(text: str, replied_at: str) -> str | None:
    """A hit's date as `YYYY-MM-DD`.

    No clock is read: "2 hours ago" counts from `replied_at`, the reply's `Date` header, if any.
    """
    ago = re.fullmatch(_AGO, text.strip().lower(), re.ASCII)
    if ago is None:
        return parse_date(text)
    from email.utils import formatdate, mktime_tz, parsedate_tz  # Slow to import.

    seconds = (int(ago[1]) if ago[1].isdigit() else 1) * _SECONDS[ago[2]]
    try:
        now = parsedate_tz(replied_at)
        return now and parse_date(formatdate(mktime_tz(now) - seconds, usegmt=True))
    except (ValueError, OverflowError, OSError):
        return None
