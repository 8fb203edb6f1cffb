"""A cache that processes share, over a store of bytes: Redis, or a SQLite file.

An entry is versioned JSON. A field may be added, with a default for the entries that lack it. Any
other change of shape takes a new version, and keeps a reader for the old one.
"""

import hashlib
import json
import time
from base64 import b64decode, b64encode
from typing import Protocol

from webstages.handlers.cache.memory import MemoryCache, fitted, with_age
from webstages.handlers.clock import Clock
from webstages.policies import normalize_url
from webstages.policies.cache import MAX_BYTES, Entry
from webstages.stages.page import Page, Redirect, document_from_json, document_to_json

VERSION = 1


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


def encode(value: Page | Redirect) -> bytes:
    fields: dict[str, object]
    if isinstance(value, Redirect):
        fields = {"kind": "redirect", "url": str(value.source), "location": value.location}
    else:
        fields = {"kind": "page", "url": str(value.url), **document_to_json(value.document)}
        fields |= {"file": b64encode(value.file).decode()} if value.file else {}
    return json.dumps({"version": VERSION, **fields}, ensure_ascii=False).encode(errors="replace")


def decode(data: bytes) -> Page | Redirect | None:
    """None for anything that `encode` would not have written."""
    try:
        stored = json.loads(data.decode())
        json.dumps(stored, ensure_ascii=False).encode()  # Refuses lone surrogates.
        if not isinstance(stored, dict) or stored.get("version") != VERSION:
            return None
        url = normalize_url(stored.get("url", "")).value_or(None)
        if url and stored.get("kind") == "redirect" and isinstance(stored["location"], str):
            return Redirect(source=url, location=stored["location"])
        is_page = stored.get("kind") == "page"
        file = b64decode(stored.get("file", ""), validate=True)
        return Page(url, document_from_json(stored), file=file) if url and is_page else None
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
