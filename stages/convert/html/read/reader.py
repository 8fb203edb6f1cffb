"""One pass over a parsed page, which leaves a tree of what a visitor can see.

It runs for every element of every page, so the common cases come first and cost the least.
"""

import re
from typing import Any

from webstages.policies.budget import OverLimit
from webstages.stages.convert.html.engines.element import Element, Engine
from webstages.stages.convert.html.engines.parts import part_of
from webstages.stages.convert.html.read import rules
from webstages.stages.convert.html.read.boxes import as_blocks, push_link_inside, push_markup_inside
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.code import code_text, is_code_box, is_gutter
from webstages.stages.convert.html.read.formulas import wrapped_formula
from webstages.stages.convert.html.read.rules import (
    BLOCK_TAGS,
    INLINE_TAGS,
    SKIPPED_TAGS,
    SPECIAL_CLASSES,
    SURROUNDED_TAGS,
)
from webstages.stages.convert.html.read.special_tags import SPECIAL_TAGS, skip_navigation
from webstages.stages.convert.html.read.tables import finish_table
from webstages.stages.convert.html.read.tree import Node, text_of
from webstages.stages.convert.html.read.visibility import (
    is_concealed,
    is_plain_style,
    is_reachable,
    is_veiled_page,
)

# Deeper than this, first plain containers and then all blocks give way to their content.
_MAX_BOX_DEPTH = 80
_MAX_DEPTH = 110
_PERMALINK_CHARS = 80
_PLAIN_TAGS = frozenset(("div", "p", "td", "tr", "li"))
_PROGRAMS = (None, "text/javascript", "module")
_RUN_TOGETHER = re.compile(r"[a-z0-9%:][A-Z0-9$€£]")


def read_page(engine: Engine, root: Element, skip_navigation: bool) -> tuple[Builder, Node]:
    reader = Reader(engine, skip_navigation)
    try:
        return reader, reader.read(part_of(root, "body"))
    except RecursionError:
        raise OverLimit("its elements nest deeper than the limit of Python's stack") from None


class Reader(Builder):
    def read(self, body: Element) -> Node:
        content: list[Any] = []
        self._children(body, content)
        self.check_blocks()
        blocks = as_blocks(content, 0, self.chars)
        return Node("div", blocks, None, True, 0, self.chars, self.link_chars, "", False)

    def _children(self, element: Element, out: list[Any], at_edge: bool = False) -> int:  # noqa: C901
        """Returns how many blocks it added. White space at a block's edge is not added."""
        _, element_type, text_type, _ = self.engine
        known_names, follows_element, blocks = self.is_special_class, False, 0
        for child in element:
            if type(child) is text_type:
                text = child.data
                follows_element = False
                if not text.isspace():
                    self.chars += len(text.strip())
                    out.append(text)
                    at_edge = False
                elif not at_edge:
                    out.append(" ")
                continue
            if type(child) is not element_type:
                if not hasattr(child, "data"):  # Not a comment, so the content of a template.
                    self._children(child, out)
                    at_edge = False
                continue
            tag = child.tag
            if tag in SKIPPED_TAGS or (tag == "script" and child.attr("type") in _PROGRAMS):
                continue
            joint, names = len(out), child.attr("class") or ""
            if (is_special := known_names.get(names)) is None:
                is_special = known_names[names] = not SPECIAL_CLASSES.isdisjoint(names.split())
            has = child.attrs
            if is_special or "id" in has or "style" in has or "role" in has or "hidden" in has:
                named = self._attributed(child, tag, names, out)
                if named is None:
                    at_edge = at_edge and len(out) == joint
                    continue
                names = named
            if tag in SPECIAL_TAGS and SPECIAL_TAGS[tag](self, child, out):
                pass
            elif tag in BLOCK_TAGS:
                if len(self.open) >= _MAX_BOX_DEPTH and not self._has_room(tag):
                    out.append(self.empty_block("p"))
                    self._children(child, out)
                    out.append(self.empty_block("p"))
                elif (len(child) or tag != "div") and (block := self._block(child, tag, names)):
                    out.append(block)
                    blocks, at_edge = blocks + 1, True
                    continue
                elif not at_edge:
                    out.append(" ")
            elif tag in INLINE_TAGS and INLINE_TAGS[tag] not in self.markup:
                self._inline(child, INLINE_TAGS[tag], names, out)
            elif tag in SURROUNDED_TAGS:
                out.append(SURROUNDED_TAGS[tag][0])
                self._children(child, out)
                out.append(SURROUNDED_TAGS[tag][1])
            else:
                self._children(child, out, at_edge)
            if len(out) > joint:
                if follows_element and not at_edge and (names or tag == "a") and joint:
                    _part_words(out, joint)
                follows_element, at_edge = True, False
        return blocks

    def _has_room(self, tag: str) -> bool:
        return len(self.open) < _MAX_DEPTH and BLOCK_TAGS[tag] != "div"

    def _block(self, element: Element, source_tag: str, names: str) -> Node | None:
        """None if it shows nothing."""
        tag = BLOCK_TAGS[source_tag]
        start, links, blocks, images = self.chars, self.link_chars, self.blocks, len(self.images)
        content: list[Any] = []
        self.open.append(element)
        direct_blocks = self._children(element, content, True)
        self.open.pop()
        is_leaf, end = self.blocks == blocks, self.chars
        if end == start and len(self.images) == images and tag not in rules.TABLE_PARTS:
            self.blocks = blocks
            return None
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
        node = Node(tag, content, None, True, start, end, self.link_chars - links, names, is_leaf)
        if tag == "td" or tag == "th":
            self.cells += 1
            node.value = (
                (element.attr("colspan"), element.attr("rowspan")) if element.attrs else None
            )
        elif tag == "ol":
            node.value = element.attr("start")
        elif tag == "table":
            finish_table(node, element)
        return node

    def _inline(self, element: Element, markup: str, names: str, out: list[Any]) -> None:
        self.count_mark()
        href = element.attr("href") if markup == "a" else None
        start, links, blocks = self.chars, self.link_chars, self.blocks
        content: list[Any] = []
        self.markup.add(markup)
        self._children(element, content)
        self.markup.discard(markup)
        if href is not None:
            self.link_chars = links + self.chars - start
            if (
                "#" in href
                and self.chars - start < _PERMALINK_CHARS
                and self._is_permalink(element, href, content)
            ):
                return
        if markup == "a" and href is None:
            self.anchors.setdefault(element.attr("name") or "", start)
            out += content
        elif self.blocks != blocks:
            content = as_blocks(content, start, self.chars)
            if href is not None:
                push_link_inside(content, href)
            elif markup == "del":
                push_markup_inside(content, markup)
            out += content
        elif href is None and self.chars == start:
            out += content
        elif href is None and out and type(out[-1]) is Node and out[-1].tag == markup:
            out[-1].children += content
        elif content:
            links = self.link_chars - links
            out.append(Node(markup, content, href, False, start, self.chars, links, names))

    def _is_permalink(self, link: Element, href: str, content: list[Any]) -> bool:
        if href.startswith("#") and (link.attr("role") == "tab" or link.attr("data-toggle")):
            self.controlled.add(href[1:])
        text = text_of(content).strip()
        if text in rules.PERMALINK_SIGNS or (self.skip_navigation and rules.SKIP_LINK.match(text)):
            return True
        return self.is_in_heading() and rules.PERMALINK_WORDS.fullmatch(text) is not None

    def _attributed(self, element: Element, tag: str, names: str, out: list[Any]) -> str | None:
        """The element's names, or None if its attributes have settled what becomes of it."""
        attr = element.attr
        is_special = self.is_special_class[names]
        classes = names.split() if is_special else []
        if (style := attr("style")) and is_plain_style(style):
            style = None
        if (is_special or style or attr("hidden") is not None) and self._is_hidden(
            element, classes
        ):
            return None
        if name := attr("id"):
            self.anchors.setdefault(name, self.chars)
            # Generators make these ids from the heading: `#related-work` marks no widget.
            if tag not in rules.TITLED_TAGS and (names or tag) != "section":
                names = f"{names} {name}"
        if tag != "a" and (role := attr("role")):
            if role in rules.NAVIGATION_ROLES and skip_navigation(self, element, out):
                return None
            names = f"{names} <{role}"
        if is_special and self._classed(element, classes, out):
            return None
        if style and "line-through" in style.lower() and self._struck(element, names, out):
            return None
        return names

    def _is_hidden(self, element: Element, classes: list[str]) -> bool:
        if not is_concealed(element, classes):
            return is_gutter(element, classes)
        if is_reachable(element, self.open[-1] if self.open else None, self.controlled):
            return False
        if self.has_title or not is_veiled_page(element):
            return True
        self.has_title = True  # A page is unveiled once.
        return False

    def _classed(self, element: Element, classes: list[str], out: list[Any]) -> bool:
        if not rules.WIDGET_CLASSES.isdisjoint(classes):
            return element.tag != "a" or len(element.text.strip()) <= 1
        if not rules.MATH_DRAWING_CLASSES.isdisjoint(classes):
            return element.tag != "mjx-container"
        if not rules.MATH_CLASSES.isdisjoint(classes):
            if tex := wrapped_formula(element):
                out.append(self.verbatim(tex, element))
            return bool(tex)
        if not rules.CODE_BOX_CLASSES.isdisjoint(classes) and is_code_box(element):
            self.code_block(
                code_text(self.engine, element, is_box=True).replace("\xa0", " "), element, out
            )
            return True
        return not rules.STRUCK_CLASSES.isdisjoint(classes) and self._struck(element, "", out)

    def _struck(self, element: Element, names: str, out: list[Any]) -> bool:
        if "del" in self.markup or element.tag in SPECIAL_TAGS:
            return False
        if element.tag not in BLOCK_TAGS:
            self._inline(element, "del", names, out)
            return True
        self.markup.add("del")
        if block := self._block(element, element.tag, names):
            push_markup_inside([block], "del")
            out.append(block)
        self.markup.discard("del")
        return True


def _part_words(out: list[Any], joint: int) -> None:
    """Style sheets often set neighbouring spans apart, as in `<span>$19</span><span>99</span>`."""
    before, after = out[joint - 1], out[joint]
    left, right = _edge(before, -1), _edge(after, 0)
    if len(left) > 1 and len(right) > 1:
        pair = left[-1] + right[0]
        are_links = getattr(before, "tag", "") == getattr(after, "tag", "") == "a"
        if _RUN_TOGETHER.match(pair) or (are_links and pair.isalnum()):
            out.insert(joint, " ")


def _edge(item: Node | str, side: int) -> str:
    while not isinstance(item, str):
        item = item.children[side] if item.children else ""
    return item
