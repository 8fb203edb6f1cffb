"""Find the records of a plain text: the rows of a CSV file, a log's entries, a changelog's items.

A text's label is no guide, since servers send all of these as `text/plain`. So its shape decides.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.stages.markdown.scan import Block, Span, blocks

MAX_RECORDS = 60_000
"""A text with more than about this many is given in groups of neighbouring records."""
_SAMPLE_CHARS, _SAMPLE_LINES, _LEAD_LINES = 200_000, 20, 12
_NAME_CHARS = 300
_QUOTED = r'"(?:[^"]++|"")*+"'
_SIGNS = "\t;,"
_FIELD = rf"\ufeff? ?{_QUOTED}(?=[,\r\n]|\Z)|[^,\n]*+"  # The comma stands for any of the signs.
_ROW = rf"(?=[^\r\n])(?:{_FIELD})(?:,(?:{_FIELD}))*+\r?"
_ROWS = tuple(regex(_ROW.replace(",", sign)) for sign in _SIGNS)
_FIELDS = tuple(regex(f"(?:^|,)({_FIELD})".replace(",", sign)) for sign in _SIGNS)
_MEASURE = regex(r'"?-?(?:[0-9]++[.,][0-9]++|[0-9]{5,}+)"?')
_BULLET = r"[ \t]*+(?:[-*+•o]|\*\)|[0-9]{1,3}+[.)])[ \t]"
_RELEASE = (
    r"[ #=*\[]{0,8}+(?:[^\W\d][\w+-]{0,30}+ ){0,2}?"
    r"(?:[(\[]?v?[0-9]{1,4}+(?:\.[0-9]{1,4}+){1,3}+(?!\.\s)|(?i:version|release) [a-z]{0,9}+[0-9]"
    r"|Unreleased).{0,100}+(?<![.,;])(?<![.,;]\r)$(?!\n[a-z])"
)
BULLET = regex(_BULLET)
RELEASE = regex(_RELEASE, re.MULTILINE)
"""A short line that names a version, under which a changelog lists its changes."""
_ITEM = regex(rf".++(?:\n(?!\n|{_BULLET}|#{{1,6}}+ |{_RELEASE}).++)*+", re.MULTILINE)
_LINE = regex(rf".++(?:\n(?!{_BULLET})[ \t].*+){{0,100}}+")
_STAMP = regex(r"\W?[0-9]{2}|[A-Z][a-z]{2} {1,2}[0-9]")
_ENTRY = regex(rf".++(?:\n(?!{_STAMP.pattern}|{_BULLET}).++){{0,100}}+")
_HAS_DATA = regex(r"[0-9]|^[{\[]")


class Delimited(NamedTuple):
    """A text's header row, and the sign between its fields."""

    header: Span
    delimiter: str


def delimited(text: str) -> Delimited | None:
    """The header of a CSV or TSV text: the first row of names with as many fields as those below.

    Comments and a few lines of preface may stand above it.
    """
    lines = re.finditer(r"(?m)^[^#\r\n].*+", text[:_SAMPLE_CHARS])
    for line in islice(lines, _LEAD_LINES):
        for sign in sorted(_SIGNS, key=line[0].count, reverse=True):
            if sign in line[0] and (header := _header(text, line.start(), sign)):
                return Delimited(header, sign)
    return None


def _header(text: str, start: int, sign: str) -> Span | None:
    row_pattern, fields = _ROWS[_SIGNS.index(sign)], _FIELDS[_SIGNS.index(sign)]
    sample = list(islice(row_pattern.finditer(text, start, _SAMPLE_CHARS), _SAMPLE_LINES))
    names, *below = ([one.strip() for one in fields.findall(row[0])] for row in sample)
    are_names = not re.match(r'["\ufeff]*+[0-9{\[]', names[0]) and sum(map(bool, names)) > 1
    if not are_names or any(len(name) > _NAME_CHARS or _MEASURE.fullmatch(name) for name in names):
        return None
    # Some programs leave out a row's last fields where they are empty.
    alike = sum(len(row) == len(names) or 2 < len(row) == len(names) - 1 for row in below)
    is_table = bool(below) and len(below[0]) > 1 and alike >= 0.85 * len(below)
    return Span(start, start + len(sample[0][0].rstrip("\r"))) if is_table else None


def rows(text: str, table: Delimited) -> Iterator[Block]:
    """The rows under the header. A line end in a quoted field ends no row."""
    found = _ROWS[_SIGNS.index(table.delimiter)].finditer(text, table.header.end)
    return _grouped(found, _group_size(text), "record")


def row_fields(text: str, table: Delimited) -> Iterator[list[str]]:
    """The fields of the header and of each row, without their quotation marks."""
    which = _SIGNS.index(table.delimiter)
    for row in _ROWS[which].finditer(text, table.header.start):
        found = (one.strip(" \ufeff") for one in _FIELDS[which].findall(row[0].removesuffix("\r")))
        yield [one[1:-1].replace('""', '"') if re.fullmatch(_QUOTED, one) else one for one in found]


def plain_blocks(text: str) -> Iterator[Block]:
    """A text's paragraphs and bulleted items or, in a long run of lines of data, each `record`.

    A record takes the lines that continue it, such as a stack trace.
    """
    size = _group_size(text)
    for start, end, _, _ in blocks(text, is_plain=True):
        lines = text[start : min(end, start + _SAMPLE_CHARS)].split("\n", 5 * _SAMPLE_LINES)[:-1]
        outer = [line for line in lines if line[:1].strip()]
        stamps, data = (sum(map(bool, map(has, outer))) for has in (_STAMP.match, _HAS_DATA.search))
        unit, kind = _ITEM, "text"
        if len(lines) >= _SAMPLE_LINES and stamps > max(len(outer) / 3, 2):
            unit, kind = _ENTRY, "record"
        elif data >= max(0.7 * len(outer), _SAMPLE_LINES):
            unit, kind = _LINE, "record"
        found = _grouped(unit.finditer(text, start, end), size, kind)
        yield from (one for one in found if not text[one.start : one.end].isspace())


def _grouped(found: Iterator[re.Match[str]], size: int, kind: str) -> Iterator[Block]:
    for first in found:
        checkpoint()
        *_, last = first, *islice(found, size - 1)
        yield Block(first.start(), last.end(), kind)


def _group_size(text: str) -> int:
    return text.count("\n") // (2 * MAX_RECORDS) + 1
