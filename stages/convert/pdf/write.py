"""The child's report as a `Document`: its Markdown, page anchors, metadata and notes.

A paragraph's text is written in the notation that HTML pages get.
"""

import re
from functools import cached_property
from itertools import pairwise
from typing import Any

from webstages.pipeline import checkpoint
from webstages.policies.budget import Budget
from webstages.policies.message import Message, Topic, page_numbers
from webstages.policies.text import one_line, printable
from webstages.stages.convert.fields import checked_metadata, is_placeholder, short_line
from webstages.stages.convert.pdf import values
from webstages.stages.convert.pdf.values import END, LINK, LINK_END, LINK_TEXT, LOWERED, RAISED
from webstages.stages.markdown import write
from webstages.stages.markdown.targets import Links
from webstages.stages.markdown.write import escape, escape_heading_or_fence, escape_line_start
from webstages.stages.page import Document, Link, Metadata

_MAX_LINKS = 10_000
_MAX_LABEL_CHARS = 16
_MAX_DEPTH = 8
_TITLE_CHARS = 20_000  # A title of one word is looked for in so much of the text.
_DATE = re.compile(r"(?:D:)?([0-9]{4})([0-9]{2})([0-9]{2})")
_FIRST_YEAR = "1993"  # There was no PDF before, so an earlier date is a clock that was never set.
# For each flaw: what stands on the page, and the words before and after the pages in the note.
_FLAWS = {
    "picture": (
        "(a picture, not read)",
        "PDF pages that are mostly a picture or a scan, which is not read: ",
        ".",
    ),
    "scanned": (
        "(a scanner's reading of a picture: words and figures may be wrong)",
        "PDF pages whose text is a scanner's reading of a picture (OCR): ",
        ". Their words and figures may be wrong.",
    ),
    "garbled": (
        "(unreadable text: a font does not say which letters it draws)",
        "PDF pages with unreadable text, as a font does not say which letters it draws: ",
        ". Do not rely on their words or figures.",
    ),
}
_FILE_NAME = re.compile(
    r"(?i)^Microsoft \w++ - |\.(?:docx?|xlsx?|pptx?|od[tsp]|rtf|txt|html?|pdf|tex|dvi|indd|qxd)\Z"
)
_SCRIPT = re.compile(f"([{RAISED}{LOWERED}])([^{RAISED}{LOWERED}{END}]*+){END}")
_LINKED = re.compile(f"{LINK}([0-9]{{1,9}}){LINK_TEXT}([^{LINK}{LINK_END}]*+){LINK_END}")
_LIGATURE = re.compile("[\ufb00-\ufb06\ud800-\udbff]")
_LETTERS = str.maketrans(dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", "ff fi fl ffi ffl st st".split(), strict=True)))
_MAX_LINK_CHARS = 200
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
        self._sample = _spelled_out(whole)[:_SAMPLE_CHARS]
        self._targets, self._link_urls = targets, link_urls
        self._link_words: dict[str, str] = {}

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
        return tuple(Link(target, self._link_words.get(target, "")) for target in web)

    def _link(self, found: re.Match[str]) -> str:
        target, whole = self._targets[int(found[1]) - 1], found[2]
        text = whole.rstrip(".,;:")
        if not target or not text:
            return whole
        is_address = text.replace(" ", "").replace("\\", "") == target
        self._link_words.setdefault(target, printable(text[:_MAX_LINK_CHARS]).replace("\\", ""))
        if self._link_urls:
            return write.link(target if is_address else text, target) + whole[len(text) :]
        return whole

    def _mended(self, text: str) -> str:
        """Mend line-end hyphens. The document tells whether each splits a word or belongs to it."""
        text = _spelled_out(text.replace(values.STRUCK_END + values.STRUCK, ""))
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
        return {chunk.strip(".,;:!?()[]\"'“”‘’") for chunk in set(self._sample.lower().split())}

    @cached_property
    def _compounds(self) -> set[str]:
        chains = [word.split("-") for word in self._words if "-" in word]
        return {f"{a}-{b}" for chain in chains for a, b in pairwise(chain)}


def document_of(report: dict[str, Any], url: str, link_urls: bool) -> Document:
    pages = report["pages"]
    resolver = Links(url, None, Budget())
    targets = [
        resolver.absolute(target.strip()) if at < _MAX_LINKS else None
        for at, target in enumerate(report["links"])
    ]
    prose = " ".join([text for page in pages for _, _, text in page if isinstance(text, str)])
    inline = Inline(prose, targets, link_urls)
    markdown, anchors = _write_pages(pages, report["labels"], report["flaws"], inline)
    heading = next((text for kind, level, text in pages[0] if (kind, level) == ("heading", 1)), "")
    return Document(
        markdown,
        _title(report["about"], inline.words(heading), markdown),
        _notes(pages, report["flaws"], markdown),
        anchors,
        metadata=_metadata(report["about"]),
        links=inline.links(),
    )


def _notes(pages: list[Any], flaws: list[str], markdown: str) -> tuple[str, ...]:
    notes = [
        Message(Topic.PICTURE, before, page_numbers(numbers), after)
        for kind, (_, before, after) in _FLAWS.items()
        if (numbers := [number for number, flaw in enumerate(flaws, 1) if flaw == kind])
    ]
    if plain := [number for number, page in enumerate(pages, 1) if page and page[0][0] == "plain"]:
        before = "PDF pages given as plain text, as they are past the limit on layout: "
        after = (
            ". There, tables keep their rows but lose their columns, ticks and strike-throughs are "
            "not shown, and an exponent or a footnote mark may be joined to its number."
        )
        notes.append(Message(Topic.INCOMPLETE, before, page_numbers(plain), after))
    if unknown := markdown.count(values.UNKNOWN):
        text = (
            f"Characters that the PDF's fonts do not name, shown as {values.UNKNOWN}: "
            f"{unknown:,}. One beside a number may be a sign."
        )
        notes.append(Message(Topic.INCOMPLETE, text))
    return tuple(notes)


def _write_pages(
    pages: list[list[values.Part]], labels: list[str], flaws: list[str], inline: Inline
) -> tuple[str, dict[str, int]]:
    """The Markdown, and where each page starts.

    Pages are headings only where there are no others, since sections run over pages.
    """
    has_headings = any(part[0] == "heading" for page in pages for part in page)
    texts, anchors, offset, budget = [], {}, 0, Budget()
    for number, (page, label, flaw) in enumerate(zip(pages, labels, flaws, strict=True), 1):
        label = "".join(c for c in one_line(label[:_MAX_LABEL_CHARS]) if c.isalnum() or c in " -.")
        name = f"Page {number}" + (f" (printed {label})" if label not in ("", str(number)) else "")
        is_plain = bool(page) and page[0][0] == "plain"
        mark = f"[{name}]" if has_headings and not is_plain else f"## {name}"
        content = [_FLAWS[flaw][0] if flaw else "", _page(page, inline, budget)]
        texts.append("\n\n".join([mark, *(list(filter(None, content)) or ["(no text)"])]))
        anchors[f"page={number}"] = offset
        offset += len(texts[-1]) + 2
    return "\n\n".join(texts), anchors


def _page(page: list[values.Part], inline: Inline, budget: Budget) -> str:
    written: list[str] = []
    indents: list[int] = []
    for kind, level, content in page:
        checkpoint()
        if kind in ("bullet", "item"):
            text = inline.markdown(str(content))
            marker, _, rest = text.partition(" ")
            if kind == "bullet" or not (marker[:-1].isascii() and marker[:-1].isdecimal()):
                marker, rest = "-", text
            gap = "\n" if indents else "\n\n"
            del indents[min(level, _MAX_DEPTH) :]
            text = f"{' ' * sum(indents)}{marker} {escape_line_start(rest)}"
            indents.append(len(marker) + 1)
        else:
            gap, indents, text = "\n\n", [], _block(kind, level, content, inline)
        budget.spend(len(text))
        written += [gap, text] if text.strip() else []
    return "".join(written[1:])


def _block(kind: str, level: int, content: str | list[list[str]], inline: Inline) -> str:
    if not isinstance(content, str):
        header, *rows = ([inline.markdown(cell) for cell in row] for row in content)
        return write.table(header, rows)
    if kind == "code":
        return write.fence(inline.verbatim(content))
    if kind == "plain":
        lines = inline.verbatim(content).split("\n")
        return "\n".join(escape_heading_or_fence(line.strip()) for line in lines)
    text = inline.markdown(content).strip()
    if kind == "heading":
        return write.heading(level, text)
    return escape_heading_or_fence(escape_line_start(text))


def _title(about: dict[str, str], first_heading: str, markdown: str) -> str:
    """The stated title, or the first heading if that is a file's name or a stray word."""
    stated = _stated(about, "Title")
    is_stray = " " not in stated and stated.lower() not in markdown[:_TITLE_CHARS].lower()
    is_rubbish = len(stated) < 2 or is_stray or _FILE_NAME.search(stated)
    return short_line((first_heading or stated) if is_rubbish else stated)


def _metadata(about: dict[str, str]) -> Metadata:
    return checked_metadata(
        author=_stated(about, "Author"),
        published=_date(about.get("CreationDate", "")),
        modified=_date(about.get("ModDate", "")),
        language=about.get("Lang"),
        description=_stated(about, "Subject"),
    )


def _stated(about: dict[str, str], name: str) -> str:
    text = short_line(about.get(name), 1000)
    return "" if is_placeholder(text) else text


def _date(text: str) -> str | None:
    """A PDF's date in ISO form, or None if it is too early. Other forms pass as they are."""
    found = _DATE.match(text.strip())
    if found is None:
        return text
    return "-".join(found.groups()) if found[1] >= _FIRST_YEAR else None


def _struck(text: str) -> str:
    """Neighbouring words that are struck become one stretch."""
    if values.STRUCK not in text:
        return text
    text = text.replace(f"{values.STRUCK_END} {values.STRUCK}", " ")
    return text.replace(values.STRUCK, "~~").replace(values.STRUCK_END, "~~")


def _script(found: re.Match[str]) -> str:
    following = found.string[found.end() : found.end() + 1]
    return write.script(found[2], "^" if found[1] == RAISED else "_", following)


def _spelled_out(text: str) -> str:
    """Ligatures as letters, and characters that came in two halves as one."""
    if text.isascii() or not _LIGATURE.search(text):
        return text
    whole = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return whole.translate(_LETTERS)
