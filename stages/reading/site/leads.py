"""The pages that a walk knows of, and which of them to read next."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping

from attrs import Factory, define

from webstages.pipeline import checkpoint
from webstages.stages.reading.site.mentions import Mention
from webstages.stages.reading.site.question import Question
from webstages.stages.reading.site.scope import Scope, page_key

__all__ = ["Leads"]

MAX_LEADS = 60_000
_MAX_CLUES = 40
_CONTEXT = 0.6
_UNION, _INDEX, _KNOWN, _PARENT, _LEN = 0.5, 1.0, 0.15, 0.15, 0.03
_HUB, _DOCS, _DECAY = 0.9, 0.7, 0.7
_CONTENTS = re.compile(
    r"\W{0,3}(?:(?:complete |full |master |main )?(?:table of )?contents|site ?map|toc"
    r"|(?:\w{1,20} ){0,3}index|all (?:pages|documents|topics|articles)|a ?- ?z)\W{0,3}",
    re.IGNORECASE,
)
_MANUAL = re.compile(
    r"\W{0,3}(?:docs|documentation|manual|(?:\w{1,12} )?(?:reference|guide|commands)|help|faqs?"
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
    inherited: float = 0.0
    indexed: float = 0.0
    hub: float = 0.0


class Leads:
    """Only the prompt's terms are kept of each mention, so a huge map takes little memory."""

    def __init__(self, question: Question, scope: Scope) -> None:
        self._question = question
        self._scope = scope
        self._leads: dict[str, _Lead] = {}
        self._taken: dict[str, float] = {}
        self._pages_with: Counter[int] = Counter()
        self._terms_of: dict[str, set[int]] = {}
        self.has_index = False
        self._hubs_taken = 0

    def add(self, mentions: Iterable[Mention], source: str = "") -> None:
        """Take in all that one page or map says."""
        promise = self._taken.get(page_key(source), 0.0)
        counted: set[str] = set()
        for url, label, context in mentions:
            lead = self._lead(url)
            if lead is None:
                continue
            if url not in counted:
                counted.add(url)
                lead.sources += 1
                lead.inherited = max(lead.inherited, promise)
            if len(label) < 60:
                hub = _HUB if _CONTENTS.fullmatch(label) else _DOCS * bool(_MANUAL.fullmatch(label))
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
        return self.has_index or any(lead.hub == _HUB for lead in self._leads.values())

    @property
    def unread(self) -> int:
        """How many known pages have not been taken."""
        return len(self._leads.keys() - self._taken.keys())

    @property
    def any_match(self) -> bool:
        """Whether an unread page is mentioned with a word of the prompt."""
        open_leads = (lead for key, lead in self._leads.items() if key not in self._taken)
        return any(lead.clues or lead.indexed for lead in open_leads)

    def take(self, count: int) -> list[str]:
        """The most promising pages. Equals come in the order in which they were found."""
        total = len(self._leads)
        rarity = [
            weight * math.log(1 + total / (1 + self._pages_with[term]))
            for term, weight in enumerate(self._question.weights)
        ]
        words = {key: _word_score(lead, rarity) for key, lead in self._leads.items()}
        best = max(max(words.values(), default=0.0), 1e-9)
        fits = {
            key: words[key] / best + _INDEX * lead.indexed
            for key, lead in self._leads.items()
            if key not in self._taken
        }
        scores = {key: self._score(self._leads[key], fit) for key, fit in fits.items()}
        chosen = sorted(scores, key=scores.__getitem__, reverse=True)[:count]
        self._taken |= {key: fits[key] for key in chosen}
        self._hubs_taken += sum(self._leads[key].hub > 0 for key in chosen)
        return [self._leads[key].url for key in chosen]

    def _score(self, lead: _Lead, fit: float) -> float:
        hub = 0.0 if self.has_index else lead.hub * _DECAY**self._hubs_taken
        known = _KNOWN * math.log(1 + lead.sources)
        return lead.liking * (fit * (1 + known) + hub + _PARENT * lead.inherited + 0.01)

    def _lead(self, url: str) -> _Lead | None:
        key = page_key(url)
        if key not in self._leads and len(self._leads) < MAX_LEADS:
            in_url = self._question.strengths(self._scope.words(url))
            self._leads[key] = _Lead(url, self._scope.liking(url), in_url)
            self._note(self._leads[key], "", "")
        return self._leads.get(key)

    def _note(self, lead: _Lead, label: str, context: str) -> None:
        clue = dict(lead.in_url)
        for text, weight in ((label, 1.0), (context, _CONTEXT)):
            if text:
                weight /= 1 + _LEN * text.count(" ") / (1 if weight == 1 else 3)
                for term, strength in self._question.strengths(text).items():
                    clue[term] = max(round(strength * weight, 1), clue.get(term, 0.0))
        if not clue:
            return
        known = self._terms_of.setdefault(lead.url, set())
        if len(lead.clues) < _MAX_CLUES or len(clue) > 1 + len(lead.in_url) or clue.keys() - known:
            lead.clues.add(frozenset(clue.items()))
        self._pages_with.update(clue.keys() - known)
        known.update(clue)


def _word_score(lead: _Lead, rarity: list[float]) -> float:
    """The best single mention, and less for all of them together."""
    checkpoint()
    best, union = 0.0, dict[int, float]()
    for clue in lead.clues:
        best = max(best, math.fsum(rarity[term] * strength for term, strength in clue))
        for term, strength in clue:
            union[term] = max(strength, union.get(term, 0.0))
    return best + _UNION * math.fsum(rarity[term] * strength for term, strength in union.items())
