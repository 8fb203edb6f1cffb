"""The state of one reading: counts of what has been seen, and the makers of leaves."""

from typing import Any

from webstages.policies.budget import MAX_BLOCKS, MAX_MARKS, OverLimit
from webstages.stages.convert.html.engines.element import Element, Engine
from webstages.stages.convert.html.read.code import language
from webstages.stages.convert.html.read.rules import BLOCK_TAGS, HEADINGS, TABLE_PARTS
from webstages.stages.convert.html.read.tree import Node

_WRAPPERS_ASKED = 6


class Builder:
    """Positions are counted in characters of visible text."""

    def __init__(self, engine: Engine, skip_navigation: bool) -> None:
        self.engine = engine
        self.skip_navigation = skip_navigation
        self.open: list[Element] = []
        """The blocks around the element that is being read."""
        self.is_special_class: dict[str, bool] = {}
        self.markup: set[str] = set()
        self.controlled: set[str] = set()
        """The ids that tabs and buttons say they open."""
        self.anchors: dict[str, int] = {}
        self.controls: list[int] = []
        self.images: list[int] = []
        self.chars = 0
        self.link_chars = 0
        self.navigation = 0
        """How many menus were passed over unread."""
        self.swallowed = 0
        self.blocks = 0
        self.cells = 0
        self.marks = 0
        self.has_title = False

    def is_in_heading(self) -> bool:
        return bool(self.open) and self.open[-1].tag in HEADINGS

    def count_mark(self) -> None:
        self.marks += 1
        if self.marks > MAX_MARKS:
            raise OverLimit(
                f"it has more than the limit of {MAX_MARKS:,} links, images and marked words"
            )

    def check_blocks(self) -> None:
        if self.blocks - self.cells > MAX_BLOCKS:
            raise OverLimit(f"it has more than the limit of {MAX_BLOCKS:,} blocks")

    def empty_block(self, tag: str) -> Node:
        self.blocks += 1
        self.check_blocks()  # Deep nesting makes two of these for each element.
        return Node(tag, [], None, True, self.chars, self.chars)

    def verbatim(self, text: str, element: Element) -> Node:
        """Text that is already Markdown, such as a formula."""
        start = self.chars
        self.chars += len(text)
        node = Node("verbatim", [text])
        if element.tag not in BLOCK_TAGS or element.tag in TABLE_PARTS:
            return node
        self.blocks += 1
        return Node("p", [node], None, True, start, self.chars)

    def code_block(self, text: str, element: Element, out: list[Any]) -> None:
        if text.strip():
            start = self.chars
            self.chars += len(text)
            self.blocks += 1
            name = language(element, reversed(self.open[-_WRAPPERS_ASKED:]))
            out.append(Node("pre", [text], name, True, start, self.chars))
