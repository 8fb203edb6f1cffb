"""The state of one reading: counts of what has been seen, and the makers of leaves."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple

from webstages.policies.budget import MAX_BLOCKS, MAX_MARKS, OverLimit
from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element, Engine
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.bounded_dom import BoundedDom
from webstages.stages.convert.html.read.tree import SIGN, Node, as_blocks, new_block
from webstages.stages.convert.html.read.vocabulary import (
    BLOCK_TAGS,
    CELL_ROLES,
    CELL_TAGS,
    HEADINGS,
    TABLE_PARTS,
)

_NEAR_BLOCKS = 3
_LANGUAGE = regex(r"[A-Za-z][\w+#.-]{0,29}")
_WRAPPERS_ASKED = 6
_MAX_CLASS_CHARS = 1000


class PostBox(NamedTuple):
    """A block that is named as a post. Those of one template have the same `kind`."""

    node: Node
    element: Element
    kind: str


class Mark(NamedTuple):
    """A name, a time or a reply's depth, at a position in the page's text."""

    at: int
    kind: str
    text: str


class Builder(ABC):
    """What the reader and the rules share. Positions are counted in characters of visible text."""

    def __init__(self, engine: Engine, root: Element, skip_navigation: bool) -> None:
        self.engine = engine
        self.root = root
        self.skip_navigation = skip_navigation
        self.tree = Node("div", [])
        """All that was read, once the reading is over."""
        self.dom = BoundedDom(engine, root)
        self.open: list[Element] = []
        """The blocks around the element that is being read."""
        self.markup: set[str] = set()
        """The inline markup around it, and the names of rules that are at work on an ancestor."""
        self.keeps_lines = False
        self.block_start = -1
        """Where the last block began."""
        self.controlled: set[str] = set()
        """The ids that tabs and buttons say they open."""
        self.targets: set[str] | None = None
        """The same for the whole page, once a hidden element asks."""
        self.labels: dict[Element, str] = {}
        """For each panel, the label of its tab."""
        self.moved: set[Element] = set()
        """Elements that are read elsewhere than where they stand."""
        self.tags: dict[Element, str] = {}
        self.shown: set[Element] = set()
        """Hidden panels that a tab shows."""
        self.examined: set[Element] = set()
        """What has been tried as a row of tabs."""
        self.opened: set[Element] = set()
        self.ticked: dict[Element, bool] = {}
        """For groups of check boxes, whether any is ticked."""
        self.icon_links: dict[str, list[Any]] = {}
        """For each name that a link without text was given, the content of the first such link."""
        self.accepted_answers: int | None = None
        self.accepted: list[tuple[int, int]] = []
        """Where each accepted answer starts and ends."""
        self.posts: list[PostBox] = []
        self.bylines: list[Mark] = []
        self.waiting: list[Element] = []
        """Pop-ups, to be read after the block that opens them."""
        self.hosts: list[dict[str, list[Any]]] = []
        """For each shadow root around the element, what its slots show."""
        self.numbers: dict[Element, str] = {}
        self.token_classes: dict[str, bool] = {}
        self.anchors: dict[str, int] = {}
        self.controls: list[int] = []
        self.images: list[int] = []
        self.chars = 0
        self.link_chars = 0
        self.navigation = 0
        """How many menus were passed over unread."""
        self.unread: list[Element] = []
        """Those, and the controls that were."""
        self.hidden_chars = 0
        """The size of the hidden text that was passed over, apart from menus and pop-ups."""
        self.gaps: list[int] = []
        """Where a menu or such text was passed over."""
        self.swallowed = 0
        """How many menus were read after all, since they hold the page's content."""
        self.blocks = 0
        self.cells = 0
        self.marks = 0
        self.has_title = False
        self._languages: dict[Element, str | None] = {}

    @abstractmethod
    def read_into(self, nodes: Iterable[Any], out: list[Any], at_edge: bool = False) -> int:
        """Read an element's children, or any other nodes."""

    @abstractmethod
    def call_for(self, rule: str, element: Element) -> None:
        """Have a rule applied to an element that bears none of its marks."""

    def skip_menu(self, element: Element) -> None:
        self.navigation += 1
        self.unread.append(element)
        self.gaps.append(self.chars)

    def read_box(self, tag: str, nodes: Iterable[Any], names: str = "") -> Node:
        """Read nodes into a new block of blocks, which is empty if they show nothing."""
        start, links = self.chars, self.link_chars
        content: list[Any] = []
        self.read_into(nodes, content, True)
        blocks, links = as_blocks(content, start, self.chars), self.link_chars - links
        self.blocks += bool(blocks)
        return new_block(tag, blocks, start, self.chars, links=links, names=names, is_leaf=False)

    def read_as(self, element: Element, tag: str) -> None:
        """Have an element read as another tag, when its turn comes."""
        self.tags[element] = tag
        self.call_for("read as", element)

    def move(self, element: Element) -> None:
        """Have the reader skip an element, since a rule reads it elsewhere."""
        self.moved.add(element)
        self.call_for("moved", element)

    def is_in_heading(self) -> bool:
        return bool(self.open) and self.open[-1].tag in HEADINGS

    def is_in_cell(self) -> bool:
        return "grid" in self.markup or any(
            block.tag in CELL_TAGS or self.dom.value(block, "role") in CELL_ROLES
            for block in self.open[-_NEAR_BLOCKS:]
        )

    def is_in_control(self) -> bool:
        return "a" in self.markup or "button" in self.markup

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
        return new_block(tag, [], self.chars, self.chars)

    def words(self, text: str) -> str:
        """Count some text as read, and return it."""
        self.chars += len(text.strip())
        return text

    def paragraph(self, text: str, names: str = "", markup: str = "") -> Node:
        start = self.chars
        self.chars += len(text)
        self.blocks += 1
        content = Node(markup, [text]) if markup else text
        return new_block("p", [content], start, self.chars, names=names)

    def sign(self, text: str) -> Node:
        """A tick, a cross or a box, which does not count as text."""
        self.count_mark()
        return Node("verbatim", [f" {text} "], SIGN)

    def picture(self, description: str, source: str | None = None) -> Node:
        self.count_mark()
        self.images.append(self.chars)
        return Node("img", [], (description, source))

    def verbatim(self, text: str, element: Element) -> Node:
        """Text that is already Markdown, such as a formula."""
        start = self.chars
        self.chars += len(text)
        node = Node("verbatim", [text])
        if element.tag not in BLOCK_TAGS or element.tag in TABLE_PARTS:
            return node
        self.blocks += 1
        return new_block("p", [node], start, self.chars)

    def code_block(self, text: str, element: Element, out: list[Any]) -> None:
        if text.strip():
            start = self.chars
            self.chars += len(text)
            self.blocks += 1
            out.append(new_block("pre", [text], start, self.chars, value=self._language(element)))

    def _language(self, block: Element) -> str:
        """A block's language, from its `code`, from itself, or from the nearest wrapper."""
        code = next(block.iter_elements(("code",)), None)
        name = (code and _named(code, is_own=True)) or _named(block, is_own=True)
        for wrapper in () if name else reversed(self.open[-_WRAPPERS_ASKED:]):
            if wrapper not in self._languages:
                self._languages[wrapper] = _named(wrapper, is_own=False)
            if name := self._languages[wrapper]:
                break
        return name if name and name not in vocabulary.NO_LANGUAGE else ""


def _named(element: Element, is_own: bool) -> str | None:
    if not element.attrs:
        return None
    classes = (element.attr("class") or "")[:_MAX_CLASS_CHARS]
    named = vocabulary.LANGUAGE_CLASS.search(classes)
    candidates = [*map(element.attr, vocabulary.LANGUAGE_ATTRIBUTES), named and named[1]]
    if is_own or "highlight" in classes:
        candidates += [name for name in classes.split() if name in vocabulary.LANGUAGES]
    return next((name.lower() for name in candidates if name and _LANGUAGE.fullmatch(name)), None)
