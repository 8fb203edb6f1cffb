"""Cut a page into parts that add up to the whole."""

from webstages.stages.reading.blocks import blocks, last_break


def page_end(markdown: str, start: int, size: int) -> int:
    """Where the part from `start` ends: between blocks, unless one block alone is too long."""
    limit = start + size
    if limit >= len(markdown):
        return len(markdown)
    cut, after_heading = start, False
    for block in blocks(markdown):
        if block.start > limit:
            break
        # A heading goes with its text, unless that leaves nowhere else to cut.
        if block.start > start and not (after_heading and cut > start):
            cut = block.start
        after_heading = block.kind == "heading"
        if start < block.end <= limit < block.end + 2 and not (after_heading and cut > start):
            cut = block.end
    return cut if cut > start else last_break(markdown, start, limit)
