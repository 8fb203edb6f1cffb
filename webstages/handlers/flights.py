"""The loads that are under way, so that concurrent calls for one URL make one download."""

import threading
from concurrent.futures import Future
from typing import NamedTuple

from webstages.handlers.threads import uncancellable_future
from webstages.policies import Outcome
from webstages.stages.page import Page


class Flight(NamedTuple):
    landing: Future[Outcome[Page] | None]
    """None if its leader gave up, in which case a waiter takes over."""
    thread: int


class Flights:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._under_way: dict[str, Flight] = {}

    def join(self, key: str) -> Flight | None:
        """The flight to wait for, or None if the caller now leads one and must `land` it."""
        with self._lock:
            flight = self._under_way.get(key)
            if flight is None:
                self._under_way[key] = Flight(uncancellable_future(), threading.get_ident())
            return flight

    def land(self, key: str, outcome: Outcome[Page] | None) -> None:
        with self._lock:
            flight = self._under_way.pop(key)
        flight.landing.set_result(outcome)
