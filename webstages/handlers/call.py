"""One fetch or search: its deadlines, and the handler for each effect."""

import logging
import threading
from collections.abc import Awaitable, Callable
from functools import cached_property, partial
from inspect import iscoroutinefunction
from typing import Any, Self

from returns.result import Failure

from webstages.handlers.clock import Deadline
from webstages.handlers.flights import Flight
from webstages.handlers.host_model import HostModel
from webstages.handlers.memory_cache import MemoryCache
from webstages.handlers.services import Services
from webstages.handlers.threads import in_thread
from webstages.pipeline import run
from webstages.policies import Code, Outcome, Problem
from webstages.stages import effects
from webstages.stages.model.chat import ask
from webstages.stages.model.summary import Summary
from webstages.stages.page import Page, Redirect

Handlers = dict[type, Callable[[Any], Any]]
_CACHE_EFFECTS = (effects.Recall, effects.Store, effects.Forget)
_audit_log = logging.getLogger("webstages.audit")


class Call:
    def __init__(self, services: Services, fresh: bool = False) -> None:
        self._services = services
        self._fresh = fresh
        self._deadline = Deadline(services.settings.timeout, services.clock)
        self._leading: set[str] = set()
        self._lifetime = Deadline(float("inf"), services.clock)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """After a cancellation or a bug, this stops the call's threads and frees its waiters."""
        self._deadline.cancel()
        self._lifetime.cancel()
        for key in self._leading:
            self._services.flights.land(key, None)

    def handlers(self) -> Handlers:
        cache = self._services.cache
        return {
            **self._network_handlers(self._deadline),
            effects.Recall: self._recall,
            effects.Store: lambda effect: cache.store(effect.key, effect.value),
            effects.Forget: lambda effect: cache.forget(effect.key),
            effects.Join: self._join,
            effects.Share: self._share,
            effects.Summarize: self._summarize,
            effects.Audit: lambda effect: _audit_log.info(
                "fetch %s: %s", effect.url, effect.outcome
            ),
            **self._services.custom,
        }

    def async_handlers(self) -> Handlers:
        """The same handlers, with each one that may block moved to a thread."""
        services = self._services
        quick = [effects.Share, effects.Audit]
        quick += _CACHE_EFFECTS if isinstance(services.cache, MemoryCache) else ()
        handlers = {
            kind: handle
            if kind in quick or iscoroutinefunction(handle)
            else partial(_off_loop, handle)
            for kind, handle in self.handlers().items()
        }
        handlers[effects.Join] = self._ajoin
        if isinstance(model := services.model, HostModel):
            handlers[effects.Summarize] = lambda e: model.aask(e.request, self._model_deadline)
        return handlers

    def _network_handlers(self, deadline: Deadline) -> Handlers:
        services = self._services
        return {
            effects.Resolve: lambda effect: services.resolve(effect, deadline),
            effects.Get: lambda effect: services.get(effect, deadline),
            effects.Send: lambda effect: services.send(effect, deadline),
            effects.Pause: lambda effect: deadline.pause(effect.seconds),
        }

    @cached_property
    def _model_deadline(self) -> Deadline:
        return self._lifetime.within(self._services.settings.llm_timeout)

    def _summarize(self, effect: effects.Summarize) -> Outcome[Summary]:
        model, deadline = self._services.model, self._model_deadline
        if model is None:
            message = "No model is configured. The operator must give summarize or llm_url."
            return Failure(Problem(Code.SUMMARY_FAILED, message))
        if isinstance(model, HostModel):
            return model.ask(effect.request, deadline)
        return run(ask(model, effect.request), self._network_handlers(deadline))

    def _recall(self, effect: effects.Recall) -> Page | Redirect | None:
        return None if self._fresh else self._services.cache.recall(effect.key)

    def _join(self, effect: effects.Join) -> Outcome[Page] | None:
        # A leader on this very thread is a task of its event loop, which waiting would block.
        while (flight := self._board(effect.key)) and flight.thread != threading.get_ident():
            try:
                if (outcome := flight.landing.result(self._deadline.left())) is not None:
                    return outcome
            except TimeoutError:
                return self._waited_too_long()
        return None

    async def _ajoin(self, effect: effects.Join) -> Outcome[Page] | None:
        from asyncio import timeout, wrap_future

        while flight := self._board(effect.key):
            try:
                async with timeout(self._deadline.left()):
                    if (outcome := await wrap_future(flight.landing)) is not None:
                        return outcome
            except TimeoutError:
                return self._waited_too_long()
        return None

    def _board(self, key: str) -> Flight | None:
        if self._fresh:
            return None
        flight = self._services.flights.join(key)
        if flight is None:
            self._leading.add(key)
        return flight

    def _share(self, effect: effects.Share) -> None:
        if effect.key in self._leading:
            self._leading.remove(effect.key)
            self._services.flights.land(effect.key, effect.outcome)

    def _waited_too_long(self) -> Outcome[Page]:
        message = f"The page did not load within {self._deadline.seconds:g} seconds. Try again."
        return Failure(Problem(Code.TIMEOUT, message, retryable=True))


def _off_loop(handle: Callable[[Any], Any], effect: object) -> Awaitable[Any]:
    from asyncio import wrap_future

    return wrap_future(in_thread(handle, effect))
