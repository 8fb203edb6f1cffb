"""urllib3's connection pools, made to dial only what they are told and to meter what they read.

The pools keep the host's name, so SNI, the `Host` header and the certificate check all use it.
"""

import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import urllib3
from attrs import define
from urllib3.connection import HTTPConnection, HTTPSConnection

from webstages.handlers.clock import Deadline
from webstages.handlers.metering import Meter, MeteredResponse

_POOLS = 32
_KEPT_PER_POOL = 16


@define
class Attempt:
    """One try at a request. urllib3 passes nothing down to its connections, so this is ambient."""

    connect: Callable[[], socket.socket]
    deadline: Deadline
    max_bytes: int
    has_dialled: bool = False
    meter: Meter | None = None

    @property
    def met_stale_connection(self) -> bool:
        return not self.has_dialled and not (self.meter and self.meter.bytes_read)


ATTEMPT: ContextVar[Attempt] = ContextVar("attempt")


class _Connection(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        # A private hook: urllib3 is held below 3, and a test shows that this is what dials.
        attempt = ATTEMPT.get()
        attempt.has_dialled = True
        sock = attempt.connect()
        try:
            sock.settimeout(attempt.deadline.left())  # It bounds the whole TLS handshake.
        except TimeoutError:
            sock.close()
            raise
        return sock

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


class _TlsPool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _TlsConnection


def tls_context() -> ssl.SSLContext:
    """Trusts the system's store and `SSL_CERT_FILE`. OpenSSL alone would read one or the other."""
    context = ssl.create_default_context()
    with suppress(OSError):
        context.load_verify_locations(ssl.get_default_verify_paths().openssl_cafile)
    return context


def pool_manager(context: ssl.SSLContext) -> urllib3.PoolManager:
    manager = urllib3.PoolManager(_POOLS, ssl_context=context, maxsize=_KEPT_PER_POOL)
    manager.pool_classes_by_scheme = {"http": _Pool, "https": _TlsPool}
    return manager
