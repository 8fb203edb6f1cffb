"""Split a page into passages, each with the lines that give it meaning, and quote them.

In a quotation, everything between two gap marks is one unbroken slice of the page, and a mark gives
the offset of the slice after it.
"""

import re
from collections.abc import Iterable, Iterator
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


class PassageSpan(NamedTuple):
    """A stretch of the page that is ranked and quoted as one."""

    span: Span
    path: tuple[Span, ...]
    """Its headings, and the terms or list items that it stands under."""
    frame: tuple[Span, ...] = ()
    """The table's header, or the two fences of a code block that had to be split."""


def passages(markdown: str, budget: int, *, is_plain: bool = False) -> list[PassageSpan]:
    """The passages in page order, each small enough to be quoted within `budget`."""
    size = max(1, min(_PASSAGE_CHARS, budget // 3), len(markdown) // _MAX_PIECES)
    found: list[PassageSpan] = []
    can_grow = False
    for block, path in _with_paths(markdown, is_plain):
        span = Span(block.start, block.end)
        if block.kind == "heading":
            can_grow = False
            continue
        last = found[-1] if can_grow else None
        if last and span.end - last.span.start <= size and _continues(last, path):
            found[-1] = PassageSpan(Span(last.span.start, span.end), last.path)
        elif span.end - span.start <= (_room(budget, path) if block.kind == "code" else size):
            found.append(PassageSpan(span, path))
            can_grow = True
        else:
            found += _split(markdown, block, path, size)
            can_grow = False
    return found


def _room(budget: int, path: tuple[Span, ...]) -> int:
    return budget - sum(end - start + GAP_CHARS for start, end in path) - 2 * GAP_CHARS


def _continues(passage: PassageSpan, path: tuple[Span, ...]) -> bool:
    """Whether a block with this path stands under all the headings and terms of the passage."""
    return path[: len(passage.path)] == passage.path


def _with_paths(markdown: str, is_plain: bool) -> Iterator[tuple[Block, tuple[Span, ...]]]:
    """Each block, with the headings, terms and list items that it stands under."""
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


def _split(markdown: str, block: Block, path: tuple[Span, ...], size: int) -> Iterator[PassageSpan]:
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
        yield PassageSpan(Span(start, cut), path, frame)
        start = cut


def _cut(markdown: str, start: int, end: int, size: int, kind: str) -> int:
    """Where a piece ends. Rows and lines of code stay whole, up to three times the usual size."""
    if kind in ("code", "table"):
        whole_lines = markdown.rfind("\n", start, start + size)
        if whole_lines < 0:
            whole_lines = markdown.find("\n", start, min(end + 1, start + 3 * size))
        if whole_lines >= 0:
            return min(whole_lines + 1, end)
    return last_break(markdown, start, start + size)


def cost(spans: Iterable[Span]) -> int:
    """The most characters that quoting the spans takes, without the closing gap mark."""
    return sum([end - start + GAP_CHARS for start, end in spans])


def slices(markdown: str, spans: Iterable[Span]) -> list[Span]:
    """The spans in page order, joined where only white space stands between two."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        last = joined[-1] if joined else None
        if last and start - last.end < GAP_CHARS and not markdown[last.end : start].strip():
            joined[-1] = Span(last.start, max(end, last.end))
        else:
            joined.append(Span(start, end))
    return joined


def quoted(markdown: str, joined: list[Span]) -> str:
    """The slices, with a mark at each gap."""
    parts = [
        (GAP.format(start) if start else "") + markdown[start:end].rstrip("\n")
        for start, end in joined
    ]
    if joined and markdown[joined[-1].end :].strip():
        parts.append(GAP.format(joined[-1].end))
    return "".join(parts).strip("\n")
