"""Time, and the deadline that bounds every wait of one call."""

import time
from typing import Protocol


class Clock(Protocol):
    def now(self) -> float: ...
    def sleep(self, seconds: float) -> None: ...


class SystemClock:
    now = staticmethod(time.monotonic)
    sleep = staticmethod(time.sleep)


class Deadline:
    def __init__(self, seconds: float, clock: Clock, parent: "Deadline | None" = None) -> None:
        self.seconds = seconds
        self._clock = clock
        self._parent = parent
        self._end = clock.now() + seconds

    def left(self) -> float:
        """The seconds that remain. Raises `TimeoutError` when none do."""
        left = self._end - self._clock.now()
        if left <= 0:
            raise TimeoutError
        return min(left, self._parent.left()) if self._parent else left

    def within(self, seconds: float) -> "Deadline":
        return Deadline(seconds, self._clock, self)

    def cancel(self) -> None:
        """End it now, for a thread that is still at work for a call that is over."""
        self._end = float("-inf")

    def pause(self, seconds: float) -> bool:
        """Wait, unless that would use up the time."""
        fits = seconds < self._end - self._clock.now()
        if fits:
            self._clock.sleep(seconds)
        return fits
