"""The words of a prompt that a page lacks. A ranking always has a best passage, even then."""

import re
from collections.abc import Iterator

from webstages.pipeline import checkpoint
from webstages.policies import clamp
from webstages.stages.words.fold import UNSPACED, without_accents
from webstages.stages.words.lists import COMMON

_MAX_WORDS = 40
_MAX_NAMED = 8
_WORD_CHARS = 60
_PIECE_CHARS = 100_000
_SHORT = 4
_LETTER = (
    rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\u0900-\u0963\u0981-\u0dff])"
)
_WORD = re.compile(rf"[{UNSPACED}]++|(?:(?<![\w-])--?)?{_LETTER}++(?:[-.]{_LETTER}++)*+")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_IS_NAME = re.compile(r"^-|[_.0-9]|[a-z][A-Z]")
_ENDING = re.compile(r"(?:ies|ied|ing|ed|es|en|er|ly|[aeiosy]|[^\x00-\x7f]{1,3})$")
_NAMES_ONLY = bytes(code if chr(code).isalnum() or chr(code) in "-_" else 32 for code in range(256))


def absent_note(prompt: str, *texts: str, where: str = "on the page") -> tuple[str, ...]:
    """One note that names those words, or none. It holds only the caller's own words."""
    words = absent_words(prompt, *texts)
    named = ", ".join(f'"{clamp(word, _WORD_CHARS)}"' for word in words[:_MAX_NAMED])
    more = f" and {len(words) - _MAX_NAMED} more" if len(words) > _MAX_NAMED else ""
    return (f"These words of the prompt occur nowhere {where}: {named}{more}.",) if words else ()


def absent_words(prompt: str, *texts: str) -> list[str]:
    """The prompt's rare words, as typed, that none of the texts has in any usual form."""
    typed = {_even(word): word for word in _WORD.findall(prompt)}
    rare = [even for even in typed if even not in COMMON and (len(even) > 2 or even[:1] == "-")]
    missing = {even: _forms(even, typed[even]) for even in rare[:_MAX_WORDS]}
    for piece in _pieces(texts):
        if not missing:
            break
        text = _even(piece)
        text += _spaced(text)
        missing = {
            even: forms
            for even, forms in missing.items()
            if not any(form in text for form in forms)
        }
    return [typed[even] for even in missing]


def _pieces(texts: tuple[str, ...]) -> Iterator[str]:
    for text in texts:
        for start in range(0, len(text), _PIECE_CHARS):
            checkpoint()
            yield text[start : start + _PIECE_CHARS + 10 * _WORD_CHARS]


def _even(text: str) -> str:
    for sign in "\\*`\xad":
        text = text.replace(sign, "")
    return without_accents(text.casefold())


def _forms(word: str, typed: str) -> list[str]:
    """What may stand for the word. A form with a space before it must start a word of the text."""
    word = word[:_WORD_CHARS]
    if _IS_UNSPACED.match(word):  # Such a run is many words, so any pair of its letters will do.
        return [word[at : at + 2] for at in range(len(word) - 1)]
    if word.startswith("-") and word.isascii():
        name = _spaced(word.lstrip("-").removeprefix("no-"))
        return [_spaced(word), f" no-{name}"]  # Manuals write two options as one: --[no-]verify.
    if not _IS_NAME.search(typed):
        stem = _ENDING.sub("", word)
        word = stem if len(stem) >= _SHORT - 1 else word
    elif "." in word and not word[-1].isdigit():  # Manuals list a method without its class.
        word = word.rpartition(".")[2]
    if len(word) < _SHORT and word.isascii() and word.isalpha():
        return [f" {word}", f"-{word}", f"_{word}"]
    return [word, word.replace("-", " "), word.replace("-", "")]


def _spaced(text: str) -> str:
    """With a space in place of all that cannot be part of an option's name."""
    return f" {text.encode('ascii', 'replace').translate(_NAMES_ONLY).decode()} "
