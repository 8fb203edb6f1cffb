"""Split a page into passages, each with what gives it meaning: its headings, terms and header.

A record is one passage: a row, a JSON object, a log's entry, a post. Prose is split at about a
paragraph. Nothing here is copied from the page, except a post's byline and a JSON Pointer.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.stages.markdown.delimited import text_tables
from webstages.stages.markdown.records import BULLET, MAX_RECORDS, RELEASE, plain_blocks, row_blocks
from webstages.stages.markdown.scan import (
    Block,
    Span,
    blocks,
    last_break,
    table_header,
    with_line_feeds,
)
from webstages.stages.page import Document, Post
from webstages.stages.reading.json_text import JsonText, Member, json_text

PASSAGE_CHARS = 700
_RECORD_PASSAGES = 3  # A post or a JSON object stays whole up to the size of this many passages.
_TERM_CHARS = 300
_MAX_DEPTH = 20
_POINTER_CHARS = 200
_LEAST_OBJECT_CHARS = 24
# As depths, these are less than any indentation, so that what follows stands under them.
_RELEASE_DEPTH, _TITLE_DEPTH = -20, -10
_LEAD = regex(r"([ \t]*+)(: )?")
_TITLE = regex(r"(#{2,6}+) \S|\S.{0,100}+\n([-=~^*+])\2{2,}+\r?$", re.MULTILINE)
_OUTER_LINE = regex(rf"^\S.{{0,{_TERM_CHARS}}}+", re.MULTILINE)
_AFTER_VALUE = regex(r"[\s\ufeff]*+[\[{,]?\s*+")
_NOT_A_NUMBER = regex(r'["\[{]')
_NAME_KEYS = ("name", "title", "full_name", "label", "id", "key", "number")


class PassageSpan(NamedTuple):
    """A stretch of the page that is ranked and quoted as one."""

    span: Span
    headings: tuple[Span, ...] = ()
    terms: tuple[Span | str, ...] = ()
    """What it stands under below those: a byline, a release, terms and list items."""
    frame: tuple[Span, ...] = ()
    """The table's header, or the two fences of a code block that had to be split."""
    is_record: bool = False
    pointer: str = ""

    @property
    def path(self) -> tuple[Span | str, ...]:
        return self.headings + self.terms

    def holds_context_of(self, later: "PassageSpan") -> bool:
        """Whether a later passage stands under all that this one stands under."""
        is_alike = (self.headings, self.frame) == (later.headings, later.frame)
        return is_alike and later.terms[: len(self.terms)] == self.terms


def passages(document: Document, budget: int, size: int = PASSAGE_CHARS) -> list[PassageSpan]:
    """The passages in page order, each small enough to be quoted within `budget`."""
    text, size = document.markdown, _fitting(document, budget, size)
    found: list[PassageSpan] = []
    can_grow = False
    for block, unit in _units(document, budget, size):
        last, end = found[-1] if can_grow else None, unit.span.end
        is_post = unit.terms and isinstance(unit.terms[0], str)
        if (
            last
            and block.level == 0
            and end - last.span.start <= (_whole(size, budget) if is_post else size)
            and last.holds_context_of(unit)
            and (not document.is_plain_text or len(unit.terms) > len(last.terms))
        ):
            found[-1] = last._replace(span=Span(last.span.start, end))
        elif _fits(block, budget, size):
            found += _with_own_term(text, found.pop(), unit) if last else [unit]
            can_grow = not unit.is_record
        else:
            found += _split(document, block, unit, size)
            can_grow = False
    return found


def unjoined_passages(document: Document, budget: int) -> Iterator[PassageSpan]:
    """As `passages`, but a short block stays by itself, with all that it stands under.

    A block of code is one passage, framed by its fences, so that a part of it can be quoted.
    """
    size = _fitting(document, budget, PASSAGE_CHARS)
    for block, unit in _units(document, budget, size):
        if block.kind == "code":
            yield from _split(document, block, unit, block.end - block.start)
        else:
            yield from [unit] if _fits(block, budget, size) else _split(document, block, unit, size)


def _units(document: Document, budget: int, size: int) -> Iterator[tuple[Block, PassageSpan]]:
    text = with_line_feeds(document.markdown)
    if not document.is_plain_text:
        posts = document.posts if document.is_as_converted else ()
        return _in_context(text, blocks(text), posts, is_plain=False)
    if (json := json_text(text)) and json.members(json.root):
        return ((Block(*one.span, "record"), one) for one in _values(text, json, size, budget))
    return _plain_units(text)


def _fitting(document: Document, budget: int, size: int) -> int:
    return max(1, min(size, budget // 3), len(document.markdown) // MAX_RECORDS)


def _fits(block: Block, budget: int, size: int) -> bool:
    most = {"code": 0.9 * budget, "record": budget // 2}.get(block.kind, size)
    return block.end - block.start <= most


def _whole(size: int, budget: int) -> int:
    return max(size, min(_RECORD_PASSAGES * size, budget // 2))


def _with_own_term(text: str, last: PassageSpan, unit: PassageSpan) -> list[PassageSpan]:
    """Two neighbours, of which the first does not end in the term that the second explains."""
    term = unit.terms[-1] if unit.terms else ""
    if isinstance(term, str) or term.end != last.span.end or term.start < last.span.start:
        return [last, unit]
    before = text[last.span.start : term.start].rstrip()
    last = last._replace(span=Span(last.span.start, last.span.start + len(before)))
    joined = unit._replace(span=Span(term.start, unit.span.end), terms=unit.terms[:-1])
    return [last, joined] if before else [joined]


def _plain_units(text: str) -> Iterator[tuple[Block, PassageSpan]]:
    """The blocks of a plain text, with each table as its header and its rows."""
    tables = [one for one in text_tables(text) if one.header.start < one.header.end]
    rows, headers = row_blocks(text, tables), {one.header.start: one.header for one in tables}
    for block, unit in _in_context(text, plain_blocks(text, tables), (), is_plain=True):
        if block.kind != "table":
            yield block, unit
            continue
        # A title tells tables apart. Above a file's only one, it would lengthen each source line.
        terms, header = unit.terms if tables[1:] else (), headers[block.start]
        yield Block(*header, "record"), PassageSpan(header, (), terms, (), True)
        for row in rows[block.start]:
            yield row, PassageSpan(Span(row.start, row.end), (), terms, (header,), True)


def _in_context(
    text: str, found: Iterable[Block], posts: tuple[Post, ...], is_plain: bool
) -> Iterator[tuple[Block, PassageSpan]]:
    """Each block but the headings, with what it stands under. One that opens a part has a level."""
    levels: list[int] = []
    headings: tuple[Span, ...] = ()
    terms: list[tuple[int, Span]] = []
    last_post = None
    for block in found:
        post = _post_at(posts, block.start)
        opens, last_post = post is not last_post, post
        if opens:
            terms.clear()
        # A heading in a post, which is often its author's name, says nothing of the next post.
        if block.kind == "heading" and not post:
            while levels and levels[-1] >= block.level:
                levels.pop()
            headings = (*headings[: len(levels)], _first_words(text, block))
            levels.append(block.level)
            terms.clear()
            continue
        depth = _depth(text, block, is_plain, bool(terms) and terms[0][0] < 0)
        while terms and terms[-1][0] >= depth:
            terms.pop()
        # Of many, these say most: the nearest titles, the outermost terms, and its own.
        titles = [span for level, span in terms if level < 0]
        rest = [span for _, span in terms[len(titles) :]]
        byline = [", ".join(filter(None, (post.author, post.date)))] if post else []
        under: tuple[Span | str, ...] = (*byline, *titles[-2:], *rest[:2], *rest[2:][-1:])
        span, is_record = Span(block.start, block.end), block.kind == "record"
        block = Block(*span, block.kind, int(opens or (depth < 0 and not post)))
        yield block, PassageSpan(span, headings, under, (), is_record)
        if block.kind not in ("code", "table") and len(terms) < _MAX_DEPTH:
            terms.append((depth, _first_words(text, block, is_plain)))


def _post_at(posts: tuple[Post, ...], offset: int) -> Post | None:
    at = bisect_right(posts, offset, key=lambda post: post.start) if posts else 0
    return posts[at - 1] if at and offset < posts[at - 1].end else None


def _depth(text: str, block: Block, is_plain: bool, is_in_release: bool) -> int:
    """A block stands under the nearest earlier ones of less depth."""
    if block.kind == "heading":
        return _TITLE_DEPTH + block.level
    lead = _LEAD.match(text, block.start)
    assert lead is not None
    indent = len(lead[1].expandtabs(4)) + (lead[2] == ": ")
    if not is_plain:
        is_release = not indent and (is_in_release or text.startswith("\n\n- ", block.end))
        return -1 if is_release and RELEASE.fullmatch(text, block.start, block.end) else indent
    if block.kind == "table" or BULLET.match(text, block.start):
        return 2 * indent + 1
    if title := _TITLE.match(text, block.start):
        return _TITLE_DEPTH + (len(title[1]) if title[1] else {"=": 1, "-": 2}.get(title[2], 3))
    may_be_release = block.kind == "text" and indent < 2
    return _RELEASE_DEPTH if may_be_release and RELEASE.match(text, block.start) else 2 * indent


def _first_words(text: str, block: Block, is_one_line: bool = False) -> Span:
    limit = block.start + _TERM_CHARS
    end = block.end if block.end <= limit else last_break(text, block.start, limit)
    line_end = text.find("\n", block.start, end) if is_one_line else -1
    return Span(block.start, end if line_end < 0 else line_end)


def _values(text: str, json: JsonText, size: int, budget: int) -> list[PassageSpan]:
    """Each object that fits, and each run of the other members of a value that does not.

    The parts of a long object stand under the member that names it.
    """
    found: list[PassageSpan] = []
    least, whole = max(_LEAST_OBJECT_CHARS, len(text) // MAX_RECORDS), _whole(size, budget)
    pending: list[tuple[Member, tuple[Span, ...]]] = [(json.root, ())]
    while pending:
        parent, names = pending.pop()
        is_object, length = text[parent.start] == "{", parent.end - parent.start
        is_item = parent.parent and text[parent.parent.start] == "["
        fits = is_object and length <= (budget // 2 if is_item else whole)
        is_numbers = not _NOT_A_NUMBER.search(text, parent.start + 1, parent.end)
        members = [] if fits or is_numbers else json.members(parent)
        pointer, names = parent.pointer, (*names[-1:], *_name(members))
        runs: list[Span] = []
        done, can_grow = parent.start, False
        for member in members:
            checkpoint()
            gap = _AFTER_VALUE.match(text, done)
            start, done, length = gap.end() if gap else done, member.end, member.end - member.start
            is_apart = length > {"{": size if is_object and names else least, "[": size}.get(
                text[member.start], length
            )
            if is_apart and len(pointer) + len(member.key) < _POINTER_CHARS:
                pending.append((member, names))
                can_grow = False
            else:
                is_joined = can_grow and done - runs[-1].start <= (whole if is_object else size)
                runs.append(Span(runs.pop().start if is_joined else start, done))
                can_grow = True
        if text[done : parent.end].strip(", \t\r\n]}"):  # All of it, or what `members` left.
            runs.append(Span(done, parent.end))
        found += (PassageSpan(run, (), names, (), True, pointer) for run in runs)
    return sorted(found, key=lambda one: one.span)


def _name(members: list[Member]) -> tuple[Span, ...]:
    short = {m.key.lower(): m for m in members[:_TERM_CHARS] if m.end - m.start < _TERM_CHARS}
    return tuple(Span(short[key].start, short[key].end) for key in _NAME_KEYS if key in short)[:1]


def _split(document: Document, block: Block, unit: PassageSpan, size: int) -> Iterator[PassageSpan]:
    text, start, end, terms = document.markdown, block.start, block.end, unit.terms
    outer: list[re.Match[str]] = []
    if block.kind == "table" and (header := table_header(text, block)):
        unit, start = unit._replace(frame=(header,), is_record=True), header.end + 1
    elif block.kind == "code" and text.count("\n", start, end) > 1:
        start, last = text.index("\n", start) + 1, text.rindex("\n", start, end) + 1
        end = end if text[last:end].strip(" \t\r>`~") else last - 1  # It may never be closed.
        closing = [Span(last, block.end)] if end < last else []
        unit = unit._replace(frame=(Span(block.start, start - 1), *closing))
    # Rows and lines of code stay whole, up to a few times the usual size.
    least = {"table": len(text) // MAX_RECORDS, "code": size // 2}.get(block.kind)
    while start < end:
        checkpoint()
        most = min(start + _RECORD_PASSAGES * size, end)
        cut = 0 if least is None else text.find("\n", start + least, most) + 1
        if not cut or (block.kind == "code" and end - start <= size):
            fits = end - start <= size or (least is not None and most == end)
            cut = end if fits else last_break(text, start, start + size)
        yield unit._replace(span=Span(start, cut))
        # A line that has others indented under it is their term.
        last = text.rfind("\n", start, cut) + 1
        if last and document.is_plain_text and not unit.pointer:
            outer = [*outer, *_OUTER_LINE.finditer(text, start, cut)][-1:]
            above = (Span(*line.span()) for line in outer if text.startswith((" ", "\t"), last))
            unit = unit._replace(terms=(*terms, *above))
        start = cut


def table_header_at(document: Document, offset: int) -> str:
    """The header of the table or CSV text that a row at `offset` belongs to, or else nothing."""
    text, header = with_line_feeds(document.markdown), None
    if document.is_plain_text:
        header = next((one.header for one in text_tables(text) if one.end > offset), None)
    elif block := next((block for block in blocks(text) if block.end > offset), None):
        header = table_header(text, block) if block.kind == "table" else None
    return text[header.start : header.end] if header and header.start < offset else ""
