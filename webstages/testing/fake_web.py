"""A web made of handlers. The real pipelines run on it, and nothing touches a socket."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self, TypeVar

from attrs import evolve
from returns.result import Failure, Success

from webstages.handlers.clock import Deadline
from webstages.pipeline import Effect
from webstages.policies import Code, Outcome, Problem, Url, check_size, normalize_url
from webstages.policies.hosts import bare_host
from webstages.settings import Settings
from webstages.stages.effects import Get, Reply, Resolve, Send, Summarize
from webstages.stages.model.summary import SummaryRequest
from webstages.stages.search.values import Hit
from webstages.web import Web

E = TypeVar("E")
PUBLIC_ADDRESS = "93.184.216.34"
FAKE_KEY = "fake-search-key"
ModelReply = str | Exception | Callable[[SummaryRequest], str]
_PASSING = (Code.TIMEOUT, Code.CONNECTION_FAILED)


class FakeClock:
    """Moves only when told to. Sleeping moves it, and takes no time."""

    def __init__(self) -> None:
        self._seconds = 0.0

    def now(self) -> float:
        return self._seconds

    def advance(self, seconds: float) -> None:
        self._seconds += seconds

    sleep = advance


class FakeWeb:
    """A host with a page resolves to a public address, and its other paths are 404. Any other
    host fails in DNS. Scripted replies are used in order, and the last one repeats."""

    def __init__(self) -> None:
        self.clock = FakeClock()
        self.effects: list[Effect[Any]] = []
        """Every `Resolve`, `Get`, `Send` and `Summarize`, in order."""
        self._pages: dict[Url, Outcome[Reply]] = {}
        self._addresses: dict[str, tuple[str, ...]] = {}
        self._endpoint_replies: list[Outcome[Reply]] = [Success(search_reply([]))]
        self._model_replies: list[ModelReply] = []

    def page(
        self,
        url: str,
        body: str | bytes = "",
        content_type: str = "text/html; charset=utf-8",
        *,
        status: int = 200,
        headers: Mapping[str, str] | None = None,
    ) -> Self:
        named = {name.lower(): value for name, value in (headers or {}).items()}
        content = body.encode() if isinstance(body, str) else body
        return self._serve(
            url, Success(Reply(status, {"content-type": content_type, **named}, content))
        )

    def redirect(self, url: str, to: str, status: int = 302) -> Self:
        location = to.encode().decode("latin-1")  # As header bytes arrive.
        return self.page(url, status=status, headers={"location": location})

    def fault(self, url: str, code: Code | str = Code.CONNECTION_FAILED) -> Self:
        """Make a request fail, as with `timeout`, `connection_failed` or `tls_failure`."""
        return self._serve(url, Failure(_fault(code)))

    def dns(self, host: str, *addresses: str) -> Self:
        """With no addresses, the name does not resolve."""
        self._addresses[bare_host(_url(f"https://{host}/").host)] = addresses
        return self

    def search_results(self, hits: Iterable[Hit | str]) -> Self:
        """What any built-in provider finds. A string is a URL."""
        return self.endpoint_replies(
            search_reply([Hit(hit, hit, "") if isinstance(hit, str) else hit for hit in hits])
        )

    def endpoint_replies(self, *replies: Reply | Code) -> Self:
        """Raw replies of the search provider or model server. A code is a fault on the wire."""
        self._endpoint_replies = [
            Success(reply) if isinstance(reply, Reply) else Failure(_fault(reply))
            for reply in replies
        ]
        return self

    def model(self, *replies: ModelReply) -> Self:
        """Give webs made after this a model. An exception is raised, and a function is called."""
        self._model_replies = list(replies)
        return self

    def web(self, settings: Settings | None = None, **options: Any) -> Web:
        """A real `Web` on these handlers. It takes `Web`'s options, and reads no environment."""
        handlers: dict[str, Any] = {
            "resolve": self.resolve,
            "get": self.get,
            "send": self.send,
            "clock": self.clock,
            "summarize": self.summarize if self._model_replies else None,
        }
        settings = settings or Settings.from_mapping({"tavily_api_key": FAKE_KEY})
        return Web(settings, **(handlers | options))

    def recorded(self, kind: type[E]) -> list[E]:
        return [effect for effect in self.effects if isinstance(effect, kind)]

    @property
    def requested(self) -> list[str]:
        """The URL of each request to a site."""
        return [str(effect.target.url) for effect in self.recorded(Get)]

    def resolve(self, effect: Resolve, deadline: Deadline) -> Outcome[tuple[str, ...]]:
        self.effects.append(effect)
        addresses = self._addresses.get(bare_host(effect.host))
        if not addresses:
            return Failure(Problem(Code.DNS_FAILURE, f"The name {effect.host} does not resolve."))
        return Success(addresses)

    def get(self, effect: Get, deadline: Deadline) -> Outcome[Reply]:
        self.effects.append(effect)
        url = effect.target.url
        outcome = self._pages.get(url.without_fragment(), Success(Reply(404)))
        return outcome.bind(
            lambda reply: check_size(len(reply.body), effect.max_bytes).map(lambda _: reply)
        ).alt(lambda problem: evolve(problem, url=str(url)))

    def send(self, effect: Send, deadline: Deadline) -> Outcome[Reply]:
        self.effects.append(effect)
        return _next(self._endpoint_replies)

    def summarize(self, request: SummaryRequest) -> str:
        self.effects.append(Summarize(request))
        reply = _next(self._model_replies)
        if isinstance(reply, Exception):
            raise reply
        return reply(request) if callable(reply) else reply

    def _serve(self, text: str, outcome: Outcome[Reply]) -> Self:
        url = _url(text).without_fragment()
        self._pages[url] = outcome
        self._addresses.setdefault(bare_host(url.host), (PUBLIC_ADDRESS,))
        return self


def search_reply(hits: Iterable[Hit]) -> Reply:
    """One body that holds the hits in the shape of each built-in provider."""
    items = [
        {"title": hit.title}
        | dict.fromkeys(("url", "link"), hit.url)
        | dict.fromkeys(("content", "snippet", "description"), hit.snippet)
        for hit in hits
    ]
    body = {"results": items, "organic": items, "web": {"results": items}}
    return Reply(200, {"content-type": "application/json"}, json.dumps(body).encode())


def _next(script: list[E]) -> E:
    return script.pop(0) if len(script) > 1 else script[0]


def _url(text: str) -> Url:
    parsed = normalize_url(text)
    if isinstance(parsed, Failure):
        raise ValueError(parsed.failure().message)
    return parsed.unwrap()


def _fault(code: Code | str) -> Problem:
    return Problem(Code(code), f"A scripted fault: {code}.", retryable=code in _PASSING)
