"""BM25 for a question, with headings and with words that stand together."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

from webstages.stages.site.question import Question

_K1, _B = 0.6, 0.5
_HEADING = 0.45
_PHRASE = 0.45


class _Counts(NamedTuple):
    words: int
    terms: dict[int, float]
    phrases: dict[int, float]
    """The terms that follow the term before them, as they do in the prompt."""


def text_scores(
    question: Question, texts: Sequence[bytes], headings: Sequence[Sequence[str]]
) -> list[float]:
    """A score for each folded text, under its headings. 0 means that nothing matches."""
    counted = [_count(question, text) for text in texts]
    average = max(sum(counts.words for counts in counted) / max(len(texts), 1), 1)
    holding = [0.0] * len(question.weights)
    for counts in counted:
        for term, count in counts.terms.items():
            holding[term] += min(count, 1)
    rarity = [
        weight * math.log(1 + (len(texts) - held + 0.5) / (held + 0.5))
        for weight, held in zip(question.weights, holding, strict=True)
    ]
    strengths = cache(question.strengths)
    scores = []
    for (words, terms, phrases), above in zip(counted, headings, strict=True):
        damping = 1 - _B + _B * words / average
        terms = {term: count / damping for term, count in terms.items()}
        for heading in above:
            for term, strength in strengths(heading).items():
                terms[term] = terms.get(term, 0.0) + _HEADING * strength
        scores.append(
            sum(rarity[term] * count * (_K1 + 1) / (count + _K1) for term, count in terms.items())
            + sum(
                _PHRASE * gain * min(rarity[term - 1 : term + 1]) for term, gain in phrases.items()
            )
        )
    return scores


def _count(question: Question, text: bytes) -> _Counts:
    matches = question.matches(text)
    exact: dict[int, float] = {}
    loose: dict[int, float] = {}
    phrases: dict[int, float] = {}
    last, last_at, last_strength = -2, 0, 0.0
    for at, match in compress(enumerate(matches), matches):
        for term, strength in match:
            if strength == 1:
                exact[term] = exact.get(term, 0.0) + 1
            else:  # However often a synonym occurs, it is not the word itself.
                loose[term] = max(strength, loose.get(term, 0.0))
            if term == last + 1 and at - last_at <= 2:
                phrases[term] = max(strength * last_strength, phrases.get(term, 0.0))
            last, last_at, last_strength = term, at, strength
    for term, strength in loose.items():
        exact[term] = exact.get(term, 0.0) + strength
    return _Counts(len(matches), exact, phrases)
