"""CSS selectors, parsed. The engines' own libraries disagree on which are valid, and take
quadratic time on some pages, so both engines use this grammar and `css_matching`."""

import re
from typing import Any, NamedTuple

MAX_CHARS = 10_000
_MAX_NESTING = 10

_ESCAPE = re.compile(r"(?s)\\(?:([0-9a-fA-F]{1,6})\s?|(.))")
_WORD = r"(?:[\w-]|[^\0-\x7f]|\\[0-9a-fA-F]{1,6}+\s?+|\\.)++"
_NAME = re.compile(rf"(?!-?[0-9]){_WORD}")
_ID = re.compile(_WORD)
_COMBINATOR = re.compile(r"\s*+([>+~]?+)\s*+")
_ATTRIBUTE = re.compile(
    rf"""(?sx)\[\s*+({_WORD})\s*+
    (?:([~|^$*]?=)\s*+(?:"((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'|({_WORD}))\s*+([iIsS]?)\s*+)?\]"""
)
_SERIES = re.compile(r"(?:([+-]?)([0-9]{0,9})n(?=[+-]|$))?([+-]?[0-9]{1,9})?")
_ORDINALS = {"first": ("",), "last": ("-last",), "only": ("", "-last")}
_ORDINAL = re.compile(r"(first|last|only)(-child|-of-type)")
_NTH = re.compile(r"nth(?:-last)?(?:-child|-of-type)")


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
    """Raises `ValueError`, which says what is wrong."""
    if len(text) > MAX_CHARS:
        raise ValueError(f"it is longer than {MAX_CHARS:,} characters")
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
