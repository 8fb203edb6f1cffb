"""One pass over a parsed page, which leaves a tree of what a visitor can see.

It runs for every element of every page, so the common cases come first and cost the least. What
is less common is left to the `RuleSet` that it is given.
"""

from collections.abc import Iterable
from typing import Any

from webstages.pipeline import checkpoint
from webstages.policies.budget import OverLimit
from webstages.stages.convert.html.engines.element import Element, Engine, part_of
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.accessible_names import stand_in
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.inline_markup import part_words, parts_digits, read_marked
from webstages.stages.convert.html.read.rules import SKIPPED, RuleSet, Visit
from webstages.stages.convert.html.read.tables import finish_table, spans_of
from webstages.stages.convert.html.read.tree import POP_UP, Node, as_blocks, is_sign, new_block
from webstages.stages.convert.html.read.vocabulary import BLOCK_TAGS, INLINE_TAGS, SURROUNDED_TAGS

# Deeper than this, first plain containers and then all blocks give way to their content.
_MAX_BOX_DEPTH = 80
_MAX_DEPTH = 110
_PLAIN_TAGS = frozenset(("div", "p", "td", "tr", "li"))
_DRAWN_TAGS = ("i", "img", "svg")
_NAMED_WHEN_EMPTY = frozenset(("dd", "dt", "td", "th"))
_WITH_VALUE = frozenset(("li", "table", "td", "th", "tr"))
_ELEMENTS_A_CHECKPOINT = 250


def read_page(
    engine: Engine, root: Element, rules: RuleSet, skip_navigation: bool
) -> tuple[Builder, Node]:
    """The counts of a reading, and its tree of blocks."""
    reader = Reader(engine, root, rules, skip_navigation)
    try:
        return reader, reader.read()
    except RecursionError:
        raise OverLimit("its elements nest deeper than the limit of Python's stack") from None


class Reader(Builder):
    def __init__(
        self, engine: Engine, root: Element, rules: RuleSet, skip_navigation: bool
    ) -> None:
        super().__init__(engine, root, skip_navigation)
        self._rules = rules
        self._called = dict.fromkeys(engine.having(root, rules.attributes), 0)
        """The elements whose attributes matter, with any rules that were called for them."""
        self._by_class: dict[str, int] = {}
        self._by_style: dict[str, int] = {}
        self._until_checkpoint = 1
        self._at_hand = (
            engine.element_type,
            engine.text_type,
            rules.by_tag,
            self._by_class,
            self._called,
        )

    def read(self) -> Node:
        content: list[Any] = []
        self.read_into(part_of(self.root, "body"), content)
        self._read_pop_ups(content)
        self.check_blocks()
        blocks = as_blocks(content, 0, self.chars)
        self.tree = new_block("div", blocks, 0, self.chars, links=self.link_chars, is_leaf=False)
        return self.tree

    def call_for(self, rule: str, element: Element) -> None:
        self._called[element] = self._called.get(element, 0) | self._rules.by_name[rule]

    def read_into(self, nodes: Iterable[Any], out: list[Any], at_edge: bool = False) -> int:  # noqa: C901
        """Read nodes into `out`, and return how many blocks that added. `at_edge` says that a
        block has just begun or ended, where white space is not added."""
        element_type, text_type, by_tag, by_class, called = self._at_hand
        previous, blocks = None, 0
        for child in nodes:
            if (kind := type(child)) is text_type:
                text = child.data
                if self.keeps_lines and "\n" in text:
                    self._lines(text, out)
                    at_edge = False
                elif size := len(text.strip()):
                    self.chars += size
                    out.append(text)
                    at_edge = False
                    if previous is not None and text[0].isalnum():
                        part_words(self.dom, out, len(out) - 1, previous, None)
                elif not at_edge:
                    out.append(" ")
                previous = None
                continue
            if kind is not element_type:
                if not hasattr(child, "data"):  # Not a comment, so the content of a template.
                    self.read_into(child, out)
                    at_edge = False
                continue
            self._until_checkpoint -= 1
            if not self._until_checkpoint:
                self._until_checkpoint = _ELEMENTS_A_CHECKPOINT
                checkpoint()
            tag = child.tag
            if (wanted := by_tag.get(tag, 0)) == SKIPPED:
                continue
            if names := child.attr("class", ""):
                if (classed := by_class.get(names)) is None:
                    classed = by_class[names] = self._rules.for_classes(names)
                wanted |= classed
            if child in called:
                wanted, names = self._attributed(child, tag, names, wanted)
            joint, visit = len(out), None
            if wanted:
                visit = Visit(child, tag, names, out)
                for apply in self._rules.functions(wanted):
                    if apply(self, visit):
                        tag = ""
                        break
                else:
                    tag, names = visit.tag, visit.names
                    at_edge = at_edge and len(out) == joint
            if tag == "div" and not len(child) and not self.waiting:
                out += () if at_edge else " "
            elif tag in BLOCK_TAGS:
                if len(self.open) >= _MAX_BOX_DEPTH and not self._has_room(tag):
                    out.append(self.empty_block("p"))
                    self.read_into(child, out)
                    out.append(self.empty_block("p"))
                elif block := self._block(child, tag, names, out):
                    out.append(block)
                    if visit is None or not visit.afterwards:
                        blocks, at_edge, previous = blocks + 1, True, None
                        continue
                elif not at_edge:
                    out.append(" ")
            elif tag in INLINE_TAGS and INLINE_TAGS[tag] not in self.markup:
                read_marked(self, child, INLINE_TAGS[tag], names, out)
            elif tag in SURROUNDED_TAGS:
                out.append(SURROUNDED_TAGS[tag][0])
                self.read_into(child, out)
                out.append(SURROUNDED_TAGS[tag][1])
            elif tag and len(child):
                self.read_into(child, out, at_edge)
            if visit is not None:
                for action in visit.afterwards:
                    action()
                if visit.is_last:
                    break
            if len(out) > joint:
                if joint and not at_edge and out[joint - 1] != " ":
                    part_words(self.dom, out, joint, previous, child)
                previous, at_edge = child, False
            elif out and (names or child.tag in _DRAWN_TAGS) and parts_digits(child, out[-1]):
                previous = child
        return blocks

    def _attributed(self, element: Element, tag: str, names: str, wanted: int) -> tuple[int, str]:
        """The rules that an element's attributes call for too, and its names with id and role."""
        wanted |= self._called[element]
        for attribute in self._rules.attributes.intersection(element.attrs):
            wanted |= self._rules.by_attribute[attribute]
        if name := element.attr("id"):
            self.anchors.setdefault(name, self.chars)
            if name[-2:].isdigit():
                wanted |= self._rules.by_numbered_id
            # Generators make these ids from the heading: `#related-work` marks no widget.
            if tag not in vocabulary.TITLED_TAGS and (names or tag) != "section":
                names = f"{names} {name}"
        if style := element.attr("style"):
            if (styled := self._by_style.get(style)) is None:
                styled = self._by_style[style] = self._rules.for_style(style)
            wanted |= styled
        if role := element.attr("role"):
            wanted |= self._rules.by_role.get(role.strip().lower(), 0)
            if tag != "a":
                names = f"{names} <{role}"
        return wanted, names

    def _lines(self, text: str, out: list[Any]) -> None:
        self.dom.spend(2 * text.count("\n"))
        first, *rest = text.split("\n")
        out.append(self.words(first))
        for line in rest:
            out += Node("br", []), self.words(line)

    def _has_room(self, tag: str) -> bool:
        return len(self.open) < _MAX_DEPTH and BLOCK_TAGS[tag] != "div"

    def _block(self, element: Element, source_tag: str, names: str, out: list[Any]) -> Node | None:
        """Read a block. If it shows no text the result is None, and its ticks go to `out`."""
        tag = BLOCK_TAGS[source_tag]
        start, links, blocks, images = self.chars, self.link_chars, self.blocks, len(self.images)
        content: list[Any] = []
        self.open.append(element)
        self.block_start = start
        direct_blocks = self.read_into(element, content, True)
        if self.waiting and tag in ("div", "li", "p"):
            self._read_pop_ups(content)
        self.open.pop()
        if self.chars == start and len(self.images) == images:
            if tag in _NAMED_WHEN_EMPTY and self._name_empty(element, content):
                self.blocks = blocks
            elif tag not in vocabulary.TABLE_PARTS:
                self.blocks = blocks
                if content:
                    out += filter(is_sign, content)
                return None
        is_leaf, end = self.blocks == blocks, self.chars
        self.blocks += 1
        if source_tag not in _PLAIN_TAGS:
            names = f"{names} <{source_tag}"
            self.has_title = self.has_title or tag == "h1"
        if not is_leaf:
            if direct_blocks < len(content):
                content = as_blocks(content, start, end)
            if tag == "div" and len(content) == 1:  # A wrapper: only its names matter.
                only: Node = content[0]
                only.names = f"{names} <div {only.names}"
                return only
        links = self.link_chars - links
        node = new_block(tag, content, start, end, links=links, names=names, is_leaf=is_leaf)
        if tag in _WITH_VALUE:
            self._give_value(node, element)
        return node

    def _give_value(self, node: Node, element: Element) -> None:
        """Note an item's number, a row's group, a cell's spans, or what kind a table is."""
        if node.tag == "li":
            node.value = self.numbers.get(element)
        elif node.tag == "tr":
            node.value = element.parent if element.tag == "tr" else None
        elif node.tag == "table":
            finish_table(node, element)
        else:
            self.cells += 1
            node.value = spans_of(element) if element.attrs else None

    def _name_empty(self, element: Element, content: list[Any]) -> bool:
        """Fill a cell that shows no text with its name, or else its ticks. False if it has
        neither."""
        if not len(element) and not element.attrs:
            return False
        signs = list(filter(is_sign, content))
        name = stand_in(self.dom, element, guesses=not signs)
        name = "" if name in self.icon_links else name
        if name or signs:
            content[:] = [name] if name else signs
            self.chars += len(name) or 1
        return bool(name or signs)

    def _read_pop_ups(self, out: list[Any]) -> None:
        """Read the pop-ups that the block's controls have opened."""
        waiting, self.waiting = self.waiting, []
        for pop_up in waiting:
            self.anchors.setdefault(pop_up.attr("id") or "", self.chars)
            self.open.append(pop_up)
            box = self.read_box("div", pop_up, POP_UP)
            self.open.pop()
            if box.children:
                _unname(box.children)
                out.append(box)


def _unname(blocks: list[Node]) -> None:
    """Remove names such as `modal-body`, which would have a pop-up taken for clutter."""
    pending = list(blocks)
    for block in pending:
        if vocabulary.POP_UP.search(block.names):
            block.names = ""
            pending += () if block.is_leaf else block.children
