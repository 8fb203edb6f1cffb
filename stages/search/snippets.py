"""A snippet that must be cut keeps the part that matches the query."""

import re
from collections import Counter
from typing import NamedTuple
from unicodedata import normalize

from webstages.stages.words.lists import FILLER

_SEARCHED_CHARS = 20_000
_LONGEST_WORD = 30
_STEM_CHARS = 3
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Scripts with no spaces between words.
_FULL_STOPS = (". ", "? ", "! ", "。")
_OPERATORS = ("site:", "filetype:", "-")


class _Match(NamedTuple):
    start: int
    end: int
    term: str


def best_part(text: str, query: str, limit: int) -> str:
    """At most `limit` characters, ellipses included. No word or number of usual length is split."""
    if len(text) <= limit:
        return text
    room = limit - 2
    first, last = _richest_stretch(_matches(text[:_SEARCHED_CHARS], query), room)
    start = _start(text, first, last, room) if last > room else 0
    lead = "…" if start else ""
    if len(lead) + len(text) - start <= limit:
        return lead + text[start:]
    end = start + limit - len(lead) - 1
    space = text.rfind(" ", max(end - _LONGEST_WORD, start + 1), end + 1)
    return f"{lead}{text[start : end if space < 0 else space]}…"


def _matches(text: str, query: str) -> list[_Match]:
    words = " ".join(word for word in _folded(query).split() if not word.startswith(_OPERATORS))
    spaced = re.findall(rf"[^\W{_UNSPACED}]++", words)
    terms = {_stem(word) for word in [word for word in spaced if word not in FILLER] or spaced}
    pairs = set(re.findall(f"(?=([{_UNSPACED}]{{2}}))", words))
    folded, found = _folded(text), []
    for word in re.finditer(rf"[^\W{_UNSPACED}]++|[{_UNSPACED}]", folded):
        pair = folded[word.start() : word.start() + 2]
        if (term := _stem(word[0])) in terms or (term := pair) in pairs:
            found.append(_Match(word.start(), max(word.end(), word.start() + len(term)), term))
    return found


def _folded(text: str) -> str:
    """Without case and accents, and with each character still in its place."""
    return text.translate({ord(c): _base_letter(c) for c in set(text)})


def _base_letter(letter: str) -> str:
    return (normalize("NFD", letter) if letter < "\u2000" else letter).lower()[0]


def _stem(word: str) -> str:
    endings = (end for end in ("ing", "ed", "es", "e", "s") if word.endswith(end))
    stem = word.removesuffix(next(endings, ""))
    return stem if len(stem) >= _STEM_CHARS else word


def _richest_stretch(matches: list[_Match], room: int) -> tuple[int, int]:
    """The first of the stretches with the most terms, where a rare term counts for more."""
    counts = Counter(match.term for match in matches)
    worth = {term: 100 + 100 // count for term, count in counts.items()}
    held: Counter[str] = Counter()
    best, stretch, score, oldest = 0, (0, 0), 0, 0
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
            best, stretch = score, (matches[oldest].start, match.end)
    return stretch


def _start(text: str, first: int, last: int, room: int) -> int:
    """Where the stretch's sentence or else a word begins, with most room left for what follows."""
    spare = max(room - (last - first), 0)
    earliest = max(min(first - spare // 2, len(text) - room - 1), 0)
    ends = [at + len(end) for end in _FULL_STOPS if (at := text.rfind(end, earliest, first)) >= 0]
    if ends and len(text) - max(ends) > room:
        return max(ends)
    space = text.find(" ", max(earliest - 1, 0), min(first, earliest + _LONGEST_WORD))
    return space + 1 if space >= 0 and earliest else earliest
