"""The mode `excerpts`: the passages that best answer a prompt, verbatim and in page order."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, chain, islice, pairwise
from typing import NamedTuple

from webstages.policies.limits import MAX_MARKDOWN_CHARS, MAX_PROMPT_CHARS
from webstages.policies.message import Message, Topic, argument
from webstages.stages.markdown.scan import Span, last_break
from webstages.stages.page import Document
from webstages.stages.reading.citations import Citations
from webstages.stages.reading.fragments import named_part
from webstages.stages.reading.left_out import absence_notes, lacking_in, lacking_words, left_out_of
from webstages.stages.reading.outline import outline
from webstages.stages.reading.page import READ_ON, page_end
from webstages.stages.reading.passages import PASSAGE_CHARS, PassageSpan, passages
from webstages.stages.reading.quotation import Quotation, Quote
from webstages.stages.reading.ranking import fold, rank
from webstages.stages.values import Kind, Loaded, Passage, Selection
from webstages.stages.words.fold import split_words
from webstages.stages.words.lists import ASKS_FOR_SUMMARY, SITE_FILLER

_USUAL_BUDGET = 8000  # A caller whose `max_chars` is more than this wants weak matches too.
_WEAK = (0.33, 0.35)  # The share of the best score under which prose, and a record, is weak.
_BRIEF_PASSAGE_CHARS = 450
_GAP_CHARS = 250
_LEFT_OUT_PASSAGES = 2
_SAME_BLOCK, _SAME_SECTION = 0.3, 0.2
_HEADING_BYTES = 400
_OUTLINE_TITLE = "[Outline of the whole page]\n"
_OUTLINE_SHARE = 0.4
_CUT, _END = "\n\n[Cut at offset {}]\n\n", "[offset {}] The end\n"
_ANY_LENGTH = 10**9


class Excerpts(NamedTuple):
    """A text within a budget, and the passages in it."""

    text: str
    page_chars: int
    """How much of `text` is the page's own."""
    matched: bool
    passages: tuple[Passage, ...] = ()
    has_more: bool = False
    """Whether any matching passage is not in it."""


def excerpt(markdown: str, prompt: str, budget: int = 8000) -> str:
    """At most `budget` characters of the page. With no match: its start and its outline."""
    return select_excerpts(Citations("", Document(markdown)), prompt, budget).text


def read_excerpts(loaded: Loaded, budget: int) -> Selection:
    """Select the best passages. Notes say how much that is, and which words the page lacks."""
    document, prompt = loaded.page.document, loaded.request.prompt
    page, size = Citations(str(loaded.page.url), document), loaded.size
    lacking = lacking_words(loaded)
    extra = _left_out_quotes(loaded, lacking, budget)
    if size <= budget:
        every = passages(document, _ANY_LENGTH)
        text, cited = document.markdown, tuple(page.passage(one, None, None) for one in every)
        quotation = Quotation(budget - size - 2)
        for quote in extra:
            quotation.add(quote)
        if (added := quotation.findings()).text:
            text, cited = f"{text}\n\n{added.text}", cited + added.passages
        return Selection(
            loaded, Kind.EXCERPTS, text, None, absence_notes(loaded, lacking, cited), cited
        )
    section, notes = named_part(loaded)
    words = set(split_words(fold(prompt)))
    fill = not words.isdisjoint(ASKS_FOR_SUMMARY)
    stops = not fill and (loaded.request.max_chars or 0) <= _USUAL_BUDGET
    least = budget // 4 if words & {"all", "every"} else 0
    found = select_excerpts(
        page, prompt, budget, section, fill=fill, stops=stops, least=least, extra=extra
    )
    what = "the matches for its other words" if lacking and not extra else "the best matches"
    what += " and, in spare room, the start" if fill else ""
    if not found.matched:
        rest = "outline" if _OUTLINE_TITLE in found.text else "end"
        what = f"the start and {rest}, as nothing matched"
    extent = Message(Topic.EXTENT, f"Shown: {found.page_chars:,} of {size:,} characters, {what}. ")
    if found.has_more and (stops or budget < MAX_MARKDOWN_CHARS):
        more = argument("max_chars", min(2 * max(budget, _USUAL_BUDGET), MAX_MARKDOWN_CHARS))
        extent = Message(Topic.EXTENT, extent, "For more, add likely terms or ", more, ". ")
    notes += (*absence_notes(loaded, lacking, found.passages), extent + READ_ON)
    return Selection(loaded, Kind.EXCERPTS, found.text, notes=notes, passages=found.passages)


def _left_out_quotes(loaded: Loaded, lacking: list[str], budget: int) -> list[Quote]:
    """The best passages of the left-out text that have words which the content lacks."""
    page = left_out_of(loaded) if lacking else None
    if page is None:
        return []
    text, found = page.document.markdown, passages(page.document, budget, _BRIEF_PASSAGE_CHARS)
    scores, quotes = _scores(text, " ".join(lacking), found) or [], []
    for at in sorted(range(len(scores)), key=scores.__getitem__, reverse=True)[:_LEFT_OUT_PASSAGES]:
        own = text[slice(*found[at].span)]
        if len(lacking_in(" ".join(lacking), own)) < len(lacking):
            quotes.append(Quote(page, found[at]))
    return quotes


def select_excerpts(
    page: Citations,
    prompt: str,
    budget: int,
    first: Span | None = None,
    *,
    fill: bool = False,
    stops: bool = False,
    least: int = 0,
    extra: Sequence[Quote] = (),
) -> Excerpts:
    """The best passages that fit the budget, quoted in page order.

    Those in `first` are taken before all others, and `extra` after the best one. With `fill`, spare
    room goes to unmatched passages. With `stops`, weak ones come only as far as
    the first `least` characters.
    """
    document, budget = page.document, max(budget, 0)
    if len(document.markdown) <= budget:
        return Excerpts(document.markdown, len(document.markdown), True)
    found = passages(document, budget, _BRIEF_PASSAGE_CHARS if stops else PASSAGE_CHARS)
    scores = _scores(document.markdown, prompt[:MAX_PROMPT_CHARS], found)
    fill = fill and bool(scores or first)
    best = max(scores) if scores else 0
    shares = [score / best for score in scores] if scores and best else [0.0] * len(found)
    is_first = [
        first is not None and first.start < one.span.end and one.span.start < first.end
        for one in found
    ]
    order = sorted(range(len(found)), key=lambda at: (is_first[at], shares[at]), reverse=True)
    wanted = [at for at in order if fill or is_first[at] or shares[at]]
    if stops:
        totals = accumulate(found[at].span.end - found[at].span.start for at in wanted)
        wanted = [
            at
            for at, total in zip(wanted, totals, strict=True)
            if is_first[at] or shares[at] >= _WEAK[found[at].is_record] or total <= least
        ]
    # A few lines between two passages cost little more than the source line that they save.
    held = set(wanted)
    wanted += [
        at + 1 for at in wanted if at + 2 in held and at + 1 not in held and _is_gap(found, at)
    ]
    quotes = (Quote(page, found[at], shares[at] if best else None) for at in wanted)
    quotation = Quotation(budget)
    taken = [quote for quote in chain(islice(quotes, 1), extra, quotes) if quotation.add(quote)]
    has_more = sum(bool(quote.score) for quote in taken) < sum(map(bool, shares))
    quoted = quotation.findings()
    if not quoted.text:
        return _overview(document, budget)
    shown = sum(len(passage.text) for passage in quoted.passages if not passage.is_left_out)
    return Excerpts(quoted.text, shown, True, quoted.passages, has_more)


def _is_gap(found: list[PassageSpan], at: int) -> bool:
    before, (start, end), after = found[at], found[at + 1].span, found[at + 2]
    return end - start < _GAP_CHARS and not before.is_record and before.headings == after.headings


def _scores(markdown: str, prompt: str, found: list[PassageSpan]) -> list[float] | None:
    @cache
    def folded(name: Span | str) -> bytes:
        return fold(name if isinstance(name, str) else markdown[slice(*name)])[:_HEADING_BYTES]

    if all(one.is_record for one in found[len(found) // 10 :]):
        # In data, "of" is rare enough to find "City of Freeport". "IN" may be a state, though.
        words = prompt.split()
        said = (w for w in words if w.strip("?,.").lower() not in SITE_FILLER or w[1:].isupper())
        prompt = " ".join(said) or prompt
    joined = cache(lambda path: b"".join(map(folded, path)))
    # The outermost headings name the whole page, and tell one passage from another least.
    paths = [joined((*one.path[-3:], *one.frame[: one.is_record], one.pointer)) for one in found]
    own = rank(prompt, [fold(markdown[slice(*one.span)]) for one in found], paths)
    if own is None:
        return None
    # The sentence that answers often stands beside the one that names the subject.
    scores = list(own)
    for at, (one, following) in enumerate(pairwise(found)):
        if not one.is_record and one.path == following.path:
            pull = _SAME_BLOCK if one.span.end == following.span.start else _SAME_SECTION
            scores[at] += pull * own[at + 1]
            scores[at + 1] += pull * own[at]
    return scores


def _overview(document: Document, budget: int) -> Excerpts:
    """The page's start and its outline. One that has none, such as a log, shows its end."""
    text, is_plain = document.markdown, document.is_plain_text
    room = budget - len(_CUT.format(len(text)))
    if room <= 0:
        return Excerpts(text[:budget], budget, False)
    share = int(room * _OUTLINE_SHARE) - len(_OUTLINE_TITLE)
    headings, _ = outline(text, share, is_plain=is_plain)
    tail, ending = _OUTLINE_TITLE + headings if headings else "", ""
    if not headings and share > 0:
        start = text.find("\n", len(text) - share, len(text) - share // 2) + 1 or len(text) - share
        ending = text[start:].rstrip()
        tail = _END.format(start) + ending
    room -= len(tail)
    end = page_end(text, 0, room, is_plain=is_plain)
    if end < room // 2:  # One long block would otherwise leave most of the budget unused.
        end = last_break(text, 0, room)
    shown = (text[:end].rstrip() + _CUT.format(end) + tail).strip("\n")
    return Excerpts(shown, end + len(ending), False)
