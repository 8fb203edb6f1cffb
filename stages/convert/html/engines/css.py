"""CSS selectors, parsed and matched.

The engines' own libraries disagree on which are valid, and take quadratic time on some pages, so
both engines use these. Each step of matching takes a whole set of elements to another, so the time
is in step with the page, whatever its shape.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from webstages.pipeline import checkpoint
from webstages.policies.budget import OverLimit
from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element, Engine

MAX_SELECTOR_CHARS = 10_000
_MAX_NESTING = 10

_ESCAPE = regex(r"(?s)\\(?:([0-9a-fA-F]{1,6})\s?|(.))")
_WORD = r"(?:[\w-]|[^\0-\x7f]|\\[0-9a-fA-F]{1,6}+\s?+|\\.)++"
_NAME = regex(rf"(?!-?[0-9]){_WORD}")
_ID = regex(_WORD)
_COMBINATOR = regex(r"\s*+([>+~]?+)\s*+")
_ATTRIBUTE = regex(
    rf"""(?sx)\[\s*+({_WORD})\s*+
    (?:([~|^$*]?=)\s*+(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'|({_WORD}))\s*+([iIsS]?)\s*+)?\]"""
)
_SERIES = regex(r"(?:([+-]?)([0-9]{0,9})n(?=[+-]|$))?([+-]?[0-9]{1,9})?")
_ORDINALS = {"first": ("",), "last": ("-last",), "only": ("", "-last")}
_ORDINAL = regex(r"(first|last|only)(-child|-of-type)")
_NTH = regex(r"nth(?:-last)?(?:-child|-of-type)")
MAX_ELEMENTS = 200_000
MAX_STEPS = 5_000_000
_CHARS_A_STEP = 50
_OPERATORS: dict[str, Callable[[str, str], bool]] = {
    "": lambda value, wanted: True,
    "=": str.__eq__,
    "~=": lambda value, wanted: wanted in value.split(),
    "|=": lambda value, wanted: f"{value}-".startswith(f"{wanted}-"),
    "^=": lambda value, wanted: bool(wanted) and value.startswith(wanted),
    "$=": lambda value, wanted: bool(wanted) and value.endswith(wanted),
    "*=": lambda value, wanted: bool(wanted) and wanted in value,
}


class Test(NamedTuple):
    """One condition on an element. `kind` is tag, class, id, attribute, or a pseudo-class."""

    kind: str
    value: Any = None


class Step(NamedTuple):
    """A compound selector, and how it stands to the one before it."""

    combinator: str
    tests: tuple[Test, ...]


Selectors = tuple[tuple[Step, ...], ...]


def parse_selectors(text: str) -> Selectors:
    """Parse a list of selectors, or raise a `ValueError` that says what is wrong."""
    if len(text) > MAX_SELECTOR_CHARS:
        raise ValueError(f"it is longer than {MAX_SELECTOR_CHARS:,} characters")
    parser = _Parser(text)
    selectors = parser.selectors(0, is_relative=False)
    if parser.at < len(text):
        raise parser.unexpected()
    return selectors


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self.at = 0

    def unexpected(self) -> ValueError:
        if self.at >= len(self._text):
            return ValueError("it ends too early")
        return ValueError(f"{self._text[self.at]!r} cannot stand at position {self.at + 1}")

    def selectors(self, depth: int, is_relative: bool) -> Selectors:
        if depth > _MAX_NESTING:
            raise ValueError(f"its brackets nest more than {_MAX_NESTING} deep")
        selectors = [self._chain(depth, is_relative)]
        while self._skip(","):
            selectors.append(self._chain(depth, is_relative))
        return tuple(selectors)

    def _chain(self, depth: int, is_relative: bool) -> tuple[Step, ...]:
        steps: list[Step] = []
        while True:
            gap = self._expect(_COMBINATOR)
            if steps and not gap[1] and self._text[self.at : self.at + 1] in ("", ",", ")"):
                return tuple(steps)
            if (steps and not gap[0]) or (gap[1] and not steps and not is_relative):
                self.at = gap.start(1)
                raise self.unexpected()
            steps.append(Step(gap[1] or " ", self._compound(depth)))

    def _compound(self, depth: int) -> tuple[Test, ...]:
        start, tests = self.at, []
        if not self._skip("*") and _NAME.match(self._text, self.at):
            tests.append(Test("tag", self._name(_NAME).lower()))
        while True:
            if self._skip("."):
                tests.append(Test("class", self._name(_NAME)))
            elif self._skip("#"):
                tests.append(Test("id", self._name(_ID)))
            elif self._skip(":"):
                tests += self._pseudo_class(depth)
            elif self._text.startswith("[", self.at):
                name, operator, *values, flag = self._expect(_ATTRIBUTE).groups("")
                wanted = _unescaped(name).lower(), operator, _unescaped("".join(values))
                tests.append(Test("attribute", (*wanted, flag.lower() == "i")))
            elif self.at == start:
                raise self.unexpected()
            else:
                return tuple(tests)

    def _pseudo_class(self, depth: int) -> list[Test]:
        name = self._name(_NAME).lower()
        if name in ("root", "empty"):
            return [Test(name)]
        if ordinal := _ORDINAL.fullmatch(name):
            return [Test(f"nth{end}{ordinal[2]}", (0, 1)) for end in _ORDINALS[ordinal[1]]]
        takes_selectors = name in ("not", "is", "where", "has")
        if not takes_selectors and not _NTH.fullmatch(name):
            raise ValueError(f":{name} is not supported")
        if not self._skip("("):
            raise self.unexpected()
        value = self.selectors(depth + 1, name == "has") if takes_selectors else self._series()
        if not self._skip(")"):
            raise self.unexpected()
        return [Test(name, value)]

    def _series(self) -> tuple[int, int]:
        written = self._text[self.at :].partition(")")[0]
        text = "".join(written.lower().split())
        found = _SERIES.fullmatch({"odd": "2n+1", "even": "2n"}.get(text, text))
        if not text or found is None:
            raise ValueError(f"a number, odd, even or An+B must stand at position {self.at + 1}")
        self.at += len(written)
        return 0 if found[1] is None else int(found[1] + (found[2] or "1")), int(found[3] or 0)

    def _name(self, pattern: re.Pattern[str]) -> str:
        return _unescaped(self._expect(pattern)[0])

    def _expect(self, pattern: re.Pattern[str]) -> re.Match[str]:
        found = pattern.match(self._text, self.at)
        if found is None:
            raise self.unexpected()
        self.at = found.end()
        return found

    def _skip(self, sign: str) -> bool:
        is_there = self._text.startswith(sign, self.at)
        self.at += is_there
        return is_there


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda sign: sign[2] or chr(min(int(sign[1], 16), 0x10FFFF)), text)


class Matcher:
    """Finds what selectors match in one page. An element is known by its place in `elements`, where
    a parent precedes its children."""

    def __init__(self, engine: Engine, root: Element) -> None:
        self.elements = [root]
        self.parents = [-1]
        self._previous = [-1]
        self._named: dict[tuple[str, str], set[int]] = defaultdict(set)
        self._steps = 0
        for number, element in enumerate(self.elements):
            checkpoint()
            self._index(number, element)
            children = engine.child_elements(element)
            first = len(self.elements)
            if first + len(children) > MAX_ELEMENTS:
                raise OverLimit(f"selectors have a limit of {MAX_ELEMENTS:,} elements")
            if children:
                self.elements += children
                self.parents += [number] * len(children)
                self._previous += [-1, *range(first, first + len(children) - 1)]

    def _index(self, number: int, element: Element) -> None:
        self._named["tag", element.tag.lower()].add(number)
        if name := element.attr("id"):
            self._named["id", name].add(number)
        if classes := (element.attr("class") or "").split():
            self._spend(len(classes) * 10)
            for name in classes:
                self._named["class", name].add(number)

    def matches(self, selectors: Selectors) -> set[int]:
        found: set[int] = set()
        for first, *rest in selectors:
            reached = self._compound(first)
            for step in rest:
                reached = reached and self.after(reached, step.combinator) & self._compound(step)
            found |= reached
        return found

    def _having(self, selectors: Selectors) -> set[int]:
        found: set[int] = set()
        for *rest, last in selectors:
            reached = self.before(self._compound(last), last.combinator)
            for step in reversed(rest):
                reached = self.before(reached & self._compound(step), step.combinator)
            found |= reached
        return found

    def after(self, given: set[int], combinator: str) -> set[int]:
        """The children, descendants, next siblings or later siblings of those given."""
        self._spend(len(self.elements))
        links = self.parents if combinator in " >" else self._previous
        reached: set[int] = set()
        further = reached if combinator in " ~" else given
        for number, link in enumerate(links):
            if link in given or link in further:
                reached.add(number)
        return reached

    def before(self, given: set[int], combinator: str) -> set[int]:
        """The parents, ancestors, previous siblings or earlier siblings of those given."""
        self._spend(len(self.elements))
        links = self.parents if combinator in " >" else self._previous
        reached: set[int] = set()
        for number in given:
            link = links[number]
            while link >= 0 and link not in reached:
                reached.add(link)
                link = links[link] if combinator in " ~" else -1
        return reached

    def _compound(self, step: Step) -> set[int]:
        found: set[int] | None = None
        for test in step.tests:
            among = range(len(self.elements)) if found is None else found
            if test.kind in ("tag", "class", "id"):
                named = self._named.get((test.kind, test.value), set())
                self._spend(len(named))
                found = named if found is None else found & named
            else:
                self._spend(len(self.elements))
                found = self._passing(test, among)
        return set(range(len(self.elements))) if found is None else found

    def _passing(self, test: Test, among: Iterable[int]) -> set[int]:
        kind, value = test
        if kind == "attribute":
            return {number for number in among if self._has_attribute(number, *value)}
        if kind == "empty":
            return {number for number in among if not len(self.elements[number])}
        if kind == "not":
            return set(among) - self.matches(value)
        if kind.startswith("nth"):
            places, (step, first) = self._places(kind), value
            wanted = range(first, len(places) + 1 if step > 0 else 0, step) if step else [first]
            return {number for number in among if places[number] in wanted}
        if kind == "root":
            return {0}.intersection(among)
        return (self._having if kind == "has" else self.matches)(value).intersection(among)

    def _has_attribute(self, number: int, name: str, how: str, wanted: str, any_case: bool) -> bool:
        value = self.elements[number].attr(name)
        if value is None:
            return False
        self._spend(1 + len(value) // _CHARS_A_STEP)
        return _OPERATORS[how](*((value.lower(), wanted.lower()) if any_case else (value, wanted)))

    def _places(self, kind: str) -> list[int]:
        """Each element's place among its siblings, from 1."""
        self._spend(4 * len(self.elements))
        seen: Counter[object] = Counter()
        places = [0] * len(self.elements)
        for number in range(len(places))[:: -1 if "last" in kind else 1]:
            family = self.parents[number], "type" in kind and self.elements[number].tag
            places[number] = seen[family] = seen[family] + 1
        return places

    def _spend(self, steps: int) -> None:
        checkpoint()
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise OverLimit(f"a selector passes the limit of {MAX_STEPS:,} steps on it")
