"""Find the records of a plain text by its shape: rows, a log's entries, a changelog's items."""

import re
from collections.abc import Iterator
from itertools import islice

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.stages.markdown.delimited import EMPTY_ROWS, Delimited, rows
from webstages.stages.markdown.scan import Block, blocks

MAX_RECORDS = 60_000
"""A text with more than about this many is given in groups of neighbouring records."""
_SAMPLE_CHARS, _SAMPLE_LINES = 200_000, 20
_DATED = r"\* [A-Z][a-z]{2} [A-Z][a-z]{2} {1,2}[0-9]{1,2} [0-9]{4} "  # As RPM heads a release.
_BULLET = rf"(?!{_DATED})[ \t]*+(?:[-*+•o]|\*\)|[0-9]{{1,3}}+[.)])[ \t]"
_RELEASE = (
    r"[ #=*\[]{0,8}+(?:[^\W\d][\w+-]{0,30}+ ){0,2}?"
    r"(?:[(\[]?v?[0-9]{1,4}+(?:\.[0-9]{1,4}+){1,3}+(?!\.\s)|(?i:version|release) [a-z]{0,9}+[0-9]"
    r"|Unreleased).{0,100}+(?<![.,;])(?<![.,;]\r)$(?!\n[a-z])|" + _DATED
)
BULLET = regex(_BULLET)
RELEASE = regex(_RELEASE, re.MULTILINE)
"""A short line that names a version, under which a changelog lists its changes."""
_ITEM = regex(rf".++(?:\n(?!\n|{_BULLET}|#{{1,6}}+ |{_RELEASE}).++)*+", re.MULTILINE)
_LINE = regex(rf".++(?:\n(?!{_BULLET})[ \t].*+){{0,100}}+")
_STAMP = regex(r"\W?[0-9]{2}|[A-Z][a-z]{2} {1,2}[0-9]")
_ENTRY = regex(rf".++(?:\n(?!{_STAMP.pattern}|{_BULLET}).++){{0,100}}+")
_HAS_DATA = regex(r"[0-9]|^[{\[]")


def plain_blocks(text: str, tables: list[Delimited]) -> Iterator[Block]:
    """A text's tables, paragraphs and bulleted items or, in a long run of data, each `record`.

    A record takes the lines that continue it, such as a stack trace.
    """
    done, size = 0, _group_size(text)
    for table in tables:
        yield from _between_tables(text, done, table.header.start, size)
        yield Block(table.header.start, table.end, "table")
        done = gap.end() if (gap := EMPTY_ROWS.match(text, table.end)) else table.end
    yield from _between_tables(text, done, len(text), size)


def row_blocks(text: str, tables: list[Delimited]) -> dict[int, Iterator[Block]]:
    """The rows of each table, by where the table starts."""
    size = _group_size(text)
    return {one.header.start: _grouped(rows(text, one), size, "record") for one in tables}


def _between_tables(text: str, low: int, high: int, size: int) -> Iterator[Block]:
    for block in blocks(text[low:high], is_plain=True):
        start, end = low + block.start, low + block.end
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
