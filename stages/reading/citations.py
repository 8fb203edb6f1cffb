"""URLs that open a page at a given place, and the source line that stands above a passage."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from urllib.parse import quote

from webstages.policies import clamp
from webstages.policies.patterns import regex
from webstages.stages.markdown.headings import Section, heading_text, sections_of, slugs
from webstages.stages.markdown.inline import MASK, masked
from webstages.stages.markdown.scan import (
    Block,
    Span,
    blocks,
    item_end,
    line_texts,
    with_line_feeds,
)
from webstages.stages.page import Document
from webstages.stages.reading.fragments import DIRECTIVE, NUMBERED, letters_of
from webstages.stages.reading.json_text import JsonText, json_text
from webstages.stages.reading.passages import PassageSpan
from webstages.stages.values import Passage

_NAME_CHARS = 200
_PATH_CHARS, _PATH_HEADINGS = 100, 3
_COUNTED_CHARS = 8192
_LEFT_OUT = "left out of the main content"
_NEAR_CHARS = 2000
_QUOTED_WORDS, _QUOTED_CHARS, _EARLIER_CHARS = 8, 60, 100_000
_LINE_EDGE = regex(r"(?m)^|[ \t\r]{0,40}+$")


class Citations:
    """Gives any part of one page its URL and source line. It scans the page once, when first asked.

    With `left_out_at`, the document is a page's left-out text, whose offsets count on from there.
    """

    def __init__(self, url: str, document: Document, left_out_at: int | None = None) -> None:
        self._url = url
        self.document = document
        self._text = with_line_feeds(document.markdown)
        self.left_out_at = left_out_at
        self._item_ends: dict[int, int | None] = {}

    def passage(self, part: PassageSpan, focus: Span | None, score: float | None) -> Passage:
        """The part's text, with its headings and the URL of its start, or of `focus`."""
        marked = (Block(*span, "heading") for span in part.headings)
        path = tuple(clamp(heading_text(self._text, one), _NAME_CHARS) for one in marked)
        start, is_left_out = part.span.start + (self.left_out_at or 0), self.left_out_at is not None
        url, text = self._url_of(part, focus), self.document.markdown[slice(*part.span)].rstrip()
        heading, is_plain = path[-1] if path else "", self.document.is_plain_text
        return Passage(url, heading, start, text, path, score, is_left_out, is_plain)

    def source_line(self, part: PassageSpan, focus: Span | None, is_whole: bool, most: int) -> str:
        """`[#fragment offset 120] Heading > term`, within `most` characters if it can be.

        With `is_whole`, the page's URL stands before the fragment.
        """
        url, start = self._url_of(part, focus), part.span.start
        link, offset = url if is_whole else url.removeprefix(self._url), f"offset {start}"
        is_lines = self.document.is_plain_text and "#L" in link and (part.is_record or not focus)
        is_exact = is_lines and all(_LINE_EDGE.match(self._text, edge) for edge in part.span)
        place = link if is_exact else f"{link} {offset}".lstrip()
        place = offset if len(place) + 2 > most else place
        place = place if self.left_out_at is None else _LEFT_OUT
        path = map(self._name, (*part.headings[-_PATH_HEADINGS:], *part.terms))
        names = list(dict.fromkeys(name.removeprefix("Re: ") for name in path if name))
        if names[1:] and part.headings and names[0] in self.document.title:
            del names[0]
        while len(line := f"[{place}] {' > '.join(names)}".rstrip()) > most and names:
            del names[0]
        return line

    def _name(self, name: Span | str) -> str:
        if isinstance(name, Span):
            name = self._text[name.start : name.end]
            if not self.document.is_plain_text:
                name = masked(name.strip().rstrip("=-") if "\n" in name else name)[0]
        return clamp(" ".join(name.replace(MASK, "").split()).removeprefix("- "), _PATH_CHARS)

    def _url_of(self, part: PassageSpan, focus: Span | None) -> str:
        if not self._url or self.left_out_at is not None:
            return self._url
        if part.pointer and not focus and "#" not in self._url:
            return f"{self._url}#{_in_url(part.pointer)}"
        is_lines = part.is_record and self.document.is_plain_text and not self._json
        return self.url(part.span if is_lines or not focus else focus)

    def url(self, span: Span) -> str:
        """The page's URL, with the nearest fragment that leads to `span`."""
        fragment = "" if "#" in self._url else self._fragment(span)
        return f"{self._url}#{fragment}" if fragment else self._url

    def id_at(self, offset: int) -> str:
        """The page's own id for what starts at `offset`, as a fragment, or "" if it has none."""
        name = self._best_name(offset) if offset in self._anchors else ""
        return "" if NUMBERED.fullmatch(name) else _in_url(name)

    def _fragment(self, span: Span) -> str:
        if self.document.is_plain_text:
            pointer = self._json.around(span, _NAME_CHARS).pointer if self._json else ""
            return _in_url(pointer) or self._lines(span)
        at = bisect_right(self._sections, span.start, key=lambda section: section.start) - 1
        name = self._id(span.start, at) if self._anchors else self._slugs[at] if at >= 0 else ""
        return _in_url(name) or (self._quote(span) if span.start else "")

    def _lines(self, span: Span) -> str:
        """`L10-L20`."""
        step, rest = divmod(span.start, _COUNTED_CHARS)
        first = self._line_numbers[step] + self._text.count("\n", span.start - rest, span.start)
        last = first + self._text[span.start : span.end].rstrip().count("\n")
        return f"L{first}" if last == first else f"L{first}-L{last}"

    def _id(self, offset: int, at: int) -> str:
        """The page's number or the nearest id that holds `offset`, which is in section `at`."""
        if page := bisect_right(self._pages, offset, key=lambda page: page[0]):
            return self._pages[page - 1][1]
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
        if start not in self._item_ends:
            first = bisect_right(self._blocks, start, key=lambda block: block.start)
            later = (self._blocks[at] for at in range(first, len(self._blocks)))
            self._item_ends[start] = item_end(self._text, start, later)
        end = self._item_ends[start]
        return end is None or offset < end

    def _best_name(self, start: int) -> str:
        """Of the ids at `start`, the longest that repeats words of the line there, or the last.

        A table gets its first id, since the ids of all its rows stand at its top too.
        """
        names = self._anchors[start]
        line = letters_of(self._text[start : start + _NAME_CHARS].partition("\n")[0])
        echoes = [name for name in names[-20:] if letters_of(name) and letters_of(name) in line]
        is_table = self._text.startswith("|", start)
        return names[0] if is_table else max(echoes, key=len, default=names[-1])

    def _quote(self, span: Span) -> str:
        """A text directive for the first words. Browsers need them to be in one line or cell.

        There is none for words such as "Price" that stand earlier too, as it would open those.
        """
        start, earliest = span.start, max(span.start - _QUOTED_CHARS, 0)
        while start > earliest and self._text[start - 1 : start + 1].isalnum():
            start -= 1  # A directive matches whole words.
        texts = line_texts(self._text[start : start + _NEAR_CHARS])
        shown = (masked(text)[0].replace(MASK, "").split()[:_QUOTED_WORDS] for text in texts)
        words = " ".join(next(filter(None, shown), ()))
        if len(words) > _QUOTED_CHARS:
            words = words[:_QUOTED_CHARS].rsplit(" ", 1)[0]
        if self._lower.find(words.lower(), max(start - _EARLIER_CHARS, 0), start) >= 0:
            return ""
        encoded = quote(words, safe="", errors="replace").replace("-", "%2D")
        return f"{DIRECTIVE}text={encoded}"

    @cached_property
    def _lower(self) -> str:
        return self._text.replace("\u0130", "i").lower()  # That letter alone would move offsets.

    @cached_property
    def _line_numbers(self) -> list[int]:
        starts = range(0, len(self._text), _COUNTED_CHARS)
        counts = (self._text.count("\n", at, at + _COUNTED_CHARS) for at in starts)
        return list(accumulate(counts, initial=1))

    @cached_property
    def _blocks(self) -> list[Block]:
        return [] if self.document.is_plain_text else list(blocks(self._text))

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
        for name, start in self.document.anchors.items():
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
