"""URLs that open a page at a given place, so that a passage can be cited."""

import re
from bisect import bisect_right
from functools import cached_property
from urllib.parse import quote

from webstages.policies import clamp
from webstages.stages.fetch.values import Passage
from webstages.stages.page import Document, anchors_within
from webstages.stages.reading.blocks import Span
from webstages.stages.reading.outline import Section, sections

__all__ = ["Places"]

_HEADING_CHARS = 200
_NAME_CHARS = 200


class Places:
    """The places of one page. It reads the page when first asked, and only once."""

    def __init__(self, url: str, document: Document) -> None:
        self._url = url
        self._document = document

    def passage(self, span: Span) -> Passage:
        """The text in `span`, with its heading and its URL."""
        text = self._document.markdown[span.start : span.end].rstrip()
        return Passage(self.url(span), self.heading(span.start), span.start, text)

    def heading(self, offset: int) -> str:
        """The last heading at or before `offset`."""
        section = self._section(offset)
        return clamp(section.title, _HEADING_CHARS) if section else ""

    def url(self, span: Span) -> str:
        """The page's URL, with the nearest fragment at or before `span`."""
        fragment = "" if "#" in self._url else self._fragment(span)
        return f"{self._url}#{fragment}" if fragment else self._url

    def _fragment(self, span: Span) -> str:
        markdown = self._document.markdown
        if self._document.is_plain_text:
            first = markdown.count("\n", 0, span.start) + 1
            last = first + markdown[span.start : span.end].rstrip().count("\n")
            return f"L{first}" if last == first else f"L{first}-L{last}"
        if at := bisect_right(self._anchors, span.start, key=lambda anchor: anchor[0]):
            return quote(self._anchors[at - 1][1], safe="=/:@!$&+,;", errors="replace")
        section = None if self._anchors else self._section(span.start)
        title = section.title[:_NAME_CHARS].lower() if section else ""
        return quote(re.sub(r"[^\w -]", "", title).replace(" ", "-"))

    def _section(self, offset: int) -> Section | None:
        at = bisect_right(self._sections, offset, key=lambda section: section.start)
        return self._sections[at - 1] if at else None

    @cached_property
    def _sections(self) -> list[Section]:
        return [] if self._document.is_plain_text else sections(self._document.markdown)

    @cached_property
    def _anchors(self) -> list[tuple[int, str]]:
        anchors = anchors_within(self._document.markdown, self._document.anchors)
        return sorted({at: name for name, at in anchors.items() if len(name) < _NAME_CHARS}.items())
