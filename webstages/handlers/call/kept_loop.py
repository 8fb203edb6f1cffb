"""One event loop for a `Web`'s life, on which sync calls run the host's async functions.

A kept async client belongs to the loop that first used it, so the loop must be kept too.
"""

import threading
import weakref
from collections.abc import Awaitable
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from webstages.handlers.threads import start_thread

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

T = TypeVar("T")


class KeptLoop:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loop: AbstractEventLoop | None = None

    def submit(self, awaitable: Awaitable[T]) -> Future[T]:
        import asyncio

        async def awaited() -> T:
            return await awaitable

        with self._lock:
            if self._loop is None:
                loop = self._loop = asyncio.new_event_loop()
                start_thread(partial(_serve, loop))
                self._stop = weakref.finalize(self, loop.call_soon_threadsafe, loop.stop)
                self._stop.atexit = False
            return asyncio.run_coroutine_threadsafe(awaited(), self._loop)

    def close(self) -> None:
        with self._lock:
            if self._loop is not None:
                self._loop = None
                self._stop()


def _serve(loop: "AbstractEventLoop") -> None:
    import asyncio

    with asyncio.Runner(loop_factory=lambda: loop):  # It cancels the tasks that are left.
        loop.run_forever()
