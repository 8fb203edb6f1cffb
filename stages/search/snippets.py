"""A snippet that must be cut keeps the part that matches the query."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from webstages.policies.patterns import regex
from webstages.stages.reading.ranking import Term, terms_of
from webstages.stages.search.operators import plain_words
from webstages.stages.words.fold import UNSPACED, fold, split_words, without_ending
from webstages.stages.words.lists import FILLER

_SEARCHED_CHARS = 20_000
_LONGEST_WORD = 30
_FULL_STOPS = (". ", "? ", "! ", "。")
# A word or, in a script without spaces, each letter with the one after it.
_TOKEN = regex(rf"([^\s{UNSPACED}]{{1,60}}+)|(?=([{UNSPACED}]{{1,2}}+))")


class _Match(NamedTuple):
    start: int
    end: int
    term: Term


def best_part(text: str, query: str, limit: int) -> str:
    """The part of the text that fits the query best, in `limit` characters with its ellipses.

    No word or number of usual length is split.
    """
    if len(text) <= limit:
        return text
    room = limit - 2
    first, last = _best_span(_matches(text[:_SEARCHED_CHARS], query), room)
    start = _start(text, first, last, room) if last > room else 0
    ellipsis = "…" if start else ""
    if len(ellipsis) + len(text) - start <= limit:
        return ellipsis + text[start:]
    end = start + limit - len(ellipsis) - 1
    space = text.rfind(" ", max(end - _LONGEST_WORD, start + 1), end + 1)
    return f"{ellipsis}{text[start : end if space < 0 else space]}…"


def _matches(text: str, query: str) -> list[_Match]:
    """Where the page ranker's terms for the query stand in the text, in order."""
    words = split_words(fold(plain_words(query)))
    words = [word for word in words if word not in FILLER] or words
    # Folding changes lengths, so each token is folded alone, and a match is traced to its token.
    spans = [token.span(1 if token[1] else 2) for token in _TOKEN.finditer(text)]
    tokens = list(map(cache(fold), (text[start:end] for start, end in spans)))
    folded, ends = b"".join(tokens), list(accumulate(map(len, tokens)))
    return sorted(
        _Match(*spans[bisect(ends, at)], term)
        for term in terms_of([*words, *map(without_ending, words)])
        for at in _offsets(term.needle, folded)
    )


def _offsets(needle: bytes, text: bytes) -> Iterator[int]:
    at = text.find(needle)
    while at >= 0:
        yield at
        at = text.find(needle, at + len(needle))


def _best_span(matches: list[_Match], room: int) -> tuple[int, int]:
    """The first of the spans of `room` characters with the most terms. Rare terms count more."""
    counts = Counter(match.term for match in matches)
    worth = {term: round(100 * term.weight * (1 + 1 / count)) for term, count in counts.items()}
    held: Counter[Term] = Counter()
    best, span, score, oldest = 0, (0, 0), 0, 0
    for newest, match in enumerate(matches):
        score += 0 if held[match.term] else worth[match.term]
        held[match.term] += 1
        while oldest < newest and (
            match.end - matches[oldest].start > room or held[matches[oldest].term] > 1
        ):
            term = matches[oldest].term
            held[term] -= 1
            score -= 0 if held[term] else worth[term]
            oldest += 1
        if score > best:
            best, span = score, (matches[oldest].start, match.end)
    return span


def _start(text: str, first: int, last: int, room: int) -> int:
    """Where to start so that `first` to `last` is shown: at its sentence, or else at a word."""
    spare = max(room - (last - first), 0)
    earliest = max(min(first - spare // 2, len(text) - room - 1), 0)
    ends = [at + len(end) for end in _FULL_STOPS if (at := text.rfind(end, earliest, first)) >= 0]
    if ends and len(text) - max(ends) > room:
        return max(ends)
    space = text.find(" ", max(earliest - 1, 0), min(first, earliest + _LONGEST_WORD))
    return space + 1 if space >= 0 and earliest else earliest
