"""Read a body whole, or not at all, and never more of it than the limit.

Decompression is done here because urllib3 returns half a page, with no error, for a cut stream.
"""

import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

from urllib3 import BaseHTTPResponse

from webstages.handlers.http.metering import Fault
from webstages.policies import Code, Problem
from webstages.policies.limits import too_large

_CHUNK_BYTES = 64 * 1024
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_COMPRESSED = ("gzip", "x-gzip", "deflate")
_NOT_OFFERED = ("br", "zstd", "compress", "x-compress", "dcb", "dcz")
_MAX_LAYERS = 5
_MAX_MEMBERS = 10_000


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
    form = _GZIP_OR_ZLIB if _has_header(start) else -zlib.MAX_WBITS
    yield from _inflated(chain([start], chunks), form)


def _has_header(data: bytes) -> bool:
    """Whether a gzip or zlib stream starts here."""
    try:
        zlib.decompressobj(_GZIP_OR_ZLIB).decompress(data[:2])
    except zlib.error:
        return False
    return len(data) > 1 or data == b"\x1f"


def _inflated(chunks: Iterator[bytes], form: int = _GZIP_OR_ZLIB) -> Iterator[bytes]:
    inflater, members = None, 0
    for pending in chunks:
        while pending:
            if inflater is None or inflater.eof:  # gzip may hold several members in a row.
                if members and not (pending := pending.lstrip(b"\0\r\n")):
                    break
                if members and form == _GZIP_OR_ZLIB and not _has_header(pending):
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
