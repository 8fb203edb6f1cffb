"""The page ranker: BM25 over pieces of words.

Word starts stand in for stems and character pairs for words without spaces, so no language needs
to be known. Only the prompt's own terms are counted, which is quicker than building an index.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.policies.text import ESCAPE_SEQUENCE
from webstages.stages.markdown.inline import MASK, without_link_ends, without_script_marks
from webstages.stages.reading.json_text import unescaped
from webstages.stages.words.bm25 import Bm25, idf
from webstages.stages.words.fold import bigrams, is_unspaced, split_words
from webstages.stages.words.fold import fold as fold_plain
from webstages.stages.words.lists import FILLER, FRAMING

_BM25 = Bm25(k1=0.8, b=0.4)
_PATH_WEIGHT = 0.6
_MAX_TERMS = 160
_STEM = 4
_FRAMING_SHARE = 0.5
_PHRASE_WEIGHTS = (0.6, 0.35)  # For two neighbours that name a subject, and for only one.
_NAME = regex(r"\b(?:\w++(?:[-._/:]\w++){1,9}+|[A-Z]{2,9}+\b)")
_NAME_WEIGHT = 1.5


class Term(NamedTuple):
    """Bytes to look for in a folded text. A space at either end stands for a word's edge."""

    needle: bytes
    weight: float
    is_evidence: bool
    """Whether finding it shows that the page speaks of the prompt at all."""


def fold(text: str) -> bytes:
    """Markdown folded for ranking."""
    return fold_plain(as_seen(text))


def as_seen(text: str) -> str:
    """The text without link targets, colour codes, JSON's escapes and the marks of scripts."""
    text = re.sub(ESCAPE_SEQUENCE, "", text) if "\x1b" in text else text
    text = unescaped(text) if "\\u" in text else text
    text = without_script_marks(text) if "_" in text or "^" in text else text
    return without_link_ends(text).replace(MASK, "")


def rank(prompt: str, bodies: Sequence[bytes], paths: Sequence[bytes]) -> list[float] | None:
    """A score for each folded passage, or None if the page holds nothing of the prompt.

    `paths` has the folded headings above each passage.
    """
    average = sum(map(len, bodies)) / max(len(bodies), 1)
    norms = [_BM25.length_norm(len(body), average) for body in bodies]
    under: dict[bytes, list[int]] = {}
    for index, path in enumerate(paths):
        under.setdefault(path, []).append(index)
    scores, matched = [0.0] * len(bodies), False
    for needle, weight, is_evidence in terms_of(split_words(fold(prompt)), _names(prompt)):
        checkpoint()
        gains = {
            index: _BM25.saturated(count / norms[index])
            for index, body in enumerate(bodies)
            if (count := body.count(needle))
        }
        for path, indexes in under.items():
            if needle in path:
                for index in indexes:
                    gains[index] = gains.get(index, 0.0) + _PATH_WEIGHT
        rarity = idf(len(bodies), len(gains))
        for index, gain in gains.items():
            scores[index] += weight * rarity * gain
        matched = matched or (is_evidence and bool(gains))
    return scores if matched else None


def _names(prompt: str) -> list[Term]:
    """What is typed as a name or a code, such as `str.is` or `RI`. It says more than a word."""
    typed = () if prompt.isupper() else _NAME.findall(prompt)
    needles = (fold(name) if name.isalpha() else fold(name).rstrip() for name in typed)
    return [Term(needle, _NAME_WEIGHT, False) for needle in needles if needle.strip()]


def terms_of(words: Sequence[str], names: Sequence[Term] = ()) -> list[Term]:
    """What to look for, given a prompt's folded words. The heaviest terms come first."""
    terms = [*names]
    for word in words:
        share = _FRAMING_SHARE if word in FRAMING else 1
        terms += (term._replace(weight=share * term.weight) for term in _word_terms(word))
    for pair in pairwise(words):  # Neighbours as a phrase.
        if (vague := sum(word in FILLER or word in FRAMING for word in pair)) < len(pair):
            terms.append(Term(f" {' '.join(pair)}".encode(), _PHRASE_WEIGHTS[vague], False))
    unique = {term.needle: term for term in sorted(terms, key=lambda term: term.weight)}
    return sorted(unique.values(), key=lambda term: -term.weight)[:_MAX_TERMS]


def _word_terms(word: str) -> Iterator[Term]:
    if word in FILLER:
        yield Term(f" {word} ".encode(), 0.15, False)
    elif is_unspaced(word):
        yield from (Term(pair.encode(), 0.8, True) for pair in bigrams(word))
        yield from (Term(letter.encode(), 0.3, len(word) == 1) for letter in word)
    elif len(word) < _STEM:
        yield Term(f" {word} ".encode(), 0.7, True)
        yield Term(f" {word}".encode(), 0.5, False)
    else:
        stem = word[: max(_STEM, len(word) - 3)]
        yield Term(f" {word[:_STEM]}".encode(), 0.5, False)
        yield Term(stem.encode(), 0.6, True)
        yield Term(f" {word} ".encode(), 0.4, True)
        # The later parts of a long word may be words of their own, as in German compounds.
        for at in range(_STEM, len(word) - _STEM, 3):
            yield Term(word[at : at + _STEM + 1].encode(), 0.2, False)
