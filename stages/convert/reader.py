"""One pass over a parsed page, which leaves a tree of what a visitor can see.

It runs for every element of every page, so the common cases come first and cost the least.
"""

import re
from typing import Any

from webstages.stages.convert import rules
from webstages.stages.convert.boxes import as_blocks, push_link_inside, push_markup_inside
from webstages.stages.convert.code import code_text, is_code_box, is_gutter, language
from webstages.stages.convert.formulas import delimited, formula
from webstages.stages.convert.tables import finish_table
from webstages.stages.convert.tree import Element, Engine, Node, text_of
from webstages.stages.convert.visibility import is_hidden

# Deeper than this, first plain containers and then all markup give way to their content.
_MAX_BOX_DEPTH = 80
_MAX_DEPTH = 110
_SHORT_BUTTON_CHARS = 30
_SHORT_NOSCRIPT_CHARS = 200
_TABLE_PARTS = frozenset(("td", "th", "tr"))
_RARE_TAGS = frozenset(
    ("br", "button", "dialog", "hr", "img", "math", "nav", "noscript", "script", "template")
).union(rules.CODE_TAGS, rules.PRE_TAGS, rules.CONTROL_TAGS, rules.SURROUNDED_TAGS)
_PLAIN_TAGS = frozenset(("div", "p", "td", "tr", "li"))
_PREFORMATTED = re.compile(r"white-space\s*:\s*pre|\blang(?:uage)?-|\bhljs\b")


class Reader:
    """Besides the tree it notes where things lie, counted in characters of visible text."""

    def __init__(self, engine: Engine, skip_navigation: bool) -> None:
        self._engine = engine
        self._skip_navigation = skip_navigation
        self._open: list[Element] = []
        self._markup: set[str] = set()
        self._controlled: set[str] = set()
        self._blocks = 0
        self._links = 0
        self.chars = 0
        self.navigation_chars = 0
        self.anchors: dict[str, int] = {}
        self.controls: list[int] = []
        self.images: list[int] = []

    def read(self, body: Element) -> Node:
        content: list[Any] = []
        self._children(body, content)
        blocks = as_blocks(content, 0, self.chars)
        return Node("div", blocks, None, True, 0, self.chars, self._links, "", False)

    def _children(self, element: Element, out: list[Any]) -> None:
        element_type, text_type = self._engine.element_type, self._engine.text_type
        follows_element = False
        for child in element:
            if type(child) is text_type:
                text = child.data
                out.append(text)
                self.chars += len(text.strip())
                follows_element = False
                continue
            if type(child) is not element_type or (tag := child.tag) in rules.SKIPPED_TAGS:
                continue
            attr = child.attr
            names = attr("class") or ""
            if (
                (names and not rules.SPECIAL_CLASSES.isdisjoint(names.split()))
                or attr("style")
                or attr("hidden") is not None
            ) and self._styled(child, names, out):
                continue
            if name := attr("id"):
                self.anchors.setdefault(name, self.chars)
                names = f"{names} {name}"
            if tag in _RARE_TAGS and self._rare(child, tag, out):
                pass
            elif tag in rules.BLOCK_TAGS and self._has_room(tag):
                self._block(child, tag, names, out)
            elif tag in rules.BLOCK_TAGS:
                out.append(self._break())
                self._children(child, out)
                out.append(self._break())
            else:
                joint = len(out)
                markup = rules.INLINE_TAGS.get(tag)
                if markup and markup not in self._markup:
                    self._inline(child, markup, names, out)
                else:
                    self._children(child, out)
                if follows_element and names and 0 < joint < len(out):
                    _part_words(out, joint)
            follows_element = True

    def _has_room(self, tag: str) -> bool:
        depth = len(self._open)
        return depth < _MAX_BOX_DEPTH or (depth < _MAX_DEPTH and rules.BLOCK_TAGS[tag] != "div")

    def _break(self) -> Node:
        self._blocks += 1
        return Node("p", [], None, True, self.chars, self.chars)

    def _block(self, element: Element, source_tag: str, names: str, out: list[Any]) -> None:
        tag = rules.BLOCK_TAGS[source_tag]
        start, links, blocks, images = self.chars, self._links, self._blocks, len(self.images)
        content: list[Any] = []
        self._open.append(element)
        self._children(element, content)
        self._open.pop()
        is_leaf, end = self._blocks == blocks, self.chars
        if end == start and len(self.images) == images and tag not in _TABLE_PARTS:
            self._blocks = blocks
            out.append(" ")
            return
        self._blocks += 1
        if source_tag not in _PLAIN_TAGS:
            names = f"{names} <{source_tag}"
        if tag == "div" and (role := element.attr("role")):
            names = f"{names} <{role}"
        if not is_leaf:
            content = as_blocks(content, start, end)
            if tag == "div" and len(content) == 1:  # A wrapper: only its names matter.
                content[0].names += f" {names} <div"
                out.append(content[0])
                return
        node = Node(tag, content, None, True, start, end, self._links - links, names, is_leaf)
        if tag == "td" or tag == "th":
            node.value = (element.attr("colspan"), element.attr("rowspan"))
        elif tag == "ol":
            node.value = element.attr("start")
        elif tag == "table":
            finish_table(node, element)
        out.append(node)

    def _inline(self, element: Element, markup: str, names: str, out: list[Any]) -> None:
        href = None
        if markup == "a":
            href = element.attr("href")
            if name := element.attr("name"):
                self.anchors.setdefault(name, self.chars)
        start, links, blocks = self.chars, self._links, self._blocks
        content: list[Any] = []
        self._markup.add(markup)
        self._children(element, content)
        self._markup.discard(markup)
        if markup == "a" and href is None:
            out += content
            return
        if href is not None:
            self._links = links + self.chars - start
            if "#" in href and self._is_permalink(element, href, content):
                return
        if self._blocks != blocks:
            content = as_blocks(content, start, self.chars)
            if href is not None:
                push_link_inside(content, href)
            elif markup == "del":
                push_markup_inside(content, markup)
            out += content
        elif href is None and out and type(out[-1]) is Node and out[-1].tag == markup:
            out[-1].children += content
        elif content:
            out.append(
                Node(markup, content, href, False, start, self.chars, self._links - links, names)
            )

    def _is_permalink(self, link: Element, href: str, content: list[Any]) -> bool:
        if href.startswith("#") and (link.attr("role") == "tab" or link.attr("aria-controls")):
            self._controlled.add(href[1:])
        text = text_of(content).strip()
        if len(text) > 1 and not self._is_in_heading():
            return False
        return text in ("¶", "#", "§", "🔗", "⚓") or (
            self._is_in_heading()
            and rules.PERMALINK_WORDS.fullmatch(text) is not None
            and len(text) != 2
        )

    def _is_in_heading(self) -> bool:
        return bool(self._open) and self._open[-1].tag in rules.HEADINGS

    def _styled(self, element: Element, names: str, out: list[Any]) -> bool:
        """Deal with what a class or a style gives another meaning. False if it gives none."""
        classes = names.split()
        if is_hidden(element, classes, self._controlled) or is_gutter(element, classes):
            return True
        if rules.SPECIAL_CLASSES.isdisjoint(classes):
            is_struck = rules.STRUCK_STYLE.search(element.attr("style") or "") is not None
        elif not rules.WIDGET_CLASSES.isdisjoint(classes):
            return element.tag != "a" or len(element.text.strip()) <= 1
        elif not rules.MATH_DRAWING_CLASSES.isdisjoint(classes) and element.tag != "mjx-container":
            return True
        elif not rules.MATH_CLASSES.isdisjoint(classes):
            return self._wrapped_formula(element, out)
        elif not rules.CODE_BOX_CLASSES.isdisjoint(classes) and is_code_box(element):
            self._code_block(element, code_text(self._engine, element).replace("\xa0", " "), out)
            return True
        else:
            is_struck = not rules.STRUCK_CLASSES.isdisjoint(classes)
        if not is_struck or "del" in self._markup:
            return False
        tag = element.tag
        if tag in rules.BLOCK_TAGS and self._has_room(tag):
            before = len(out)
            self._markup.add("del")
            self._block(element, tag, names, out)
            self._markup.discard("del")
            push_markup_inside([item for item in out[before:] if type(item) is Node], "del")
        else:
            self._inline(element, "del", names, out)
        return True

    def _wrapped_formula(self, element: Element, out: list[Any]) -> bool:
        inner = [child for child in element if type(child) is self._engine.element_type]
        if "math" not in (element.attr("class") or "").split() or element.tag == "span":
            math = next(element.iter_elements(("math",)), None)
            if math is not None:
                self._verbatim(formula(math), element, out)
                return True
        if inner or not element.text.lstrip().startswith(("\\", "$")):
            return False
        self._verbatim(" ".join(element.text.split()), element, out)
        return True

    def _verbatim(self, text: str, element: Element, out: list[Any]) -> None:
        start = self.chars
        self.chars += len(text)
        node = Node("verbatim", [text])
        if element.tag in rules.BLOCK_TAGS and element.tag not in _TABLE_PARTS:
            self._blocks += 1
            node = Node("p", [node], None, True, start, self.chars)
        out.append(node)

    def _rare(self, element: Element, tag: str, out: list[Any]) -> bool:
        """Deal with a tag that has a rule of its own. False if it is to be read as any other."""
        if tag in rules.CODE_TAGS:
            self._code(element, out)
        elif tag == "br":
            out.append(Node("br", []))
        elif tag == "img":
            self._image(element, out)
        elif tag in rules.PRE_TAGS:
            self._code_block(element, code_text(self._engine, element), out)
        elif tag in rules.CONTROL_TAGS:
            self.controls.append(self.chars)
        elif tag == "hr":
            self._blocks += 1
            out.append(Node("hr", [], None, True, self.chars, self.chars))
        elif tag == "math":
            self._verbatim(formula(element), element, out)
        elif tag == "script":
            kind = element.attr("type") or ""
            if kind.startswith("math/tex"):
                self._verbatim(delimited(element.text, "display" in kind), element, out)
        elif tag in rules.SURROUNDED_TAGS:
            self._surrounded(element, tag, out)
        else:
            return self._is_left_out(element, tag)
        return True

    def _is_left_out(self, element: Element, tag: str) -> bool:
        if tag == "template":
            return element.attr("shadowrootmode") is None
        if tag == "dialog":
            return element.attr("open") is None
        if tag == "noscript":  # A long one is the page itself, as on Discourse forums.
            text = element.text.strip()
            return not text or (len(text) < _SHORT_NOSCRIPT_CHARS and "javascript" in text.lower())
        # A `nav` that was never closed holds the whole page.
        if not self._skip_navigation or any(True for _ in element.iter_elements(("main", "h1"))):
            self._skip_navigation = False
            return False
        self.navigation_chars += len("".join(element.text.split()))
        return True

    def _surrounded(self, element: Element, tag: str, out: list[Any]) -> None:
        if tag == "button":
            self.controls.append(self.chars)
            opens = element.attr("aria-controls")
            self._controlled.update((opens or "").split())
            is_label = opens or element.attr("role") == "tab" or self._is_in_heading()
            is_label = is_label or (any(self._open[-1:]) and self._open[-1].tag in ("dt", "th"))
            if (
                self._skip_navigation
                and not is_label
                and len(element.text.strip()) < _SHORT_BUTTON_CHARS
            ):
                out.append(" ")
                return
        before, after = rules.SURROUNDED_TAGS[tag]
        out.append(before)
        self._children(element, out)
        out.append(after)

    def _code(self, element: Element, out: list[Any]) -> None:
        text = code_text(self._engine, element)
        if "\n" in text.strip() and (
            _PREFORMATTED.search(f"{element.attr('class')} {element.attr('style')}")
            or any(True for _ in element.iter_elements(("br", "div", "pre")))
        ):
            self._code_block(element, text, out)
            return
        self.chars += len(text.strip())
        if out and type(out[-1]) is Node and out[-1].tag == "code":
            out[-1].children.append(text)
        else:
            out.append(Node("code", [text]))

    def _code_block(self, element: Element, text: str, out: list[Any]) -> None:
        if text.strip():
            start = self.chars
            self.chars += len(text)
            self._blocks += 1
            name = language(element, self._open[:-7:-1])
            out.append(Node("pre", [text], name, True, start, self.chars))

    def _image(self, element: Element, out: list[Any]) -> None:
        """An image without a description tells a reader of text nothing."""
        description = (element.attr("alt") or "").strip()
        if not description:
            return
        classes = (element.attr("class") or "").split()
        if not rules.MATH_IMAGE_CLASSES.isdisjoint(classes):
            self._verbatim(delimited(description, is_display=False), element, out)
        elif "emoji" in classes:
            self.chars += len(description)
            out.append(description)
        else:
            self.images.append(self.chars)
            out.append(
                Node("img", [], (description, element.attr("data-src") or element.attr("src")))
            )


def _part_words(out: list[Any], joint: int) -> None:
    """Style sheets often set neighbouring spans apart, as in `<span>$19</span><span>99</span>`."""
    before, after = text_of(out[joint - 1 : joint]), text_of(out[joint : joint + 1])
    if len(before) > 1 and len(after) > 1 and _RUN_TOGETHER.match(before[-1] + after[0]):
        out.insert(joint, " ")


_RUN_TOGETHER = re.compile(r"[a-z0-9%:][A-Z0-9$€£]")
