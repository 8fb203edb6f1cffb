"""What the calls of one `Web` share: connections, the cache, the model and the clock."""

import threading
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

from attrs import frozen

from webstages.handlers.cache.memory import Cache, MemoryCache
from webstages.handlers.call.host_handlers import HostHandler, HostModel, Summarizer
from webstages.handlers.call.single_flight import SingleFlight
from webstages.handlers.call.waiting import BackgroundLoop
from webstages.handlers.clock import Clock, Deadline
from webstages.handlers.http.transport import Transport
from webstages.policies import Outcome
from webstages.settings import Settings
from webstages.stages.effects import Get, Reply, Resolve, Send
from webstages.stages.model.chat import ChatModel

T = TypeVar("T")
_Soon = Outcome[T] | Awaitable[Outcome[T]]
Resolver = Callable[[Resolve, Deadline], _Soon[tuple[str, ...]]]
Getter = Callable[[Get, Deadline], _Soon[Reply]]
Sender = Callable[[Send, Deadline], _Soon[Reply]]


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
        if self.settings.proxy_by_name and (self.get is not None or Get in self.custom):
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
