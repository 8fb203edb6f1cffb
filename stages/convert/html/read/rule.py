"""What a rule is, and what it is given."""

import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read.builder import Builder


class Visit:
    """One element, on its way through the rules. They add to `out`, and may change the `tag` that
    it is read as, and its `names`."""

    __slots__ = ("afterwards", "element", "is_last", "names", "out", "tag")

    def __init__(self, element: Element, tag: str, names: str, out: list[Any]) -> None:
        self.element = element
        self.tag = tag
        self.names = names
        self.out = out
        self.afterwards: tuple[Callable[[], object], ...] = ()
        self.is_last = False
        """Whether its later siblings are not to be read."""

    def then(self, action: Callable[[], object]) -> None:
        """Do this once the element is read. Actions nest: the first that is given runs last."""
        self.afterwards = (action, *self.afterwards)


class Hint(NamedTuple):
    """A pattern for a value in lower case. It is tried only if the value has one of the stems."""

    stems: tuple[str, ...]
    pattern: re.Pattern[str]


def hint(stems: str, pattern: str = "") -> Hint:
    return Hint(tuple(stems.split()), re.compile(pattern, re.VERBOSE))


class Rule(NamedTuple):
    """`apply` returns True if it has settled the element, and False to let the reading go on. It
    is called for elements that have any one of the marks below, and costs the others nothing."""

    name: str
    apply: Callable[[Builder, Visit], bool]
    tags: Collection[str] = ()
    roles: Collection[str] = ()
    attributes: Collection[str] = ()
    classes: Collection[str] = ()
    class_hint: Hint | None = None
    style_hint: Hint | None = None
