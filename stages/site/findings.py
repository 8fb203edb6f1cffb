"""From the pages that a walk read to passages, and from the best of those to one text."""

from collections.abc import Iterable, Sequence
from functools import cache

from attrs import evolve

from webstages.pipeline import checkpoint
from webstages.policies.message import Message, Topic
from webstages.stages.markdown.inline import without_link_targets
from webstages.stages.markdown.scan import Span
from webstages.stages.page import Page
from webstages.stages.reading.citations import Citations
from webstages.stages.reading.passages import passages
from webstages.stages.reading.quotation import Quotation, Quote
from webstages.stages.site.rank import Candidate, Candidates, rank_passages
from webstages.stages.values import Findings

MAX_CHARS = 4_000_000
_MAX_PASSAGES = 30_000
_PASSAGE_CHARS = 600


def best_passages(pages: Sequence[Page], prompt: str, budget: int) -> Findings:
    """The passages of all the pages that best match the prompt, as one text within the budget."""
    pool = PassagePool(pages, budget)
    found = pool.findings(rank_passages(Candidates(prompt, pool.candidates)).unwrap().passages)
    note = Message(Topic.INCOMPLETE, f"Pages too long to search to the end: {pool.cut_pages}.")
    return evolve(found, notes=(note,)) if pool.cut_pages else found


class PassagePool:
    """Several pages, cut into passages that fit `budget`."""

    def __init__(self, pages: Sequence[Page], budget: int) -> None:
        self._budget = budget
        self._quotes: dict[tuple[str, int], Quote] = {}
        self.candidates: list[Candidate] = []
        self.cut_pages = 0
        """How many pages were too long to be searched whole."""
        limit = _fair_share([len(page.document.markdown) for page in pages], MAX_CHARS)
        for page in {page.url: page for page in pages}.values():
            self._add(page, limit, _MAX_PASSAGES // min(len(pages), 4))

    def findings(self, ranked: Iterable[Candidate]) -> Findings:
        """The text of as many ranked passages as fit the budget, without repeats."""
        quotation, ranked = Quotation(self._budget, whole_urls=True), list(ranked)
        best = max((candidate.score for candidate in ranked), default=0)
        seen: set[str] = set()
        for candidate in ranked:
            quote = self._quotes.get((candidate.url, candidate.offset))
            words = " ".join(without_link_targets(candidate.text).split())
            if quote and words not in seen:
                seen.add(words)
                quotation.add(quote._replace(score=candidate.score / best if best > 0 else None))
        return quotation.findings()

    def _add(self, page: Page, limit: int, most: int) -> None:
        url, document = str(page.url), page.document
        markdown, citations = document.markdown[:limit], Citations(url, document)
        budget = min(3 * _PASSAGE_CHARS, self._budget)
        found = passages(evolve(document, markdown=markdown), budget)
        self.cut_pages += len(document.markdown) > limit or len(found) > most

        @cache
        def name(span: Span | str) -> str:
            text = span if isinstance(span, str) else markdown[slice(*span)]
            return " ".join(without_link_targets(text).lstrip("#-*: ").split())

        for part in found[:most]:
            checkpoint()
            self._quotes[url, part.span.start] = Quote(citations, part)
            above, text = " > ".join(map(name, part.path[-3:])), markdown[slice(*part.span)]
            self.candidates.append(Candidate(url, document.title, above, part.span.start, text))


def _fair_share(sizes: list[int], total: int) -> int:
    """The limit for each size that brings their sum to at most `total`."""
    for done, size in enumerate(sorted(sizes)):
        share = total // (len(sizes) - done)
        if size > share:
            return share
        total -= size
    return max(sizes, default=0)
