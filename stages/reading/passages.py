"""Split a page into passages, each with the lines that it cannot be understood without."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.stages.markdown.scan import Block, Span, blocks, last_break, table_header

GAP = "\n\n[… offset {}]\n\n"
GAP_CHARS = len(GAP.format(10**7))
_PASSAGE_CHARS = 700
_TERM_CHARS = 300
_MAX_TERMS = 4
_MAX_PIECES = 60_000
_LEAD = re.compile(r"([ \t]*+)(: )?")


class Passage(NamedTuple):
    """A stretch of the page that is ranked and quoted as one."""

    span: Span
    path: tuple[Span, ...]
    """Its headings, and the terms or list items that it stands under."""
    frame: tuple[Span, ...] = ()
    """The table's header, or the two fences of a code block that had to be split."""


def passages(markdown: str, budget: int, *, is_plain: bool = False) -> list[Passage]:
    """In page order, each small enough to be quoted within `budget`."""
    size = max(1, min(_PASSAGE_CHARS, budget // 3), len(markdown) // _MAX_PIECES)
    found: list[Passage] = []
    can_grow = False
    for block, path in _with_paths(markdown, is_plain):
        span = Span(block.start, block.end)
        if block.kind == "heading":
            can_grow = False
            continue
        last = found[-1] if can_grow else None
        if last and span.end - last.span.start <= size and _continues(last, path):
            found[-1] = Passage(Span(last.span.start, span.end), last.path)
        elif span.end - span.start <= (_room(budget, path) if block.kind == "code" else size):
            found.append(Passage(span, path))
            can_grow = True
        else:
            found += _split(markdown, block, path, size)
            can_grow = False
    return found


def _room(budget: int, path: tuple[Span, ...]) -> int:
    return budget - sum(end - start + GAP_CHARS for start, end in path) - 2 * GAP_CHARS


def _continues(passage: Passage, path: tuple[Span, ...]) -> bool:
    """A passage takes in what is nested under it, but does not run past the end of its term."""
    return path[: len(passage.path)] == passage.path


def _with_paths(markdown: str, is_plain: bool) -> Iterator[tuple[Block, tuple[Span, ...]]]:
    levels: list[int] = []
    heading_path: tuple[Span, ...] = ()
    terms: list[tuple[int, Span]] = []
    for block in blocks(markdown, is_plain=is_plain):
        if block.kind == "heading":
            while levels and levels[-1] >= block.level:
                levels.pop()
            heading_path = (*heading_path[: len(levels)], _first_words(markdown, block))
            levels.append(block.level)
            terms.clear()
            yield block, heading_path
            continue
        lead = _LEAD.match(markdown, block.start)
        assert lead is not None
        indent = len(lead[1].expandtabs(4)) + (lead[2] == ": ")
        while terms and terms[-1][0] >= indent:
            terms.pop()
        yield block, heading_path + tuple([span for _, span in terms[-_MAX_TERMS:]])
        if block.kind == "text":
            terms.append((indent, _first_words(markdown, block)))


def _first_words(markdown: str, block: Block) -> Span:
    limit = block.start + _TERM_CHARS
    end = block.end if block.end <= limit else last_break(markdown, block.start, limit)
    return Span(block.start, end)


def _split(markdown: str, block: Block, path: tuple[Span, ...], size: int) -> Iterator[Passage]:
    start, end = block.start, block.end
    frame: tuple[Span, ...] = ()
    if block.kind == "table" and (header := table_header(markdown, block)):
        frame, start = (header,), header.end + 1
    elif block.kind == "code" and markdown.count("\n", start, end) > 1:
        start, end = markdown.index("\n", start) + 1, markdown.rindex("\n", start, end)
        frame = (Span(block.start, start - 1), Span(end + 1, block.end))
    while start < end:
        checkpoint()
        cut = end if end - start <= size else _cut(markdown, start, end, size, block.kind)
        yield Passage(Span(start, cut), path, frame)
        start = cut


def _cut(markdown: str, start: int, end: int, size: int, kind: str) -> int:
    if kind in (
        "code",
        "table",
    ):  # Rows and lines of code stay whole, up to three times the usual size.
        whole_lines = markdown.rfind("\n", start, start + size)
        if whole_lines < 0:
            whole_lines = markdown.find("\n", start, min(end + 1, start + 3 * size))
        if whole_lines >= 0:
            return min(whole_lines + 1, end)
    return last_break(markdown, start, start + size)
