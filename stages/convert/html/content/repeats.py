"""Copies of one part: for the small screen, in a carousel's loop, or as a pulled quotation.

The same words under another heading or name say something new, so those stay.
"""

from collections.abc import Iterator

from webstages.pipeline import checkpoint
from webstages.stages.convert.html.content.landmarks import path_to
from webstages.stages.convert.html.content.survey import Survey, count_between
from webstages.stages.convert.html.read.tree import Node, text_of

_MOST_COPIES = 4  # More are a refrain.
_MOST_COMPARED = 200
_EXACT = frozenset(("pre", "table", "dl"))


def drop_repeats(root: Node, page: Survey) -> int:
    """Prune the copies of what is still in the tree, and return their size."""
    dropped = 0
    for first, again in _alike(page.prose_blocks):
        checkpoint()
        earlier, later = path_to(root, first), path_to(root, again)
        if earlier[-1] is not first or later[-1] is not again:
            continue
        if any(part.tag in _EXACT for part in later):
            continue
        while len(earlier) > 2 < len(later) and _is_copy(earlier[-2], later[-2]):
            del earlier[-1], later[-1]
        if _says_nothing_new(page, earlier, later):
            copy, parent = later[-1], later[-2]
            parent.children = [child for child in parent.children if child is not copy]
            dropped += copy.end - copy.start
    return dropped


def _alike(blocks: list[Node]) -> Iterator[tuple[Node, Node]]:
    by_size: dict[int, list[Node]] = {}
    for block in blocks[:_MOST_COMPARED]:
        by_size.setdefault(block.end - block.start, []).append(block)
    for same_size in by_size.values():
        if 1 < len(same_size) <= _MOST_COPIES:
            firsts: dict[str, Node] = {}
            for block in same_size:
                if (first := firsts.setdefault(text_of(block.children), block)) is not block:
                    yield first, block


def _is_copy(first: Node, again: Node) -> bool:
    if first is again or first.end - first.start != again.end - again.start:
        return False
    return text_of([first]).split() == text_of([again]).split()


def _says_nothing_new(page: Survey, earlier: list[Node], later: list[Node]) -> bool:
    first, again = earlier[-1], later[-1]
    if count_between(page.heading_starts, again.start, again.end):
        return True
    is_styled_apart = (first.names, earlier[-2].names) != (again.names, later[-2].names)
    return is_styled_apart and not count_between(page.heading_starts, first.end, again.start)
