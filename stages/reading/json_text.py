"""Where the values of a JSON text lie. The text is never rewritten, so offsets and numbers hold."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.stages.markdown.scan import Span

MAX_MEMBERS = 50_000
_MAX_WORK = 25_000_000
_WORK_A_CONTAINER = 10
_SPACE = re.compile(r"[\s\ufeff]*+")
# Values are decoded only to find their ends, so as little as possible is made of them.
_DECODER = json.JSONDecoder(object_pairs_hook=len, parse_int=len, parse_float=len, strict=False)


class Member(NamedTuple):
    """A value, and the JSON Pointer to it."""

    pointer: str
    start: int
    end: int


class JsonText:
    """An object or an array. What cannot be parsed has no members."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.root = Member("", self._skip_space(0), len(text))
        self._members: dict[int, list[Member]] = {}
        self._work = 0

    def find(self, pointer: str) -> Member | None:
        """The value that a JSON Pointer names."""
        start: int | None = self.root.start
        try:
            for wanted in pointer.split("/")[1:]:
                entries = () if start is None else self._entries(start)
                start = next((at for key, at, end in entries if key == wanted and not end), None)
            return None if start is None else Member(pointer, start, self._end(start))
        except (ValueError, RecursionError):
            return None

    def members(self, parent: Member) -> list[Member]:
        """The first `MAX_MEMBERS` values in an object or array.

        Each level costs a pass over the text, so the deep levels of a long text give none.
        """
        if parent.start not in self._members and self._work < _MAX_WORK:
            containers = sum(self._text.count(sign, parent.start, parent.end) for sign in "[{")
            self._work += parent.end - parent.start + _WORK_A_CONTAINER * containers
            ended = (entry for entry in self._entries(parent.start) if entry[2])
            try:
                self._members[parent.start] = [
                    Member(f"{parent.pointer}/{key}", start, end)
                    for key, start, end in islice(ended, MAX_MEMBERS)
                ]
            except (ValueError, RecursionError):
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
        return _DECODER.raw_decode(self._text, start)[1]

    def _past(self, sign: str, at: int) -> int:
        if not self._text.startswith(sign, at):
            raise ValueError("This is not JSON.")
        return self._skip_space(at + 1)

    def _skip_space(self, at: int) -> int:
        space = _SPACE.match(self._text, at)
        return space.end() if space else at


def json_text(text: str) -> JsonText | None:
    """The text as JSON, or None unless it starts as an object or an array does."""
    found = JsonText(text)
    return found if text.startswith(("{", "["), found.root.start) else None
