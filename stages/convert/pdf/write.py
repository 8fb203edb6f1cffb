"""The child's report as a `Document`: its Markdown, page anchors, metadata and notes."""

import re
from typing import Any

from webstages.pipeline import checkpoint
from webstages.policies.budget import Budget
from webstages.policies.message import Message, Topic, page_numbers
from webstages.policies.text import one_line
from webstages.stages.convert.fields import checked_metadata, is_placeholder, short_line
from webstages.stages.convert.pdf.inline import Inline
from webstages.stages.convert.pdf.values import UNKNOWN, Part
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


def document_of(report: dict[str, Any], url: str, link_urls: bool) -> Document:
    pages = report["pages"]
    resolver = Links(url, None, Budget())
    targets = [
        resolver.absolute(target.strip()) if at < _MAX_LINKS else None
        for at, target in enumerate(report["links"])
    ]
    prose = " ".join([text for page in pages for _, _, text in page if isinstance(text, str)])
    inline = Inline(prose, targets, link_urls)
    markdown, anchors = write_pages(pages, report["labels"], report["flaws"], inline)
    heading = next((text for kind, level, text in pages[0] if (kind, level) == ("heading", 1)), "")
    return Document(
        markdown,
        pdf_title(report["about"], inline.words(heading), markdown),
        _notes(pages, report["flaws"], markdown),
        anchors,
        metadata=pdf_metadata(report["about"]),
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
    if unknown := markdown.count(UNKNOWN):
        text = (
            f"Characters that the PDF's fonts do not name, shown as {UNKNOWN}: {unknown:,}. "
            "One beside a number may be a sign."
        )
        notes.append(Message(Topic.INCOMPLETE, text))
    return tuple(notes)


def write_pages(
    pages: list[list[Part]], labels: list[str], flaws: list[str], inline: Inline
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


def pdf_title(about: dict[str, str], first_heading: str, markdown: str) -> str:
    """The stated title, or the first heading if that is a file's name or a stray word."""
    stated = _stated(about, "Title")
    is_stray = " " not in stated and stated.lower() not in markdown[:_TITLE_CHARS].lower()
    is_rubbish = len(stated) < 2 or is_stray or _FILE_NAME.search(stated)
    return short_line((first_heading or stated) if is_rubbish else stated)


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
    return "" if is_placeholder(text) else text


def _date(text: str) -> str | None:
    """A PDF's date in ISO form, or None if it is too early. Other forms pass as they are."""
    found = _DATE.match(text.strip())
    if found is None:
        return text
    return "-".join(found.groups()) if found[1] >= _FIRST_YEAR else None
