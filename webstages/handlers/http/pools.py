"""urllib3's connection pools, made to dial only what they are told and to meter what they read.

The pools keep the host's name, so SNI, the `Host` header and the certificate check all use it.
"""

import socket
import ssl
import time
from collections.abc import Callable
from contextlib import ExitStack
from contextvars import ContextVar
from typing import Any

import urllib3
from attrs import define
from urllib3.connection import HTTPConnection, HTTPSConnection

from webstages.handlers.cancelling import cut_on_cancel
from webstages.handlers.clock import Deadline
from webstages.handlers.http.idle import KeptConnections
from webstages.handlers.http.metering import Meter, MeteredResponse

_POOLS = 32
_KEPT_PER_POOL = 16


@define
class Attempt:
    """One try at a request. urllib3 passes nothing down to its connections, so this is ambient."""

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
            twin = self._until_connected.enter_context(sock.dup())  # TLS takes `sock` over.
            self._until_connected.enter_context(cut_on_cancel(twin, attempt.deadline))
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
        """A name's answer may change, and a request may be closed to `allow_networks`."""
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
