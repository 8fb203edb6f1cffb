"""Tavily. Its domain filter is known to leak, which is one reason for the local one."""

from collections.abc import Sequence
from typing import ClassVar

from attrs import evolve, frozen
from returns.result import Failure

from webstages.policies import Code, Outcome, Problem, Secret
from webstages.stages.effects import Reply, Send
from webstages.stages.endpoint import dig, error_text, json_body, text_at
from webstages.stages.search.provider import provider_problem, read_hits
from webstages.stages.search.values import Hit, Query

_MAX_RESULTS = 20  # They cost no more than one.
_MAX_INCLUDED = 300
_MAX_EXCLUDED = 150
_KEYLESS = {"X-Tavily-Access-Mode": "keyless"}
_GET_A_KEY = "The operator must set TAVILY_API_KEY; meanwhile use WebFetch."
_MONTH_SECONDS = 31 * 86_400
_CODES = {403: Code.KEY_REJECTED, 432: Code.QUOTA_SPENT, 433: Code.QUOTA_SPENT}


@frozen
class Tavily:
    url: str
    key: Secret | None
    """With None, it searches in the keyless mode, under low caps."""
    name: str = "tavily"
    applies_recency: ClassVar[bool] = True

    def request(self, query: Query, count: int) -> Send:
        allowed, blocked = query.domains.allowed, query.domains.blocked
        body: dict[str, object] = {
            "query": query.text,
            "max_results": _MAX_RESULTS if allowed or blocked else min(2 * count, _MAX_RESULTS),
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
        code = _CODES.get(reply.status)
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
