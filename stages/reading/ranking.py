"""BM25 over pieces of words.

Word starts stand in for stems and character pairs for words without spaces, so no language needs
to be known. Only the prompt's own terms are counted, which is quicker than building an index.
"""

import math
import re
import string
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.stages.markdown.inline import without_link_ends
from webstages.stages.words.fold import UNSPACED, without_accents
from webstages.stages.words.lists import FILLER

_K1, _B = 1.2, 0.6
_PATH_WEIGHT = 0.6
_MAX_TERMS = 160
_STEM = 4

_TO_SPACE = (string.punctuation + string.whitespace).encode()
_SPACES = bytes.maketrans(_TO_SPACE, b" " * len(_TO_SPACE))
_WIDE_PUNCTUATION = re.compile(r"[¡«·»¿\u060c\u061f\u0964\u2000-\u206f\u3000-\u3003\u3008-\u301f]")
_UNSPACED = re.compile(f"([{UNSPACED}]++)")


class _Term(NamedTuple):
    needle: bytes
    weight: float
    is_evidence: bool
    """Whether finding it shows that the page speaks of the prompt at all."""


def fold(text: str) -> bytes:
    """Lower-case words without accents, link targets or punctuation, between spaces."""
    checkpoint()
    text = without_link_ends(text).casefold()
    if not text.isascii():
        text = _WIDE_PUNCTUATION.sub(" ", without_accents(text))
    return b" %b " % b" ".join(text.encode(errors="replace").translate(_SPACES).split())


def rank(prompt: str, bodies: Sequence[bytes], paths: Sequence[bytes]) -> list[float] | None:
    """A score for each folded passage, or None if the page holds nothing of the prompt."""
    average = sum(map(len, bodies)) / max(len(bodies), 1)
    damping = [_K1 * (1 - _B + _B * len(body) / average) for body in bodies]
    under: dict[bytes, list[int]] = {}
    for index, path in enumerate(paths):
        under.setdefault(path, []).append(index)
    scores, matched = [0.0] * len(bodies), False
    for needle, weight, is_evidence in _terms(prompt):
        checkpoint()
        gains = {
            index: count * (_K1 + 1) / (count + damping[index])
            for index, body in enumerate(bodies)
            if (count := body.count(needle))
        }
        for path, indexes in under.items():
            if needle in path:
                for index in indexes:
                    gains[index] = gains.get(index, 0.0) + _PATH_WEIGHT
        rarity = math.log(1 + (len(bodies) - len(gains) + 0.5) / (len(gains) + 0.5))
        for index, gain in gains.items():
            scores[index] += weight * rarity * gain
        matched = matched or (is_evidence and bool(gains))
    return scores if matched else None


def _terms(prompt: str) -> list[_Term]:
    words = _UNSPACED.sub(r" \1 ", fold(prompt).decode()).split()
    terms = [term for word in words for term in _word_terms(word)]
    # Neighbours as a phrase: that also finds `fs.watchFile` and `--no-merges` as written.
    terms += [
        _Term(f" {first} {second}".encode(), 0.6, False)
        for first, second in pairwise(words)
        if not FILLER.issuperset((first, second))
    ]
    unique = {term.needle: term for term in sorted(terms, key=lambda term: term.weight)}
    return sorted(unique.values(), key=lambda term: -term.weight)[:_MAX_TERMS]


def _word_terms(word: str) -> Iterator[_Term]:
    if word in FILLER:
        yield _Term(f" {word} ".encode(), 0.15, False)
    elif _UNSPACED.match(word):
        yield from (_Term("".join(pair).encode(), 0.8, True) for pair in pairwise(word))
        yield from (_Term(letter.encode(), 0.3, len(word) == 1) for letter in word)
    elif len(word) < _STEM:
        yield _Term(f" {word} ".encode(), 0.7, True)
        yield _Term(f" {word}".encode(), 0.5, False)
    else:
        stem = word[: max(_STEM, len(word) - 3)]
        yield _Term(f" {word[:_STEM]}".encode(), 0.5, False)
        yield _Term(stem.encode(), 0.6, True)
        yield _Term(f" {word} ".encode(), 0.4, True)
        # The later parts of a long word may be words of their own, as in German compounds.
        for at in range(_STEM, len(word) - _STEM, 3):
            yield _Term(word[at : at + _STEM + 1].encode(), 0.2, False)
