"""A cache that several machines share. An outage or a bad entry is a miss.

Each value expires by itself. A sorted set holds the order of use, and a hash each entry's size
and age. Whoever stores reads both in the same transaction, and evicts as the policy says.
"""

import hashlib
import json
import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar

from webstages.extras import needs_extra
from webstages.handlers.cache_format import VERSION, decode, encode
from webstages.handlers.memory_cache import entry_for
from webstages.policies import Secret
from webstages.policies.cache import LIFETIME_SECONDS, MAX_BYTES, Entry, evictions
from webstages.stages.page import Page, Redirect

with needs_extra("redis"):
    import redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry

T = TypeVar("T")
PREFIX = f"webstages:v{VERSION}:"
_ORDER, _ENTRIES = f"{PREFIX}order", f"{PREFIX}entries"
_WAIT_SECONDS = 0.5
_REST_SECONDS = 5.0  # A server that timed out is left alone this long, so it cannot slow each call.
_log = logging.getLogger("webstages.cache")


class RedisCache:
    def __init__(self, url: Secret) -> None:
        try:
            self._redis: Any = redis.Redis.from_url(
                url.reveal(),
                socket_timeout=_WAIT_SECONDS,
                socket_connect_timeout=_WAIT_SECONDS,
                retry=Retry(NoBackoff(), 0),
            )
        except ValueError:
            raise ValueError("The setting cache_url must be a valid Redis URL.") from None
        self._rests_until = 0.0
        self._is_failing = False

    def recall(self, key: str) -> Page | Redirect | None:
        name = _name(key)
        touch_and_get = self._redis.pipeline().zadd(_ORDER, {name: time.time()}, xx=True).get(name)
        replies = self._attempt(touch_and_get.execute)
        return decode(replies[1]) if replies and replies[1] else None

    def store(self, key: str, value: Page | Redirect) -> None:
        entry = entry_for(_name(key), value, time.time())
        if entry.size > MAX_BYTES:
            self.forget(key)
        else:
            self._attempt(lambda: self._store(entry, encode(value)))

    def forget(self, key: str) -> None:
        self._attempt(lambda: self._drop([_name(key)]))

    def close(self) -> None:
        self._redis.close()

    def _store(self, entry: Entry, data: bytes) -> None:
        batch = self._redis.pipeline()
        batch.set(entry.key, data, ex=LIFETIME_SECONDS)
        batch.zadd(_ORDER, {entry.key: entry.stored_at})
        batch.hset(
            _ENTRIES, entry.key, json.dumps([entry.size, entry.stored_at, entry.is_redirect])
        )
        batch.expire(_ORDER, LIFETIME_SECONDS).expire(_ENTRIES, LIFETIME_SECONDS)
        try:
            *_, order, facts = batch.zrange(_ORDER, 0, -1).hgetall(_ENTRIES).execute()
        except redis.ResponseError:  # The index is damaged: what it cannot count must not stay.
            self._redis.delete(_ORDER, _ENTRIES, entry.key)
            raise
        self._drop(evictions([_entry(name, facts.get(name)) for name in order], entry.stored_at))

    def _drop(self, names: list[str]) -> None:
        if names:
            batch = self._redis.pipeline().zrem(_ORDER, *names).hdel(_ENTRIES, *names)
            batch.delete(*(PREFIX + name.removeprefix(PREFIX) for name in names)).execute()

    def _attempt(self, work: Callable[[], T]) -> T | None:
        if time.monotonic() < self._rests_until:
            return None
        try:
            result = work()
        except (redis.RedisError, OSError) as error:
            if isinstance(error, redis.TimeoutError):
                self._rests_until = time.monotonic() + _REST_SECONDS
            if not self._is_failing:
                _log.warning("The shared cache failed (%s) and is passed by.", type(error).__name__)
            self._is_failing = True
            return None
        self._is_failing = False
        return result


def _name(key: str) -> str:
    return PREFIX + hashlib.sha256(key.encode()).hexdigest()


def _entry(name: bytes, facts: bytes | None) -> Entry:
    key = name.decode(errors="replace")
    try:
        size, stored_at, is_redirect = json.loads(facts or b"")
        return Entry(key, int(size), float(stored_at), bool(is_redirect))
    except (ValueError, TypeError, OverflowError):
        return Entry(key, 0, float("-inf"))
