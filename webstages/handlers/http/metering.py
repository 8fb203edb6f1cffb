"""Reading a reply from its socket, whole or not at all: every read is held to the call's deadline
and to the limit on size.

urllib3's own timeouts start again with each byte, so a server that drips never meets them. And it
returns half a page, with no error, for a compressed stream that is cut, so that is inflated here.
"""

import http.client
import io
import re
import socket
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from urllib3 import BaseHTTPResponse

from webstages.handlers.clock import Deadline, cut_on_cancel, next_wait
from webstages.policies import Code, Problem
from webstages.policies.limits import KB, MAX_RESPONSE_BYTES, MB, too_large

_MAX_HEAD_BYTES = 256 * KB  # As in Chromium.
_FRAMING_BYTES = 2 * MB  # For headers and chunk sizes, on top of the body.
_MAX_INTERIM_REPLIES = 100
_INTERIM = re.compile(rb"\S++\s++1(?!01)\d\d\b")
Fields = list[tuple[str, str]]
_FIELD = re.compile(r"([\w!#$%&'*+.^`|~-]++):", re.ASCII)
_CHUNK_BYTES = 64 * 1024
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_GZIP_START = b"\x1f\x8b"
_COMPRESSED = ("gzip", "x-gzip", "deflate")
_NOT_OFFERED = ("br", "zstd", "compress", "x-compress", "dcb", "dcz")
_MAX_LAYERS = 5
_MAX_MEMBERS = 10_000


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
        """Read the final reply's head. http.client would take `103 Early Hints` for it, and leave
        the page to the next request on the connection."""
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


def header_fields(lines: Iterable[bytes]) -> Fields:
    """The headers up to the blank line, skipping malformed ones as a browser does. http.client
    would lose every header after such a line, and refuses more than 100."""
    fields: list[tuple[str, list[str]]] = []
    parts: list[str] = []
    for raw in lines:
        line = raw.decode("latin-1").rstrip("\r\n").replace("\r", " ").replace("\0", " ")
        if not line:
            return [(name, " ".join(parts).strip(" ")) for name, parts in fields]
        if line[0] not in " \t":  # Else it continues the line before.
            parts = []
            if field := _FIELD.match(line):
                fields.append((field[1], parts))
                line = line[field.end() :]
        parts.append(line.strip(" \t"))
    raise http.client.HTTPException("the headers were cut off")


def framing(fields: Fields) -> bytes:
    """The few headers from which http.client learns where the body ends, in their plain form."""
    lines = [
        f"Connection: {word}"
        for word in ("close", "keep-alive")
        if word in _words(fields, "connection")
    ]
    if "chunked" in _words(fields, "transfer-encoding"):
        lines.append("Transfer-Encoding: chunked")
    if length := next(_words(fields, "content-length"), None):
        lines.append(f"Content-Length: {length}")
    return "".join(f"{line}\r\n" for line in (*lines, "")).encode("latin-1", "replace")


def _words(fields: Fields, wanted: str) -> Iterator[str]:
    for name, value in fields:
        if name.lower() == wanted:
            yield from (word.strip().lower() for word in value.split(","))


def read_body(response: BaseHTTPResponse, limit: int) -> bytes:
    if (response.length_remaining or 0) > limit:
        raise Fault(too_large(limit))
    return b"".join(decoded_chunks(response, limit))


def decoded_chunks(response: BaseHTTPResponse, limit: int) -> Iterator[bytes]:
    """The decompressed body. As in a browser, an encoding such as `UTF-8` is ignored."""
    words = [
        word.strip() for word in response.headers.get("content-encoding", "").lower().split(",")
    ]
    layers = [word for word in words if word in _COMPRESSED]
    if len(layers) > _MAX_LAYERS or any(word in _NOT_OFFERED for word in words):
        raise _unreadable("in an encoding that was not asked for")
    chunks = _capped(response.stream(_CHUNK_BYTES, decode_content=False), limit)
    for layer in reversed(layers):
        chunks = _capped(_deflate_layer(chunks) if layer == "deflate" else _inflated(chunks), limit)
    return chunks


def _capped(chunks: Iterable[bytes], limit: int) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > limit:
            raise Fault(too_large(limit))
        yield chunk


def _deflate_layer(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Inflate `deflate` with or without its zlib header, which some servers leave out."""
    start = b""
    while len(start) < 2 and (chunk := next(chunks, None)) is not None:
        start += chunk
    form = _GZIP_OR_ZLIB
    try:
        zlib.decompressobj(form).decompress(start[:2])
    except zlib.error:
        form = -zlib.MAX_WBITS
    yield from _inflated(chain([start], chunks), form)


def _inflated(chunks: Iterator[bytes], form: int = _GZIP_OR_ZLIB) -> Iterator[bytes]:
    inflater, members = None, 0
    for pending in chunks:
        while pending:
            if inflater is None or inflater.eof:  # gzip may hold several members in a row.
                if members and not (pending := pending.lstrip(b"\0\r\n")):
                    break
                if members and form == _GZIP_OR_ZLIB and not _GZIP_START.startswith(pending[:2]):
                    # The checksum has proved the stream whole, so a browser ignores what follows.
                    deque(chunks, maxlen=0)
                    return
                inflater, members = zlib.decompressobj(form), members + 1
            if members > _MAX_MEMBERS:
                raise _unreadable("in too many compressed pieces")
            try:
                yield inflater.decompress(pending, _CHUNK_BYTES)
            except zlib.error:
                raise _unreadable("in damaged compressed data") from None
            pending = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    if inflater and not inflater.eof:
        yield inflater.flush()
    if inflater and not inflater.eof:
        message = "The compressed body was cut off before its end. Try again."
        raise Fault(Problem(Code.CONNECTION_FAILED, message, retryable=True))


def _unreadable(how: str) -> Fault:
    message = f"The server sent the body {how}. Look for another source."
    return Fault(Problem(Code.UNREADABLE_CONTENT, message))
