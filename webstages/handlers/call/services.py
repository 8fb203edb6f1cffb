"""What the host gave a `Web`, and what its calls share: connections, the cache and the model."""

import inspect
import logging
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from attrs import frozen
from returns.result import Failure, Success

from webstages.handlers.cache.memory import Cache, MemoryCache
from webstages.handlers.call.single_flight import SingleFlight
from webstages.handlers.call.waiting import BackgroundLoop, Invoke
from webstages.handlers.clock import Clock, Deadline
from webstages.handlers.http.transport import Transport
from webstages.pipeline import Program
from webstages.policies import Code, Outcome, Problem, Secret, Steps
from webstages.policies.secret import scrub
from webstages.policies.text import one_line
from webstages.settings import Settings
from webstages.stages.effects import Get, Reply, Resolve, Send, Summary, SummaryRequest
from webstages.stages.model.summary import ChatModel

Start = Callable[[Program[Any]], Future[Any]]
"""Begins a program as a branch of the call, from any thread."""
Summarizer = Callable[[SummaryRequest], str | Awaitable[str]]
_log = logging.getLogger("webstages.model")
T = TypeVar("T")
_Soon = Outcome[T] | Awaitable[Outcome[T]]
Resolver = Callable[[Resolve, Deadline], _Soon[tuple[str, ...]]]
Getter = Callable[[Get, Deadline], _Soon[Reply]]
Sender = Callable[[Send, Deadline], _Soon[Reply]]


class RecordedGet(partial[Any]):
    """The built-in `get` as `record` wraps it. Unlike a host's own, it may be given a bare name."""


class HostHandler:
    """A host's handler, which takes the effect. A further parameter with no default gets the call's
    deadline or, if it is named `start`, a `Start`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        try:
            _, *others = inspect.signature(function).parameters.values()
        except ValueError:  # A built-in function may not tell.
            others = []
        self._asked = [
            p
            for p in others
            if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
        ]

    def bound(self, effect: object, deadline: Deadline, start: Start) -> Callable[[], Any]:
        given = {p: start if p.name == "start" else deadline for p in self._asked}
        return partial(
            self._function,
            effect,
            *(value for p, value in given.items() if p.kind != p.KEYWORD_ONLY),
            **{p.name: value for p, value in given.items() if p.kind == p.KEYWORD_ONLY},
        )


class HostModel:
    def __init__(self, summarize: Summarizer, secrets: Sequence[Secret]) -> None:
        self._summarize = summarize
        self._secrets = secrets

    def ask(self, request: SummaryRequest, deadline: Deadline) -> Steps[Summary]:
        try:
            deadline.left()
            reply = yield from Invoke(self._summarize, (request,), deadline, ignores_deadline=True)
        except Exception as error:
            return Failure(self._problem(error, deadline))
        if isinstance(reply, str) and reply.strip():
            return Success(Summary(reply.encode(errors="replace").decode()))  # No lone surrogates.
        message = "The host's model returned no text. Try again, or tell the operator."
        return Failure(Problem(Code.SUMMARY_FAILED, message))

    def _problem(self, error: Exception, deadline: Deadline) -> Problem:
        if isinstance(error, TimeoutError):
            message = f"The model timed out (llm_timeout is {deadline.seconds:g} s). Try again."
            return Problem(Code.SUMMARY_FAILED, message, retryable=True)
        # Its text may quote the page or the host's own keys, so the agent gets only its class.
        name = type(error).__name__
        _log.info("summarize raised %s: %s", name, scrub(one_line(str(error)), self._secrets))
        message = f"The host's model raised {name}. Try again, or tell the operator."
        return Problem(Code.SUMMARY_FAILED, message, retryable=True)


@frozen(kw_only=True)
class HostOptions:
    """What the host gave a `Web`. None stands for the built-in handler."""

    settings: Settings
    model: HostModel | ChatModel | None
    resolve: Resolver | None
    get: Getter | None
    send: Sender | None
    cache: Cache | None
    clock: Clock
    custom: Mapping[type, HostHandler]
    has_own_stages: bool

    def __attrs_post_init__(self) -> None:
        has_own_get = not isinstance(self.get, RecordedGet | None) or Get in self.custom
        if self.settings.proxy_by_name and has_own_get:
            raise ValueError(
                "The setting proxy_by_name needs the built-in get handler. Yours would be given "
                "names whose addresses nobody has checked."
            )


class Services:
    """One process's shared resources. After `close`, they are released when the last call ends."""

    def __init__(self, given: HostOptions) -> None:
        self.given = given
        self.transport = Transport(given.settings)
        self.cache = _cache(given.settings, given.clock) if given.cache is None else given.cache
        self.single_flight = SingleFlight()
        self.loop = BackgroundLoop()
        self._lock = threading.RLock()  # The collector may end an abandoned call at any moment.
        self._calls = 0
        self._is_closed = False

    def enter(self) -> None:
        with self._lock:
            self._calls += 1

    def leave(self) -> None:
        with self._lock:
            self._calls -= 1
            self._release_if_idle()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._release_if_idle()

    def _release_if_idle(self) -> None:
        if self._is_closed and not self._calls:
            self.transport.close()
            self.loop.close()
            if self.given.cache is None:
                self.cache.close()


def _cache(settings: Settings, clock: Clock) -> Cache:
    if settings.cache_url is None:
        return MemoryCache(clock)
    from webstages.handlers.cache.shared import SharedCache

    scheme, _, path = settings.cache_url.reveal().partition(":///")
    if scheme == "sqlite":
        from webstages.handlers.cache.sqlite_store import SqliteStore

        return SharedCache(SqliteStore(path), clock)
    from webstages.handlers.cache.redis_store import RedisStore

    return SharedCache(RedisStore(settings.cache_url), clock)


def model_of(settings: Settings, summarize: Summarizer | None) -> HostModel | ChatModel | None:
    if summarize is not None:
        return HostModel(summarize, settings.secrets)
    if settings.llm_url is None:
        return None
    return ChatModel(
        settings.llm_api,
        settings.llm_url,
        settings.llm_model,
        settings.llm_api_key,
        settings.llm_max_tokens,
    )
