"""The words of a prompt that a text lacks.

A ranking always has a best passage, even where the subject is missing, so the agent is told.
"""

from collections.abc import Iterator

from webstages.pipeline import checkpoint
from webstages.policies import clamp
from webstages.policies.patterns import regex
from webstages.stages.words.fold import (
    UNSPACED,
    bigrams,
    is_unspaced,
    without_accents,
    without_ending,
)
from webstages.stages.words.lists import COMMON

_MAX_WORDS = 40
_MAX_NAMED = 8
_WORD_CHARS = 60
_PIECE_CHARS = 100_000
_SHORT = 4
_LETTER = (
    rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\u0900-\u0963\u0981-\u0dff])"
)
_WORD = regex(rf"[{UNSPACED}]++|(?:(?<![\w-])--?)?{_LETTER}++(?:[-.]{_LETTER}++)*+")
_IS_NAME = regex(r"^-|[_.0-9]|[a-z][A-Z]")
_NAMES_ONLY = bytes(code if chr(code).isalnum() or chr(code) in "-_" else 32 for code in range(256))


def listed(words: list[str]) -> str:
    """The first few words in quotation marks, for a note."""
    named = ", ".join(f'"{clamp(word, _WORD_CHARS)}"' for word in words[:_MAX_NAMED])
    return f"{named} and {len(words) - _MAX_NAMED} more" if len(words) > _MAX_NAMED else named


def absent_words(prompt: str, *texts: str) -> list[str]:
    """The prompt's rare words, as typed, that none of the texts has in any usual form."""
    typed = {_normalized(one): one for one in _WORD.findall(prompt)}
    rare = [word for word in typed if word not in COMMON and (len(word) > 2 or word[:1] == "-")]
    missing = {word: _forms(word, typed[word]) for word in rare[:_MAX_WORDS]}
    for piece in _pieces(texts):
        if not missing:
            break
        text = _normalized(piece)
        text += _spaced(text)
        missing = {
            word: forms
            for word, forms in missing.items()
            if not any(form in text for form in forms)
        }
    return [typed[word] for word in missing]


def _pieces(texts: tuple[str, ...]) -> Iterator[str]:
    for text in texts:
        for start in range(0, len(text), _PIECE_CHARS):
            checkpoint()
            yield text[start : start + _PIECE_CHARS + 10 * _WORD_CHARS]


def _normalized(text: str) -> str:
    """The text without case, accents, emphasis or escapes. Unlike `fold`, it keeps `--` and `.`."""
    for sign in "\\*`\xad":
        text = text.replace(sign, "")
    return without_accents(text.casefold())


def _forms(word: str, typed: str) -> list[str]:
    """What may stand for the word. A form with a space before it must start a word of the text."""
    word = word[:_WORD_CHARS]
    if is_unspaced(word):  # Such a run is many words, so any pair of its letters will do.
        return bigrams(word)
    if word.startswith("-") and word.isascii():
        name = _spaced(word.lstrip("-").removeprefix("no-"))
        return [_spaced(word), f" no-{name}"]  # Manuals write two options as one: --[no-]verify.
    if not _IS_NAME.search(typed):
        stem = without_ending(word)
        # An ending may double the last letter, as in "expelled".
        word = stem[:-1] if stem != word and stem[-1] == stem[-2] and stem[_SHORT:] else stem
    elif "." in word and not word[-1].isdigit():  # Manuals list a method without its class.
        word = word.rpartition(".")[2]
    if len(word) < _SHORT and word.isascii() and word.isalpha():
        return [f" {word}", f"-{word}", f"_{word}"]
    return [word, word.replace("-", " "), word.replace("-", "")]


def _spaced(text: str) -> str:
    """The text with a space in place of all that cannot be part of an option's name."""
    return f" {text.encode('ascii', 'replace').translate(_NAMES_ONLY).decode()} "
