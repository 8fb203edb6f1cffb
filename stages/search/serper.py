"""Serper, which passes the query to Google."""

from collections.abc import Sequence
from typing import ClassVar

from attrs import frozen
from returns.result import Failure

from webstages.policies import Code, Outcome, Secret
from webstages.stages.effects import Reply, Send
from webstages.stages.endpoint import error_text
from webstages.stages.search.provider import provider_problem, read_hits, with_site_operators
from webstages.stages.search.values import Hit, Query

_RESULTS = 10  # More cost extra, and free accounts refuse more together with operators.
_GOOGLE_WORDS = 32
_GOOGLE_CHARS = 2048


@frozen
class Serper:
    url: str
    key: Secret
    name: str = "serper"
    applies_recency: ClassVar[bool] = True

    def request(self, query: Query, count: int) -> Send:
        text = with_site_operators(query, _GOOGLE_WORDS, _GOOGLE_CHARS)
        body: dict[str, object] = {"q": text, "gl": "us", "num": _RESULTS, "autocorrect": False}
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
