"""The mode `page`: cut a page into parts that add up to the whole."""

from webstages.policies.limits import TRUNCATED
from webstages.policies.message import Message, Topic, argument
from webstages.stages.markdown.scan import Span, blocks, fenced_code, last_break
from webstages.stages.reading.fragments import named_part
from webstages.stages.reading.passages import table_header_at
from webstages.stages.values import Kind, Loaded, Selection

_FENCE_CHARS = 200
READ_ON = Message(Topic.READ_ON, "Read on from an offset with ", argument("mode", "page"), ".")


def read_page(loaded: Loaded, budget: int) -> Selection:
    """Select the text from the request's offset onwards or, with none, from its fragment."""
    section, notes = (None, ()) if loaded.request.offset else named_part(loaded)
    start = section.start if section else loaded.request.offset
    return read_span(loaded, Span(start, loaded.size), budget, notes)


def read_span(loaded: Loaded, span: Span, budget: int, notes: tuple[str, ...]) -> Selection:
    """As much of `span` as fits, and where to read on if that is not all."""
    document, (start, end) = loaded.page.document, span
    markdown = document.markdown
    if end - start > budget:
        end = page_end(markdown, start, budget, is_plain=document.is_plain_text)
    if start or end < len(markdown):
        notes += (Message(Topic.EXTENT, f"Shown: characters {start} to {end} of {len(markdown)}."),)
    text, rest = (
        (markdown[start:end], None) if end == span.end else (markdown[start:end] + TRUNCATED, end)
    )
    header = table_header_at(document, start) if start else ""
    fence = "" if document.is_plain_text or not start else _open_fence(markdown, start)
    return Selection(
        loaded, Kind.PAGE, text, rest, notes, table_header=header[:budget], open_fence=fence
    )


def _open_fence(markdown: str, offset: int) -> str:
    """The first line of the block of code that holds `offset`, or else nothing."""
    code = next((code for code in fenced_code(markdown) if code.end > offset), Span(offset, offset))
    line, is_past, _ = markdown[code.start : min(offset, code.start + _FENCE_CHARS)].partition("\n")
    return line if is_past else ""


def page_end(markdown: str, start: int, size: int, *, is_plain: bool = False) -> int:
    """Where the part from `start` ends: between blocks, unless one block alone is too long."""
    limit = start + size
    if limit >= len(markdown):
        return len(markdown)
    cut, after_heading = start, False
    for block in blocks(markdown, is_plain=is_plain):
        if block.start > limit:
            break
        if block.end - max(block.start, start) > size and block.start < start + size // 4:
            return last_break(markdown, start, limit)  # Or a heading would be all of the part.
        # A heading goes with its text, unless that leaves nowhere else to cut.
        if block.start > start and not (after_heading and cut > start):
            cut = block.start
        after_heading = block.kind == "heading"
        if start < block.end <= limit < block.end + 2 and not (after_heading and cut > start):
            cut = block.end
    return cut if cut > start else last_break(markdown, start, limit)
