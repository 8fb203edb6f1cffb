"""Waits that end the moment their call is cancelled."""

import socket
import threading
from collections.abc import Collection, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

from webstages.handlers.clock import Deadline

# Not every system wakes a wait on a socket that is shut down, and a host's clock may jump.
POLL_SECONDS = 0.2


def next_wait(deadline: Deadline) -> float:
    return min(deadline.left(), POLL_SECONDS)


@contextmanager
def cut_on_cancel(sock: socket.socket, deadline: Deadline) -> Iterator[None]:
    """A cancel shuts the socket down, and the block then raises `TimeoutError`: to a reader, the
    cut looks like the end of the body. After the block, another call may own the socket."""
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
    finally:
        with lock:
            is_inside = False
        if was_cut:
            raise TimeoutError


def wait_for_any(futures: Collection[Future[Any]], deadline: Deadline, seconds: float) -> None:
    """Returns when one is done, or after `seconds`. Raises `TimeoutError` at the deadline."""
    woken = threading.Event()
    for future in futures:
        future.add_done_callback(lambda _: woken.set())
    with deadline.on_cancel(woken.set):
        woken.wait(min(deadline.left(), seconds, threading.TIMEOUT_MAX))
    deadline.left()
