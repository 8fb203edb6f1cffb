"""Where the blocks of a Markdown text lie.

A Markdown parser gives lines, not offsets, and takes longer than the whole ranking. Cutting and
quoting need only the outer shape, which one regular expression finds in linear time. A text of
very many lines is read more coarsely, so that it never has more than a bounded number of blocks.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from webstages.pipeline import checkpoint

_MAX_LINES = 80_000
_MAX_MARKS = 40_000
_HEADING_CHARS = 2000

_MARKER = r"(?:[-*+:]|[0-9]{1,9}[.)])[ \t]++"
_FENCE = r"`{3,}+(?![^`\n]*+`)|~{3,}+"
_BEFORE_FENCE = rf"[ \t>]*+(?:{_MARKER}){{0,20}}+"
_HEADING = r" {0,3}#{1,6}[ \t]"
_ROW = r"[ \t]*+\|"
_FILLED = r"(?=[^\S\n]*+\S)"
_ENDS_TEXT = rf"[^\S\n]*+$|{_HEADING}|{_ROW}|[ \t]*+{_MARKER}|{_BEFORE_FENCE}(?:{_FENCE})"
_BLOCK = re.compile(
    rf"""^{_FILLED}(?:
        (?P<code>{_BEFORE_FENCE}(?P<fence>{_FENCE}).*+
            (?:\n(?![ \t>]*+(?P=fence)[`~]*+[ \t\r]*+$).*)*+(?:\n.*)?)
      | (?P<heading>(?-x:{_HEADING}).*)
      | (?P<table>{_ROW}.*+(?:\n{_ROW}.*)*+)
      | (?P<setext>\w.*+\n(?:={{3,}}+|-{{3,}}+)[ \t\r]*+$)
      | (?P<text>.*+(?:\n(?!(?-x:{_ENDS_TEXT})).*)*+)
    )""",
    re.MULTILINE | re.VERBOSE,
)
_PARAGRAPH = re.compile(rf"^{_FILLED}(?P<text>.*+(?:\n{_FILLED}.*+)*+)", re.MULTILINE)
_MARK = re.compile(rf"\n(?=[ \t>#`~])(?:{_HEADING}|[ \t>]*+(?P<fence>{_FENCE}))(?P<after>.*+)")
_BREAKS = ("\n", ". ", "。", " ")


class Span(NamedTuple):
    """A stretch of a text."""

    start: int
    end: int


class Block(NamedTuple):
    """A paragraph or the like."""

    start: int
    end: int
    kind: str
    """`code`, `heading`, `table` or `text`; or `rest`, in which none of these was looked for."""
    level: int = 0
    """A heading's level."""


def blocks(markdown: str, *, is_plain: bool = False) -> Iterator[Block]:
    """In order. Plain text has paragraphs only."""
    if markdown.count("\n") > _MAX_LINES:
        yield from _stretch(markdown, 0, len(markdown)) if is_plain else _coarse_blocks(markdown)
        return
    for match in (_PARAGRAPH if is_plain else _BLOCK).finditer(markdown):
        checkpoint()
        kind, (start, end) = match.lastgroup or "", match.span()
        if kind == "heading":
            yield _heading(markdown, start, end)
        elif kind == "setext":
            yield Block(start, end, "heading", 1 if match[0].rstrip().endswith("=") else 2)
        else:
            yield Block(start, end, kind)


def _coarse_blocks(markdown: str) -> Iterator[Block]:
    """Headings and fenced code, with all that lies between two of them as one block."""
    marks = _MARK.finditer(f"\n{markdown}")
    done, fence = 0, ""
    for mark in islice(marks, _MAX_MARKS):
        checkpoint()
        start, end = mark.start(), mark.end() - 1
        if not fence:
            yield from _stretch(markdown, done, start)
            done, fence = start, mark["fence"] or ""
            if not fence:
                yield _heading(markdown, start, end)
                done = end
        elif (mark["fence"] or "").startswith(fence) and not mark["after"].strip():
            yield Block(done, end, "code")
            done, fence = end, ""
    yield from _stretch(markdown, done, len(markdown), "rest" if next(marks, None) else "text")


def _stretch(markdown: str, start: int, end: int, kind: str = "text") -> Iterator[Block]:
    text = markdown[start:end].rstrip()
    if text:
        yield Block(start + len(text) - len(text.lstrip("\r\n")), start + len(text), kind)


def _heading(markdown: str, start: int, end: int) -> Block:
    return Block(start, end, "heading", len(markdown[start : start + 10].split(None, 1)[0]))


def heading_text(markdown: str, heading: Block) -> str:
    """A heading's words, without its marks and link targets."""
    line = markdown[heading.start : min(heading.end, heading.start + _HEADING_CHARS)]
    return without_link_targets(line.partition("\n")[0].strip().lstrip("#").strip())


def without_link_targets(markdown: str) -> str:
    """Each link as its text alone."""
    if "](" not in markdown:
        return markdown
    return re.sub(r"\[([^\[\]\n]*+)\]\([^\s()\[]*+\)", r"\1", markdown)


def last_break(text: str, start: int, limit: int) -> int:
    """The best place to cut `text[start:]` at or before `limit`: a line, a sentence, a word."""
    for mark in _BREAKS:
        found = text.rfind(mark, (start + limit) // 2, limit)
        if found >= 0:
            return found + len(mark)
    return limit
