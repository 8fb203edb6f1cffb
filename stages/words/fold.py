"""Reducing letters and words to forms that compare equal, in linear time: folding and stemming."""

import string
import unicodedata
from collections.abc import Callable

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex

UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""The scripts in which words need no space between them, as ranges for a pattern.

Korean is one of them, since its particles join the word before them.
"""

# Normalising sorts each run of marks, in quadratic time. No script stacks more than a few.
_LONG_RUN = regex(r"([^\x00-\u02ff\w\u2000-\u20cf\u2100-\u2bff\U0001f000-\U0001faff]{12})")
_ACCENTS = regex(r"[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0652]++")
# Unicode does not take these apart, but people type them without their strokes.
_STROKED = dict(
    zip("łŁøØđĐħ\u0131æÆœŒ\u2044", [*"lLoOdDhi", "ae", "AE", "oe", "OE", "/"], strict=True)
)
# As plain digits, these would join the number before them: 10⁶ is not 106, nor 5½ 51/2.
_POWER = regex(r"([²³¹⁰⁴-⁹⁻])(?<=[0-9].)")
_FRACTION = regex(r"([¼-¾⅐-⅞])(?<=[0-9].)")
# Two letters that become marks, and two that become whole phrases.
_SURPRISES = {"\uff9e": "\u3099", "\uff9f": "\u309a", "\ufdfa": " ", "\ufdfb": " "}
_TO_SPACE = (string.punctuation + string.whitespace).encode()
_SPACES = bytes.maketrans(_TO_SPACE, b" " * len(_TO_SPACE))
_WIDE_PUNCTUATION = regex(r"[¡«·»¿\u060c\u061f\u0964\u2000-\u206f\u3000-\u3003\u3008-\u301f]")
_UNSPACED_RUN = regex(f"([{UNSPACED}]++)")
_ENDING = regex(r"(?:ies|ied|ing|ed|es|en|er|ly|[aeiosy]|[^\x00-\x7f]{1,3})$")
_SHORTEST_STEM, _LONGEST_STEMMED = 3, 40


def without_accents(text: str) -> str:
    """The text without accents, and with ligatures and wide or raised forms as plain letters."""
    if text.isascii():
        return text
    for letter, tame in _SURPRISES.items():
        text = text.replace(letter, tame)
    if not unicodedata.is_normalized("NFKD", text):
        text = _FRACTION.sub(r" \1", _POWER.sub(r"^\1", text))
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", _LONG_RUN.sub(" ", text)))
    for letter, plain in _STROKED.items():
        text = text.replace(letter, plain)
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> bytes:
    """The text's words in lower case, without accents or punctuation, each between spaces.

    The result is UTF-8, since bytes are quicker to translate and to search.
    """
    checkpoint()
    text = text.casefold()
    if not text.isascii():
        text = _WIDE_PUNCTUATION.sub(" ", without_accents(text))
    return b" %b " % b" ".join(text.encode(errors="replace").translate(_SPACES).split())


def split_words(folded: bytes) -> list[str]:
    """The words of a folded text. A run of a script without spaces counts as one word."""
    return _UNSPACED_RUN.sub(r" \1 ", folded.decode()).split()


def is_unspaced(word: str) -> bool:
    """Whether the word starts in a script without spaces."""
    return _UNSPACED_RUN.match(word) is not None


def bigrams(run: str) -> list[str]:
    """Each pair of neighbouring letters. They stand in for words in a script without spaces."""
    return [run[at : at + 2] for at in range(len(run) - 1)]


def without_ending(word: str) -> str:
    """The word less one common ending, if enough is left. Its other forms start the same way."""
    stem = _ENDING.sub("", word)
    return stem if len(stem) >= _SHORTEST_STEM else word


def english_stemmer() -> Callable[[str], str]:
    """A new Snowball stemmer. It has state, so threads must not share one."""
    # It loads every language, so it is imported on first use.
    from snowballstemmer import stemmer  # type: ignore[import-untyped,unused-ignore]

    stem = stemmer("english").stemWord
    return lambda word: stem(word) if len(word) <= _LONGEST_STEMMED else word
