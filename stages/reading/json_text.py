"""Where the values of a JSON text lie. The text is never rewritten, so offsets and numbers hold."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.stages.markdown.inline import MASK
from webstages.stages.markdown.scan import Span

MAX_MEMBERS = 50_000
_MAX_WORK = 25_000_000
_WORK_A_STEP = 40
_MAX_DEPTH = 1000
_KEPT_DEPTH, _KEPT_CHARS = 16, 2000
_SPACE = regex(r"[\s\ufeff]*+")
_DECODER = json.JSONDecoder(parse_int=len, parse_float=len, strict=False)
_FLAT = r'[^"\[\]{}]++|"(?:[^"\\]++|\\.)*+"'
# A bounded step, since other threads wait while a pattern runs.
_TO_BRACKET = regex(rf"(?:{_FLAT}|[\[{{](?:{_FLAT}){{0,1000}}+[\]}}]){{0,200}}+")
_ESCAPED_LETTERS = regex(r"\\u(?<!\\\\u)[0-9a-fA-F]{4}(?:\\u[0-9a-fA-F]{4}){0,1000}+")
_JSON_LINES = regex(r"[\]}][ \r]*+\n\s*+[\[{]")


class Member(NamedTuple):
    """A value, and its key as a JSON Pointer spells it."""

    key: str
    start: int
    end: int
    parent: "Member | None" = None

    @property
    def pointer(self) -> str:
        """Built when asked for, since a copy of a long key in each member would fill memory."""
        keys, member = [], self
        while member.parent:
            keys.append(member.key)
            member = member.parent
        return "/".join([member.key, *keys[::-1]])


class JsonText:
    """An object or an array. What cannot be parsed has no members."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.root = Member("", self._skip_space(0), len(text))
        self._members: dict[int, list[Member]] = {}
        self._ends: dict[int, int] = {}
        self._work = 0

    def find(self, pointer: str) -> Member | None:
        """The value that a JSON Pointer names."""
        start: int | None = self.root.start
        try:
            for wanted in pointer.split("/")[1:]:
                entries = () if start is None else self._entries(start)
                start = next((at for key, at, end in entries if key == wanted and not end), None)
            return None if start is None else Member(pointer, start, self._end(start))
        except ValueError:
            return None

    def members(self, parent: Member) -> list[Member]:
        """The first `MAX_MEMBERS` values in an object or array, or none after too much work."""
        if parent.start not in self._members and self._work < _MAX_WORK:
            ended = (entry for entry in self._entries(parent.start) if entry[2])
            try:
                self._members[parent.start] = [
                    Member(key, start, end, parent)
                    for key, start, end in islice(ended, MAX_MEMBERS)
                ]
            except ValueError:
                self._members[parent.start] = []
        return self._members.get(parent.start, [])

    def around(self, span: Span, longest: int) -> Member:
        """The innermost value that holds `span`, with a pointer of at most `longest` characters."""
        found = self.root
        while members := self.members(found):
            inner = members[max(bisect_right(members, span.start, key=lambda m: m.start) - 1, 0)]
            if not inner.start <= span.start <= span.end <= inner.end:
                break
            if len(inner.pointer) > longest:
                break
            found = inner
        return found

    def _entries(self, start: int) -> Iterator[tuple[str, int, int]]:
        """Each member twice: before its value is read, with an end of 0, and after."""
        text = self._text
        closing = {"{": "}", "[": "]"}.get(text[start : start + 1])
        at = self._skip_space(start + 1)
        if closing is None or text.startswith(closing, at):
            return
        for index in count():
            checkpoint()
            self._work += _WORK_A_STEP
            key = str(index)
            if closing == "}":
                self._past('"', at)
                name, at = _DECODER.raw_decode(text, at)
                key = name.replace("~", "~0").replace("/", "~1")
                at = self._past(":", self._skip_space(at))
            yield key, at, 0
            end = self._end(at)
            yield key, at, end
            at = self._skip_space(end)
            if text.startswith(closing, at):
                return
            at = self._past(",", at)

    def _end(self, start: int) -> int:
        """Where a value ends. Long ones inside it are remembered, so that no level reads twice."""
        text, opened, at = self._text, [start], start + 1
        if not text.startswith(("{", "["), start):
            return _DECODER.raw_decode(text, start)[1]
        if start in self._ends:
            return self._ends[start]
        while opened:
            checkpoint()
            self._work += _WORK_A_STEP
            step = _TO_BRACKET.match(text, at)
            before, at = at, step.end() if step else at
            if text.startswith(("}", "]"), at):
                inner, at = opened.pop(), at + 1
                if at - inner > _KEPT_CHARS and len(opened) < _KEPT_DEPTH:
                    self._ends[inner] = at
            elif text.startswith(("{", "["), at) and len(opened) < _MAX_DEPTH:
                opened.append(at)
                at += 1
            if at == before or self._work > 2 * _MAX_WORK:
                raise ValueError("This is not JSON, or too deeply nested.")
        self._work += at - start
        return at

    def _past(self, sign: str, at: int) -> int:
        if not self._text.startswith(sign, at):
            raise ValueError("This is not JSON.")
        return self._skip_space(at + 1)

    def _skip_space(self, at: int) -> int:
        space = _SPACE.match(self._text, at)
        return space.end() if space else at


def json_text(text: str) -> JsonText | None:
    """The text as JSON, or None unless it starts as an object or an array does, and is only one."""
    found = JsonText(text)
    is_one = text.startswith(("{", "["), found.root.start) and not _JSON_LINES.search(text)
    return found if is_one else None


def unescaped(text: str) -> str:
    """The text with a letter for each `\\u00fc` or `\\/`. `MASK` keeps the offsets."""

    def letters(run: re.Match[str]) -> str:
        checkpoint()
        return (MASK * 5).join(json.loads(f'"{run[0]}"')).rjust(len(run[0]), MASK)

    return _ESCAPED_LETTERS.sub(letters, text).replace("\\/", f"{MASK}/")
