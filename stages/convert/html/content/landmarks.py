"""The places by which a page is read: its title, and its core, which is an article's body."""

from bisect import bisect_right
from collections.abc import Callable
from heapq import nlargest
from operator import attrgetter, itemgetter

from webstages.stages.convert.html.content.name_words import bits
from webstages.stages.convert.html.read.tree import Node, text_of

_HEADINGS_ASKED = 30
_LEAST_TITLE_CHARS, _TITLE_START_CHARS, _MOST_TITLE_CHARS = 8, 24, 300
_CORES_ASKED = 6
_BESIDE = bits(["comment", "review", "footer", "consent", "overlay", "related", "side"])
_BESIDE_FACTOR = 0.2
_BEFORE_TITLE_FACTOR = 0.3
_START = attrgetter("start")


def title_heading(headings: list[Node], title: str) -> Node | None:
    """The heading that says most of the page's `title`, since an `h1` may hold the site's name."""
    firsts = [heading for heading in headings if heading.tag == "h1"]
    best, most = (firsts[0] if firsts else None), 0
    title = " ".join(title.lower().split())
    for heading in [*firsts[:_HEADINGS_ASKED], *headings[:_HEADINGS_ASKED]]:
        if max(most, _LEAST_TITLE_CHARS) < heading.end - heading.start < _MOST_TITLE_CHARS:
            if heading.tag != "h1" and 2 * most > len(title):
                break
            text = " ".join(text_of(heading.children).lower().split())
            if text in title or (title[_TITLE_START_CHARS:] and title[:_TITLE_START_CHARS] in text):
                best, most = heading, heading.end - heading.start
    return best


def find_core(
    root: Node, candidates: list[tuple[int, Node]], title_at: int, kinds: Callable[[Node], int]
) -> tuple[int, Node]:
    """Of the parts with the most prose close under them, the best that is not beside the point."""
    best, most = (0, root), 0.0
    for prose, node in nlargest(_CORES_ASKED, candidates, key=itemgetter(0)):
        if prose <= most:
            break
        worth = prose * (_BEFORE_TITLE_FACTOR if node.end <= title_at else 1.0)
        own = (part for part in path_to(root, node) if not part.start <= title_at < part.end)
        if any(kinds(part) & _BESIDE for part in own):
            worth *= _BESIDE_FACTOR
        if worth > most:
            best, most = (prose, node), worth
    return best


def path_to(root: Node, node: Node) -> list[Node]:
    """The parts from the root down to the node."""
    path = [root]
    while root is not node and not root.is_leaf and root.children:
        root = root.children[bisect_right(root.children, node.start, key=_START) - 1]
        path.append(root)
    return path


def around(node: Node, first: int, last: int) -> Node:
    """The smallest part that holds both positions, but none smaller than the `main` landmark."""
    for child in () if node.is_leaf or "<main" in node.names else node.children:
        if child.start <= first and last < child.end:
            return around(child, first, last)
    return node
