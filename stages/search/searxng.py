"""SearXNG, on the host's own server."""

import re
from collections.abc import Sequence
from typing import ClassVar
from urllib.parse import urlsplit

from attrs import evolve, frozen
from returns.result import Failure

from webstages.policies import Code, Outcome, Problem
from webstages.policies.patterns import regex
from webstages.stages.effects import Reply, Send
from webstages.stages.endpoint import dig, json_body, text_at
from webstages.stages.search.provider import (
    provider_problem,
    read_hits,
    with_parameters,
    with_site_operators,
)
from webstages.stages.search.values import Hit, Query

_ENGINE_WORDS = 32
_ENGINE_CHARS = 500
_NAMED_ENGINES = 10
# Such a word would choose an engine, a language or a timeout, or make the server redirect.
_COMMAND = regex(r"(?<!\S)[!:<]\S*")


@frozen
class SearXNG:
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
