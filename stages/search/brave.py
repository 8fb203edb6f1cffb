"""Brave Search."""

import html
from collections.abc import Sequence

from attrs import frozen
from returns.result import Failure

from webstages.policies import Code, Outcome, Secret
from webstages.stages.effects import Reply, Send
from webstages.stages.endpoint import json_body, text_at
from webstages.stages.search.provider import (
    provider_problem,
    read_hits,
    with_parameters,
    with_site_operators,
)
from webstages.stages.search.values import Hit, Query

_RESULTS = 20
_MAX_WORDS = 50
_MAX_CHARS = 400
_CODES = {
    "SUBSCRIPTION_TOKEN_INVALID": Code.KEY_REJECTED,
    "QUOTA_LIMITED": Code.QUOTA_SPENT,
    "RATE_LIMITED": Code.RATE_LIMITED,
    "VALIDATION": Code.INVALID_DOMAIN,
}


@frozen
class Brave:
    url: str
    key: Secret
    name: str = "brave"

    def request(self, query: Query, count: int) -> Send:
        text = with_site_operators(query, _MAX_WORDS, _MAX_CHARS)
        url = with_parameters(self.url, q=text, count=str(_RESULTS), text_decorations="false")
        return Send(url, {"X-Subscription-Token": self.key})

    def read(self, reply: Reply) -> Outcome[Sequence[Hit]]:
        if reply.status == 200:
            found = read_hits(self.name, reply, ["web", "results"], "url", "description")
            return found.map(lambda hits: [_unescaped(hit) for hit in hits])
        code = _CODES.get(text_at(json_body(reply), "error", "code"))
        return Failure(provider_problem(self.name, code, reply, self.key))


def _unescaped(hit: Hit) -> Hit:
    return Hit(html.unescape(hit.title), hit.url, html.unescape(hit.snippet))
