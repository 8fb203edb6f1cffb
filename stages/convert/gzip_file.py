"""A gzip file, such as `table.csv.gz`, read as what it holds."""

import zlib

from attrs import evolve
from returns.result import Failure

from webstages.pipeline import Pipeline, checkpoint
from webstages.policies import Code, Problem, Steps
from webstages.policies.limits import MAX_RESPONSE_BYTES, too_large
from webstages.policies.patterns import regex
from webstages.stages.convert.body import Body
from webstages.stages.convert.detect import GZIP, Format, detect_format
from webstages.stages.page import Document

_CHUNK_BYTES = 4096  # Which unpack to 4 MB at most.
_SUFFIX = regex(r"(?i)\A([^?#]*)\.gz(?:ip)?(?![^?#])")
_DAMAGED = "The gzip file is damaged or cut short, so none of it is given. Look for another source."


def read_body(formats: Pipeline[Body, Document], body: Body) -> Steps[Document]:
    """Run the formats. A gzip file is unpacked first, once, unless one of them accepts gzip."""
    if body.data.startswith(GZIP):
        packed = body if "zip" in body.media_type else evolve(body, media_type="application/gzip")
        if any(step.accepts and step.accepts(packed) for step in formats.steps):
            return (yield from formats(packed))
        data, is_whole = unpacked(body.data)
        if len(data) > MAX_RESPONSE_BYTES:
            return Failure(too_large(MAX_RESPONSE_BYTES))
        if not is_whole:
            return Failure(Problem(Code.UNREADABLE_CONTENT, _DAMAGED))
        body = evolve(body, data=data, media_type="" if packed is body else body.media_type)
        # Formats may go by a file's suffix, but a page's links to itself need its true URL.
        if detect_format(body) not in (Format.HTML, Format.XHTML):
            body = evolve(body, url=_SUFFIX.sub(r"\1", body.url))
    return (yield from formats(body))


def unpacked(data: bytes) -> tuple[bytes, bool]:
    """A gzip file's content, to one byte past a response's limit, and whether that is all of it.

    Other data is returned as it is. Bytes after the file's last member are ignored.
    """
    content, at = bytearray(), 0
    while data.startswith(GZIP, at):
        inflater = zlib.decompressobj(wbits=31)
        while not inflater.eof:
            checkpoint()
            chunk, room = data[at : at + _CHUNK_BYTES], MAX_RESPONSE_BYTES + 1 - len(content)
            if not (chunk and room):
                return bytes(content), False
            try:
                content += inflater.decompress(chunk, room)
            except zlib.error:
                return b"", False
            at += len(chunk) - len(inflater.unused_data)
    return bytes(content) if at else data, True
