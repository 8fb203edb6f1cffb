"""Entries in Redis, which several machines share. An outage is a miss.

Each value expires by itself. A sorted set holds the order of use, and a hash each entry's size
and age. Whoever stores reads both in the same transaction, and evicts as the policy says.
"""

import json
import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from webstages.extras import needs_extra
from webstages.handlers.cache.shared import VERSION
from webstages.policies import Secret
from webstages.policies.cache import LIFETIME_SECONDS, Entry, evictions

with needs_extra("redis"):
    import redis
    from redis.backoff import NoBackoff
    from redis.connection import parse_url
    from redis.exceptions import ClusterCrossSlotError, MovedError
    from redis.retry import Retry

T = TypeVar("T")
PREFIX = f"webstages:v{VERSION}:"
_CLUSTER_PREFIX = f"{{webstages}}:v{VERSION}:"
_WAIT_SECONDS = 0.5
_SKIP_SECONDS = 5.0  # A server that timed out is left alone this long, so it cannot slow each call.
_MAX_MOVES = 3
_BAD_URL = (
    "The setting cache_url must be a valid Redis URL, with only options that redis-py knows. "
    "For TLS, and for the ssl_ options, write rediss:// and leave ssl=true out."
)
_log = logging.getLogger("webstages.cache")


class Node(NamedTuple):
    """A client, and the prefix of our keys there."""

    client: Any
    prefix: str


class RedisStore:
    """A `ByteStore` on one server, or a cluster's node that holds our keys. Building it dials
    nothing. A cluster runs a transaction only within one slot, so a hash tag puts all in one."""

    def __init__(self, url: Secret) -> None:
        try:
            self._options = _options(url)
            self._named = _client(self._options)
            pool = self._named.connection_pool
            pool.connection_class(**pool.connection_kwargs)  # redis-py would wait for first use.
        except (ValueError, TypeError, AttributeError, redis.RedisError):
            raise ValueError(_BAD_URL) from None
        self._node = Node(self._named, PREFIX)
        self._others: dict[tuple[str, int], Any] = {}
        self._skipped_until = 0.0
        self._is_failing = False

    def get(self, name: str) -> tuple[bytes, float | None] | None:
        return self._attempt(partial(_touch_and_get, name))

    def put(self, entry: Entry, data: bytes) -> None:
        self._attempt(partial(_store, entry, data))

    def delete(self, name: str) -> None:
        self._attempt(lambda node: _drop([node.prefix + name], node))

    def _attempt(self, work: Callable[[Node], T]) -> T | None:
        """The result of `work` on the server, or None if it fails."""
        if time.monotonic() < self._skipped_until:
            return None
        try:
            result = self._following_moves(work)
        except (redis.RedisError, OSError) as error:
            if isinstance(error, redis.TimeoutError):
                self._skipped_until = time.monotonic() + _SKIP_SECONDS
            if not self._is_failing:
                _log.warning("The shared cache failed (%s) and is passed by.", type(error).__name__)
            self._is_failing = True
            self._node = Node(self._named, self._node.prefix)  # It will know of a failover.
            return None
        self._is_failing = False
        return result

    def close(self) -> None:
        for client in (self._named, *self._others.copy().values()):
            client.connection_pool.disconnect()

    def _following_moves(self, work: Callable[[Node], T]) -> T:
        for _ in range(_MAX_MOVES):
            node = self._node
            try:
                return work(node)
            except ClusterCrossSlotError:
                self._node = Node(node.client, _CLUSTER_PREFIX)
            except MovedError as moved:
                client = self._owner(moved) if node.prefix == _CLUSTER_PREFIX else node.client
                self._node = Node(client, _CLUSTER_PREFIX)
        return work(self._node)

    def _owner(self, moved: MovedError) -> Any:
        host, port = moved.host or self._options.get("host", "localhost"), moved.port
        if "path" in self._options:  # Other nodes are out of a Unix socket's reach.
            raise moved
        if (host, port) not in self._others:
            self._others[host, port] = _client(self._options | {"host": host, "port": port})
        return self._others[host, port]


def _options(url: Secret) -> dict[str, Any]:
    waits = {"socket_timeout": _WAIT_SECONDS, "socket_connect_timeout": _WAIT_SECONDS}
    options: dict[str, Any] = waits | parse_url(url.reveal())  # type: ignore[no-untyped-call]
    if "retry" in options or not all(0 < options[name] < float("inf") for name in waits):
        raise ValueError
    # A URL that the host shares with its other clients may ask for text. Entries are bytes.
    ours = {"decode_responses": False, "encoding": "utf-8", "retry": Retry(NoBackoff(), 0)}
    return options | ours


def _client(options: dict[str, Any]) -> Any:
    return redis.Redis(connection_pool=redis.ConnectionPool(**options))


def _touch_and_get(name: str, node: Node) -> tuple[bytes, float | None] | None:
    """An entry and its age. That comes from its time to live, so clients' clocks need not agree."""
    name, (order, _) = node.prefix + name, _index(node)
    batch = node.client.pipeline().zadd(order, {name: time.time()}, xx=True)
    _, data, milliseconds = batch.get(name).pttl(name).execute()
    age = LIFETIME_SECONDS - milliseconds / 1000 if milliseconds >= 0 else None
    return (data, age) if data else None


def _store(entry: Entry, data: bytes, node: Node) -> None:
    name, (order, entries) = node.prefix + entry.key, _index(node)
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


def _entry(name: bytes, facts: bytes | None) -> Entry:
    key = name.decode(errors="replace")
    try:
        size, stored_at, is_redirect = json.loads(facts or b"")
        return Entry(key, int(size), float(stored_at), bool(is_redirect))
    except (ValueError, TypeError, OverflowError):
        return Entry(key, 0, float("-inf"))
