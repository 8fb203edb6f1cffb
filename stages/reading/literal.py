"""Where a phrase stands in a page, whatever its letter case, accents, spacing or markup.

The page and the phrase are normalized alike, and `str.find` does the search. The page is
normalized piece by piece, so that a place in it can be traced back within one short piece.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.policies.text import ESCAPE_SEQUENCE
from webstages.stages.markdown.inline import MASK, masked
from webstages.stages.markdown.scan import Span
from webstages.stages.words.fold import UNSPACED, without_accents

_PIECE_CHARS = 400
_MAX_TRIES = 10_000
_PIECE_START = regex(r"(?<=[^\W\d])[^\W\d\u1100-\u11ff]|(?<=[!-~])[!-~]{2}|(?<=[0-9A-Za-z])\s")
_TWO_LETTERS = regex(rf"[^\W_{UNSPACED}]{{2}}")
_TYPESET = regex(r"[\xad\u200b-\u200f\u2060\ufeff\u2010-\u2014\u2018\u2019\u201c\u201d\u2212]")
_TYPED = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"),
    **dict.fromkeys("\u2018\u2019", "'"),
    **dict.fromkeys("\u201c\u201d", '"'),
}
_TIGHT = rf"()\[\]{{}}=;$€£¥₹%\u3000-\u303f\uff00-\uff20{UNSPACED}"
# A space beside a bracket, a currency sign or a comma means nothing, unless it parts two numbers.
_NEEDLESS_SPACE = regex(
    rf" (?:(?=[,:{_TIGHT}])|(?<=[{_TIGHT}] )|(?<=[,:] )(?:(?![0-9])|(?<![0-9][,:] )))"
)


class Searchable:
    """A text that phrases can be looked for in. With `is_plain`, no sign is taken for markup."""

    def __init__(self, text: str, *, is_plain: bool = False) -> None:
        if "\x1b" in text:
            text = re.sub(ESCAPE_SEQUENCE, lambda code: MASK * len(code[0]), text)
        self._text, self.is_exact = (text, True) if is_plain else masked(text)
        """False if the text has so much markup that the last of it was left in."""
        self._cuts = [*_cuts(self._text), len(text)]
        pieces = [_normalized(self._text[start:end]) for start, end in pairwise(self._cuts)]
        self._normalized_cuts = list(accumulate(map(len, pieces), initial=0))
        self._normalized = "".join(pieces)

    def count(self, phrase: str, start: int = 0) -> int:
        """How often the phrase stands there, from the offset `start` on."""
        needle = _normalized(phrase).strip()
        return self._normalized.count(needle, self._to_normalized(start)) if needle else 0

    def pass_over(self, phrase: str, start: int, end: int) -> tuple[int, int]:
        """How often the phrase stands between two offsets, and the offset after the last."""
        needle, (low, high) = _normalized(phrase).strip(), map(self._to_normalized, (start, end))
        *before, rest = self._normalized[low:high].split(needle)
        return len(before), self._after(high - len(rest)) if before else start

    def find(self, phrase: str, start: int = 0, *, whole_words: bool = False) -> Span | None:
        """Its first place at or after `start`."""
        needle, text = _normalized(phrase).strip(), self._normalized
        at = text.find(needle, self._to_normalized(start)) if needle else -1
        for _ in range(_MAX_TRIES):
            checkpoint()
            if at < 0:
                break
            edges = filter(None, (at, at + len(needle))) if whole_words else ()
            if not any(_TWO_LETTERS.match(text, edge - 1) for edge in edges):
                return Span(max(start, self._after(at + 1) - 1), self._after(at + len(needle)))
            at = text.find(needle, at + 1)
        return None

    def _to_normalized(self, offset: int) -> int:
        piece = bisect_right(self._cuts, offset) - 1
        return self._normalized_cuts[piece] + len(
            _normalized(self._text[self._cuts[piece] : offset]).rstrip()
        )

    def _after(self, count: int) -> int:
        """The offset in the text at which its normalized form reaches `count` characters."""
        piece = bisect_left(self._normalized_cuts, count) - 1
        start, wanted = self._cuts[piece], count - self._normalized_cuts[piece]
        ends = range(start, self._cuts[piece + 1])
        return start + bisect_left(
            ends, wanted, key=lambda end: len(_normalized(self._text[start:end]).rstrip())
        )


def _cuts(text: str) -> Iterator[int]:
    """Where the pieces start: away from any space that is normalized by what is around it."""
    at = 0
    while at < len(text):
        yield at
        inside = _PIECE_START.search(text, at + _PIECE_CHARS, at + 10 * _PIECE_CHARS)
        at = inside.start() if inside else at + 10 * _PIECE_CHARS


def _normalized(text: str) -> str:
    """The text in lower case, with plain letters and signs, and no markup or needless spaces."""
    checkpoint()
    text = text.replace(MASK, "")
    if not text.isascii():
        text = without_accents(_TYPESET.sub(lambda sign: _TYPED.get(sign[0], ""), text))
    return _NEEDLESS_SPACE.sub("", " ".join(f"x{text.casefold()}x".split())[1:-1])
