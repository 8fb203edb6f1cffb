"""A cache that several machines share. An outage or a bad entry is a miss.

Each value expires by itself. A sorted set holds the order of use, and a hash each entry's size
and age. Whoever stores reads both in the same transaction, and evicts as the policy says.
"""

import hashlib
import json
import time
from functools import partial

from webstages.extras import needs_extra
from webstages.handlers.cache.entry_format import decode, encode
from webstages.handlers.cache.memory import MemoryCache, entry_for
from webstages.handlers.cache.redis_server import Node, RedisServer
from webstages.handlers.clock import Clock
from webstages.policies import Secret
from webstages.policies.cache import LIFETIME_SECONDS, MAX_BYTES, Entry, evictions
from webstages.stages.page import Page, Redirect

with needs_extra("redis"):
    import redis


class RedisCache:
    """What a site marks `private` or `no-store` stays in this process's memory."""

    def __init__(self, url: Secret, clock: Clock | None = None) -> None:
        self._server = RedisServer(url)
        self._private = MemoryCache(clock)

    def recall(self, key: str) -> Page | Redirect | None:
        if (held := self._private.recall(key)) is not None:
            return held
        data = self._server.attempt(partial(_touch_and_get, key))
        return decode(data) if data else None

    def store(self, key: str, value: Page | Redirect) -> None:
        if value.is_private:
            self.forget(key)
            self._private.store(key, value)
        elif (entry := entry_for(key, value, time.time())).size > MAX_BYTES:
            self.forget(key)
        else:
            self._private.forget(key)
            self._server.attempt(partial(_store, entry, encode(value)))

    def forget(self, key: str) -> None:
        self._private.forget(key)
        self._server.attempt(lambda node: _drop([_name(key, node)], node))

    def close(self) -> None:
        self._private.close()
        self._server.close()


def _touch_and_get(key: str, node: Node) -> bytes | None:
    name, (order, _) = _name(key, node), _index(node)
    batch = node.client.pipeline().zadd(order, {name: time.time()}, xx=True).get(name)
    data: bytes | None = batch.execute()[1]
    return data


def _store(entry: Entry, data: bytes, node: Node) -> None:
    name, (order, entries) = _name(entry.key, node), _index(node)
    batch = node.client.pipeline()
    batch.set(name, data, ex=LIFETIME_SECONDS)
    batch.zadd(order, {name: entry.stored_at})
    batch.hset(entries, name, json.dumps([entry.size, entry.stored_at, entry.is_redirect]))
    batch.expire(order, LIFETIME_SECONDS).expire(entries, LIFETIME_SECONDS)
    try:
        *_, names, facts = batch.zrange(order, 0, -1).hgetall(entries).execute()
    except redis.ResponseError as error:
        if "WRONGTYPE" in str(error):  # The index is damaged: what it cannot count must not stay.
            node.client.delete(order, entries, name)
        raise
    _drop(evictions([_entry(each, facts.get(each)) for each in names], entry.stored_at), node)


def _drop(names: list[str], node: Node) -> None:
    if names:
        order, entries = _index(node)
        batch = node.client.pipeline().zrem(order, *names).hdel(entries, *names)
        batch.delete(*(node.prefix + name.removeprefix(node.prefix) for name in names)).execute()


def _index(node: Node) -> tuple[str, str]:
    return f"{node.prefix}order", f"{node.prefix}entries"


def _name(key: str, node: Node) -> str:
    return node.prefix + hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()


def _entry(name: bytes, facts: bytes | None) -> Entry:
    key = name.decode(errors="replace")
    try:
        size, stored_at, is_redirect = json.loads(facts or b"")
        return Entry(key, int(size), float(stored_at), bool(is_redirect))
    except (ValueError, TypeError, OverflowError):
        return Entry(key, 0, float("-inf"))
