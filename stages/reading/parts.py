"""A document's passages, headings and tables as data, for programs."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from attrs import frozen

from webstages.stages.markdown.delimited import row_fields, text_tables
from webstages.stages.markdown.headings import Section, paths_of, sections, sections_of, slugs
from webstages.stages.markdown.inline import plain_text
from webstages.stages.markdown.scan import (
    Block,
    Span,
    blocks,
    cells,
    last_break,
    pipe_tables,
    with_line_feeds,
)
from webstages.stages.markdown.write import PADDED_COLUMNS
from webstages.stages.page import Document
from webstages.stages.reading.citations import Citations
from webstages.stages.values import Passage


@frozen
class Heading:
    """A heading. Its section has `size` characters, and the URL's `#fragment` opens it."""

    level: int
    text: str
    offset: int
    size: int
    fragment: str


@frozen
class Table:
    """A table's cells as plain strings, with the path of headings down to it."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    headings: tuple[str, ...] = ()
    offset: int = 0


def passages(document: Document, url: str = "", max_chars: int = 1000) -> tuple[Passage, ...]:
    """All of a document's text, in order, in passages of at most `max_chars` characters.

    None repeats text or crosses a heading, and only white space lies between two. Each is cut
    between blocks where it can be, and else between lines, sentences or words.
    """
    if not isinstance(max_chars, int) or max_chars < 1:
        raise ValueError("max_chars must be a whole number, 1 or more.")
    text, cite = document.markdown, Citations(url := str(url), document)
    found = list(blocks(text, is_plain=document.is_plain_text))
    starts, paths = _paths(sections_of(text, found))
    return tuple(
        Passage(url and cite.url(span), "".join(path[-1:]), span.start, text[slice(*span)], path)
        for edges, path in zip(pairwise([*starts, len(text)]), paths, strict=True)
        for span in _pieces(text, *edges, found, max_chars)
    )


def _paths(found: list[Section]) -> tuple[list[int], list[tuple[str, ...]]]:
    """Where the text and each section start, and the path of headings down to each."""
    titles = [plain_text(section.title) for section in found]
    paths = [(), *(tuple(titles[at] for at in path) for path in paths_of(found))]
    return [0, *(section.start for section in found)], paths


def _pieces(text: str, start: int, end: int, found: list[Block], size: int) -> Iterator[Span]:
    while start < end:
        cut = end if end - start <= size else _cut(text, start, found, size)
        piece = text[start:cut]
        if piece.strip():
            yield Span(cut - len(piece.lstrip("\r\n")), start + len(piece.rstrip()))
        start = cut


def _cut(text: str, start: int, found: list[Block], size: int) -> int:
    """The start of the first block that does not fit, unless it has to be split in any case."""
    at = bisect_right(found, start + size, key=lambda block: block.end)
    if at == len(found) or found[at].start >= start + size:
        return start + size
    following = found[at]
    leaves_heading_alone = at > 0 and found[at - 1].kind == "heading"
    must_be_split = following.end - following.start > size
    if following.start > start and not (leaves_heading_alone and must_be_split):
        return following.start
    return last_break(text, start, start + size)


def headings(document: Document) -> tuple[Heading, ...]:
    """A document's headings, in order."""
    found = sections(document.markdown, is_plain=document.is_plain_text)
    cite = Citations("", document)
    return tuple(
        Heading(level, plain_text(title), start, end - start, cite.id_at(start) or slug)
        for (title, level, start, end), slug in zip(found, slugs(found), strict=True)
    )


def tables(document: Document) -> tuple[Table, ...]:
    """The tables of a page, a PDF or a workbook, or a CSV file.

    A CSV file that starts with data has a header of empty strings.
    A line break in a cell is a line feed. Struck text keeps its `~~`, so that a former price does
    not pass for the price.
    """
    text = with_line_feeds(document.markdown)
    if document.is_plain_text:
        return tuple(
            _table(row_fields(text, one), (), one.header.start) for one in text_tables(text)
        )
    starts, paths = _paths(sections(text))
    return tuple(
        _table(_plain_cells(text[start:end]), paths[bisect_right(starts, start) - 1], start)
        for start, end, _, _ in pipe_tables(text)
    )


def _plain_cells(table: str) -> Iterator[Iterable[str]]:
    header, _, *below = table.split("\n")
    return (map(plain_text, cells(line.lstrip("> \t"))) for line in (header, *below))


def _table(rows: Iterable[Iterable[str]], path: tuple[str, ...], offset: int) -> Table:
    header, *below = map(tuple, rows)
    width = len(header) if len(header) <= PADDED_COLUMNS else 0
    return Table(header, tuple(row + ("",) * (width - len(row)) for row in below), path, offset)
