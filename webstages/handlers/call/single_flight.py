"""Concurrent calls for one URL make one download: the first leads, and the others wait for it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple
from weakref import WeakValueDictionary

from webstages.handlers.call.waiting import Wait, Waiter
from webstages.handlers.clock import Deadline
from webstages.handlers.threads import uncancellable_future
from webstages.pipeline import Program
from webstages.policies import Outcome
from webstages.stages.effects import Share
from webstages.stages.page import Page

_WATCH_SECONDS = 0.5


class _Load(NamedTuple):
    result: Future[Share | None]
    """None if its leader gave up, in which case a waiter takes over."""
    thread: int
    is_alive: Callable[[], bool]
    """False once the leader's event loop has stopped, so that it cannot finish."""


class SingleFlight:
    def __init__(self) -> None:
        self._lock = threading.RLock()  # The collector may end an abandoned call at any moment.
        self._in_progress: dict[str, _Load] = {}
        self._outdated: WeakValueDictionary[int, set[str]] = WeakValueDictionary()

    def watch(self) -> set[str]:
        """A set that gains each key which is `outdate`d while its holder lives."""
        keys: set[str] = set()
        with self._lock:
            return self._outdated.setdefault(id(keys), keys)

    def outdate(self, key: str) -> None:
        """Let nobody join the load in progress for `key`, as a newer one begins."""
        with self._lock:
            self._in_progress.pop(key, None)
            for keys in self._outdated.values():
                keys.add(key)

    def join(self, key: str, own: _Load) -> _Load:
        """The load in progress for `key`. If that is `own`, the caller must `finish` it."""
        with self._lock:
            load = self._in_progress.get(key)
            if load is None or not load.is_alive():
                load = self._in_progress[key] = own
            return load

    def finish(self, key: str, load: _Load, shared: Share | None) -> None:
        with self._lock:
            if self._in_progress.get(key) is load:
                del self._in_progress[key]
        load.result.set_result(shared)


class Participant:
    """One call, or one branch of it, as it leads loads or waits for those of others."""

    def __init__(
        self, single_flight: SingleFlight, waiter: Waiter, parent: "Participant | None" = None
    ) -> None:
        self._single_flight = single_flight
        self._waiter = waiter
        self._parent = parent
        self._leading: dict[str, _Load] = {}

    def branch(self) -> "Participant":
        return Participant(self._single_flight, self._waiter, self)

    def join(self, key: str, deadline: Deadline) -> Program[Outcome[Page] | None]:
        waiter = self._waiter
        own = _Load(uncancellable_future(), waiter.thread, waiter.is_running)
        while (load := self._single_flight.join(key, own)) is not own:
            # A leader that waited could wait for itself, or for one who waits for it. And a leader
            # on the thread of a blocking call is a task of the loop that this call holds up.
            if self._leads() or (load.thread == waiter.thread and waiter.blocks):
                return None
            try:
                shared = yield from Wait(load.result, deadline.within(_WATCH_SECONDS))
            except TimeoutError:
                deadline.left()
            else:
                if shared is not None:
                    return shared.outcome  # type: ignore[no-any-return]
        self._leading[key] = own
        return None

    def share(self, effect: Share) -> None:
        if load := self._leading.pop(effect.key, None):
            self._single_flight.finish(effect.key, load, effect)

    def leave(self) -> None:
        """Give up the loads that this call leads, which frees their waiters after a cancel."""
        while self._leading:
            self._single_flight.finish(*self._leading.popitem(), None)

    def _leads(self) -> bool:
        return bool(self._leading) or (self._parent is not None and self._parent._leads())
