"""An element's neighbours, attributes and short text, at a cost that is counted.

Rules look around only through this, so no page can make them take quadratic time.
"""

from collections.abc import Iterator
from typing import Any

from webstages.pipeline import checkpoint
from webstages.policies.budget import MAX_LOOKS, OverLimit
from webstages.stages.convert.html.engines.element import Element, Engine, first_child

_MAX_VALUE_CHARS = 400
_CHARS_A_LOOK = 500
_LOOKS_A_CHECKPOINT = 2000
_TOO_MANY = f"its markup takes more than the limit of {MAX_LOOKS:,} steps to read"
_NODES_FOR_TEXT = 60
_NO_TEXT = frozenset(("script", "style", "svg", "template"))
_NO_LINE = frozenset(("noscript", "script", "style", "svg"))
_LINE_CHARS = 200
_IDS = frozenset(("id",))


class BoundedDom:
    def __init__(self, engine: Engine, root: Element) -> None:
        self._engine = engine
        self._root = root
        self._looks = self._next_check = 0
        self._values: dict[tuple[Element, str], str] = {}
        self._ids: dict[str | None, Element] | None = None

    def spend(self, looks: int) -> None:
        self._looks += looks
        if self._looks > self._next_check:
            self._next_check = min(self._looks + _LOOKS_A_CHECKPOINT, MAX_LOOKS)
            checkpoint()
            if self._looks > MAX_LOOKS:
                raise OverLimit(_TOO_MANY)

    def value(self, element: Element, name: str) -> str:
        """The start of an attribute, in lower case. Many children may ask for a parent's."""
        value = self._values.get((element, name))
        if value is None:
            self.spend(2)
            value = (element.attr(name) or "")[:_MAX_VALUE_CHARS].lower()
            self._values[element, name] = value
        return value

    def names(self, element: Element | None) -> str:
        return f"{self.value(element, 'class')} {self.value(element, 'id')}" if element else ""

    def parent(self, element: Element) -> Element | None:
        parent: Element = element.parent
        return parent if type(parent) is self._engine.element_type else None

    def by_id(self, name: str) -> Element | None:
        """The element with this id. Any number of others may ask, so its size is paid for."""
        if self._ids is None:
            named = reversed(list(self._engine.having(self._root, _IDS)))
            self._ids = {element.attr("id"): element for element in named}
            checkpoint()
        if found := self._ids.get(name):
            read = (found.attr(attribute) or "" for attribute in ("class", "role", "style"))
            self.spend(len(found.attrs) + sum(map(len, read)) // _CHARS_A_LOOK)
        return found

    def children(self, element: Element, most: int) -> list[Element]:
        """The first child elements."""
        found: list[Element] = []
        seen, element_type = 0, self._engine.element_type
        child = first_child(element)
        while child is not None and len(found) < most and seen <= 4 * most:
            seen += 1
            if type(child) is element_type:
                found.append(child)
            child = child.next_sibling
        self.spend(seen + 1)
        return found

    def beside(self, element: Element, side: int, most: int = 1) -> list[Element]:
        """The nearest sibling elements before (-1) or after (1), the nearest first."""
        found: list[Element] = []
        node: Any = element
        for _ in range(4 * most):
            node = node.next_sibling if side > 0 else node.previous_sibling
            if node is None:
                break
            if type(node) is self._engine.element_type:
                found.append(node)
                if len(found) == most:
                    break
        self.spend(2 * len(found) + 1)
        return found

    def around(self, element: Element, most: int = 1) -> list[Element]:
        """The nearest sibling elements before it, and then those after it."""
        return self.beside(element, -1, most) + self.beside(element, 1, most)

    def text_beside(self, element: Element, side: int) -> str:
        """The bare text that touches an element, if any."""
        node = element.next_sibling if side > 0 else element.previous_sibling
        text: str = node.data if type(node) is self._engine.text_type else ""
        return text

    def within(self, element: Element, most: int) -> Iterator[Element]:
        """The first descendants, in order."""
        pending = self.children(element, most)[::-1]
        while pending and most:
            most -= 1
            yield (found := pending.pop())
            pending += self.children(found, most)[::-1]

    def shallow(self, element: Element, first: int, most: int) -> Iterator[Element]:
        """The `first` children, and then up to about `most` descendants, breadth first."""
        found = self.children(element, first)
        for part in found:
            yield part
            if len(found) < most:
                found += self.children(part, 3)

    def text(self, element: Element, most: int = 200, nodes: int = _NODES_FOR_TEXT) -> str:
        """Its text on one line. Of a longer one, the start, with more than `most` characters."""
        parts, left, is_cut = _first_texts(element, most, nodes, _NO_TEXT)
        self.spend(nodes - left)
        text = " ".join("".join(parts).split(maxsplit=most + 1)[: most + 1])[: most + 1]
        return text.ljust(most + 1, "…") if is_cut and (text or left <= 0) else text


def short_text(element: Element, between: str = " ") -> str:
    """An element's texts, joined by `between`, or "" if they are more than a line."""
    parts, _, is_cut = _first_texts(element, 10 * _LINE_CHARS, _NODES_FOR_TEXT, _NO_LINE)
    pieces = [] if is_cut else [" ".join(part.split()) for part in parts]
    return between.join(filter(None, pieces)) if sum(map(len, pieces)) <= _LINE_CHARS else ""


def _first_texts(
    element: Element, most: int, steps: int, skipped: frozenset[str]
) -> tuple[list[str], int, bool]:
    """Its text nodes up to about `most` characters, the steps left, and whether more may follow."""
    parts, size, element_type = [], 0, type(element)
    pending: list[Any] = []
    node = first_child(element)
    while (node is not None or pending) and steps > 0 and size <= most:
        steps -= 1
        if node is None:
            node = pending.pop().next_sibling
        elif (kind := type(node)) is element_type and node.tag not in skipped:
            pending.append(node)
            node = first_child(node)
        else:
            if kind.__name__ == "Text":
                parts.append(text := node.data)
                size += len(text.strip())
                steps -= len(text) // _CHARS_A_LOOK
            node = node.next_sibling
    return parts, steps, steps <= 0 or size > most
