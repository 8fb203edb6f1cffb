"""The passages that best answer a prompt: verbatim, in page order, and within a budget.

Everything between two gap marks is one unbroken slice of the page, and a mark gives the offset
of the slice after it.
"""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from webstages.policies.limits import MAX_PROMPT_CHARS
from webstages.stages.reading.blocks import Span
from webstages.stages.reading.outline import outline
from webstages.stages.reading.paging import page_end
from webstages.stages.reading.passages import GAP, GAP_CHARS, Passage, passages
from webstages.stages.reading.ranking import fold, rank

_OUTLINE_TITLE = "[Outline of the whole page]\n"
_OUTLINE_SHARE = 0.4
_SAME_BLOCK, _SAME_SECTION = 0.3, 0.05


class Excerpts(NamedTuple):
    text: str
    page_chars: int
    """How much of `text` is the page's own."""
    matched: bool


def excerpt(markdown: str, prompt: str, budget: int = 8000) -> str:
    """At most `budget` characters of the page. With no match: its start and its outline."""
    return select_excerpts(markdown, prompt, budget).text


def select_excerpts(
    markdown: str, prompt: str, budget: int, first: Span | None = None, *, fill: bool = False
) -> Excerpts:
    """Passages in `first` go first. With `fill`, room that is left goes to unmatched ones."""
    budget = max(budget, 0)
    if len(markdown) <= budget:
        return Excerpts(markdown, len(markdown), True)
    found = passages(markdown, budget)
    scores = _scores(markdown, prompt[:MAX_PROMPT_CHARS], found)
    if scores is None and first is None:
        return _overview(markdown, budget)
    keys = [
        (first is not None and first.start < passage.span.end and passage.span.start < first.end, s)
        for passage, s in zip(found, scores or [0.0] * len(found), strict=True)
    ]
    order = sorted(range(len(found)), key=keys.__getitem__, reverse=True)
    spans = _choose((found[i] for i in order if fill or any(keys[i])), budget)
    return _render(markdown, spans) if spans else _overview(markdown, budget)


def _scores(markdown: str, prompt: str, found: list[Passage]) -> list[float] | None:
    folded = cache(lambda span: fold(markdown[span.start : span.end]))
    # The outermost headings name the whole page, and tell one passage from another least.
    paths = [b"".join(map(folded, passage.path[-3:])) for passage in found]
    own = rank(prompt, [fold(markdown[slice(*passage.span)]) for passage in found], paths)
    if own is None:
        return None
    # The sentence that answers often stands beside the one that names the subject.
    scores = list(own)
    for at, (one, following) in enumerate(pairwise(found)):
        if one.path == following.path:
            pull = _SAME_BLOCK if one.span.end == following.span.start else _SAME_SECTION
            scores[at] += pull * own[at + 1]
            scores[at + 1] += pull * own[at]
    return scores


def _choose(ranked: Iterable[Passage], budget: int) -> set[Span]:
    chosen: set[Span] = set()
    room = budget - GAP_CHARS
    for passage in ranked:
        needed = [*passage.path, *passage.frame, passage.span]
        while not chosen and len(needed) > 1 and _cost(needed) > room:
            del needed[0]  # The best passage matters more than its outer headings.
        cost = _cost(span for span in needed if span not in chosen)
        if cost <= room:
            chosen.update(needed)
            room -= cost
    return chosen


def _cost(spans: Iterable[Span]) -> int:
    return sum(end - start + GAP_CHARS for start, end in spans)


def _render(markdown: str, spans: set[Span]) -> Excerpts:
    slices: list[Span] = []
    for start, end in sorted(spans):
        if slices and _adjoin(markdown, slices[-1].end, start):
            slices[-1] = Span(slices[-1].start, max(end, slices[-1].end))
        else:
            slices.append(Span(start, end))
    parts = [
        (GAP.format(start) if start else "") + markdown[start:end].rstrip("\n")
        for start, end in slices
    ]
    if markdown[slices[-1].end :].strip():
        parts.append(GAP.format(slices[-1].end))
    return Excerpts("".join(parts).strip("\n"), sum(end - start for start, end in slices), True)


def _adjoin(markdown: str, end: int, start: int) -> bool:
    return start - end < GAP_CHARS and not markdown[end:start].strip()


def _overview(markdown: str, budget: int) -> Excerpts:
    room = budget - GAP_CHARS
    if room <= 0:
        return Excerpts(markdown[:budget], budget, False)
    headings, _ = outline(markdown, int(room * _OUTLINE_SHARE) - len(_OUTLINE_TITLE))
    tail = _OUTLINE_TITLE + headings if headings else ""
    room -= len(tail)
    end = page_end(markdown, 0, room)
    if end < room // 2:  # One long block would otherwise leave most of the budget unused.
        end = page_end(markdown, end, room - end)
    return Excerpts((markdown[:end].rstrip() + GAP.format(end) + tail).rstrip(), end, False)
