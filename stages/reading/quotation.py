"""Passages of one page or several as one text within a budget, each under its source line."""

from collections.abc import Iterator
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.stages.markdown.scan import Span, last_break
from webstages.stages.reading.citations import Citations
from webstages.stages.reading.passages import PassageSpan
from webstages.stages.values import Findings

_SEPARATOR = "\n\n"
_MAX_MISSES = 200  # Each costs a source line, and a nearly full text takes few more passages.
_SPACE = regex(r"\s{0,40}+")


class Quote(NamedTuple):
    """A passage to show. Its URL opens at `focus`, if it has one."""

    page: Citations
    part: PassageSpan
    score: float | None = None
    focus: Span | None = None


class Quotation:
    """Takes passages, the most wanted first, for as long as they fit.

    Pages are shown in the order in which they came, and each page's passages in its own order.
    Neighbours share a source line, and the rows of one table a header.
    """

    def __init__(self, budget: int, *, whole_urls: bool = False) -> None:
        self._budget, self._whole_urls = budget, whole_urls
        self.room = budget + len(_SEPARATOR)
        self._misses = 0
        self._quotes: list[Quote] = []
        self._starts: dict[tuple[Citations, int], PassageSpan] = {}
        self._ends: dict[tuple[Citations, int], PassageSpan] = {}
        self._headers: set[tuple[Citations, Span]] = set()

    def add(self, quote: Quote) -> bool:
        """Take the passage if it fits. The first is always taken, and cut if need be."""
        checkpoint()
        page, part = quote.page, quote.part
        price = part.span.end - part.span.start + len(_SEPARATOR)
        if self._quotes and (price > self.room or self._misses > _MAX_MISSES):
            return False
        start, end = ((page, _after_space(page, offset)) for offset in part.span)
        before, after = self._ends.get(start), self._starts.get(end)
        if not (
            (before and before.holds_context_of(part)) or (after and part.holds_context_of(after))
        ):
            frame = [span for span in part.frame if (page, span) not in self._headers]
            price += len(self._source_line(quote)) + 1 + sum(b - a + 1 for a, b in frame)
        if self._quotes and price > self.room:
            self._misses += 1
            return False
        self._starts[start] = self._ends[end] = part
        self._headers.update((page, span) for span in part.frame if part.is_record)
        self._quotes.append(quote)
        self.room -= price
        return True

    def findings(self) -> Findings:
        """The text, and the passages in it."""
        quotes = self._quotes
        while True:
            joined = _joined(quotes)
            text = _SEPARATOR.join(self._shown(joined))
            over = len(text) - self._budget
            if over <= 0 or not quotes:
                cited = (page.passage(part, focus, score) for page, part, score, focus in joined)
                return Findings(text, tuple(cited))
            # A price is an estimate, since a source line changes as its passage grows.
            quotes = quotes[:-1] or _shortened(quotes[0], over)

    def _source_line(self, quote: Quote) -> str:
        most = self._budget * 2 // 3 if self._whole_urls else self._budget // 2
        return quote.page.source_line(quote.part, quote.focus, self._whole_urls, most)

    def _shown(self, quotes: list[Quote]) -> Iterator[str]:
        last = None
        for quote in quotes:
            checkpoint()
            text, part = quote.page.document.markdown, quote.part
            is_same_table = part.is_record and last == (quote.page, part.frame)
            frame = [] if is_same_table else [text[start:end] for start, end in part.frame]
            own, last = text[slice(*part.span)].rstrip(), (quote.page, part.frame)
            yield "\n".join([self._source_line(quote), *frame[:1], own, *frame[1:]])


def _after_space(page: Citations, offset: int) -> int:
    space = _SPACE.match(page.document.markdown, offset)
    return space.end() if space else offset


def _joined(quotes: list[Quote]) -> list[Quote]:
    pages = {page: at for at, page in enumerate(dict.fromkeys(quote.page for quote in quotes))}
    joined: list[Quote] = []
    for quote in sorted(quotes, key=lambda quote: (pages[quote.page], quote.part.span)):
        last, part = joined[-1] if joined else None, quote.part
        is_next = last and last.page is quote.page and last.part.holds_context_of(part)
        if last and is_next and part.span.start <= _after_space(last.page, last.part.span.end):
            span = Span(last.part.span.start, max(last.part.span.end, part.span.end))
            score = last.score if quote.score is None else max(last.score or 0, quote.score)
            joined[-1] = last._replace(part=last.part._replace(span=span), score=score)
        else:
            joined.append(quote)
    return joined


def _shortened(quote: Quote, over: int) -> list[Quote]:
    """The passage less `over` characters or, if that is most of it, without its frame."""
    (start, end), part = quote.part.span, quote.part
    if part.frame and 2 * over > end - start:
        return [quote._replace(part=part._replace(frame=()))]
    size = end - start - over
    if quote.focus and start + size < quote.focus.end:
        start = max(start, min(quote.focus.start, quote.focus.end - size // 2))
    if size > 0:
        end = last_break(quote.page.document.markdown, start, min(start + size, end))
    return [quote._replace(part=part._replace(span=Span(start, end)))] if size > 0 else []
