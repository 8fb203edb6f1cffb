"""The reader's small tree, in which a block holds either blocks only or inline content only."""

from collections.abc import Iterator, Sequence
from typing import Any

from webstages.stages.convert.html.read.vocabulary import HEADINGS

# Words that the reader adds to a block's `names`. No class in practice starts with `<`.
LAYOUT = "<layout"  # A table that only arranges the page.
TAB_LABEL = "<label"
OWN_INDEX = "<index"  # A `nav` that lists the page's own subpages.
POP_UP = "<revealed"


class Node:
    """A piece of inline markup, or a block as `new_block` makes one.

    `start` and `end` count the page's text before it and through it, and `links` the part of its
    own text that is in links. `names` is what main content judges it by: its classes and id, its
    tag and role after a `<`, and the words above. A leaf holds no blocks.
    """

    __slots__ = (
        "children",
        "end",
        "is_block",
        "is_leaf",
        "links",
        "names",
        "start",
        "tag",
        "value",
    )

    def __init__(self, tag: str, children: list[Any], value: Any = None) -> None:
        self.tag = tag
        self.children = children
        self.value = value
        self.start = self.end = self.links = 0
        self.names = ""
        self.is_block = False
        self.is_leaf = True


def new_block(
    tag: str,
    children: list[Any],
    start: int,
    end: int,
    *,
    value: Any = None,
    links: int = 0,
    names: str = "",
    is_leaf: bool = True,
) -> Node:
    node = Node.__new__(Node)  # Setting each slot only once saves a hundredth of the time.
    node.tag, node.children, node.value = tag, children, value
    node.start, node.end, node.links = start, end, links
    node.names, node.is_block, node.is_leaf = names, True, is_leaf
    return node


SIGN = object()
"""The `value` of a tick, a cross or a box, which has no size and needs text beside it."""

Inline = Sequence[Node | str]


def text_of(content: Inline) -> str:
    return "".join(map(_text, content))


def _text(item: Node | str) -> str:
    if isinstance(item, str):
        return item
    text = text_of(item.children)
    return f" {text} " if item.is_block or item.tag == "br" else text


def leaves(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        node = pending.pop()
        if node.is_leaf:
            yield node
        else:
            pending += reversed(node.children)


def as_blocks(content: list[Any], start: int, end: int) -> list[Node]:
    """Mixed content, with each run of inline content made a block, as a browser does."""
    blocks: list[Node] = []
    run: list[Any] = []
    for item in content:
        if type(item) is str:
            if run or not item.isspace():
                run.append(item)
        elif not item.is_block:
            run.append(item)
        else:
            if run:
                leads = start == item.start and (not blocks or _is_one_box(run))
                if not (leads and _lead_with_signs(run, item)):
                    blocks.append(_run_block(run, start, item.start))
                run = []
            start = item.end
            if item.children or item.tag != "p":
                blocks.append(item)
    if run:
        blocks.append(_run_block(run, start, end))
    return blocks


def is_sign(item: Node | str) -> bool:
    return type(item) is Node and item.value is SIGN


def _is_one_box(run: list[Any]) -> bool:
    signs = [item.children[0] for item in run if is_sign(item)]
    return len(signs) == 1 and signs[0].strip()[0] in "[("


def _lead_with_signs(run: list[Any], block: Node) -> bool:
    """Move a run of ticks or boxes into the next block's first line, and say whether that was
    done."""
    if not all(is_sign(item) or item == " " for item in run):
        return False
    while not block.is_leaf and block.children and block.tag in ("div", "p"):
        block = block.children[0]
    if not block.is_leaf or not block.children or block.tag == "pre":
        return False
    block.children[:0] = run
    return True


def _run_block(run: list[Any], start: int, end: int) -> Node:
    links = sum(item.links for item in run if type(item) is Node)
    return new_block("p", run, start, end, links=links)


def push_link_inside(blocks: list[Node], href: str) -> None:
    """Put a card's link on its heading or first text, since Markdown has no link around blocks."""
    texts = [leaf for block in blocks for leaf in leaves(block) if leaf.tag != "pre"]
    headings = [leaf for leaf in texts if leaf.tag in HEADINGS]
    for leaf in (headings or [leaf for leaf in texts if leaf.end > leaf.start] or texts)[:1]:
        leaf.children = [Node("a", leaf.children, href)]
    for block in blocks:
        block.links = block.end - block.start


def push_markup_inside(blocks: list[Node], markup: str) -> None:
    for block in blocks:
        for leaf in leaves(block):
            if leaf.tag != "pre":
                leaf.children = [Node(markup, leaf.children)]
