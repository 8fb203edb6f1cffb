"""The Redis that `cache_url` names: one server, or the node of a cluster that holds our keys.

A cluster runs a transaction only within one slot. There, a hash tag puts all our keys in one, and
the cache is small enough for that.
"""

import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar

from attrs import frozen

from webstages.extras import needs_extra
from webstages.handlers.cache.entry_format import VERSION
from webstages.policies import Secret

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
_REST_SECONDS = 5.0  # A server that timed out is left alone this long, so it cannot slow each call.
_MAX_MOVES = 3
_BAD_URL = (
    "The setting cache_url must be a valid Redis URL, with only options that redis-py knows. "
    "For TLS, and for the ssl_ options, write rediss:// and leave ssl=true out."
)
_log = logging.getLogger("webstages.cache")


@frozen
class Node:
    """A client, and the prefix of our keys there."""

    client: Any
    prefix: str


class RedisServer:
    """Building one checks the URL's options, and dials nothing."""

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
        self._rests_until = 0.0
        self._is_failing = False

    def attempt(self, work: Callable[[Node], T]) -> T | None:
        """None if it fails."""
        if time.monotonic() < self._rests_until:
            return None
        try:
            result = self._following_moves(work)
        except (redis.RedisError, OSError) as error:
            if isinstance(error, redis.TimeoutError):
                self._rests_until = time.monotonic() + _REST_SECONDS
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
                is_our_slot = node.prefix == _CLUSTER_PREFIX
                self._node = Node(
                    self._owner(moved) if is_our_slot else node.client, _CLUSTER_PREFIX
                )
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
