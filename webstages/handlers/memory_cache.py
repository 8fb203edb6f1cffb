"""The cache of one process."""

import threading
from typing import Protocol

from webstages.handlers.clock import Clock
from webstages.policies.cache import Entry, evictions, is_live
from webstages.stages.page import Page, Redirect


class Cache(Protocol):
    def recall(self, key: str) -> Page | Redirect | None: ...
    def store(self, key: str, value: Page | Redirect) -> None: ...
    def forget(self, key: str) -> None: ...
    def close(self) -> None: ...


def entry_for(key: str, value: Page | Redirect, now: float) -> Entry:
    if isinstance(value, Redirect):
        return Entry(key, len(value.location), now, is_redirect=True)
    document = value.document
    size = len(document.markdown.encode()) + sum(map(len, document.anchors))
    return Entry(key, size, now)


class MemoryCache:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._held: dict[str, tuple[Entry, Page | Redirect]] = {}  # Least recently used first.

    def recall(self, key: str) -> Page | Redirect | None:
        with self._lock:
            held = self._held.pop(key, None)
            if held is None or not is_live(held[0], self._clock.now()):
                return None
            self._held[key] = held
            return held[1]

    def store(self, key: str, value: Page | Redirect) -> None:
        stored = entry_for(key, value, self._clock.now())
        with self._lock:
            self._held.pop(key, None)
            self._held[key] = (stored, value)
            for old in evictions([entry for entry, _ in self._held.values()], stored.stored_at):
                del self._held[old]

    def forget(self, key: str) -> None:
        with self._lock:
            self._held.pop(key, None)

    def close(self) -> None:
        with self._lock:
            self._held.clear()
