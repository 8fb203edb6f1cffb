"""Counts the steps that a backtracking engine takes, so that the verdict needs no clock.

A pattern is compiled to a few instructions. Each unbounded repeat is then fed what it repeats, N
and 4 N times, with an ending that makes the match fail.
"""

import re
from re import _compiler, _parser
from re import _constants as c

_SHORT, _LONG = 20, 80
_LINEAR_GROWTH = 8
_UNROLLED = 5  # A bounded repeat costs a constant, so a smaller one stands for it.
_LETTERS = "a1 \n<>-.=/\"'#*_|[](){}:;,&%!`\\A\xe9\0"
_REPEATS = (c.MAX_REPEAT, c.MIN_REPEAT, c.POSSESSIVE_REPEAT)
_ONE_LETTER = (c.LITERAL, c.NOT_LITERAL, c.ANY, c.IN)


class _TooManySteps(Exception):
    pass


class Machine:
    def __init__(self, pattern):
        self._is_bytes = isinstance(pattern.pattern, bytes)
        self._tree = _parser.parse(pattern.pattern, pattern.flags)
        self._flags, self._groups, self._tests = self._tree.state.flags, {}, {}
        source = pattern.pattern.decode("latin-1") if self._is_bytes else pattern.pattern
        self._alphabet = "".join(dict.fromkeys(_LETTERS + source))
        self._code = [*self._compiled(self._tree), ("end",)]

    def costly_input(self, method):
        """A text on which `method` takes more than linear time, or None."""
        for start, piece in dict.fromkeys(self._pumps(self._tree, "")):
            for ending in ("", "\0\n\0"):
                short, long = (start + piece * times + ending for times in (_SHORT, _LONG))
                try:
                    steps = self._steps(short, method, 2000 * len(short))
                    self._steps(long, method, _LINEAR_GROWTH * steps + 500)
                except _TooManySteps:
                    return f"{start!r} + {piece!r} * N + {ending!r}"
        return None

    def _steps(self, text, method, limit):
        self._text = text.encode("latin-1", "replace") if self._is_bytes else text
        self._left, at = limit, 0
        while at <= len(text):
            end = self._run(self._code, at, method == "fullmatch")
            if method in ("match", "fullmatch") or (method == "search" and end is not None):
                break
            at = max(at + 1, end or 0)
        return limit - self._left

    def _run(self, code, at, must_finish=False):
        text, pending = self._text, [(0, at, -1)]
        while pending:
            here, at, looped_at = pending.pop()
            while at is not None:
                self._left -= 1
                if self._left < 0:
                    raise _TooManySteps
                kind, *given = code[here]
                here += 1
                if kind == "test":
                    found = given[0](text, at)
                    at = found.end() if found else None
                elif kind == "fork":
                    pending.append((here + given[1], at, looped_at))
                    here += given[0]
                elif kind == "jump":
                    here += given[0]
                elif kind == "loop":
                    here, looped_at = here + given[0] * (looped_at != (here, at)), (here, at)
                elif kind == "atomic":
                    at = self._run(given[0], at)
                elif kind == "look":
                    is_there = at >= given[2] and self._run(given[0], at - given[2]) is not None
                    at = at if is_there == given[1] else None
                elif must_finish and at < len(text):
                    at = None
                else:
                    return at
        return None

    def _compiled(self, nodes):
        return [instruction for node in nodes for instruction in self._instructions(*node)]

    def _instructions(self, kind, value):
        if kind in _ONE_LETTER or kind is c.AT:
            return [("test", self._test(kind, value))]
        if kind is c.SUBPATTERN:
            self._groups[value[0]] = value[3]
            return self._compiled(value[3])
        if kind is c.GROUPREF:
            return [("atomic", [*self._compiled(self._groups[value]), ("end",)])]
        if kind is c.ATOMIC_GROUP:
            return [("atomic", [*self._compiled(value), ("end",)])]
        if kind in (c.ASSERT, c.ASSERT_NOT):
            back = value[1].getwidth()[0] if value[0] < 0 else 0
            return [("look", [*self._compiled(value[1]), ("end",)], kind is c.ASSERT, back)]
        if kind in _REPEATS:
            return self._repeat(kind, *value)
        *others, code = [self._compiled(branch or ()) for branch in _branches(kind, value)]
        for other in reversed(others):
            code = [("fork", 0, len(other) + 1), *other, ("jump", len(code)), *code]
        return code

    def _repeat(self, kind, least, most, nodes):
        body = self._compiled(nodes)

        def optional(code):
            return [("fork", *(0, len(code))[:: -1 if kind is c.MIN_REPEAT else 1]), *code]

        rest = optional([*body, ("loop", -len(body) - 2)]) if most is c.MAXREPEAT else []
        for _ in range(0 if rest else min(most - least, _UNROLLED)):
            rest = optional([*body, *rest])
        code = body * min(least, _UNROLLED) + rest
        return [("atomic", [*code, ("end",)])] if kind is c.POSSESSIVE_REPEAT else code

    def _test(self, kind, value):
        key = (kind, repr(value))
        if key not in self._tests:
            alone = _parser.SubPattern(self._tree.state, [(kind, value)])
            self._tests[key] = _compiler.compile(alone, self._flags & ~re.VERBOSE).match
        return self._tests[key]

    def _letters(self, kind, value):
        named = [item for _, item in value] if kind is c.IN else [value]
        codes = [item[0] if isinstance(item, tuple) else item for item in named]
        own = "".join(chr(code) for code in codes if type(code) is int)
        test = self._test(kind, value)
        return [
            letter
            for letter in dict.fromkeys(self._alphabet + own)
            if test(letter.encode("latin-1", "replace") if self._is_bytes else letter)
        ]

    def _samples(self, nodes, most=3):
        """Short texts that the nodes match."""
        samples = [""]
        for kind, value in nodes or ():
            if kind in _ONE_LETTER:
                parts = self._letters(kind, value)
            elif kind in _REPEATS:
                parts = [part * min(value[0], _UNROLLED) for part in self._samples(value[2])]
            elif kind in (c.AT, c.ASSERT, c.ASSERT_NOT):
                continue
            else:
                inner = [self._groups[value]] if kind is c.GROUPREF else _branches(kind, value)
                parts = [part for branch in inner for part in self._samples(branch)]
            samples = list(dict.fromkeys(a + b for a in samples for b in parts))[:most] or samples
        return samples

    def _pumps(self, nodes, start):
        for node in nodes or ():
            kind, value = node
            if kind in _REPEATS and value[1] is c.MAXREPEAT:
                pieces = self._samples(value[2], most=6)
                yield from ((start, piece) for piece in pieces if piece)
                yield from (("", start + piece) for piece in ("", *pieces[:2]) if start)
            if kind not in (*_ONE_LETTER, c.AT, c.GROUPREF):
                for branch in _branches(kind, value):
                    yield from self._pumps(branch, start)
            start += self._samples([node])[0]


def _branches(kind, value):
    if kind is c.BRANCH:
        return value[1]
    if kind is c.GROUPREF_EXISTS:
        return value[1:]
    return [value] if kind is c.ATOMIC_GROUP else [value[-1]]
