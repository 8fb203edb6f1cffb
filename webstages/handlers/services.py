"""What the calls of one `Web` share: connections, the cache, the model and the clock."""

import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from webstages.handlers.clock import Clock, Deadline, SystemClock
from webstages.handlers.flights import Flights
from webstages.handlers.host_model import HostModel, Summarizer
from webstages.handlers.memory_cache import Cache, MemoryCache
from webstages.policies import Outcome
from webstages.settings import Settings
from webstages.stages.effects import Get, Reply, Resolve, Send
from webstages.stages.model.chat import ChatModel

if TYPE_CHECKING:
    from webstages.handlers.network import Network

Resolver = Callable[[Resolve, Deadline], Outcome[tuple[str, ...]]]
Getter = Callable[[Get, Deadline], Outcome[Reply]]
Sender = Callable[[Send, Deadline], Outcome[Reply]]


class Services:
    def __init__(
        self,
        settings: Settings,
        *,
        summarize: Summarizer | None,
        resolve: Resolver | None,
        get: Getter | None,
        send: Sender | None,
        cache: Cache | None,
        clock: Clock | None,
        custom: Mapping[type, Callable[[Any], Any]],
    ) -> None:
        self.settings = settings
        self.clock: Clock = clock or SystemClock()
        self.resolve: Resolver = resolve or (lambda *call: self._network().resolve(*call))
        self.get: Getter = get or (lambda *call: self._network().get(*call))
        self.send: Sender = send or (lambda *call: self._network().send(*call))
        self.cache = _cache(settings, self.clock) if cache is None else cache
        self.model = _model(settings, summarize)
        self.custom = dict(custom)
        self.flights = Flights()
        self._owns_cache = cache is None
        self._lock = threading.Lock()
        self._opened: Network | None = None

    def close(self) -> None:
        with self._lock:
            opened, self._opened = self._opened, None
        if opened:
            opened.close()
        if self._owns_cache:
            self.cache.close()

    def _network(self) -> "Network":
        """Made on first use: loading urllib3 and the trusted certificates takes a while."""
        with self._lock:
            if self._opened is None:
                from webstages.handlers.network import Network

                self._opened = Network(self.settings.user_agent, self.settings.proxy)
            return self._opened


def _cache(settings: Settings, clock: Clock) -> Cache:
    if settings.cache_url is None:
        return MemoryCache(clock)
    from webstages.handlers.redis_cache import RedisCache

    return RedisCache(settings.cache_url)


def _model(settings: Settings, summarize: Summarizer | None) -> HostModel | ChatModel | None:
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
