"""A paragraph's text as Markdown, in the notation that HTML pages get."""

import re
from functools import cached_property
from itertools import pairwise

from webstages.pipeline import checkpoint
from webstages.policies.text import printable
from webstages.stages.convert.pdf import values
from webstages.stages.convert.pdf.values import END, LINK, LINK_END, LINK_TEXT, LOWERED, RAISED
from webstages.stages.markdown.write import escape, link, script
from webstages.stages.page import Link

_SCRIPT = re.compile(f"([{RAISED}{LOWERED}])([^{RAISED}{LOWERED}{END}]*+){END}")
_LINKED = re.compile(f"{LINK}([0-9]{{1,9}}){LINK_TEXT}([^{LINK}{LINK_END}]*+){LINK_END}")
_LIGATURE = re.compile("[\ufb00-\ufb06\ud800-\udbff]")
_LETTERS = str.maketrans(dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", "ff fi fl ffi ffl st st".split(), strict=True)))
_MAX_LINK_WORDS_CHARS = 200
_LAST_WORD = re.compile(r"(?<![^\W_])[^\W_]{1,40}+\Z")
_FIRST_WORD = re.compile(r"[^\W_]{1,40}+")
_SAMPLE_CHARS = 2_000_000
_ALWAYS_JOINED = frozenset("self non well cross half quasi".split())
_SUSPENDED = frozenset(("and", "or", "und", "oder"))


class Inline:
    """Writes one document's texts.

    `targets` are its links by number, from 1, with None for one that cannot be followed.
    """

    def __init__(self, whole: str, targets: list[str | None], link_urls: bool) -> None:
        self._hyphens = Hyphens(_spelled_out(whole))
        self._targets, self._link_urls = targets, link_urls
        self._words: dict[str, str] = {}

    def markdown(self, text: str) -> str:
        if text.isalnum() and text.isascii():
            return text
        text = _struck(escape(self._mended(text)))
        if END in text:
            text = _SCRIPT.sub(_script, text)
        if LINK in text:
            text = _LINKED.sub(self._link, text)
        return printable(text)

    def verbatim(self, text: str) -> str:
        """The text with nothing escaped: for code, and for pages without structure."""
        text = _SCRIPT.sub(_script, _struck(self._mended(text)))
        return printable(text.replace(values.LINE_END_HYPHEN, "-"))

    def words(self, text: str) -> str:
        """The text with no markup."""
        return self.verbatim(_LINKED.sub(r"\2", text))

    def links(self) -> tuple[Link, ...]:
        """Each web address once, with the first words that were written for it."""
        found = dict.fromkeys(filter(None, self._targets))
        web = [target for target in found if target.startswith(("http://", "https://"))]
        return tuple(Link(target, self._words.get(target, "")) for target in web)

    def _mended(self, text: str) -> str:
        text = text.replace(values.STRUCK_END + values.STRUCK, "")
        return self._hyphens.mended(_spelled_out(text))

    def _link(self, found: re.Match[str]) -> str:
        target, whole = self._targets[int(found[1]) - 1], found[2]
        text = whole.rstrip(".,;:")
        if not target or not text:
            return whole
        is_address = text.replace(" ", "").replace("\\", "") == target
        self._words.setdefault(target, printable(text[:_MAX_LINK_WORDS_CHARS]).replace("\\", ""))
        if self._link_urls:
            return link(target if is_address else text, target) + whole[len(text) :]
        return whole


def _struck(text: str) -> str:
    """Neighbouring words that are struck become one stretch."""
    if values.STRUCK not in text:
        return text
    text = text.replace(f"{values.STRUCK_END} {values.STRUCK}", " ")
    return text.replace(values.STRUCK, "~~").replace(values.STRUCK_END, "~~")


def _script(found: re.Match[str]) -> str:
    following = found.string[found.end() : found.end() + 1]
    return script(found[2], "^" if found[1] == RAISED else "_", following)


def _spelled_out(text: str) -> str:
    """Ligatures as letters, and characters that came in two halves as one."""
    if text.isascii() or not _LIGATURE.search(text):
        return text
    whole = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return whole.translate(_LETTERS)


class Hyphens:
    """Mends hyphens at line ends. Each splits a word or belongs to it: the document tells which."""

    def __init__(self, whole: str) -> None:
        self._whole = whole[:_SAMPLE_CHARS]

    def mended(self, text: str) -> str:
        if values.LINE_END_HYPHEN not in text:
            return text
        parts = text.split(values.LINE_END_HYPHEN)
        mended = parts[:1]
        for before, after in pairwise(parts):
            checkpoint()
            mended += [self._joint(before[-80:], after), after]
        return "".join(mended)

    def _joint(self, before: str, after: str) -> str:
        start, end = _LAST_WORD.search(before[-41:]), _FIRST_WORD.match(after)
        if not start or not end or not (start[0][-1] + end[0][0]).isalpha():
            return "-"
        first, second = start[0].lower(), end[0].lower()
        if self._has(f"{first}-{second}"):
            return "-"
        if self._has(first + second):
            return ""
        if second in _SUSPENDED and len(first) > 2:  # As in "pre- and post-war".
            return "- "
        is_name = end[0][0].isupper() != start[0][-1].isupper()
        is_address = "://" in before.rpartition(" ")[2]
        is_compound = min(len(first), len(second)) > 3 and self._has(first) and self._has(second)
        return "-" if is_name or is_address or is_compound or first in _ALWAYS_JOINED else ""

    def _has(self, word: str) -> bool:
        return word in self._words or ("-" in word and word in self._compounds)

    @cached_property
    def _words(self) -> set[str]:
        return {chunk.strip(".,;:!?()[]\"'“”‘’") for chunk in set(self._whole.lower().split())}

    @cached_property
    def _compounds(self) -> set[str]:
        chains = [word.split("-") for word in self._words if "-" in word]
        return {f"{a}-{b}" for chain in chains for a, b in pairwise(chain)}
