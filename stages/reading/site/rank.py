"""The default `site.rank`: the passages of all pages, in one order."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from itertools import pairwise

from attrs import evolve
from returns.result import Success

from webstages.policies import Outcome
from webstages.stages.reading.blocks import without_link_targets
from webstages.stages.reading.site.question import Question
from webstages.stages.reading.site.scope import is_aside
from webstages.stages.reading.site.scoring import text_scores
from webstages.stages.reading.site.values import Candidate, Candidates

__all__ = ["rank_passages"]

MAX_RANKED = 500
_NEXT, _BEFORE, _SECTION, _PAGE, _LINKS, _ASIDE, _REPEAT = 0.15, 0.1, 0.15, 0.2, 0.8, 0.7, 0.97


def rank_passages(candidates: Candidates) -> Outcome[Candidates]:
    """By the prompt's words in each passage, in its headings, and in the passages around it."""
    found, question = candidates.passages, Question(candidates.prompt)
    own = text_scores(
        question,
        [passage.text for passage in found],
        [passage.heading for passage in found],
        [f"{passage.title} {passage.url.rpartition('/')[2][-100:]}" for passage in found],
    )
    own = [score and score * _prose(passage) for passage, score in zip(found, own, strict=True)]
    scores = _with_surroundings(found, own)
    aside = {url: is_aside(url, question) for url in {passage.url for passage in found}}
    scores = [
        score * (_ASIDE if aside[one.url] else 1) for one, score in zip(found, scores, strict=True)
    ]
    best = nlargest(MAX_RANKED, range(len(found)), key=scores.__getitem__)
    # Each further passage of one page adds less than the first of another.
    shown: dict[str, float] = defaultdict(lambda: 1.0)
    ranked = []
    for at in best:
        if scores[at] > 0:
            ranked.append(evolve(found[at], score=scores[at] * shown[found[at].url]))
            shown[found[at].url] *= _REPEAT
    return Success(evolve(candidates, passages=sorted(ranked, key=lambda one: -one.score)))


def _prose(passage: Candidate) -> float:
    """A list of links names every subject and explains none."""
    if "](" not in passage.text:
        return 1.0
    words = len(without_link_targets(passage.text).split())
    return 1 - _LINKS * min(1.0, 4 * passage.text.count("](") / max(words, 1))


def _with_surroundings(found: Sequence[Candidate], own: list[float]) -> list[float]:
    """The sentence that answers often stands beside the one that names the subject."""
    sections: dict[tuple[str, str], float] = defaultdict(float)
    pages: dict[str, list[float]] = defaultdict(list)
    for passage, score in zip(found, own, strict=True):
        key = passage.url, passage.heading
        sections[key] = max(sections[key], score)
        pages[passage.url].append(score)
    of_page = {url: sum(nlargest(3, scores)) / 3 for url, scores in pages.items()}
    scores = list(own)
    for at, (one, following) in enumerate(pairwise(found)):
        if one.url == following.url and following.heading.startswith(one.heading):
            scores[at] += _BEFORE * own[at + 1]
            scores[at + 1] += _NEXT * own[at]
    return [
        score and score + _SECTION * sections[one.url, one.heading] + _PAGE * of_page[one.url]
        for one, score in zip(found, scores, strict=True)
    ]
