"""A reply's header lines, read as a browser reads them.

http.client stops at the first malformed line, which loses every later header, and refuses more
than 100 of them.
"""

import http.client
import re
from collections.abc import Iterable, Iterator

Fields = list[tuple[str, str]]
_FIELD = re.compile(r"([\w!#$%&'*+.^`|~-]++):", re.ASCII)


def header_fields(lines: Iterable[bytes]) -> Fields:
    """Reads `lines` up to the blank one. Malformed lines are skipped."""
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
