"""A prompt as terms, and where they stand in a text."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from webstages.pipeline import checkpoint
from webstages.stages.reading.ranking import fold
from webstages.stages.site.synonyms import SYNONYMS
from webstages.stages.words.lists import FILLER

Match = tuple[tuple[int, float], ...]
"""The terms that a word stands for, by number, each with a strength of at most 1."""

MAX_TERMS = 32
_LONGEST_WORD = 40
_CHUNK = 100_000
_SYNONYM, _PART = 0.5, 0.6
_UNSPACED = re.compile(
    r"([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)"
)
# Words that frame a question. Unlike filler, they can be a subject, so they count a little.
_FRAMING = frozenset(
    """
    able after all already also although always am another anything aren because before being both
    but cannot couldn didn doesn doing don done each either else even ever every going gets getting
    given gives got had happen happens having haven he her him his instead isn just let like ll m
    make makes many may might mine more much must need needs no not once one ones only other our
    out over own put re really same see seem seems several she so some someone something sometimes
    still such t take than then thing things through too try trying up use used uses using ve very
    via want wants wasn way ways whenever whether while without won work works yet
    """.split()
)
# Filler in a prompt for one page's gist, but subjects in a question to a manual.
_NO_SUBJECT = FILLER.difference(
    """
    content contents document extract fetch info key main page point points read return short show
    text url web all
    """.split()
)


class Question:
    """It remembers what it found for each word, so make one for each task and thread."""

    def __init__(self, prompt: str) -> None:
        said = _words(prompt)
        words = [word for word in said if word not in _NO_SUBJECT] or said
        self._stem = _stemmer()
        first_of = {self._stem(word): word for word in reversed(words[: 8 * MAX_TERMS])}
        ordered = sorted(first_of, key=lambda stem: words.index(first_of[stem]))
        self.stems = ordered[:MAX_TERMS]
        self.words = [first_of[stem] for stem in self.stems]
        self.weights = [0.5 if word in _FRAMING else 1.0 for word in self.words]
        self.related = [self._synonyms(stem) for stem in self.stems]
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
        """One for each word of a folded text, in order. Most are empty."""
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

    def absent_from(self, texts: Iterable[str]) -> list[str]:
        """The words that name a subject, and that no text holds in any form."""
        absent = {term for term, weight in enumerate(self.weights) if weight == 1}
        for text in texts:
            for start in range(0, len(text), _CHUNK):
                if absent:
                    checkpoint()
                    words = set(fold(text[start : start + _CHUNK + _LONGEST_WORD]).split())
                    matches = [found for word in words for found in self._match(word)]
                    absent -= {term for term, strength in matches if strength != _SYNONYM}
        return [self.words[term] for term in sorted(absent)]

    def _match_word(self, folded: bytes) -> Match:
        word = folded.decode(errors="replace")
        found: dict[int, float] = {}
        for term, part in self._parts:  # As in `KeepAliveTimeout`, or `createindex.html`.
            if part in word:
                found[term] = 1.0 if _UNSPACED.match(part) else _PART
        if word.startswith(self._starts):
            stem = self._stem(word)
            for term, own in enumerate(self.stems):
                if stem == own:
                    found[term] = 1.0
                elif stem in self.related[term]:
                    found.setdefault(term, _SYNONYM)
        return tuple(found.items())

    def _synonyms(self, stem: str) -> frozenset[str]:
        return _synonym_stems().get(stem, frozenset()).difference(self.stems)


def _words(prompt: str) -> list[str]:
    """Scripts without spaces give pairs of letters."""
    words: list[str] = []
    for word in _UNSPACED.sub(r" \1 ", fold(prompt).decode(errors="replace")).split():
        is_run = _UNSPACED.match(word) and len(word) > 1
        words += [word[at : at + 2] for at in range(len(word) - 1)] if is_run else [word]
    return words


def _start(stem: str) -> str:
    """How every word with this stem begins: "queri" is the stem of "query"."""
    return stem[:-1] if len(stem) > 2 and stem[-1] in "eily" else stem


def _part(stem: str) -> str:
    """What to look for inside longer words. It also stands in for other languages' stems."""
    if _UNSPACED.match(stem):
        return stem
    return stem[: max(6, len(stem) - 2)] if len(stem) >= 4 else ""


def _stemmer() -> Callable[[str], str]:
    # It loads every language, so only a walk imports it.
    from snowballstemmer import stemmer  # type: ignore[import-untyped,unused-ignore]

    stem = stemmer("english").stemWord
    return lambda word: stem(word) if len(word) <= _LONGEST_WORD else word


@cache
def _synonym_stems() -> dict[str, frozenset[str]]:
    stem, related = _stemmer(), dict[str, frozenset[str]]()
    for group in SYNONYMS:
        stems = frozenset(map(stem, group))
        related |= {one: stems | related.get(one, stems) for one in stems}
    return related
