"""Tavily. Its domain filter is known to leak, which is one reason for the local one."""

from collections.abc import Sequence

from attrs import frozen
from returns.result import Failure

from webstages.policies import Code, Outcome, Secret
from webstages.stages.effects import Reply, Send
from webstages.stages.endpoint import error_text
from webstages.stages.search.provider import provider_problem, read_hits
from webstages.stages.search.values import Hit, Query

_MAX_RESULTS = 20  # They cost no more than one.
_MAX_INCLUDED = 300
_MAX_EXCLUDED = 150
_CODES = {403: Code.KEY_REJECTED, 432: Code.QUOTA_SPENT, 433: Code.QUOTA_SPENT}


@frozen
class Tavily:
    url: str
    key: Secret
    name: str = "tavily"

    def request(self, query: Query, count: int) -> Send:
        allowed, blocked = query.domains.allowed, query.domains.blocked
        body: dict[str, object] = {
            "query": query.text,
            "max_results": _MAX_RESULTS if allowed or blocked else min(2 * count, _MAX_RESULTS),
            "search_depth": "basic",
            "include_answer": False,
            "include_raw_content": False,
        }
        if 0 < len(allowed) <= _MAX_INCLUDED:
            body |= {"include_domains": list(allowed), "include_domains_mode": "restrict"}
        if blocked:
            body["exclude_domains"] = list(blocked[:_MAX_EXCLUDED])
        return Send(self.url, json=body, bearer=self.key)

    def read(self, reply: Reply) -> Outcome[Sequence[Hit]]:
        if reply.status == 200:
            return read_hits(self.name, reply, ["results"], "url", "content")
        code = _CODES.get(reply.status)
        if reply.status in (400, 422) and b"domain" in reply.body.lower():
            code = Code.INVALID_DOMAIN
        elif reply.status == 400 and "query" in error_text(reply).lower():
            code = Code.INVALID_QUERY
        return Failure(provider_problem(self.name, code, reply, self.key))
