"""A hyphen at a line's end either splits a word or belongs to it. The document tells which."""

import re
from functools import cached_property
from itertools import pairwise

from webstages.pipeline import checkpoint
from webstages.stages.convert.pdf.values import LINE_END_HYPHEN

_LAST_WORD = re.compile(r"(?<![^\W_])[^\W_]{1,40}+\Z")
_FIRST_WORD = re.compile(r"[^\W_]{1,40}+")
_SAMPLE_CHARS = 2_000_000
_ALWAYS_JOINED = frozenset("self non well cross half quasi".split())
_SUSPENDED = frozenset(("and", "or", "und", "oder"))


class Hyphens:
    """Mends the texts of one document."""

    def __init__(self, whole: str) -> None:
        self._whole = whole[:_SAMPLE_CHARS]

    def mended(self, text: str) -> str:
        if LINE_END_HYPHEN not in text:
            return text
        parts = text.split(LINE_END_HYPHEN)
        mended = parts[:1]
        for before, after in pairwise(parts):
            checkpoint()
            mended += [self._joint(before[-80:], after), after]
        return "".join(mended)

    def _joint(self, before: str, after: str) -> str:
        start, end = _LAST_WORD.search(before[-41:]), _FIRST_WORD.match(after)
        if not start or not end or not (start[0][-1] + end[0][0]).isalpha():
            return "-"
        first, second = start[0].lower(), end[0].lower()
        if self._has(f"{first}-{second}"):
            return "-"
        if self._has(first + second):
            return ""
        if second in _SUSPENDED and len(first) > 2:  # As in "pre- and post-war".
            return "- "
        is_name = end[0][0].isupper() != start[0][-1].isupper()
        is_address = "://" in before.rpartition(" ")[2]
        is_compound = min(len(first), len(second)) > 3 and self._has(first) and self._has(second)
        return "-" if is_name or is_address or is_compound or first in _ALWAYS_JOINED else ""

    def _has(self, word: str) -> bool:
        return word in self._words or ("-" in word and word in self._compounds)

    @cached_property
    def _words(self) -> set[str]:
        return {chunk.strip(".,;:!?()[]\"'“”‘’") for chunk in set(self._whole.lower().split())}

    @cached_property
    def _compounds(self) -> set[str]:
        chains = [word.split("-") for word in self._words if "-" in word]
        return {f"{a}-{b}" for chain in chains for a, b in pairwise(chain)}
