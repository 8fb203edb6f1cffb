"""From the pages that a walk read to passages, their order (`site.rank`), and one text."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from heapq import nlargest
from itertools import pairwise

from attrs import evolve, field, frozen
from returns.result import Success

from webstages.pipeline import checkpoint
from webstages.policies import Outcome
from webstages.policies.limits import fair_share
from webstages.policies.message import Message, Topic
from webstages.stages.markdown.inline import without_link_targets
from webstages.stages.markdown.scan import Span, fenced_code
from webstages.stages.page import Page
from webstages.stages.reading.citations import Citations
from webstages.stages.reading.passages import passages
from webstages.stages.reading.quotation import Quotation, Quote
from webstages.stages.reading.ranking import fold
from webstages.stages.site.question import Question, text_scores
from webstages.stages.values import Findings

MAX_RANKED = 500
_CODE, _LINKS = 0.25, 0.5  # What a passage loses by being all code, or all links.
_NEIGHBOUR, _SECTION, _PAGE = 0.1, 0.4, 0.5  # Its share of the best score in each of these.
_OPENING = 1.1  # The factor for a section's first passage.
_FEEDBACK, _FEEDBACK_PASSAGES, _FEEDBACK_WORDS = 0.3, 10, 15
MAX_CHARS = 4_000_000
_MAX_PASSAGES = 30_000
_PASSAGE_CHARS = 600


@frozen
class Candidate:
    """A passage of a page that a walk read. `url` is the page's, and `offset` its place there."""

    url: str
    title: str
    heading: str
    """The headings and terms that it stands under, the outermost first."""
    offset: int
    text: str = field(repr=False)
    score: float = 0.0


@frozen
class Candidates:
    """`site.rank` takes every passage, in page order, and gives those worth showing, best first."""

    prompt: str
    passages: Sequence[Candidate] = field(repr=False)


def rank_passages(candidates: Candidates) -> Outcome[Candidates]:
    """Order passages by the prompt's words in each, in its headings and in those around it."""
    found = candidates.passages
    texts = [fold(passage.text) for passage in found]
    headings = [(one.heading, f"{one.title} {one.url.rpartition('/')[2][-100:]}") for one in found]
    own = text_scores(Question(candidates.prompt), texts, headings)
    own = [
        score and score * _prose(one.text, text)
        for one, text, score in zip(found, texts, own, strict=True)
    ]
    scores = _with_feedback(texts, _with_surroundings(found, own))
    best = nlargest(MAX_RANKED, range(len(found)), key=scores.__getitem__)
    ranked = [evolve(found[at], score=scores[at]) for at in best if scores[at] > 0]
    return Success(evolve(candidates, passages=tuple(ranked)))


def _prose(text: str, folded: bytes) -> float:
    """A factor of at most 1, which is lower for code and for links.

    Code repeats its words, and a list of links names every subject and explains none.
    """
    code = sum(end - start for start, end in fenced_code(text)) / max(len(text), 1)
    links = min(1.0, 4 * text.count("](") / folded.count(b" "))
    return (1 - _CODE * code) * (1 - _LINKS * links)


def _with_surroundings(found: Sequence[Candidate], own: list[float]) -> list[float]:
    """The scores, each raised by those of its neighbours, its section and its page.

    The sentence that answers often stands beside the one that names the subject.
    """
    sections: dict[tuple[str, str], float] = defaultdict(float)
    pages: dict[str, float] = defaultdict(float)
    places = [(passage.url, passage.heading) for passage in found]
    for place, score in zip(places, own, strict=True):
        sections[place] = max(sections[place], score)
        pages[place[0]] = max(pages[place[0]], score)
    scores = list(own)
    for at, (place, following) in enumerate(pairwise(places)):
        if place == following:
            scores[at] += _NEIGHBOUR * own[at + 1]
            scores[at + 1] += _NEIGHBOUR * own[at]
    for at, place in enumerate(places):
        if scores[at]:
            scores[at] += _SECTION * sections[place] + _PAGE * pages[place[0]]
            scores[at] *= 1 if at and places[at - 1] == place else _OPENING
    return scores


def _with_feedback(texts: list[bytes], scores: list[float]) -> list[float]:
    """The scores, raised for rare words that the best passages share (pseudo-relevance feedback).

    Those are the site's own words for the subject.
    """
    best = nlargest(_FEEDBACK_PASSAGES, range(len(texts)), key=scores.__getitem__)
    counts = Counter(word for at in best if scores[at] for word in set(texts[at].split()))
    shared = {word for word, count in counts.items() if count > 1}
    held: list[set[bytes]] = []
    for text in texts:
        checkpoint()
        held.append(shared.intersection(text.split()))
    holding = Counter(word for words in held for word in words)
    worth = {
        word: counts[word] * math.log(len(texts) / holding[word]) ** 2 for word in sorted(shared)
    }
    telling = set(nlargest(_FEEDBACK_WORDS, worth, key=worth.__getitem__))
    gains = [math.fsum(worth[word] for word in words & telling) for words in held]
    scale = _FEEDBACK * max(scores, default=0) / (max(gains, default=0) or 1)
    return [score and score + scale * gain for score, gain in zip(scores, gains, strict=True)]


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
        limit = fair_share((len(page.document.markdown) for page in pages), MAX_CHARS)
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
