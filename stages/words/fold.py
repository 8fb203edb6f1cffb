"""One spelling for letters that Unicode can write in several ways, in linear time."""

import re
import unicodedata

UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""The scripts in which words need no space between them, as ranges for a pattern."""

# Normalising sorts each run of marks, in quadratic time. No script stacks more than a few.
_LONG_RUN = re.compile(r"([^\x00-\u02ff\w\u2000-\u20cf\u2100-\u2bff\U0001f000-\U0001faff]{12})")
_ACCENTS = re.compile(r"[\u0300-\u036f\u064b-\u0652]++")
# Two letters that become marks, and two that become whole phrases.
_SURPRISES = {"\uff9e": "\u3099", "\uff9f": "\u309a", "\ufdfa": " ", "\ufdfb": " "}


def composed(text: str) -> str:
    """The text in NFC."""
    if text.isascii() or unicodedata.is_normalized("NFC", text):
        return text
    return "".join([unicodedata.normalize("NFC", part) for part in _LONG_RUN.split(text)])


def without_accents(text: str) -> str:
    """Also with ligatures and wide or raised forms as ordinary letters."""
    if text.isascii():
        return text
    for letter, tame in _SURPRISES.items():
        text = text.replace(letter, tame)
    parts = unicodedata.normalize("NFKD", _LONG_RUN.sub(" ", text))
    return unicodedata.normalize("NFC", _ACCENTS.sub("", parts))
