"""Time, the deadline that bounds every wait of one call, and waits that a cancel ends."""

import socket
import threading
import time
from collections.abc import Awaitable, Callable, Collection, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any, Protocol

# Not every system wakes a wait on a socket that is shut down, and a host's clock may jump.
# On Windows, Ctrl-C wakes no wait at all.
POLL_SECONDS = 0.2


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
        """The seconds that remain, negative once it has passed. It never raises."""
        end, outer = self._end, self._parent
        while outer:  # Every checkpoint comes here, so the clock is read only once.
            if outer._end < end:
                end = outer._end
            outer = outer._parent
        return end - self._clock.now()

    def within(self, seconds: float) -> "Deadline":
        """A deadline that ends after `seconds`, or with this one if that is sooner."""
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


def next_wait(deadline: Deadline) -> float:
    return min(deadline.left(), POLL_SECONDS)


@contextmanager
def cut_on_cancel(sock: socket.socket, deadline: Deadline) -> Iterator[None]:
    """Shut the socket down if the call is cancelled inside the block, and raise `TimeoutError`: to
    a reader, the cut looks like the end of the body. Afterwards another call may own it."""
    lock = threading.RLock()  # The collector may end an abandoned call on this very thread.
    is_inside, was_cut = True, False

    def cut() -> None:
        nonlocal was_cut
        with lock, suppress(OSError):
            if is_inside:
                was_cut = True
                socket.socket.shutdown(sock, socket.SHUT_RDWR)  # TLS's own is not thread-safe.

    try:
        with deadline.on_cancel(cut):
            deadline.left()
            yield
    except Exception:  # Any other, such as an interrupt, must pass as it is.
        if not was_cut:
            raise
    finally:
        with lock:
            is_inside = False
    if was_cut:
        raise TimeoutError


def wait_for_any(
    futures: Collection[Future[Any]], deadline: Deadline, seconds: float, grace: float = 0.0
) -> None:
    """Wait until one is done, but for at most `seconds`, and `grace` past the deadline.

    It waits in short steps, between which an interrupt is seen.
    """
    woken = threading.Event()
    for future in futures:
        future.add_done_callback(lambda _: woken.set())
    with deadline.on_cancel(woken.set):
        end = time.monotonic() + min(deadline.remaining() + grace, seconds)
        while (left := end - time.monotonic()) > 0 and not woken.wait(min(left, POLL_SECONDS)):
            pass
