"""The crawl frontier: the pages that a walk knows of, and which of them to read next.

A page's fit is how much of the prompt its mentions hold, with rare terms counting more. Its score
adds a bonus for hubs (contents pages) and for a parent that fitted, and is scaled by its prior.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from heapq import nlargest

from attrs import Factory, define

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.stages.reading.ranking import fold
from webstages.stages.site.links import Mention, Scope, page_key
from webstages.stages.site.question import Question

MAX_ENTRIES = 60_000
_MAX_VECTORS = 40
_SAMPLED_CHARS = 50_000
_REMEMBERED_LABELS = 4096  # Every page repeats the menus.
# The best link's fit to the prompt is 1, and these are weighed against it.
_CONTEXT = 0.6  # A word beside a link, against one in it.
_ALL_MENTIONS = 0.5  # All of a page's mentions together, against the best one.
_LONG_LABEL = 0.03  # What each further word takes from a label.
_MANY_SOURCES, _MANY_MENTIONS = 0.15, 0.1
_PARENT = 0.15  # For being linked from a page that fitted.
_CONTENTS_PAGE, _MANUAL_PAGE = 2.0, 1.2
_DECAY = 0.7  # What each such page that was read leaves of that.
_SPENT = 0.85  # What is left of a word once it has chosen a page, so that others get a turn.
_PROSE = 0.5  # How far a word's rarity is judged by the pages' text, and not by links.
_LEAST_FIT = 0.3  # With less than this share of the prompt, even the best link fits poorly.
_FLOOR = 0.01
_CONTENTS = regex(
    r"\W{0,3}(?:(?:complete |full |master |main )?(?:table of )?contents|site ?map|toc|a ?- ?z"
    r"|(?:(?:\w{1,20} )?(?:general|keyword|master|site|subject|title|topic|alphabetical) )?index"
    r"|all (?:pages|documents|topics|articles))\W{0,3}",
    re.IGNORECASE,
)
_MANUAL = regex(
    r"\W{0,3}(?:docs|documentation|manual|(?:\w{1,12} ){0,2}(?:reference|guide|commands)|help|faqs?"
    r"|frequently asked questions)\W{0,3}",
    re.IGNORECASE,
)
_Vector = frozenset[tuple[int, float]]
"""The prompt's terms in one mention, by number, each with its strength."""


@define
class _Entry:
    """A known page. `sources` counts the pages and lists that mention it."""

    url: str
    prior: float
    in_url: dict[int, float]
    vectors: set[_Vector] = Factory(set)
    terms: set[int] = Factory(set)
    sources: int = 0
    mentions: int = 0
    parent_fit: float = 0.0
    index_score: float = 0.0
    hub: float = 0.0


class Frontier:
    """The known pages, as a priority queue whose scores change as the walk learns more.

    Only the prompt's terms are kept of each mention, so a huge sitemap takes little memory.
    """

    def __init__(self, question: Question, scope: Scope) -> None:
        self._question = question
        self._strengths = lru_cache(_REMEMBERED_LABELS)(question.strengths)
        self._scope = scope
        self._entries: dict[str, _Entry] = {}
        self._taken: dict[str, float] = {}
        self._pages_with: Counter[int] = Counter()
        self.has_index = False
        self._hubs_taken = 0
        self._unspent = [1.0] * len(question.weights)
        self._words = 0
        self._in_prose: Counter[int] = Counter()

    def add(self, mentions: Iterable[Mention], source: str = "") -> None:
        """Record the mentions in one page, whose URL is `source`, or in one list of pages."""
        parent_fit = self._taken.get(page_key(source), 0.0)
        parent = self._entries.get(page_key(source))
        is_top = not source or (parent is not None and parent.hub > 0)
        counted: dict[str, _Entry] = {}
        for url, label, context in mentions:
            entry = counted.get(url) or self._entry(url)
            if entry is None:
                continue
            if url not in counted:
                counted[url] = entry
                entry.sources += 1
                entry.parent_fit = max(entry.parent_fit, parent_fit)
            entry.mentions += 1
            if is_top and len(label) < 60 and not self.has_index:
                entry.hub = max(entry.hub, _hub_bonus(label))
            self._add_vector(entry, label, context)

    def add_scores(self, scores: Mapping[str, float]) -> None:
        """Record a search index's score for each page. Hubs then get no bonus."""
        best = max(scores.values(), default=0.0)
        self.has_index = self.has_index or best > 0
        for url, score in scores.items():
            if score > 0 and (entry := self._entry(url)):
                entry.index_score = score / best

    def close(self, url: str) -> None:
        """Never offer this page."""
        self._taken.setdefault(page_key(url), 0.0)

    @property
    def has_contents(self) -> bool:
        """Whether a search index or a contents page is known."""
        return self.has_index or _CONTENTS_PAGE in (one.hub for one in self._entries.values())

    @property
    def has_lead(self) -> bool:
        """Whether an unread page fits the prompt more than poorly."""
        rarity = self._rarity()
        unread = (entry for key, entry in self._entries.items() if key not in self._taken)
        least = _LEAST_FIT * sum(rarity)
        return self.has_index or any(_word_score(entry, rarity) > least for entry in unread)

    @property
    def unread(self) -> int:
        """How many known pages have not been taken."""
        return len(self._entries.keys() - self._taken.keys())

    def take(self, count: int) -> list[str]:
        """Remove and return the best pages. Equals come in the order in which they were found."""
        rarity = self._rarity()
        chosen: list[str] = []
        unread = {key: entry for key, entry in self._entries.items() if key not in self._taken}
        best = max((_word_score(entry, rarity) for entry in unread.values()), default=0.0)
        worth = [one * left for one, left in zip(rarity, self._unspent, strict=True)]
        scale = max(best, _LEAST_FIT * sum(rarity), 1e-9)

        def fit(key: str) -> float:
            return _word_score(unread[key], worth) / scale + unread[key].index_score

        def score(key: str) -> float:
            return self._score(unread[key], fit(key))

        shortlist = nlargest(100, unread, key=score)
        while shortlist and len(chosen) < count:
            key = max(shortlist, key=score)
            shortlist.remove(key)
            entry = unread[key]
            chosen.append(entry.url)
            self._taken[key] = fit(key)
            self._hubs_taken += entry.hub > 0
            vector = max(
                entry.vectors, key=lambda vector: sum(rarity[t] * s for t, s in vector), default=()
            )
            for term, strength in vector:
                self._unspent[term] *= _SPENT ** (strength / len(vector))
                worth[term] = rarity[term] * self._unspent[term]
        top = max(self._unspent, default=1)
        self._unspent = [left / top for left in self._unspent]
        return chosen

    def add_prose(self, markdown: str) -> None:
        """Count the prompt's terms in a page's text, to learn which are rare on this site."""
        matches = self._question.matches(fold(markdown[:_SAMPLED_CHARS]))
        self._words += len(matches)
        self._in_prose.update(t for match in filter(None, matches) for t, s in match if s == 1)

    def _rarity(self) -> list[float]:
        """Each term's weight, by how few links and how little of the pages' text have it."""
        total = len(self._entries)
        return [
            weight
            * math.log(1 + total / (1 + self._pages_with[term])) ** (1 - _PROSE)
            * math.log(1 + (self._words + 1000) / 50 / (2 + self._in_prose[term])) ** _PROSE
            for term, weight in enumerate(self._question.weights)
        ]

    def _score(self, entry: _Entry, fit: float) -> float:
        hub = 0.0 if self.has_index else entry.hub * _DECAY**self._hubs_taken
        popularity = _MANY_SOURCES * math.log(1 + entry.sources)
        popularity += _MANY_MENTIONS * math.log(1 + entry.mentions)
        return entry.prior * ((fit + _FLOOR) * (1 + popularity) + hub + _PARENT * entry.parent_fit)

    def _entry(self, url: str) -> _Entry | None:
        key = page_key(url)
        if key not in self._entries and len(self._entries) < MAX_ENTRIES:
            in_url = self._question.strengths(self._scope.words(url))
            self._entries[key] = _Entry(url, self._scope.prior(url), in_url)
            self._add_vector(self._entries[key], "", "")
        return self._entries.get(key)

    def _add_vector(self, entry: _Entry, label: str, context: str) -> None:
        """Keep a mention's terms. Past the limit, only if it has a new term, or several."""
        vector = entry.in_url
        for text, weight in ((label, 1.0), (context, _CONTEXT)):
            if text and (strengths := self._strengths(text)):
                weight /= 1 + _LONG_LABEL * text.count(" ") / (1 if weight == 1 else 3)
                vector = dict(vector)
                for term, strength in strengths.items():
                    vector[term] = max(round(strength * weight, 1), vector.get(term, 0.0))
        if not vector or (vector is entry.in_url and entry.vectors):
            return
        new = vector.keys() - entry.terms
        if new or len(entry.vectors) < _MAX_VECTORS or len(vector) > 1 + len(entry.in_url):
            entry.vectors.add(frozenset(vector.items()))
        self._pages_with.update(new)
        entry.terms |= new


def _hub_bonus(label: str) -> float:
    if _CONTENTS.fullmatch(label):
        return _CONTENTS_PAGE
    return _MANUAL_PAGE if _MANUAL.fullmatch(label) else 0.0


def _word_score(entry: _Entry, rarity: list[float]) -> float:
    """The score of the page's best mention, plus a share of that of all its mentions together."""
    if not entry.vectors:
        return 0.0
    checkpoint()
    best, union = 0.0, dict[int, float]()
    for vector in entry.vectors:
        best = max(best, math.fsum(rarity[term] * strength for term, strength in vector))
        for term, strength in vector:
            union[term] = max(strength, union.get(term, 0.0))
    return best + _ALL_MENTIONS * math.fsum(
        rarity[term] * strength for term, strength in union.items()
    )
