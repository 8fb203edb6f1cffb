"""The reader's small tree, in which a block holds either blocks only or inline content only."""

from collections.abc import Iterator, Sequence
from typing import Any

from webstages.stages.convert.html.read.vocabulary import HEADINGS


class Node:
    """`start` and `end` count the page's text before it and through it; `links` the part of its
    own text that is in links. `names` holds the classes, ids and roles that it came with."""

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

    def __init__(
        self,
        tag: str,
        children: list[Any],
        value: Any = None,
        is_block: bool = False,
        start: int = 0,
        end: int = 0,
        links: int = 0,
        names: str = "",
        is_leaf: bool = True,
    ) -> None:
        self.tag = tag
        self.children = children
        self.value = value
        self.is_block = is_block
        self.start = start
        self.end = end
        self.links = links
        self.names = names
        self.is_leaf = is_leaf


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
    """A tick or a box that stands before a block belongs to that block's first line."""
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
    return Node("p", run, None, True, start, end, links)


def push_link_inside(blocks: list[Node], href: str) -> None:
    """Markdown has no link around blocks. A card's link goes to its heading or its first text."""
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
