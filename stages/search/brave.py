"""Brave Search."""

import html
import re
from collections.abc import Sequence
from typing import ClassVar

from attrs import evolve, frozen
from returns.result import Failure

from webstages.policies import Code, Outcome, Problem, Secret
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
    applies_recency: ClassVar[bool] = True

    def request(self, query: Query, count: int) -> Send:
        text = with_site_operators(query, _MAX_WORDS, _MAX_CHARS)
        url = with_parameters(
            self.url,
            q=text,
            count=str(_RESULTS),
            text_decorations="false",
            spellcheck="false",  # It would put a common word in place of a rare name.
            freshness=query.recency and f"p{query.recency[0]}",
        )
        return Send(url, {"X-Subscription-Token": self.key})

    def read(self, reply: Reply) -> Outcome[Sequence[Hit]]:
        if reply.status == 200:
            found = read_hits(
                self.name, reply, ["web", "results"], "url", "description", "page_age"
            )
            return found.map(lambda hits: list(map(_without_entities, hits)))
        code = _CODES.get(text_at(json_body(reply), "error", "code"))
        problem = provider_problem(self.name, code, reply, self.key)
        return Failure(
            self._limited(problem, reply) if problem.code == Code.RATE_LIMITED else problem
        )

    def _limited(self, problem: Problem, reply: Reply) -> Problem:
        """Tell a spent monthly quota from a short wait, by the rate limit headers.

        Each has a number for the second's window, and one for the month's.
        """
        limit, remaining, reset = (
            _windows(reply, name) for name in ("limit", "remaining", "reset")
        )
        if remaining[1:] == [0] and limit[1:] != [0]:  # A limit of 0 is no limit.
            return provider_problem(self.name, Code.QUOTA_SPENT, reply, self.key)
        if problem.retry_after is not None:
            return problem
        return evolve(problem, retry_after=float(max([*reset[:1], 1])))


def _windows(reply: Reply, name: str) -> list[int]:
    words = [word.strip() for word in reply.headers.get(f"x-ratelimit-{name}", "").split(",")]
    return list(map(int, words)) if all(re.fullmatch("[0-9]{1,12}", word) for word in words) else []


def _without_entities(hit: Hit) -> Hit:
    return evolve(hit, title=_unescaped(hit.title), snippet=_unescaped(hit.snippet))


def _unescaped(text: str) -> str:
    """The text with its HTML entities decoded."""
    # `int` refuses thousands of digits, and eight are already past the last character.
    return html.unescape(re.sub("&#(?:0(?=[0-9]))*+([0-9]{1,8}+)[0-9]*+", r"&#\1", text))
