"""What the later steps need of an engine and of its elements."""

from collections.abc import Callable, Iterable, Iterator, MutableMapping
from typing import Any, NamedTuple, Protocol

from webstages.pipeline import checkpoint

LEFT_OUT = "data-webstages-left-out"
"""The attribute that marks an element as emptied by `hollow`."""
_SHOWN_WHEN_EMPTY = frozenset(("br", "hr", "input", "q", "rt"))


class Element(Protocol):
    """An element of a parsed page. `ParsedHtml` says which of its members are public.

    Iterating gives child elements, text nodes (which have `data`) and things to ignore.
    """

    tag: str
    text: str

    @property
    def attrs(self) -> MutableMapping[str, Any]: ...
    @property
    def stripped_strings(self) -> Iterator[str]: ...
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
    def __getitem__(self, index: int, /) -> Any: ...
    def __iter__(self) -> Iterator[Any]: ...


class Engine(NamedTuple):
    parse: Callable[[bytes, str | None], Element]
    element_type: Any
    text_type: Any
    name: str
    having: Callable[[Element, frozenset[str]], Iterable[Element]]
    """The descendants that have any of some attributes."""

    def child_elements(self, element: Element) -> list[Element]:
        """An element's child elements, and a template's, which one engine holds in a fragment."""
        children = [child for child in element if type(child) is self.element_type]
        if element.tag == "template" and not children:
            parts = (part for part in element if not hasattr(part, "data"))
            return [child for part in parts for child in part if type(child) is self.element_type]
        return children


def first_child(element: Element) -> Any:
    """Its first node, or None. On the fast engine, `iter` and `len` cost as much as all of them."""
    try:
        return element[0]
    except IndexError:
        return None


def contains(element: Element, *tags: str) -> bool:
    return next(element.iter_elements(tags), None) is not None


def parent_tag(element: Element) -> str:
    """Empty at the top of a document or of a template's content."""
    return getattr(element.parent, "tag", "")


def hollow(element: Element) -> None:
    """Empty an element. It stays, so later cells keep their columns and items their numbers."""
    checkpoint()
    if element.tag in _SHOWN_WHEN_EMPTY:
        element.extract()
        return
    element.clear()
    for name in set(element.attrs) - {"colspan", "rowspan", "value", "role"}:
        del element.attrs[name]
    element.attrs[LEFT_OUT] = ""


def part_of(root: Element, tag: str) -> Element:
    """The page's `head` or `body`, or the root if it has none."""
    return next((child for child in root if getattr(child, "tag", "") == tag), root)


def head_of(root: Element) -> Element:
    """The head, or the whole page if stray markup ended the head before its title."""
    head = part_of(root, "head")
    return head if contains(head, "title") else root
