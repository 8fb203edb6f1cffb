"""Kept connections expire, also those of a `Web` that is never called again.

A router may forget a quiet connection without a word, and the next request on it then waits out
its whole timeout. A busy one would stay for ever with an address that the name has left.
"""

import threading
import time
from queue import LifoQueue
from typing import Protocol

from webstages.handlers.per_process import PerProcess
from webstages.handlers.threads import start_thread

IDLE_SECONDS = 30.0
LIFE_SECONDS = 600.0
_LOOK_SECONDS = 1.0


class Connection(Protocol):
    opened_at: float

    @property
    def is_closed(self) -> bool: ...
    def close(self) -> None: ...


class _Idle:
    """One thread for the process closes what is due. It ends once nothing is kept."""

    def __init__(self) -> None:
        self._lock = threading.RLock()  # The collector may empty a pool at any moment.
        self._due: dict[Connection, float] = {}
        self._is_watched = False

    def keep(self, connection: Connection) -> None:
        with self._lock:
            due = min(time.monotonic() + IDLE_SECONDS, connection.opened_at + LIFE_SECONDS)
            self._due[connection] = due
            if not self._is_watched:
                start_thread(self._watch)
                self._is_watched = True

    def take(self, connection: Connection) -> None:
        with self._lock:
            if self._due.pop(connection, 0.0) <= time.monotonic():
                connection.close()

    def _watch(self) -> None:
        while True:
            time.sleep(_LOOK_SECONDS)
            with self._lock:
                now = time.monotonic()
                for connection, due in self._due.copy().items():
                    if due <= now:
                        self.take(connection)
                if not self._due:
                    self._is_watched = False
                    return


_idle = PerProcess(_Idle)


class KeptConnections(LifoQueue[Connection | None]):
    """A pool's queue. An expired connection is closed in place, and dials anew when it is used."""

    def _put(self, item: Connection | None) -> None:
        if item and not item.is_closed:
            _idle.get().keep(item)
        super()._put(item)

    def _get(self) -> Connection | None:
        if item := super()._get():
            _idle.get().take(item)
        return item
