"""A cache that processes share, over a store of bytes: Redis, or a SQLite file."""

import hashlib
import time
from typing import Protocol

from webstages.handlers.cache.entry_format import decode, encode
from webstages.handlers.cache.memory import MemoryCache, fitted, with_age
from webstages.handlers.clock import Clock
from webstages.policies.cache import MAX_BYTES, Entry
from webstages.stages.page import Page, Redirect


class ByteStore(Protocol):
    """Holds encoded entries within the policy's bounds. If it fails, it does nothing."""

    def get(self, name: str, /) -> tuple[bytes, float | None] | None:
        """An entry, and its age in seconds if that is known."""

    def put(self, entry: Entry, data: bytes, /) -> None: ...
    def delete(self, name: str, /) -> None: ...
    def close(self) -> None: ...


class SharedCache:
    """What a site marks `private` or `no-store` stays in this process's memory."""

    def __init__(self, store: ByteStore, clock: Clock | None = None) -> None:
        self._store = store
        self._private = MemoryCache(clock)

    def recall(self, key: str) -> Page | Redirect | None:
        if (held := self._private.recall(key)) is not None:
            return held
        found = self._store.get(_name(key))
        return with_age(decode(found[0]), found[1]) if found else None

    def store(self, key: str, value: Page | Redirect) -> None:
        entry, value = fitted(_name(key), value, time.time())
        if value.is_private:
            self.forget(key)
            self._private.store(key, value)
        elif entry.size > MAX_BYTES:
            self.forget(key)
        else:
            self._private.forget(key)
            self._store.put(entry, encode(value))

    def forget(self, key: str) -> None:
        self._private.forget(key)
        self._store.delete(_name(key))

    def close(self) -> None:
        self._private.close()
        self._store.close()


def _name(key: str) -> str:
    return hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()
