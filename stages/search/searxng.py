"""SearXNG, on the host's own server."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from attrs import evolve, frozen
from returns.result import Failure

from webstages.policies import Code, Outcome, Problem
from webstages.stages.effects import Reply, Send
from webstages.stages.endpoint import dig, json_body
from webstages.stages.search.provider import (
    provider_problem,
    read_hits,
    with_parameters,
    with_site_operators,
)
from webstages.stages.search.values import Hit, Query

_ENGINE_WORDS = 32
_ENGINE_CHARS = 500
# Such a word would choose an engine, a language or a timeout, or make the server redirect.
_COMMAND = re.compile(r"(?<!\S)[!:<]\S*")


@frozen
class SearXNG:
    url: str
    name: str = "searxng"

    def request(self, query: Query, count: int) -> Send:
        plain = evolve(query, text=_COMMAND.sub(r'"\g<0>"', query.text))
        parts = urlsplit(self.url)
        url = parts._replace(path=parts.path.rstrip("/").removesuffix("/search") + "/search")
        text = with_site_operators(plain, _ENGINE_WORDS, _ENGINE_CHARS)
        return Send(with_parameters(url.geturl(), q=text, format="json"))

    def read(self, reply: Reply) -> Outcome[Sequence[Hit]]:
        if reply.status == 403:
            message = "SearXNG refuses JSON. The operator must add json to its search.formats."
            return Failure(Problem(Code.PROVIDER_FAILED, message, status=403))
        if reply.status != 200:
            return Failure(provider_problem(self.name, None, reply, None))
        body = json_body(reply)
        if dig(body, "unresponsive_engines") and not dig(body, "results"):
            message = "SearXNG found nothing because its engines did not answer. Try again later."
            return Failure(Problem(Code.PROVIDER_FAILED, message, retryable=True))
        return read_hits(self.name, reply, ["results"], "url", "content")
