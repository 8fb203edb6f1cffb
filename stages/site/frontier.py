"""The pages that a walk knows of, and which of them to read next."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from heapq import nlargest

from attrs import Factory, define

from webstages.pipeline import checkpoint
from webstages.stages.reading.ranking import fold
from webstages.stages.site.mentions import Mention
from webstages.stages.site.question import Question
from webstages.stages.site.scope import Scope, page_key

MAX_LEADS = 60_000
_MAX_CLUES = 40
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
_CONTENTS = re.compile(
    r"\W{0,3}(?:(?:complete |full |master |main )?(?:table of )?contents|site ?map|toc|a ?- ?z"
    r"|(?:(?:\w{1,20} )?(?:general|keyword|master|site|subject|title|topic|alphabetical) )?index"
    r"|all (?:pages|documents|topics|articles))\W{0,3}",
    re.IGNORECASE,
)
_MANUAL = re.compile(
    r"\W{0,3}(?:docs|documentation|manual|(?:\w{1,12} ){0,2}(?:reference|guide|commands)|help|faqs?"
    r"|frequently asked questions)\W{0,3}",
    re.IGNORECASE,
)
_Clue = frozenset[tuple[int, float]]


@define
class _Lead:
    url: str
    liking: float
    in_url: dict[int, float]
    clues: set[_Clue] = Factory(set)
    sources: int = 0
    mentions: int = 0
    inherited: float = 0.0
    indexed: float = 0.0
    hub: float = 0.0


class Leads:
    """Only the prompt's terms are kept of each mention, so a huge map takes little memory."""

    def __init__(self, question: Question, scope: Scope) -> None:
        self._question = question
        self._strengths = lru_cache(_REMEMBERED_LABELS)(question.strengths)
        self._scope = scope
        self._leads: dict[str, _Lead] = {}
        self._taken: dict[str, float] = {}
        self._pages_with: Counter[int] = Counter()
        self._terms_of: dict[str, set[int]] = {}
        self.has_index = False
        self._hubs_taken = 0
        self._unspent = [1.0] * len(question.weights)
        self._words = 0
        self._in_prose: Counter[int] = Counter()

    def add(self, mentions: Iterable[Mention], source: str = "") -> None:
        """Take in all that one page or map says."""
        promise = self._taken.get(page_key(source), 0.0)
        is_top = not source or (
            page_key(source) in self._leads and self._leads[page_key(source)].hub > 0
        )
        counted: dict[str, _Lead] = {}
        for url, label, context in mentions:
            lead = counted.get(url) or self._lead(url)
            if lead is None:
                continue
            if url not in counted:
                counted[url] = lead
                lead.sources += 1
                lead.inherited = max(lead.inherited, promise)
            lead.mentions += 1
            if is_top and len(label) < 60 and not self.has_index:
                hub = (
                    _CONTENTS_PAGE
                    if _CONTENTS.fullmatch(label)
                    else _MANUAL_PAGE * bool(_MANUAL.fullmatch(label))
                )
                lead.hub = max(lead.hub, hub)
            self._note(lead, label, context)

    def add_scores(self, scores: Mapping[str, float]) -> None:
        """A search index's verdict on each page. It makes contents pages needless."""
        best = max(scores.values(), default=0.0)
        self.has_index = self.has_index or best > 0
        for url, score in scores.items():
            if score > 0 and (lead := self._lead(url)):
                lead.indexed = score / best

    def close(self, url: str) -> None:
        """Never offer this page."""
        self._taken.setdefault(page_key(url), 0.0)

    @property
    def has_contents(self) -> bool:
        """Whether a search index or a contents page is known."""
        return self.has_index or any(lead.hub == _CONTENTS_PAGE for lead in self._leads.values())

    @property
    def unread(self) -> int:
        """How many known pages have not been taken."""
        return len(self._leads.keys() - self._taken.keys())

    def take(self, count: int) -> list[str]:
        """The most promising pages. Equals come in the order in which they were found."""
        rarity = self._rarity()
        chosen: list[str] = []
        unread = {key: lead for key, lead in self._leads.items() if key not in self._taken}
        best = max((_word_score(lead, rarity) for lead in unread.values()), default=0.0)
        worth = [one * left for one, left in zip(rarity, self._unspent, strict=True)]
        scale = max(best, _LEAST_FIT * sum(rarity), 1e-9)

        def fit(key: str) -> float:
            return _word_score(unread[key], worth) / scale + unread[key].indexed

        def score(key: str) -> float:
            return self._score(unread[key], fit(key))

        shortlist = nlargest(100, unread, key=score)
        while shortlist and len(chosen) < count:
            key = max(shortlist, key=score)
            shortlist.remove(key)
            lead = unread[key]
            chosen.append(lead.url)
            self._taken[key] = fit(key)
            self._hubs_taken += lead.hub > 0
            clue = max(lead.clues, key=lambda clue: sum(rarity[t] * s for t, s in clue), default=())
            for term, strength in clue:
                self._unspent[term] *= _SPENT ** (strength / len(clue))
                worth[term] = rarity[term] * self._unspent[term]
        top = max(self._unspent, default=1)
        self._unspent = [left / top for left in self._unspent]
        return chosen

    def add_prose(self, markdown: str) -> None:
        matches = self._question.matches(fold(markdown[:_SAMPLED_CHARS]))
        self._words += len(matches)
        self._in_prose.update(t for match in filter(None, matches) for t, s in match if s == 1)

    def _rarity(self) -> list[float]:
        total = len(self._leads)
        return [
            weight
            * math.log(1 + total / (1 + self._pages_with[term])) ** (1 - _PROSE)
            * math.log(1 + (self._words + 1000) / 50 / (2 + self._in_prose[term])) ** _PROSE
            for term, weight in enumerate(self._question.weights)
        ]

    def _score(self, lead: _Lead, fit: float) -> float:
        hub = 0.0 if self.has_index else lead.hub * _DECAY**self._hubs_taken
        known = _MANY_SOURCES * math.log(1 + lead.sources) + _MANY_MENTIONS * math.log(
            1 + lead.mentions
        )
        return lead.liking * ((fit + _FLOOR) * (1 + known) + hub + _PARENT * lead.inherited)

    def _lead(self, url: str) -> _Lead | None:
        key = page_key(url)
        if key not in self._leads and len(self._leads) < MAX_LEADS:
            in_url = self._question.strengths(self._scope.words(url))
            self._leads[key] = _Lead(url, self._scope.liking(url), in_url)
            self._note(self._leads[key], "", "")
        return self._leads.get(key)

    def _note(self, lead: _Lead, label: str, context: str) -> None:
        clue = lead.in_url
        for text, weight in ((label, 1.0), (context, _CONTEXT)):
            if text and (strengths := self._strengths(text)):
                weight /= 1 + _LONG_LABEL * text.count(" ") / (1 if weight == 1 else 3)
                clue = dict(clue)
                for term, strength in strengths.items():
                    clue[term] = max(round(strength * weight, 1), clue.get(term, 0.0))
        if not clue or (clue is lead.in_url and lead.clues):
            return
        known = self._terms_of.setdefault(lead.url, set())
        if len(lead.clues) < _MAX_CLUES or len(clue) > 1 + len(lead.in_url) or clue.keys() - known:
            lead.clues.add(frozenset(clue.items()))
        if new := clue.keys() - known:
            self._pages_with.update(new)
            known.update(new)


def _word_score(lead: _Lead, rarity: list[float]) -> float:
    """The best single mention, and less for all of them together."""
    if not lead.clues:
        return 0.0
    checkpoint()
    best, union = 0.0, dict[int, float]()
    for clue in lead.clues:
        best = max(best, math.fsum(rarity[term] * strength for term, strength in clue))
        for term, strength in clue:
            union[term] = max(strength, union.get(term, 0.0))
    return best + _ALL_MENTIONS * math.fsum(
        rarity[term] * strength for term, strength in union.items()
    )
