"""The child's report as a `Document`, with notes on what could not be read."""

from typing import Any

from webstages.policies.budget import Budget
from webstages.stages.convert.pdf.text.letters import UNKNOWN
from webstages.stages.convert.pdf.write.about import pdf_metadata, pdf_title
from webstages.stages.convert.pdf.write.inline import Inline
from webstages.stages.convert.pdf.write.pages import write_pages
from webstages.stages.markdown.targets import Links
from webstages.stages.page import Document

_MAX_LINKS = 10_000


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
    return tuple(notes)
