"""The child's report as a `Document`: its Markdown, page anchors, metadata and notes."""

import re
from itertools import pairwise
from typing import Any

from webstages.pipeline import checkpoint
from webstages.policies.budget import Budget
from webstages.policies.message import Message, Topic
from webstages.policies.text import one_line
from webstages.stages.convert.fields import checked_metadata, short_line
from webstages.stages.convert.pdf.inline import Inline
from webstages.stages.convert.pdf.values import LINE_END_HYPHEN, UNKNOWN, Part
from webstages.stages.markdown.targets import Links
from webstages.stages.markdown.write import (
    escape_heading_or_fence,
    escape_line_start,
    fence,
    heading,
    table,
)
from webstages.stages.page import Document, Metadata

_MAX_LINKS = 10_000
_MAX_LABEL_CHARS = 16
_MAX_DEPTH = 8
_DATE = re.compile(r"(?:D:)?([0-9]{4})([0-9]{2})([0-9]{2})")
_FIRST_YEAR = "1993"  # There was no PDF before, so an earlier date is a clock that was never set.
_NO_NAMES = frozenset(
    "anonymous (anonymous) unknown untitled unspecified (unspecified) user admin administrator "
    "owner author none".split()
)
_FILE_ENDINGS = (".doc", ".docx", ".dvi", ".indd", ".qxd", ".pdf", ".tex", ".html", ".rtf", ".odt")


def document_of(report: dict[str, Any], url: str, link_urls: bool) -> Document:
    pages = report["pages"]
    resolver = Links(url, None, Budget())
    targets = [
        resolver.absolute(target.strip()) if at < _MAX_LINKS else None
        for at, target in enumerate(report["links"])
    ]
    prose = " ".join([text for page in pages for _, _, text in page if isinstance(text, str)])
    inline = Inline(prose, targets, link_urls)
    markdown, anchors = write_pages(pages, report["labels"], inline)
    heading = next((text for kind, level, text in pages[0] if (kind, level) == ("heading", 1)), "")
    return Document(
        markdown,
        pdf_title(report["about"], inline.words(heading)),
        _notes(pages, markdown),
        anchors,
        metadata=pdf_metadata(report["about"]),
        links=inline.links(),
    )


def _notes(pages: list[Any], markdown: str) -> tuple[str, ...]:
    notes = []
    if blank := pages.count([]):
        notes.append(f"PDF pages without text, perhaps scanned: {blank} of {len(pages)}.")
    if plain := [number for number, page in enumerate(pages, 1) if page and page[0][0] == "plain"]:
        notes.append(
            f"PDF pages given as plain text, as their layout would cost too much: {len(plain):,} "
            f"of {len(pages):,}, the first being page {plain[0]:,}. There, tables lose their "
            "columns, and an exponent or a footnote mark may be joined to its number."
        )
    if unknown := markdown.count(UNKNOWN):
        notes.append(
            f"Characters that the PDF's fonts do not name, shown as {UNKNOWN}: {unknown:,}. "
            "One beside a number may be a sign."
        )
    return tuple(Message(Topic.INCOMPLETE, note) for note in notes)


def write_pages(
    pages: list[list[Part]], labels: list[str], inline: Inline
) -> tuple[str, dict[str, int]]:
    """The Markdown, and where each page starts.

    Pages are headings only where there are no others, since sections run over pages.
    """
    has_headings = any(part[0] == "heading" for page in pages for part in page)
    for before, page in pairwise(pages):
        _mend_last_word(before, page)
    texts, anchors, offset, budget = [], {}, 0, Budget()
    for number, (page, label) in enumerate(zip(pages, labels, strict=True), 1):
        label = "".join(c for c in one_line(label[:_MAX_LABEL_CHARS]) if c.isalnum() or c in " -.")
        name = f"Page {number}" + (f" (printed {label})" if label not in ("", str(number)) else "")
        is_plain = bool(page) and page[0][0] == "plain"
        mark = f"[{name}]" if has_headings and not is_plain else f"## {name}"
        texts.append(f"{mark}\n\n{_page(page, inline, budget) or '(no text)'}")
        anchors[f"page={number}"] = offset
        offset += len(texts[-1]) + 2
    return "\n\n".join(texts), anchors


def _mend_last_word(before: list[Part], page: list[Part]) -> None:
    """Move the end of a word that is split between two pages to the first."""
    if before and page and isinstance(end := before[-1][2], str) and page[0][0] == "text":
        word, _, rest = str(page[0][2]).partition(" ")
        is_split = end[-1:] in ("-", LINE_END_HYPHEN) and end[-2:-1].isalpha()
        if is_split and word.islower() and word.isprintable() and rest:
            before[-1] = (*before[-1][:2], end[:-1] + LINE_END_HYPHEN + word)
            page[0] = ("text", 0, rest)


def _page(page: list[Part], inline: Inline, budget: Budget) -> str:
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
        return table(header, rows)
    if kind == "code":
        return fence(inline.verbatim(content))
    if kind == "plain":
        lines = inline.verbatim(content).split("\n")
        return "\n".join(escape_heading_or_fence(line.strip()) for line in lines)
    text = inline.markdown(content).strip()
    return (
        heading(level, text)
        if kind == "heading"
        else escape_heading_or_fence(escape_line_start(text))
    )


def pdf_title(about: dict[str, str], first_heading: str) -> str:
    """The stated title, unless it is a file's name and the first page shows a better one."""
    stated = _stated(about, "Title")
    is_file = stated.lower().endswith(_FILE_ENDINGS) or stated.startswith("Microsoft Word - ")
    return short_line((first_heading or stated) if is_file or not stated else stated)


def pdf_metadata(about: dict[str, str]) -> Metadata:
    return checked_metadata(
        author=_stated(about, "Author"),
        published=_date(about.get("CreationDate", "")),
        modified=_date(about.get("ModDate", "")),
        language=about.get("Lang"),
        description=_stated(about, "Subject"),
    )


def _stated(about: dict[str, str], name: str) -> str:
    text = short_line(about.get(name), 1000)
    return "" if text.lower() in _NO_NAMES else text


def _date(text: str) -> str | None:
    """A PDF's date in ISO form, or None if it is too early. Other forms pass as they are."""
    found = _DATE.match(text.strip())
    if found is None:
        return text
    return "-".join(found.groups()) if found[1] >= _FIRST_YEAR else None
