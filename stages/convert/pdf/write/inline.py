"""A block's text as Markdown, in the notation that HTML pages get."""

import re

from webstages.policies.text import printable
from webstages.stages.convert.pdf.values import (
    END,
    LINE_END_HYPHEN,
    LINK,
    LINK_END,
    LINK_TEXT,
    LOWERED,
    RAISED,
)
from webstages.stages.convert.pdf.write.hyphens import Hyphens
from webstages.stages.markdown.write import escape, link, script
from webstages.stages.page import Link

_SCRIPT = re.compile(f"([{RAISED}{LOWERED}])([^{RAISED}{LOWERED}{END}]*+){END}")
_LINKED = re.compile(f"{LINK}([0-9]{{1,9}}){LINK_TEXT}([^{LINK}{LINK_END}]*+){LINK_END}")
_LIGATURE = re.compile("[\ufb00-\ufb06\ud800-\udbff]")
_LETTERS = str.maketrans(dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", "ff fi fl ffi ffl st st".split(), strict=True)))
_MAX_LINK_WORDS_CHARS = 200


class Inline:
    """`targets` are the links by number, from 1, with None for one that cannot be followed."""

    def __init__(self, whole: str, targets: list[str | None], link_urls: bool) -> None:
        self._hyphens = Hyphens(_spelled_out(whole))
        self._targets, self._link_urls = targets, link_urls
        self._words: dict[str, str] = {}

    def markdown(self, text: str) -> str:
        if text.isalnum() and text.isascii():
            return text
        text = escape(self._hyphens.mended(_spelled_out(text)))
        if END in text:
            text = _SCRIPT.sub(_script, text)
        if LINK in text:
            text = _LINKED.sub(self._link, text)
        return printable(text)

    def verbatim(self, text: str) -> str:
        """For code, and for pages without structure."""
        text = _SCRIPT.sub(_script, self._hyphens.mended(_spelled_out(text)))
        return printable(text.replace(LINE_END_HYPHEN, "-"))

    def words(self, text: str) -> str:
        """With no markup."""
        return self.verbatim(_LINKED.sub(r"\2", text))

    def links(self) -> tuple[Link, ...]:
        """Each web address once, with the first words that were written for it."""
        found = dict.fromkeys(filter(None, self._targets))
        web = [target for target in found if target.startswith(("http://", "https://"))]
        return tuple(Link(target, self._words.get(target, "")) for target in web)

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


def _script(found: re.Match[str]) -> str:
    following = found.string[found.end() : found.end() + 1]
    return script(found[2], "^" if found[1] == RAISED else "_", following)


def _spelled_out(text: str) -> str:
    """Ligatures as letters, and characters that came in two halves as one."""
    if text.isascii() or not _LIGATURE.search(text):
        return text
    whole = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return whole.translate(_LETTERS)
