"""Every read from a socket is held to the call's deadline, and counted.

urllib3's own timeouts start again with each byte, so a server that drips never meets them.
"""

import http.client
import io
import re
import socket
from collections.abc import Iterator
from typing import Any

from webstages.handlers.cancelling import cut_on_cancel, next_wait
from webstages.handlers.clock import Deadline
from webstages.handlers.http.head import Fields, framing, header_fields
from webstages.policies import Code, Problem
from webstages.policies.limits import KB, MAX_RESPONSE_BYTES, MB, too_large

_MAX_HEAD_BYTES = 256 * KB  # As in Chromium.
_FRAMING_BYTES = 2 * MB  # For headers and chunk sizes, on top of the body.
_MAX_INTERIM_REPLIES = 100
_INTERIM = re.compile(rb"\S++\s++1(?!01)\d\d\b")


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
            self._sock.settimeout(next_wait(self.deadline))
            try:
                with cut_on_cancel(self._sock, self.deadline):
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
            lines = self._head_lines()
            status_line = next(lines, b"")
            if not status_line.startswith(b"HTTP/"):
                raise http.client.BadStatusLine("not HTTP")
            fields = header_fields(lines)
            if not _INTERIM.match(status_line):
                return self._begin_with(status_line, fields)
        raise http.client.HTTPException("too many interim replies")

    def _head_lines(self) -> Iterator[bytes]:
        room = _MAX_HEAD_BYTES
        while line := self.fp.readline(room + 1):
            room -= len(line)
            if room < 0:
                message = (
                    f"The response is too large: its headers are over {_MAX_HEAD_BYTES // KB} KB."
                )
                raise Fault(Problem(Code.TOO_LARGE, f"{message} Look for another source."))
            yield line

    def _begin_with(self, status_line: bytes, fields: Fields) -> None:
        body, self.fp = self.fp, io.BufferedReader(io.BytesIO(status_line + framing(fields)))
        try:
            super().begin()
        finally:
            self.fp = body
        self.headers = self.msg = http.client.HTTPMessage()
        for name, value in fields:
            self.headers.set_raw(name, value)
