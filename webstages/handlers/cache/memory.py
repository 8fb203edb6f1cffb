"""The cache of one process."""

import threading
from collections.abc import Awaitable
from typing import Protocol

from attrs import astuple, evolve

from webstages.handlers.clock import Clock, SystemClock
from webstages.policies.cache import MAX_BYTES, Entry, evictions, is_live
from webstages.stages.page import Page, Redirect, without_extras

_ITEM_BYTES = 100  # What an anchor, a link or a post costs in memory, beside its text.
_Held = Page | Redirect | None


class Cache(Protocol):
    """Where pages are kept. All but `close`, which is the host's to call, may be async.

    A page is stored with `age` None. `recall` may set it to the seconds since it was stored.
    """

    def recall(self, key: str, /) -> _Held | Awaitable[_Held]: ...
    def store(self, key: str, value: Page | Redirect, /) -> Awaitable[None] | None: ...
    def forget(self, key: str, /) -> Awaitable[None] | None: ...
    def close(self) -> None: ...


def entry_for(key: str, value: Page | Redirect, now: float) -> Entry:
    if isinstance(value, Redirect):
        return Entry(key, len(value.location), now, is_redirect=True)
    document = value.document
    links = (*document.links, *document.resources)
    texts = [
        document.markdown,
        document.left_out,
        *(post.author + post.date for post in document.posts),
        *document.anchors,
        *(link.url + link.text for link in links),
        *filter(None, (document.next_url, *astuple(document.metadata))),
    ]
    size = len("".join(texts).encode(errors="replace")) + len(value.file)
    items = len(document.anchors) + len(links) + len(document.posts)
    return Entry(key, size + _ITEM_BYTES * items, now)


def fitted(key: str, value: Page | Redirect, now: float) -> tuple[Entry, Page | Redirect]:
    """A value to store, with its entry. A page that is too large sheds its left-out text first."""
    entry = entry_for(key, value, now)
    if entry.size > MAX_BYTES and isinstance(value, Page) and value.document.checksum:
        value = evolve(value, document=without_extras(value.document))
        entry = entry_for(key, value, now)
    return entry, value


def with_age(value: _Held, seconds: float | None) -> _Held:
    """What was recalled, with its age if it is a page."""
    age = None if seconds is None else round(max(seconds, 0.0), 3)
    return evolve(value, age=age) if isinstance(value, Page) else value


class MemoryCache:
    """The built-in cache: 15 minutes, 64 pages and 8 MB."""

    def __init__(self, clock: Clock | None = None) -> None:
        self._clock = clock or SystemClock()
        self._lock = threading.Lock()
        self._held: dict[str, tuple[Entry, Page | Redirect]] = {}  # Least recently used first.

    def recall(self, key: str) -> Page | Redirect | None:
        with self._lock:
            held, now = self._held.pop(key, None), self._clock.now()
            if held is None or not is_live(held[0], now):
                return None
            self._held[key] = held
        return with_age(held[1], now - held[0].stored_at)

    def store(self, key: str, value: Page | Redirect) -> None:
        stored, value = fitted(key, value, self._clock.now())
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
