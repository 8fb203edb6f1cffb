"""Every read from a socket is held to the call's deadline, and counted.

urllib3's own timeouts start again with each byte, so a server that drips never meets them.
"""

import http.client
import io
import socket
from typing import Any

from webstages.handlers.clock import Deadline
from webstages.policies import Problem
from webstages.policies.limits import MAX_RESPONSE_BYTES, MB, too_large

_POLL_SECONDS = 0.2  # How soon a cancelled call lets go of its socket.
_FRAMING_BYTES = 2 * MB  # For headers and chunk sizes, on top of the body.
_MAX_INTERIM_REPLIES = 100


class Fault(Exception):
    """Carries a `Problem` out through urllib3, which would wrap an `OSError`."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class Meter(io.RawIOBase):
    def __init__(self, sock: socket.socket, deadline: Deadline, max_bytes: int) -> None:
        self.deadline = deadline
        self.bytes_read = 0
        self._sock = sock
        self._max_bytes = max_bytes
        # http.client closes the socket early for a last reply, and counts on a file to hold it.
        self._hold = sock.makefile("rb", buffering=0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            self._sock.settimeout(min(self.deadline.left(), _POLL_SECONDS))
            try:
                count = self._sock.recv_into(buffer)
            except TimeoutError:
                continue
            self.bytes_read += count
            if self.bytes_read > self._max_bytes + _FRAMING_BYTES:
                raise Fault(too_large(self._max_bytes))
            return count

    def close(self) -> None:
        self._hold.close()
        super().close()


class MeteredResponse(http.client.HTTPResponse):
    def __init__(
        self,
        sock: socket.socket,
        *arguments: Any,
        deadline: Deadline,
        max_bytes: int = MAX_RESPONSE_BYTES,
        **options: Any,
    ) -> None:
        super().__init__(sock, *arguments, **options)
        self.fp.close()
        self.meter = Meter(sock, deadline, max_bytes)
        self.fp = io.BufferedReader(self.meter)

    def begin(self) -> None:
        """http.client takes `103 Early Hints` for the reply, and leaves the page to the next
        request on the connection."""
        for _ in range(_MAX_INTERIM_REPLIES):
            super().begin()
            if not 102 <= self.status < 200:
                return
            self.headers = self.msg = None  # type: ignore[assignment]
        raise http.client.HTTPException("too many interim replies")
