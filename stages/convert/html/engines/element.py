"""The seam between the engines and the shared rules."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, NamedTuple, Protocol


class Element(Protocol):
    """Iterating gives child elements, text nodes (which have `data`) and things to ignore."""

    @property
    def tag(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def attrs(self) -> Collection[str]: ...
    def attr(self, name: str, /) -> str | None: ...
    def iter_elements(self, tags: Iterable[str], /) -> Iterator["Element"]: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Any]: ...


class Engine(NamedTuple):
    parse: Callable[[bytes, str | None], Element]
    element_type: Any
    text_type: Any
    name: str


def contains(element: Element, *tags: str) -> bool:
    return next(element.iter_elements(tags), None) is not None
