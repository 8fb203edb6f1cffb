"""Which elements a selector matches. Each step takes a whole set of elements to another, so the
time is in step with the page, whatever its shape."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from webstages.pipeline import checkpoint
from webstages.policies.budget import OverLimit
from webstages.stages.convert.html.engines.css_syntax import Selectors, Step, Test
from webstages.stages.convert.html.engines.element import Element, Engine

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


class Matcher:
    """Elements are known by their number in `elements`, in which a parent precedes its children."""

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
                reached = reached and self._after(reached, step.combinator) & self._compound(step)
            found |= reached
        return found

    def _having(self, selectors: Selectors) -> set[int]:
        found: set[int] = set()
        for *rest, last in selectors:
            reached = self._before(self._compound(last), last.combinator)
            for step in reversed(rest):
                reached = self._before(reached & self._compound(step), step.combinator)
            found |= reached
        return found

    def _after(self, given: set[int], combinator: str) -> set[int]:
        """The children, descendants, next siblings or later siblings of those given."""
        self._spend(len(self.elements))
        links = self.parents if combinator in " >" else self._previous
        reached: set[int] = set()
        further = reached if combinator in " ~" else given
        for number, link in enumerate(links):
            if link in given or link in further:
                reached.add(number)
        return reached

    def _before(self, given: set[int], combinator: str) -> set[int]:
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
