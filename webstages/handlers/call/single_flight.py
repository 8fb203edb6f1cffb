"""The loads that are under way, so that concurrent calls for one URL make one download."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from webstages.handlers.call.waiting import Wait, Waiter
from webstages.handlers.clock import Deadline
from webstages.handlers.threads import uncancellable_future
from webstages.pipeline import Program
from webstages.policies import Outcome
from webstages.stages.effects import Share
from webstages.stages.page import Page

_WATCH_SECONDS = 0.5


class Flight(NamedTuple):
    landing: Future[Share | None]
    """None if its leader gave up, in which case a waiter takes over."""
    thread: int
    is_alive: Callable[[], bool]
    """False once the leader's event loop has stopped, so that it cannot land."""


class Flights:
    def __init__(self) -> None:
        self._lock = threading.RLock()  # The collector may end an abandoned call at any moment.
        self._under_way: dict[str, Flight] = {}

    def join(self, key: str, own: Flight) -> Flight:
        """The flight to wait for. If it is `own`, the caller leads it and must `land` it."""
        with self._lock:
            flight = self._under_way.get(key)
            if flight is None or not flight.is_alive():
                flight = self._under_way[key] = own
            return flight

    def land(self, key: str, flight: Flight, shared: Share | None) -> None:
        with self._lock:
            if self._under_way.get(key) is flight:
                del self._under_way[key]
        flight.landing.set_result(shared)


class Passenger:
    """The part that one call, or one branch of it, takes in flights."""

    def __init__(self, flights: Flights, waiter: Waiter, parent: "Passenger | None" = None) -> None:
        self._flights = flights
        self._waiter = waiter
        self._parent = parent
        self._leading: dict[str, Flight] = {}

    def branch(self) -> "Passenger":
        return Passenger(self._flights, self._waiter, self)

    def join(self, key: str, deadline: Deadline) -> Program[Outcome[Page] | None]:
        waiter = self._waiter
        own = Flight(uncancellable_future(), waiter.thread, waiter.is_running)
        while (flight := self._flights.join(key, own)) is not own:
            # A leader that waited could wait for itself, or for one who waits for it. And a leader
            # on the thread of a blocking call is a task of the loop that this call holds up.
            if self._leads() or (flight.thread == waiter.thread and waiter.blocks):
                return None
            try:
                shared = yield from Wait(flight.landing, deadline.within(_WATCH_SECONDS))
            except TimeoutError:
                deadline.left()
            else:
                if shared is not None:
                    return shared.outcome  # type: ignore[no-any-return]
        self._leading[key] = own
        return None

    def share(self, effect: Share) -> None:
        if flight := self._leading.pop(effect.key, None):
            self._flights.land(effect.key, flight, effect)

    def leave(self) -> None:
        """After a cancel or a bug, this frees those who wait."""
        while self._leading:
            self._flights.land(*self._leading.popitem(), None)

    def _leads(self) -> bool:
        return bool(self._leading) or (self._parent is not None and self._parent._leads())
