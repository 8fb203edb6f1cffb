"""What the later steps need of an engine and of its elements."""

from collections.abc import Callable, Iterable, Iterator, MutableMapping
from typing import Any, NamedTuple, Protocol


class Element(Protocol):
    """Iterating gives child elements, text nodes (which have `data`) and things to ignore."""

    @property
    def tag(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def attrs(self) -> MutableMapping[str, Any]: ...
    @property
    def parent(self) -> Any: ...
    @property
    def next_sibling(self) -> Any: ...
    @property
    def previous_sibling(self) -> Any: ...
    def attr(self, name: str, /) -> str | None: ...
    def iter_elements(self, tags: Iterable[str], /) -> Iterator["Element"]: ...
    def clear(self) -> object: ...
    def extract(self) -> object: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Any]: ...


class Engine(NamedTuple):
    parse: Callable[[bytes, str | None], Element]
    element_type: Any
    text_type: Any
    name: str
    having: Callable[[Element, frozenset[str]], Iterable[Element]]
    """The descendants that have any of some attributes."""

    def child_elements(self, element: Element) -> list[Element]:
        """Those of a template too, which one engine holds in a fragment."""
        children = [child for child in element if type(child) is self.element_type]
        if element.tag == "template" and not children:
            parts = (part for part in element if not hasattr(part, "data"))
            return [child for part in parts for child in part if type(child) is self.element_type]
        return children


def contains(element: Element, *tags: str) -> bool:
    return next(element.iter_elements(tags), None) is not None


def part_of(root: Element, tag: str) -> Element:
    """The page's `head` or `body`, or the root if it has none."""
    return next((child for child in root if getattr(child, "tag", "") == tag), root)


def head_of(root: Element) -> Element:
    """The head, or the whole page if stray markup ended the head before its title."""
    head = part_of(root, "head")
    return head if contains(head, "title") else root
