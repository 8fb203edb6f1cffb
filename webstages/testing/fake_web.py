"""A web made of handlers. The real pipelines run on it, and nothing touches a socket."""

import json
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import Any, Self, TypeVar

from attrs import evolve
from returns.result import Failure, Success

from webstages.handlers.clock import Deadline
from webstages.pipeline import Effect
from webstages.policies import Code, Outcome, Problem, Url, check_size, normalize_url
from webstages.policies.url import bare_host
from webstages.settings import Settings
from webstages.stages.effects import Get, Reply, Resolve, Send, Summarize, SummaryRequest
from webstages.stages.search.values import Hit
from webstages.testing.recording import old_send_key, read_recording, send_key, summary_key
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
        self._pages: dict[str, list[Outcome[Reply]]] = {}
        self._repeats: dict[str, list[Outcome[Reply]]] = {}
        self._addresses: dict[str, tuple[str, ...]] = {}
        self._endpoint_replies: list[Outcome[Reply]] = [Success(search_reply([]))]
        self._recorded_sends: dict[str, list[Outcome[Reply]]] = {}
        self._unused_old_keys: list[str] = []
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

    def page_replies(self, url: str, *replies: Reply | Code | int | str) -> Self:
        """One for each request in turn: a raw reply, a fault, a bare status, or a page's HTML."""
        return self._serve(url, *map(_scripted, replies))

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
        self._endpoint_replies = list(map(_scripted, replies))
        return self

    def model(self, *replies: ModelReply) -> Self:
        """Give webs made after this a model. An exception is raised, and a function is called."""
        self._model_replies = list(replies)
        return self

    def replay(self, path: str | PathLike[str]) -> Self:
        """Answer as in a run that `record` wrote. Use that run's settings, with any keys."""
        recording = read_recording(path)
        for url, outcomes in recording.gets.items():
            self._serve(url, *outcomes)
            # A request that the run did not make must not take the reply of a later one.
            self._repeats[url] = [Failure(_fault(Code.CONNECTION_FAILED))]
        self._repeats |= recording.repeats
        for host, addresses in recording.addresses.items():
            if addresses:  # Without any, a proxy may still have reached it by name.
                self.dns(host, *addresses)
        self._recorded_sends |= recording.sends
        self._unused_old_keys += recording.sends if recording.is_old else ()
        if recording.sends:
            message = "The recording holds no such request to an endpoint. Record it again."
            self._endpoint_replies = [Failure(Problem(Code.PROVIDER_FAILED, message))]
        if recording.summaries:
            self.model(lambda request: _next(recording.summaries[summary_key(request)]))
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
        settings = settings or Settings(tavily_api_key=FAKE_KEY)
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
        scripts = self._pages | self._repeats if effect.purpose == "repeat" else self._pages
        outcome = _next(scripts.get(str(url.without_fragment()), [Success(Reply(404))]))
        return outcome.bind(
            lambda reply: check_size(len(reply.body), effect.max_bytes).map(lambda _: reply)
        ).alt(lambda problem: evolve(problem, url=str(url)))

    def send(self, effect: Send, deadline: Deadline) -> Outcome[Reply]:
        self.effects.append(effect)
        sends, unused = self._recorded_sends, self._unused_old_keys
        if (key := send_key(effect)) not in sends:
            key = old_send_key(effect)
        if key in unused:
            unused.remove(key)
        elif key not in sends and unused and "messages" in (effect.json or {}):
            # A model's request holds the page as that release wrote it, so only the order tells.
            sends[key] = sends[unused.pop(0)]
        return _next(sends.get(key, self._endpoint_replies))

    def summarize(self, request: SummaryRequest) -> str:
        self.effects.append(Summarize(request))
        reply = _next(self._model_replies)
        if isinstance(reply, Exception):
            raise reply
        return reply(request) if callable(reply) else reply

    def _serve(self, text: str, *outcomes: Outcome[Reply]) -> Self:
        if not outcomes:
            raise ValueError("Give at least one reply.")
        url = _url(text).without_fragment()
        self._pages[str(url)] = list(outcomes)
        self._addresses.setdefault(bare_host(url.host), (PUBLIC_ADDRESS,))
        return self


def search_reply(hits: Iterable[Hit]) -> Reply:
    """One body that holds the hits in the shape of each built-in provider."""
    items = [
        {"title": hit.title}
        | dict.fromkeys(("url", "link"), hit.url)
        | dict.fromkeys(("published_date", "date", "page_age", "publishedDate"), hit.published)
        | dict.fromkeys(("content", "snippet", "description"), hit.snippet)
        for hit in hits
    ]
    body = {"results": items, "organic": items, "web": {"results": items}}
    return Reply(200, {"content-type": "application/json"}, json.dumps(body).encode())


def _scripted(reply: Reply | Code | int | str) -> Outcome[Reply]:
    if isinstance(reply, Reply | int):
        return Success(reply if isinstance(reply, Reply) else Reply(reply))
    if reply in list(Code):
        return Failure(_fault(reply))
    return Success(Reply(200, {"content-type": "text/html; charset=utf-8"}, reply.encode()))


def _next(script: list[E]) -> E:
    return script.pop(0) if len(script) > 1 else script[0]


def _url(text: str) -> Url:
    parsed = normalize_url(text)
    if isinstance(parsed, Failure):
        raise ValueError(parsed.failure().message)
    return parsed.unwrap()


def _fault(code: Code | str) -> Problem:
    return Problem(Code(code), f"A scripted fault: {code}.", retryable=code in _PASSING)
