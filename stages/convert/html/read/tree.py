"""The reader's small tree, in which a block holds either blocks only or inline content only."""

from collections.abc import Iterator, Sequence
from typing import Any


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
