"""The mode `excerpts`: the passages that best answer a prompt, verbatim and in page order."""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.policies.limits import MAX_PROMPT_CHARS
from webstages.policies.message import Message, Topic
from webstages.stages.markdown.scan import Span
from webstages.stages.reading.citations import Citations
from webstages.stages.reading.fragments import named_part
from webstages.stages.reading.outline import outline
from webstages.stages.reading.page import READ_ON, page_end
from webstages.stages.reading.passages import (
    GAP,
    GAP_CHARS,
    PassageSpan,
    cost,
    passages,
    quoted,
    slices,
)
from webstages.stages.reading.ranking import fold, rank
from webstages.stages.values import Kind, Loaded, Selection
from webstages.stages.words.absent import absent_note

_OUTLINE_TITLE = "[Outline of the whole page]\n"
_OUTLINE_SHARE = 0.4
_SAME_BLOCK, _SAME_SECTION = 0.3, 0.05
_HEADING_BYTES = 400
_ANY_LENGTH = 10**9


class Excerpts(NamedTuple):
    """A text within a budget, and the passages in it."""

    text: str
    page_chars: int
    """How much of `text` is the page's own."""
    matched: bool
    spans: tuple[Span, ...] = ()


def excerpt(markdown: str, prompt: str, budget: int = 8000) -> str:
    """At most `budget` characters of the page. With no match: its start and its outline."""
    return select_excerpts(markdown, prompt, budget).text


def read_excerpts(loaded: Loaded, budget: int) -> Selection:
    """Select the best passages. Notes say how much that is, and which words the page lacks."""
    document, prompt = loaded.page.document, loaded.request.prompt
    markdown, is_plain = document.markdown, document.is_plain_text
    absent = absent_note(prompt, document.title, markdown)
    if len(markdown) <= budget:
        every = passages(markdown, _ANY_LENGTH, is_plain=is_plain)
        text, spans, notes = markdown, tuple(passage.span for passage in every), absent
    else:
        section, notes = named_part(loaded)
        text, shown, matched, spans = select_excerpts(
            markdown, prompt, budget, section, is_plain=is_plain
        )
        what = "the matches for its other words" if absent else "the best matches"
        what = what if matched else "the start and outline, as nothing matched"
        extent = f"Shown: {shown:,} of {len(markdown):,} characters, {what}. "
        notes += (*absent, Message(Topic.EXTENT, extent, READ_ON))
    cited = tuple(map(Citations(str(loaded.page.url), document).passage, spans))
    return Selection(loaded, Kind.EXCERPTS, text, notes=notes, passages=cited)


def select_excerpts(
    markdown: str,
    prompt: str,
    budget: int,
    first: Span | None = None,
    *,
    fill: bool = False,
    is_plain: bool = False,
) -> Excerpts:
    """The best passages that fit the budget, quoted in page order.

    Those in `first` are taken before all others. With `fill`, spare room goes to unmatched ones.
    """
    budget = max(budget, 0)
    if len(markdown) <= budget:
        return Excerpts(markdown, len(markdown), True)
    found = passages(markdown, budget, is_plain=is_plain)
    scores = _scores(markdown, prompt[:MAX_PROMPT_CHARS], found)
    if scores is None and first is None:
        return _overview(markdown, budget, is_plain)
    keys = [
        (first is not None and first.start < passage.span.end and passage.span.start < first.end, s)
        for passage, s in zip(found, scores or [0.0] * len(found), strict=True)
    ]
    order = sorted(range(len(found)), key=keys.__getitem__, reverse=True)
    chosen, with_context = _choose((found[i] for i in order if fill or any(keys[i])), budget)
    if not chosen:
        return _overview(markdown, budget, is_plain)
    joined = slices(markdown, with_context)
    shown = sum(end - start for start, end in joined)
    return Excerpts(quoted(markdown, joined), shown, True, tuple(sorted(chosen)))


def _scores(markdown: str, prompt: str, found: list[PassageSpan]) -> list[float] | None:
    folded = cache(lambda span: fold(markdown[span.start : span.end])[:_HEADING_BYTES])
    joined = cache(lambda path: b"".join(map(folded, path)))
    # The outermost headings name the whole page, and tell one passage from another least.
    paths = [joined(passage.path[-3:]) for passage in found]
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


def _choose(ranked: Iterable[PassageSpan], budget: int) -> tuple[list[Span], set[Span]]:
    """The passages that fit, and the same with their headings and frames."""
    chosen: list[Span] = []
    shown: set[Span] = set()
    room = budget - GAP_CHARS
    for passage in ranked:
        checkpoint()
        if room <= GAP_CHARS:
            break
        needed = [*passage.path, *passage.frame, passage.span]
        while not chosen and len(needed) > 1 and cost(needed) > room:
            del needed[0]  # The best passage matters more than its outer headings.
        price = cost(span for span in needed if span not in shown)
        if price <= room:
            chosen.append(passage.span)
            shown.update(needed)
            room -= price
    return chosen, shown


def _overview(markdown: str, budget: int, is_plain: bool) -> Excerpts:
    """The page's start and its outline, for a prompt that matches nothing."""
    room = budget - GAP_CHARS
    if room <= 0:
        return Excerpts(markdown[:budget], budget, False)
    outline_room = int(room * _OUTLINE_SHARE) - len(_OUTLINE_TITLE)
    headings, _ = outline(markdown, outline_room, is_plain=is_plain)
    tail = _OUTLINE_TITLE + headings if headings else ""
    room -= len(tail)
    end = page_end(markdown, 0, room, is_plain=is_plain)
    if end < room // 2:  # One long block would otherwise leave most of the budget unused.
        end = page_end(markdown, end, room - end, is_plain=is_plain)
    return Excerpts((markdown[:end].rstrip() + GAP.format(end) + tail).rstrip(), end, False)
