"""The walk's terms for a prompt, and its BM25 over them.

Unlike the page ranker it uses English stems and synonyms, since a link has only a few words.
"""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.stages.reading.ranking import fold
from webstages.stages.words.bm25 import Bm25, idf
from webstages.stages.words.fold import bigrams, english_stemmer, is_unspaced, split_words
from webstages.stages.words.lists import FRAMING, SITE_FILLER, SYNONYMS

Match = tuple[tuple[int, float], ...]
"""The terms that a word stands for, by number, each with a strength of at most 1."""

MAX_TERMS = 32
_SYNONYM, _PART = 0.5, 0.6  # The strength of a synonym, and of a term inside a longer word.
_BM25 = Bm25(k1=0.6, b=0.5)
_HEADING = 0.45  # A term in a heading above the text, against one in it.
_PHRASE = 0.45  # The bonus for two terms that stand together, as they do in the prompt.


class Question:
    """A prompt as numbered terms: `stems`, `words`, `weights` and `related` have one item each.

    It remembers what it found for each word, so make one for each task and thread.
    """

    def __init__(self, prompt: str) -> None:
        said = _words(prompt)
        words = [word for word in said if word not in SITE_FILLER] or said
        words = _ends(words, 8 * MAX_TERMS)
        self._stem = english_stemmer()
        first_of = {self._stem(word): word for word in reversed(words)}
        self.stems = _ends(
            sorted(first_of, key=lambda stem: words.index(first_of[stem])), MAX_TERMS
        )
        self.words = [first_of[stem] for stem in self.stems]
        self.weights = [0.5 if word in FRAMING else 1.0 for word in self.words]
        own = set(self.stems)
        self.related = [_synonym_stems().get(stem, frozenset()) - own for stem in self.stems]
        """For each term, the stems of its synonyms."""
        self._starts = tuple(
            {_start(stem) for stems in (self.stems, *self.related) for stem in stems}
        )
        self._parts = [
            (term, part)
            for term, stem in enumerate(self.stems)
            if self.weights[term] == 1 and (part := _part(stem))
        ]
        self._needles = (*self._starts, *(part for _, part in self._parts))
        self._match = cache(self._match_word)

    def matches(self, folded: bytes) -> list[Match]:
        """A `Match` for each word of a folded text, in order. Most are empty."""
        checkpoint()
        return list(map(self._match, folded.split()))

    def strengths(self, text: str) -> dict[int, float]:
        """The strongest match of each term that the text holds."""
        found: dict[int, float] = {}
        if text.isascii() and not any(map(text.lower().__contains__, self._needles)):
            return found
        for match in filter(None, map(self._match, fold(text).split())):
            for term, strength in match:
                found[term] = max(strength, found.get(term, 0.0))
        return found

    def rough_scores(self, texts: Sequence[bytes]) -> list[float]:
        """For each folded text, the summed rarity of the terms that it seems to hold.

        It stems nothing, so it is quick enough to sift a long list.
        """
        scores, parts = [0.0] * len(texts), dict(self._parts)
        for term, stem in enumerate(self.stems):
            similar = [(f" {_start(other)}", _SYNONYM) for other in sorted(self.related[term])]
            for form, strength in [(parts.get(term, f" {_start(stem)}"), 1.0), *similar]:
                checkpoint()
                needle = form.encode()
                holding = [at for at, text in enumerate(texts) if needle in text]
                gain = self.weights[term] * strength * idf(len(texts), len(holding))
                for at in holding:
                    scores[at] += gain
        return scores

    def _match_word(self, folded: bytes) -> Match:
        word = folded.decode(errors="replace")
        found: dict[int, float] = {}
        for term, part in self._parts:  # As in `KeepAliveTimeout`, or `createindex.html`.
            if part in word:
                found[term] = 1.0 if is_unspaced(part) else _PART
        if word.startswith(self._starts):
            stem = self._stem(word)
            for term, own in enumerate(self.stems):
                if stem == own:
                    found[term] = 1.0
                elif stem in self.related[term]:
                    found.setdefault(term, _SYNONYM)
        return tuple(found.items())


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
        weight * idf(len(texts), held)
        for weight, held in zip(question.weights, holding, strict=True)
    ]
    strengths = cache(question.strengths)
    scores = []
    for (words, terms, phrases), above in zip(counted, headings, strict=True):
        norm = _BM25.length_norm(words, average)
        terms = {term: count / norm for term, count in terms.items()}
        for heading in above:
            for term, strength in strengths(heading).items():
                terms[term] = terms.get(term, 0.0) + _HEADING * strength
        scores.append(
            sum(rarity[term] * _BM25.saturated(count) for term, count in terms.items())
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


def _words(prompt: str) -> list[str]:
    """The prompt's folded words. Scripts without spaces give pairs of letters."""
    words: list[str] = []
    for word in split_words(fold(prompt)):
        words += bigrams(word) if is_unspaced(word) and len(word) > 1 else [word]
    return words


def _ends(words: list[str], most: int) -> list[str]:
    """The first and the last words, `most` in all: callers put their best terms at the end."""
    return words if len(words) <= most else words[: most // 2] + words[-most // 2 :]


def _start(stem: str) -> str:
    """How every word with this stem begins: "queri" is the stem of "query"."""
    return stem[:-1] if len(stem) > 2 and stem[-1] in "eily" else stem


def _part(stem: str) -> str:
    """What to look for inside longer words. It also stands in for other languages' stems."""
    if is_unspaced(stem):
        return stem
    return stem[: max(6, len(stem) - 2)] if len(stem) >= 4 else ""


@cache
def _synonym_stems() -> dict[str, frozenset[str]]:
    stem, related = english_stemmer(), dict[str, frozenset[str]]()
    for group in SYNONYMS:
        stems = frozenset(map(stem, group))
        related |= {one: stems | related.get(one, stems) for one in stems}
    return related
