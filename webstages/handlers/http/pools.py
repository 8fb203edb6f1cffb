"""urllib3's connection pools, made to dial only what they are told and to meter what they read.

The pools keep the host's name, so SNI, the `Host` header and the certificate check all use it.
"""

import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from contextvars import ContextVar
from queue import LifoQueue
from typing import Any

import urllib3
from attrs import define
from urllib3.connection import HTTPConnection, HTTPSConnection

from webstages.handlers.clock import Deadline, cut_on_cancel
from webstages.handlers.http.metering import Meter, MeteredResponse
from webstages.handlers.per_process import PerProcess
from webstages.handlers.threads import start_thread

IDLE_SECONDS = 30.0
LIFE_SECONDS = 600.0
_SWEEP_SECONDS = 1.0
_POOLS = 32
_KEPT_PER_POOL = 16


class _IdleConnections:
    """Closes expired connections, on one thread that ends once none is kept. A router may forget a
    quiet one without a word, and a busy one would stay with an address that its name has left."""

    def __init__(self) -> None:
        self._lock = threading.RLock()  # The collector may empty a pool at any moment.
        self._due: dict[_Connection, float] = {}
        self._is_watched = False

    def keep(self, connection: "_Connection") -> None:
        with self._lock:
            due = min(time.monotonic() + IDLE_SECONDS, connection.opened_at + LIFE_SECONDS)
            self._due[connection] = due
            if not self._is_watched:
                start_thread(self._watch)
                self._is_watched = True

    def take(self, connection: "_Connection") -> None:
        with self._lock:
            if self._due.pop(connection, 0.0) <= time.monotonic():
                connection.close()

    def _watch(self) -> None:
        while True:
            time.sleep(_SWEEP_SECONDS)
            with self._lock:
                now = time.monotonic()
                for connection, due in self._due.copy().items():
                    if due <= now:
                        self.take(connection)
                if not self._due:
                    self._is_watched = False
                    return


_idle = PerProcess(_IdleConnections)


class KeptConnections(LifoQueue["_Connection | None"]):
    """A pool's queue. An expired connection is closed in place, and dials anew when it is used."""

    def _put(self, item: "_Connection | None") -> None:
        if item and not item.is_closed:
            _idle.get().keep(item)
        super()._put(item)

    def _get(self) -> "_Connection | None":
        if item := super()._get():
            _idle.get().take(item)
        return item


@define
class Attempt:
    """One try at a request. It travels in `ATTEMPT`, as urllib3 hands its connections nothing."""

    connect: Callable[[], socket.socket]
    deadline: Deadline
    max_bytes: int
    private_addresses: frozenset[str] = frozenset()
    has_dialled: bool = False
    meter: Meter | None = None

    @property
    def met_stale_connection(self) -> bool:
        return not self.has_dialled and not (self.meter and self.meter.bytes_read)


ATTEMPT: ContextVar[Attempt] = ContextVar("attempt")


class _Connection(HTTPConnection):
    opened_at = 0.0
    private_addresses: frozenset[str] = frozenset()
    """Those that it may lead to."""

    def connect(self) -> None:
        with ExitStack() as self._until_connected:
            super().connect()

    def _new_conn(self) -> socket.socket:
        # A private hook: urllib3 is held below 3, and a test shows that this is what dials.
        attempt = ATTEMPT.get()
        attempt.has_dialled = True
        sock = attempt.connect()
        self.opened_at, self.private_addresses = time.monotonic(), attempt.private_addresses
        try:
            sock.settimeout(attempt.deadline.left())  # It bounds the whole TLS handshake.
            duplicate = self._until_connected.enter_context(sock.dup())  # TLS takes `sock` over.
            self._until_connected.enter_context(cut_on_cancel(duplicate, attempt.deadline))
        except BaseException:
            sock.close()
            raise
        return sock

    def send(self, data: Any) -> None:
        if self.sock is None:
            self.connect()
        deadline = ATTEMPT.get().deadline
        self.sock.settimeout(deadline.left())
        with cut_on_cancel(self.sock, deadline):
            super().send(data)

    def response_class(self, sock: socket.socket, *arguments: Any, **options: Any) -> Any:  # type: ignore[override]
        attempt = ATTEMPT.get()
        response = MeteredResponse(
            sock, *arguments, deadline=attempt.deadline, max_bytes=attempt.max_bytes, **options
        )
        attempt.meter = response.meter
        return response


class _TlsConnection(_Connection, HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Connection
    QueueCls: Any = KeptConnections

    def _get_conn(self, timeout: float | None = None) -> Any:
        """A kept connection, closed first if it leads to a private address that this request may
        not reach: a name's answer may change, and a request may be closed to `allow_networks`."""
        connection: Any = super()._get_conn(timeout)
        if not connection.private_addresses <= ATTEMPT.get().private_addresses:
            connection.close()
        return connection


class _TlsPool(_Pool, urllib3.HTTPSConnectionPool):
    ConnectionCls = _TlsConnection


def pool_manager(context: ssl.SSLContext) -> urllib3.PoolManager:
    manager = urllib3.PoolManager(_POOLS, ssl_context=context, maxsize=_KEPT_PER_POOL)
    manager.pool_classes_by_scheme = {"http": _Pool, "https": _TlsPool}
    return manager
