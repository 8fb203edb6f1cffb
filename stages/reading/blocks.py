"""Where the blocks of a Markdown text lie.

A Markdown parser gives lines, not offsets, and takes longer than the whole ranking. Cutting and
quoting need only the outer shape, which one regular expression finds in linear time.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MARKER = r"(?:[-*+:]|[0-9]{1,9}[.)])[ \t]++"
_FENCE = r"`{3,}+(?![^`\n]*+`)|~{3,}+"
_BEFORE_FENCE = rf"[ \t>]*+(?:{_MARKER})*+"
_HEADING = r" {0,3}#{1,6}[ \t]"
_ROW = r"[ \t]*+\|"
_ENDS_TEXT = rf"[^\S\n]*+$|{_HEADING}|{_ROW}|[ \t]*+{_MARKER}|{_BEFORE_FENCE}(?:{_FENCE})"
_BLOCK = re.compile(
    rf"""^(?=[^\S\n]*+\S)(?:
        (?P<code>{_BEFORE_FENCE}(?P<fence>{_FENCE}).*+
            (?:\n(?![ \t>]*+(?P=fence)[`~]*+[ \t\r]*+$).*)*+(?:\n.*)?)
      | (?P<heading>(?-x:{_HEADING}).*)
      | (?P<table>{_ROW}.*+(?:\n{_ROW}.*)*+)
      | (?P<setext>\w.*+\n(?:={{3,}}+|-{{3,}}+)[ \t\r]*+$)
      | (?P<text>.*+(?:\n(?!(?-x:{_ENDS_TEXT})).*)*+)
    )""",
    re.MULTILINE | re.VERBOSE,
)
_BREAKS = ("\n", ". ", "。", " ")


class Span(NamedTuple):
    start: int
    end: int


class Block(NamedTuple):
    start: int
    end: int
    kind: str
    """`code`, `heading`, `table` or `text`."""
    level: int = 0
    """A heading's level."""


def blocks(markdown: str) -> Iterator[Block]:
    for match in _BLOCK.finditer(markdown):
        kind, (start, end) = match.lastgroup or "", match.span()
        if kind == "heading":
            yield Block(start, end, kind, len(match[0].split(None, 1)[0]))
        elif kind == "setext":
            yield Block(start, end, "heading", 1 if match[0].rstrip().endswith("=") else 2)
        else:
            yield Block(start, end, kind)


def heading_text(markdown: str, heading: Block) -> str:
    line = markdown[heading.start : heading.end].partition("\n")[0]
    return without_link_targets(line.strip().lstrip("#").strip())


def without_link_targets(markdown: str) -> str:
    return re.sub(r"\[([^\[\]\n]*+)\]\([^\s()\[]*+\)", r"\1", markdown)


def last_break(text: str, start: int, limit: int) -> int:
    """The best place to cut `text[start:]` at or before `limit`: a line, a sentence, a word."""
    for mark in _BREAKS:
        found = text.rfind(mark, (start + limit) // 2, limit)
        if found >= 0:
            return found + len(mark)
    return limit
