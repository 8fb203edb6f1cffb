"""The interface of a search provider, and the built-in ones."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, ClassVar, Protocol
from urllib.parse import urlencode, urlsplit

from attrs import evolve, frozen
from returns.result import Failure, Success

from webstages.policies import Code, Outcome, Problem, Secret
from webstages.policies.dates import parse_date
from webstages.policies.patterns import regex
from webstages.stages.convert.decoding import unescaped
from webstages.stages.effects import Reply, Send
from webstages.stages.endpoint import (
    dig,
    error_text,
    is_passing,
    json_body,
    quoted_reason,
    retry_after,
    spent_quotas,
    text_at,
    unix_time,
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
_TAVILY_RESULTS = 20  # They cost no more than one.
_MAX_INCLUDED, _MAX_EXCLUDED = 300, 150
_KEYLESS = {"X-Tavily-Access-Mode": "keyless"}
_GET_A_KEY = "The operator must set TAVILY_API_KEY; meanwhile use WebFetch."
_MONTH_SECONDS = 31 * 86_400
_TAVILY_CODES = {403: Code.KEY_REJECTED, 432: Code.QUOTA_SPENT, 433: Code.QUOTA_SPENT}
_SERPER_RESULTS = 10  # More cost extra, and free accounts refuse more together with operators.
_GOOGLE_WORDS, _GOOGLE_CHARS = 32, 2048
_BRAVE_RESULTS = 20
_BRAVE_WORDS, _BRAVE_CHARS = 50, 400
_BRAVE_MONTHLY_QUOTA = 1  # Its headers list the second's quota, and then the month's.
_BRAVE_CODES = {
    "SUBSCRIPTION_TOKEN_INVALID": Code.KEY_REJECTED,
    "QUOTA_LIMITED": Code.QUOTA_SPENT,
    "RATE_LIMITED": Code.RATE_LIMITED,
    "VALIDATION": Code.INVALID_DOMAIN,
}
_ENGINE_WORDS, _ENGINE_CHARS = 32, 500
_NAMED_ENGINES = 10
# Such a word would choose an engine, a language or a timeout, or make the server redirect.
_COMMAND = regex(r"(?<!\S)[!:<]\S*")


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
    message = f"{name.title()} (status {reply.status}) {_ADVICE[code]}" + reason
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
    is_error = items is None and bool(dig(body, "error"))  # As a gateway may send with status 200.
    if is_error or not isinstance(body, dict) or not isinstance(items, list | None):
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
    seconds = (int(ago[1]) if ago[1].isdigit() else 1) * _SECONDS[ago[2]]
    if (now := unix_time(replied_at)) is None:
        return None
    try:
        return parse_date(str(datetime.fromtimestamp(now - seconds, UTC)))
    except (ValueError, OverflowError, OSError):
        return None


@frozen
class Tavily:
    """Tavily. Its domain filter is known to leak, which is one reason for the local one."""

    url: str
    key: Secret | None
    """With None, it searches in the keyless mode, under low caps."""
    name: str = "tavily"
    applies_recency: ClassVar[bool] = True

    def request(self, query: Query, count: int) -> Send:
        allowed, blocked = query.domains.allowed, query.domains.blocked
        body: dict[str, object] = {
            "query": query.text,
            "max_results": _TAVILY_RESULTS
            if allowed or blocked
            else min(2 * count, _TAVILY_RESULTS),
            "search_depth": "basic",
            "include_answer": False,
            "include_raw_content": False,
            "include_published_date": True,
        }
        if 0 < len(allowed) <= _MAX_INCLUDED:
            body |= {"include_domains": list(allowed), "include_domains_mode": "restrict"}
        if blocked:
            body["exclude_domains"] = list(blocked[:_MAX_EXCLUDED])
        if query.recency:
            body["time_range"] = query.recency
        return Send(self.url, {} if self.key else _KEYLESS, body, self.key)

    def read(self, reply: Reply) -> Outcome[Sequence[Hit]]:
        if reply.status == 200:
            return read_hits(self.name, reply, ["results"], "url", "content", "published_date")
        code = _TAVILY_CODES.get(reply.status)
        if reply.status in (400, 422) and b"domain" in reply.body.lower():
            code = Code.INVALID_DOMAIN
        elif reply.status == 400 and "query" in error_text(reply).lower():
            code = Code.INVALID_QUERY
        if self.key is None:
            return Failure(_keyless_problem(code, reply))
        return Failure(provider_problem(self.name, code, reply, self.key))


def _keyless_problem(code: Code | None, reply: Reply) -> Problem:
    """A keyless search's problem, without the server's words: they urge the agent to pay."""
    problem = provider_problem("tavily", code, evolve(reply, body=b""), None)
    error = dig(json_body(reply), "error")
    if "cap_reached" in text_at(error, "code") or problem.code == Code.QUOTA_SPENT:
        wait = dig(error, "retry_after_seconds")
        wait = wait if type(wait) is int and 0 <= wait <= _MONTH_SECONDS else problem.retry_after
        message = f"Tavily's cap on searches without a key is reached. {_GET_A_KEY}"
        return Problem(Code.QUOTA_SPENT, message, False, None, reply.status, wait)
    if problem.code == Code.KEY_REJECTED:
        return evolve(problem, message=f"Tavily refuses to search without a key. {_GET_A_KEY}")
    return problem


@frozen
class Serper:
    """Serper, which passes the query to Google."""

    url: str
    key: Secret
    name: str = "serper"
    applies_recency: ClassVar[bool] = True

    def request(self, query: Query, count: int) -> Send:
        text = with_site_operators(query, _GOOGLE_WORDS, _GOOGLE_CHARS)
        body: dict[str, object] = {
            "q": text,
            "gl": "us",
            "num": _SERPER_RESULTS,
            "autocorrect": False,
        }
        if query.recency:
            body["tbs"] = f"qdr:{query.recency[0]}"
        return Send(self.url, {"X-API-KEY": self.key}, body)

    def read(self, reply: Reply) -> Outcome[Sequence[Hit]]:
        if reply.status == 200:
            return read_hits(self.name, reply, ["organic"], "link", "snippet", "date")
        words = error_text(reply).lower()
        code = Code.KEY_REJECTED if reply.status == 403 else None
        if "not enough credits" in words:
            code = Code.QUOTA_SPENT
        elif "query pattern not allowed" in words:
            code = Code.INVALID_DOMAIN
        return Failure(provider_problem(self.name, code, reply, self.key))


@frozen
class Brave:
    """Brave Search."""

    url: str
    key: Secret
    name: str = "brave"
    applies_recency: ClassVar[bool] = True

    def request(self, query: Query, count: int) -> Send:
        text = with_site_operators(query, _BRAVE_WORDS, _BRAVE_CHARS)
        url = with_parameters(
            self.url,
            q=text,
            count=str(_BRAVE_RESULTS),
            text_decorations="false",
            spellcheck="false",  # It would put a common word in place of a rare name.
            freshness=query.recency and f"p{query.recency[0]}",
        )
        return Send(url, {"X-Subscription-Token": self.key})

    def read(self, reply: Reply) -> Outcome[Sequence[Hit]]:
        if reply.status == 200:
            path = ["web", "results"]
            found = read_hits(self.name, reply, path, "url", "description", "page_age")
            return found.map(lambda hits: list(map(_without_entities, hits)))
        code = _BRAVE_CODES.get(text_at(json_body(reply), "error", "code"))
        problem = provider_problem(self.name, code, reply, self.key)
        if problem.code != Code.RATE_LIMITED:
            return Failure(problem)
        if _BRAVE_MONTHLY_QUOTA in spent_quotas(reply):
            return Failure(provider_problem(self.name, Code.QUOTA_SPENT, reply, self.key))
        if problem.retry_after is None:
            problem = evolve(problem, retry_after=retry_after(reply, is_limited=True) or 1.0)
        return Failure(problem)


def _without_entities(hit: Hit) -> Hit:
    return evolve(hit, title=unescaped(hit.title), snippet=unescaped(hit.snippet))


@frozen
class SearXNG:
    """SearXNG, on the host's own server."""

    url: str
    name: str = "searxng"
    applies_recency: ClassVar[bool] = True

    def request(self, query: Query, count: int) -> Send:
        plain = evolve(query, text=_COMMAND.sub(r'"\g<0>"', query.text))
        parts = urlsplit(self.url)
        url = parts._replace(path=parts.path.rstrip("/").removesuffix("/search") + "/search")
        text = with_site_operators(plain, _ENGINE_WORDS, _ENGINE_CHARS)
        return Send(with_parameters(url.geturl(), q=text, format="json", time_range=query.recency))

    def read(self, reply: Reply) -> Outcome[Sequence[Hit]]:
        if reply.status == 403:
            message = "SearXNG refuses JSON. The operator must add json to its search.formats."
            return Failure(Problem(Code.PROVIDER_FAILED, message, status=403))
        if reply.status == 429:
            message = (
                "SearXNG's limiter refuses API clients, so waiting will not help. The operator "
                "must switch server.limiter off, or list this machine in "
                "botdetection.ip_lists.pass_ip."
            )
            return Failure(Problem(Code.RATE_LIMITED, message, status=429))
        if reply.status != 200:
            return Failure(provider_problem(self.name, None, reply, None))
        return read_hits(self.name, reply, ["results"], "url", "content", "publishedDate")

    def notes(self, reply: Reply) -> Sequence[str]:
        """A note on engines that did not answer. It is no failure, as others may have."""
        silent = dig(json_body(reply), "unresponsive_engines")
        if not silent or not isinstance(silent, list):
            return ()
        names = (text_at(engine, 0) for engine in silent[:_NAMED_ENGINES])
        named = ", ".join(name for name in names if re.fullmatch(r"[\w .-]{1,30}", name, re.ASCII))
        count = f"{len(silent)} of SearXNG's engines did not answer"
        return (f"{count}{named and f' ({named})'}, so results may be missing.",)
