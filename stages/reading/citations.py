"""URLs that open a page at a given place, so that a passage can be cited."""

from bisect import bisect_right
from functools import cached_property
from urllib.parse import quote

from webstages.policies import clamp
from webstages.stages.markdown.headings import Section, sections_of, slugs
from webstages.stages.markdown.inline import MASK, masked
from webstages.stages.markdown.scan import (
    Block,
    Span,
    blocks,
    cells,
    is_fence,
    item_indent,
    marker_width,
)
from webstages.stages.page import Document, anchors_within
from webstages.stages.reading.fragments import DIRECTIVE, NUMBERED
from webstages.stages.reading.json_text import JsonText, json_text
from webstages.stages.values import Passage

_NAME_CHARS = 200
_CONTEXT_CHARS = 300
_NEAR_CHARS = 2000
_QUOTED_WORDS, _QUOTED_CHARS = 8, 60


class Citations:
    """Gives any part of one page its heading and URL. It scans the page once, when first asked."""

    def __init__(self, url: str, document: Document) -> None:
        self._url = url
        self._document = document
        self._text = document.markdown
        self._counted = (0, 1)

    def passage(self, span: Span, focus: Span | None = None) -> Passage:
        """The text in `span`, with the heading and the URL of its start, or of `focus`."""
        text, place = self._text[span.start : span.end].rstrip(), focus or span
        return Passage(self.url(place), self.heading(place.start), span.start, text)

    def heading(self, offset: int) -> str:
        """The last heading at or before `offset`."""
        at = self._section_at(offset)
        return clamp(self._sections[at].title, _NAME_CHARS) if at >= 0 else ""

    def context(self, offset: int) -> list[Span]:
        """The lines that text at `offset` needs: its heading, its term and its table's header."""
        at, last = self._section_at(offset), self._block_at(offset)
        starts = [self._sections[at].start] if at >= 0 else []
        if last >= 0 and (block := self._blocks[last]).kind == "table":
            starts.append(block.start)
        elif last >= 0 and self._text.startswith(" ", block.start):
            before = (b.start for b in self._blocks[max(last - 50, 0) : last][::-1])
            starts += [start for start in before if not self._text.startswith(" ", start)][:1]
        lines = (self._text[start : start + _CONTEXT_CHARS].partition("\n")[0] for start in starts)
        return [Span(start, start + len(line)) for start, line in zip(starts, lines, strict=True)]

    def url(self, span: Span) -> str:
        """The page's URL, with the nearest fragment that leads to `span`."""
        fragment = "" if "#" in self._url else self._fragment(span)
        return f"{self._url}#{fragment}" if fragment else self._url

    def _fragment(self, span: Span) -> str:
        if self._document.is_plain_text:
            pointer = self._json.around(span, _NAME_CHARS).pointer if self._json else ""
            return _in_url(pointer) or self._lines(span)
        name = self._id(span.start) if self._anchors else self._slug(span.start)
        return _in_url(name) or (self._quote(span) if span.start else "")

    def _lines(self, span: Span) -> str:
        """`L10-L20`. Counting goes on from the last call, as passages mostly come in order."""
        offset, line = self._counted if self._counted[0] <= span.start else (0, 1)
        first = line + self._text.count("\n", offset, span.start)
        last = first + self._text[span.start : span.end].rstrip().count("\n")
        self._counted = (span.start, first)
        return f"L{first}" if last == first else f"L{first}-L{last}"

    def _slug(self, offset: int) -> str:
        at = self._section_at(offset)
        return self._slugs[at] if at >= 0 else ""

    def _id(self, offset: int) -> str:
        """The nearest id whose section or entry holds `offset`, or else its page's number."""
        if page := bisect_right(self._pages, offset, key=lambda page: page[0]):
            return self._pages[page - 1][1]
        at = self._section_at(offset)
        own = self._sections[at].start if at >= 0 else 0
        last = bisect_right(self._starts, offset)
        for start in self._starts[max(last - 50, 0) : last][::-1]:
            if start >= own and self._reaches(start, offset):
                return self._best_name(start)
        for section in self._sections[max(at - 50, 0) : at + 1][::-1]:
            is_near = section.start == own or offset - section.start < _NEAR_CHARS
            if section.start in self._anchors and offset < section.end and is_near:
                return self._best_name(section.start)
        return ""

    def _reaches(self, start: int, offset: int) -> bool:
        """False if `start` opens a list item that ends before `offset`."""
        indent = item_indent(self._text, start)
        if not indent:
            return True
        inside = self._blocks[self._block_at(start) + 1 : self._block_at(offset) + 1]
        return all(self._text.startswith(indent, block.start) for block in inside)

    def _best_name(self, start: int) -> str:
        """Of the ids at `start`, the longest that repeats words of the line there, or the last.

        A table gets its first id, since the ids of all its rows stand at its top too.
        """
        names = self._anchors[start]
        line = _letters(self._text[start : start + _NAME_CHARS].partition("\n")[0])
        echoes = [name for name in names[-20:] if _letters(name) and _letters(name) in line]
        is_table = self._text.startswith("|", start)
        return names[0] if is_table else max(echoes, key=len, default=names[-1])

    def _quote(self, span: Span) -> str:
        """A text directive for the first words. Browsers need them to be in one line or cell."""
        source = self._text[span.start : span.start + _NEAR_CHARS]
        lines = [line for line in source.split("\n") if not is_fence(line)]
        if source.lstrip().startswith("|"):
            lines = [part for row in lines for cell in cells(row) for part in cell.split("<br>")]
        texts = (line[marker_width(line) :] for line in lines)
        shown = (masked(text)[0].replace(MASK, "").split()[:_QUOTED_WORDS] for text in texts)
        words = " ".join(next(filter(None, shown), ()))
        if len(words) > _QUOTED_CHARS:
            words = words[:_QUOTED_CHARS].rsplit(" ", 1)[0]
        encoded = quote(words, safe="", errors="replace").replace("-", "%2D")
        return f"{DIRECTIVE}text={encoded}" if encoded else ""

    def _section_at(self, offset: int) -> int:
        return bisect_right(self._sections, offset, key=lambda section: section.start) - 1

    def _block_at(self, offset: int) -> int:
        return bisect_right(self._blocks, offset, key=lambda block: block.start) - 1

    @cached_property
    def _blocks(self) -> list[Block]:
        return [] if self._document.is_plain_text else list(blocks(self._text))

    @cached_property
    def _sections(self) -> list[Section]:
        return sections_of(self._text, self._blocks)

    @cached_property
    def _slugs(self) -> list[str]:
        return list(slugs(self._sections))

    @cached_property
    def _json(self) -> JsonText | None:
        return json_text(self._text)

    @cached_property
    def _anchors(self) -> dict[int, list[str]]:
        names: dict[int, list[str]] = {}
        for name, start in anchors_within(self._text, self._document.anchors).items():
            if 0 < len(name) <= _NAME_CHARS:
                names.setdefault(start, []).append(name)
        return names

    @cached_property
    def _starts(self) -> list[int]:
        return sorted(self._anchors)

    @cached_property
    def _pages(self) -> list[tuple[int, str]]:
        named = ((start, name) for start in self._starts for name in self._anchors[start])
        return [(start, name) for start, name in named if "=" in name and NUMBERED.fullmatch(name)]


def _in_url(name: str) -> str:
    return quote(name, safe="=/:@!$&+,;", errors="replace")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
