"""What is done to the main content once it is chosen: copies go, and no heading is left bare."""

import re
from collections.abc import Iterator

from webstages.pipeline import checkpoint
from webstages.stages.convert.html.content.page_stats import PageStats, count_between, path_to
from webstages.stages.convert.html.read.tree import Node, leaves, new_block, text_of

_LEFT_OUT = "(left out)"
_MOST_COPIES = 4  # More are a refrain.
_MOST_COMPARED = 200
_WHOLE = frozenset(("pre", "table", "dl", "ul", "ol", "blockquote"))


def edited(node: Node, edits: dict[Node, list[Node]]) -> Node:
    """A copy of a part, in which some children are replaced by any number of nodes."""
    children = [new for child in node.children for new in edits.get(child, (child,))]
    new = new_block(node.tag, children, node.start, node.end, value=node.value, is_leaf=False)
    new.links, new.names = node.links, node.names
    return new


def replaced(root: Node, edits: dict[Node, list[Node]]) -> Node:
    """A copy of a tree, in which some blocks with text are replaced by any number of nodes."""
    starts = sorted(block.start for block in edits)

    def rebuilt(node: Node) -> Node:
        boxes = (part for part in node.children if not part.is_leaf and part not in edits)
        inner = {box: [rebuilt(box)] for box in boxes if count_between(starts, box.start, box.end)}
        return edited(node, inner | {part: edits[part] for part in node.children if part in edits})

    return rebuilt(root) if edits else root


def without_bare_headings(root: Node, page: PageStats, gaps: list[int]) -> tuple[Node, int]:
    """The tree with a mark under each heading that lost its text, and the size of those that go.

    A bare heading reads as "there is none". One that only named clutter goes with it. `gaps` are
    the places of text that was never read, such as menus.
    """
    kept = [leaf.start for leaf in leaves(root) if leaf.end > leaf.start]
    ranks = {heading.start: heading.tag for heading in page.headings} | {page.total: "h1"}
    edits: dict[Node, list[Node]] = {}
    headings = {heading.start: heading for heading in page.headings if heading is not page.title}
    following, dropped = page.total, 0
    for start in reversed(kept):
        heading = headings.get(start)
        if heading and ranks.get(following, "p") <= heading.tag:  # `h1` sorts first, and `p` last.
            end = heading.end
            had_text = ranks.get(end, "p") > heading.tag or count_between(gaps, end, end + 1)
            if had_text and 2 * heading.links <= end - start:  # A linked one stands by itself.
                if page.opening(heading)[0] or not page.title_at <= start < page.story.end:
                    edits[heading], dropped = [], dropped + end - start
                    continue
                edits[heading] = [heading, new_block("p", [_LEFT_OUT], end, end)]
        following = start
    return replaced(root, edits), dropped


def without_repeats(root: Node, page: PageStats) -> tuple[Node, int]:
    """The tree without later copies of its parts, and their size.

    Sites make copies for small screens, for a carousel's loop, and as pulled quotations.
    """
    copies: dict[Node, list[Node]] = {}
    for first, again in _alike(page.prose_blocks):
        checkpoint()
        earlier, later = path_to(root, first), path_to(root, again)
        is_gone = earlier[-1] is not first or later[-1] is not again
        if is_gone or not copies.keys().isdisjoint(earlier + later):
            continue
        while len(earlier) > 2 < len(later) and _is_copy(earlier[-2], later[-2]):
            del earlier[-1], later[-1]
        is_piece = any(part.tag in _WHOLE for part in later[:-1]) or again.tag in ("pre", "table")
        if not is_piece and _says_nothing_new(page, earlier, later):
            copies[later[-1]] = []
    return replaced(root, copies), sum(copy.end - copy.start for copy in copies)


def _alike(blocks: list[Node]) -> Iterator[tuple[Node, Node]]:
    """Pairs of blocks that have the same text, the earlier first."""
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


def _says_nothing_new(page: PageStats, earlier: list[Node], later: list[Node]) -> bool:
    """Whether the later copy may go. The same words under another heading are news."""
    first, again = earlier[-1], later[-1]
    if count_between(page.heading_starts, again.start, again.end):
        return True
    # A number, as in `faq-12`, tells two items apart and not two styles.
    styles = {re.sub("[0-9]", "", path[-2].names + path[-1].names) for path in (earlier, later)}
    return len(styles) > 1 and not count_between(page.heading_starts, first.end, again.start)
