"""Time, and the deadline that bounds every wait of one call."""

import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Protocol


class Clock(Protocol):
    """Tells seconds from any fixed moment. `sleep` may be async."""

    def now(self) -> float: ...
    def sleep(self, seconds: float, /) -> Awaitable[None] | None: ...


class SystemClock:
    """The built-in clock."""

    now = staticmethod(time.monotonic)
    sleep = staticmethod(time.sleep)


class Deadline:
    """When a call's work must end. It ends early if the call is cancelled."""

    def __init__(self, seconds: float, clock: Clock, parent: "Deadline | None" = None) -> None:
        self.seconds = seconds
        self._clock = clock
        self._parent = parent
        self._end = clock.now() + seconds
        self._stops: set[Callable[[], object]] = set()

    def left(self) -> float:
        """The seconds that remain. Raises `TimeoutError` when none do."""
        left = self.remaining()
        if left <= 0:
            raise TimeoutError
        return left

    def remaining(self) -> float:
        """As `left`, but negative once it has passed."""
        end, outer = self._end, self._parent
        while outer:  # Every checkpoint comes here, so the clock is read only once.
            if outer._end < end:
                end = outer._end
            outer = outer._parent
        return end - self._clock.now()

    def within(self, seconds: float) -> "Deadline":
        """One that ends after `seconds`, or with this one."""
        return Deadline(seconds, self._clock, self)

    def cancel(self) -> None:
        """End it now, for a thread that is still at work for a call that is over."""
        self._end = float("-inf")
        for stop in self._stops.copy():
            stop()

    @contextmanager
    def on_cancel(self, stop: Callable[[], object]) -> Iterator[None]:
        """Have the cancelling thread call `stop`, to wake a wait. Ask `left` inside the block."""
        chain: list[Deadline] = [self]
        while chain[-1]._parent:
            chain.append(chain[-1]._parent)
        for deadline in chain:
            deadline._stops.add(stop)
        try:
            yield
        finally:
            for deadline in chain:
                deadline._stops.discard(stop)
