"""Find where the blocks, fences and table cells of a Markdown text lie.

A Markdown parser gives lines, not offsets, and takes longer than the whole ranking. Cutting and
quoting need only the outer shape, which one regular expression finds in linear time. A text of
very many lines is read more coarsely, so that it never has more than a bounded number of blocks.
"""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex

_MAX_LINES = 80_000
_MAX_MARKS = 40_000

_MARKER = r"(?:[-*+:]|[0-9]{1,9}[.)])[ \t]++"
_FENCE = r"`{3,}+(?![^`\n]*+`)|~{3,}+"
_BEFORE_FENCE = rf"[ \t>]*+(?:{_MARKER}){{0,20}}+"
# Outside lists and quotes, a fence that is quoted or indented further is part of the code.
_CODE = "|".join(
    rf"{before}(?P<{name}>{_FENCE}).*+"
    rf"(?:\n(?!{before_closing}(?P={name})[`~]*+[ \t\r]*+$).*)*+(?:\n.*)?"
    for name, before, before_closing in (
        ("outer", "", "[ ]{0,3}+"),
        ("nested", _BEFORE_FENCE, r"[ \t>]*+"),
    )
)
_HEADING = r"[ ]{0,3}#{1,6}[ \t]"
_ROW = r"[ \t>]*+\|"
_LINE_OF_CELLS = r"[^\n|]*+\|.*+"
_RULE = rf"(?={_LINE_OF_CELLS})[ \t>|:]*+-[-| \t:\r]*+$"
_FILLED = r"(?=[^\S\n]*+\S)"
_ENDS_TEXT = rf"[^\S\n]*+$|{_HEADING}|{_ROW}|[ \t]*+{_MARKER}|{_BEFORE_FENCE}(?:{_FENCE})"
_BLOCK = regex(
    rf"""(?mx)^{_FILLED}(?:
        (?P<code>{_CODE})
      | (?P<heading>(?-x:{_HEADING}).*)
      | (?P<table>(?:[ \t]*+{_MARKER}(?=\|.*+\n{_ROW}))?{_ROW}.*+(?:\n{_ROW}.*)*+
          | {_LINE_OF_CELLS}\n{_RULE}(?:\n(?!(?-x:{_HEADING})){_LINE_OF_CELLS})*+)
      | (?P<setext>(?:[\w`\[]|\*++\w).*+\n(?:={{3,}}+|-{{3,}}+)[ \t\r]*+$)
      | (?P<text>.*+(?:\n(?!(?-x:{_ENDS_TEXT})).*)*+)
    )"""
)
_PARAGRAPH = regex(rf"(?m)^{_FILLED}(?P<text>.*+(?:\n{_FILLED}.*+)*+)")
# These two start with a line feed, which is found far more quickly than `^`.
_FENCED = regex(rf"(?m)\n(?:{_CODE})")
_LANDMARK = regex(
    rf"(?m)\n(?=[-+*:0-9 \t>#`~|])"
    rf"(?:(?P<code>{_CODE})|(?P<table>{_ROW}.*+(?:\n{_ROW}.*+)++)|{_HEADING}.*+)"
)
_ROW_START = regex(_ROW)
_LINE_MARKER = regex(rf"\A[ \t]*+(?:{_MARKER}|#{{1,6}}[ \t])?")
_ITEM = regex(" *+- ")
_NEXT_LINE, _MAX_HEADER_ROWS = regex(r"\n.*+"), 3
_TABLE_HEADER = regex(r".*+\n[ \t>|:]*+-[-| \t:\r]*+(?=\n)")
_TABLE = regex(
    rf"""(?mx)^[ \t>]*+(?:{_MARKER}){{0,20}}+(?P<cells>{_LINE_OF_CELLS}\n{_RULE}
    (?:\n(?![ \t>]*+(?:{_MARKER}\||\#{{1,6}}[ \t])){_LINE_OF_CELLS})*+)$"""
)
_CELL_BORDER = regex(r"(?<!\\)\|")
_LONE_CR = regex(r"\r(?!\r?\n)")
_IN_NUMBER, _NUMBER_CHARS = "0123456789.,-", 40
_BREAKS = ("\n", ". ", "。", " ", "},", ",")


class Span(NamedTuple):
    """A stretch of a text."""

    start: int
    end: int


class Block(NamedTuple):
    """A paragraph, a list item, a heading, a table or fenced code."""

    start: int
    end: int
    kind: str
    """`code`, `heading`, `table` or `text`; `rest`, in which none was looked for; or `record`."""
    level: int = 0
    """A heading's level."""


def blocks(markdown: str, *, is_plain: bool = False) -> Iterator[Block]:
    """The blocks of a text, in order. Plain text has paragraphs only."""
    markdown = with_line_feeds(markdown)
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


def with_line_feeds(text: str) -> str:
    """The text with a line feed for each carriage return that ends a line alone. Offsets hold."""
    return _LONE_CR.sub("\n", text) if "\r" in text else text


def _coarse_blocks(markdown: str) -> Iterator[Block]:
    """Headings, tables and fenced code, with all that lies between two of them as one block."""
    marks, done = _LANDMARK.finditer(f"\n{markdown}"), 0
    for mark in islice(marks, _MAX_MARKS):
        checkpoint()
        start, end, kind = mark.start(), mark.end() - 1, mark.lastgroup
        yield from _stretch(markdown, done, start)
        yield Block(start, end, kind) if kind else _heading(markdown, start, end)
        done = end
    yield from _stretch(markdown, done, len(markdown), "rest" if next(marks, None) else "text")


def _stretch(markdown: str, start: int, end: int, kind: str = "text") -> Iterator[Block]:
    text = markdown[start:end].rstrip()
    if text:
        yield Block(start + len(text) - len(text.lstrip("\r\n")), start + len(text), kind)


def _heading(markdown: str, start: int, end: int) -> Block:
    return Block(start, end, "heading", len(markdown[start : start + 10].split(None, 1)[0]))


def fenced_code(markdown: str) -> Iterator[Span]:
    """Each block of code, fences included. It is quicker than `blocks`, and has no limit."""
    if "```" in markdown or "~~~" in markdown:
        for code in _FENCED.finditer(f"\n{markdown}"):
            checkpoint()
            yield Span(code.start(), code.end() - 1)


def outside_fences(markdown: str) -> Iterator[Span]:
    """The stretches of a text before, between and after its blocks of code."""
    done = 0
    for start, end in fenced_code(markdown):
        yield Span(done, start)
        done = end
    yield Span(done, len(markdown))


def is_table_row(markdown: str, start: int) -> bool:
    """Whether the line at `start` begins as a table's rows do."""
    return _ROW_START.match(markdown, start) is not None


def table_header(markdown: str, table: Block) -> Span | None:
    """A table's first row with the rule under it, or None unless it has both and a further row.

    Where a title spans columns, the header goes on until a row has a first cell of its own.
    """
    if not (header := _TABLE_HEADER.match(markdown, table.start, table.end)):
        return None
    titles, end = cells(header[0].partition("\n")[0]), header.end()
    if any(title in ("", before) for before, title in pairwise(titles)):
        for row in islice(_NEXT_LINE.finditer(markdown, end, table.end), _MAX_HEADER_ROWS):
            if cells(row[0])[:1] not in ([""], titles[:1]):
                return Span(header.start(), row.start())
    return Span(header.start(), end)


def pipe_tables(markdown: str) -> Iterator[Block]:
    """Each table, from its first cell on. Unlike `blocks`, it has no limit."""
    for span in outside_fences(markdown) if "|" in markdown else ():
        for table in _TABLE.finditer(markdown, *span):
            checkpoint()
            yield Block(*table.span("cells"), "table")


def cells(row: str) -> list[str]:
    """The cells of one line of a table, each as the Markdown that `write.table` was given."""
    found = _CELL_BORDER.split(row.strip().removeprefix("|"))
    return [cell.strip().replace("\\|", "|") for cell in (found if found[-1] else found[:-1])]


def line_texts(markdown: str) -> list[str]:
    """Each line or, of a table, each line of a cell, without fences and list or heading markers."""
    lines = [line for line in markdown.split("\n") if not _FENCED.match(f"\n{line}")]
    if is_table_row(markdown.lstrip(), 0) or markdown.partition("\n")[0].endswith(" |"):
        found = (cell for row in lines for cell in cells(row.lstrip("> ")))
        lines = [part for cell in found for part in cell.split("<br>")]
    return [_LINE_MARKER.sub("", line) for line in lines]


def item_end(markdown: str, start: int, later: Iterable[Block]) -> int | None:
    """Where the bulleted item at `start` ends, given the blocks after it. None if none is there."""
    item = _ITEM.match(markdown, start)
    if item is None:
        return None
    outside = (one for one in later if not markdown.startswith(" " * len(item[0]), one.start))
    return next((one.start for one in outside), len(markdown))


def last_break(text: str, start: int, limit: int) -> int:
    """The best place to cut `text[start:]` at or before `limit`: a line, a sentence, a word."""
    if limit >= len(text):
        return len(text)
    half = (start + limit) // 2
    found = ((text.rfind(mark, half, limit), mark) for mark in _BREAKS)
    return before_number(text, half, next((at + len(m) for at, m in found if at >= 0), limit))


def before_number(text: str, earliest: int, cut: int) -> int:
    """The cut or, if it would part a number, where that starts, if that is after `earliest`."""
    before = text[max(earliest, cut - _NUMBER_CHARS) : cut]
    rest, is_inside = before.rstrip(_IN_NUMBER), text[cut : cut + 2].lstrip(".,")[:1].isdigit()
    return cut - len(before) + len(rest) if rest and is_inside else cut
