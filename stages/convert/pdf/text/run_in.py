"""Headings that share a line with their text, set off by their type and a full stop."""

from webstages.stages.convert.pdf.text.markers import is_caption, numbering_depth
from webstages.stages.convert.pdf.values import Block, Line, Style, Table

_MAX_LINES = 3
_MAX_WORDS = 16
_HABIT = 3  # Without a number, so many must look alike.


def split_run_in(pages: list[list[Block | Table]], body: Style) -> set[Block]:
    """Make each a block of its own, before the rest of its paragraph, and return those."""
    found: dict[Style, list[tuple[Block, int, int]]] = {}
    for page in pages:
        for block in page:
            if isinstance(block, Block) and block.kind == "text" and (end := _end(block, body)):
                found.setdefault(block.lines[0].words[_depth(block) > 0].style, []).append(
                    (block, *end)
                )
    rests: dict[Block | Table, Block] = {}
    for alike in found.values():
        for block, row, at in alike:
            if len(alike) >= _HABIT or _depth(block) > 1:
                words = block.lines[row].words
                rests[block] = Block("text", [Line(words[at:]), *block.lines[row + 1 :]])
                block.lines = block.lines[:row] + ([Line(words[:at])] if at else [])
    for page in pages if rests else ():
        page[:] = [part for block in page for part in (block, rests.get(block)) if part]
    return {block for block in rests if isinstance(block, Block)}


def _depth(block: Block) -> int:
    words = block.lines[0].words
    return numbering_depth(words[0].text) if len(words) > 1 else 0


def _end(block: Block, body: Style) -> tuple[int, int] | None:
    """The line and the word at which the text begins."""
    first, skipped = block.lines[0], int(_depth(block) > 0)
    start = first.words[skipped]
    style = start.style
    if style.font == body.font or style.is_mono or start.text[0].islower() or is_caption(first):
        return None
    places = [
        (row, at, word)
        for row, line in enumerate(block.lines[:_MAX_LINES])
        for at, word in enumerate(line.words)
    ][skipped : _MAX_WORDS + 2]
    for count, (row, at, word) in enumerate(places):
        if word.style is body:
            title = "".join([word.text for _, _, word in places[:count]])
            is_closed = title[-1] in (".:" if skipped else ".") and len(title) > 4
            return (row, at) if is_closed and word.text[0].isalnum() else None
    return None
