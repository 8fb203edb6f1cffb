"""BM25 for a question, with headings and words that stand together."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache

from webstages.stages.reading.site.question import Question

__all__ = ["text_scores"]

_K1, _B = 0.9, 0.5
_HEADING, _TITLE, _PAIR, _NEAR, _WINDOW = 0.7, 0.4, 0.4, 0.1, 5


def text_scores(
    question: Question, texts: Sequence[str], headings: Sequence[str], titles: Sequence[str] = ()
) -> list[float]:
    """A score for each text, under its heading and its page's title. 0 means no match."""
    counted = [_counted(question, text) for text in texts]
    average = max(sum(length for length, _, _ in counted) / max(len(texts), 1), 1)
    holding: Counter[int] = Counter()
    for _, counts, _ in counted:
        for term, count in counts.items():
            holding[term] += min(count, 1)  # type: ignore[assignment]
    rarity = [
        weight * math.log(1 + (len(texts) - holding[term] + 0.5) / (holding[term] + 0.5))
        for term, weight in enumerate(question.weights)
    ]
    strengths = cache(question.strengths)
    scores = []
    for at, (length, counts, pairs) in enumerate(counted):
        damping = _K1 * (1 - _B + _B * length / average)
        gains = {
            term: (count * (_K1 + 1) / (count + damping)) * min(count, 1) ** 0.5
            for term, count in counts.items()
        }
        for text, weight in ((headings[at], _HEADING), (titles[at] if titles else "", _TITLE)):
            for term, strength in strengths(text).items():
                gain = gains.get(term, 0.0)
                gains[term] = gain + weight * strength / (1 + gain)
        score = sum(rarity[term] * gain for term, gain in gains.items())
        score += sum(gain * min(rarity[one], rarity[two]) for (one, two), gain in pairs.items())
        scores.append(score)
    return scores


def _counted(
    question: Question, text: str
) -> tuple[int, dict[int, float], dict[tuple[int, int], float]]:
    """The number of words, how often each term occurs, and which terms occur side by side."""
    matches = question.matches(text)
    counts: dict[int, float] = {}
    best: dict[int, float] = {}
    pairs: dict[tuple[int, int], float] = {}
    last, last_at, last_strength = -1, -_WINDOW - 1, 0.0
    for at, match in enumerate(matches):
        for term, strength in match:
            counts[term] = counts.get(term, 0.0) + strength
            best[term] = max(strength, best.get(term, 0.0))
            if term != last and at - last_at <= _WINDOW:
                gain = _PAIR if term == last + 1 and at - last_at <= 2 else _NEAR
                pair = (min(term, last), max(term, last))
                pairs[pair] = max(gain * strength * last_strength, pairs.get(pair, 0.0))
            last, last_at, last_strength = term, at, strength
    # However often a synonym occurs, it is not the word itself.
    counts = {
        term: n if best[term] == 1 else min(n, 1.5 * best[term]) for term, n in counts.items()
    }
    return len(matches), counts, pairs
