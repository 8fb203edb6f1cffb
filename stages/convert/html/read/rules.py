"""What a built-in rule is, what it is given, and how the rules for an element are found."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.vocabulary import SKIPPED_TAGS

SKIPPED = -1
"""In place of a set of rules: the element is never read."""
_MAX_HINTED_CHARS = 1000
_Stems = dict[str, list[tuple[re.Pattern[str], int]]]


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
    return Hint(tuple(stems.split()), regex(pattern, re.VERBOSE))


class Rule(NamedTuple):
    """A named function, which returns True if it has read the element and False to let the reading
    go on. It is called for elements with any one of the marks below, and costs the others
    nothing."""

    name: str
    apply: Callable[[Builder, Visit], bool]
    tags: Collection[str] = ()
    roles: Collection[str] = ()
    attributes: Collection[str] = ()
    classes: Collection[str] = ()
    class_hint: Hint | None = None
    style_hint: Hint | None = None
    has_numbered_id: bool = False
    is_optional: bool = True
    """False if users cannot switch it off, since other rules or the page's syntax need it."""


class RuleSet:
    """Rules in order, indexed by their marks. Each rule has one bit, so an element's tag, classes
    and attributes each give an integer, and together say which rules to apply."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self.by_name = {rule.name: 1 << place for place, rule in enumerate(rules)}
        self.by_tag = self._index(lambda rule: rule.tags) | dict.fromkeys(SKIPPED_TAGS, SKIPPED)
        self.by_role = self._index(lambda rule: rule.roles)
        self.by_attribute = {"id": 0, "role": 0, "style": 0} | self._index(lambda r: r.attributes)
        self.by_numbered_id = sum(self.by_name[rule.name] for rule in rules if rule.has_numbered_id)
        self.attributes = frozenset(self.by_attribute)
        self._by_class = self._index(lambda rule: rule.classes)
        self._class_stems = self._stems(lambda rule: rule.class_hint)
        self._style_stems = self._stems(lambda rule: rule.style_hint)
        self.functions = lru_cache(maxsize=1024)(self._functions)

    def for_classes(self, classes: str) -> int:
        wanted = _hinted(classes[:_MAX_HINTED_CHARS].lower(), self._class_stems)
        for name in classes.split():
            if name in self._by_class:
                wanted |= self._by_class[name]
        return wanted

    def for_style(self, style: str) -> int:
        return _hinted(style.lower(), self._style_stems)

    def _functions(self, wanted: int) -> tuple[Callable[[Builder, Visit], bool], ...]:
        return tuple(rule.apply for rule in self._rules if wanted & self.by_name[rule.name])

    def _index(self, marks: Callable[[Rule], Collection[str]]) -> dict[str, int]:
        bits: dict[str, int] = {}
        for rule in self._rules:
            for mark in marks(rule):
                bits[mark] = bits.get(mark, 0) | self.by_name[rule.name]
        return bits

    def _stems(self, hint_of: Callable[[Rule], Hint | None]) -> _Stems:
        stems: _Stems = {}
        for rule in self._rules:
            if found := hint_of(rule):
                for stem in found.stems:
                    stems.setdefault(stem, []).append((found.pattern, self.by_name[rule.name]))
        return stems


def _hinted(value: str, stems: _Stems) -> int:
    wanted = 0
    for stem in filter(value.__contains__, stems):
        for pattern, bit in stems[stem]:
            if not wanted & bit and pattern.search(value):
                wanted |= bit
    return wanted
