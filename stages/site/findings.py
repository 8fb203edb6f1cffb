"""From the pages that a walk read to passages, and from the best of those to one text."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.policies import clamp
from webstages.stages.markdown.inline import without_link_targets
from webstages.stages.markdown.scan import Span, last_break
from webstages.stages.page import Page
from webstages.stages.reading.citations import Citations
from webstages.stages.reading.passages import passages
from webstages.stages.site.rank import Candidate
from webstages.stages.values import Findings, Passage

MAX_CHARS = 4_000_000
_MAX_PASSAGES = 30_000
_PASSAGE_CHARS = 600
_HEADING_CHARS = 70
_SEPARATOR = "\n\n"


class _Piece(NamedTuple):
    """A passage's place. `frame` is what must be shown around it: a table's header, or fences."""

    url: str
    span: Span
    heading: str
    frame: tuple[Span, ...]


class PassagePool:
    """The pages of a walk, cut into passages that fit `budget`."""

    def __init__(self, pages: Sequence[Page], budget: int) -> None:
        self._budget = budget
        self._documents = {str(page.url): page.document for page in pages}
        self._citations = {
            url: Citations(url, document) for url, document in self._documents.items()
        }
        self._pieces: dict[tuple[str, int], _Piece] = {}
        self.candidates: list[Candidate] = []
        self.cut_pages = 0
        """How many pages were too long to be searched whole."""
        limit = _fair_share([len(page.document.markdown) for page in pages], MAX_CHARS)
        for url in self._documents:
            self._add(url, limit)

    def findings(self, ranked: Iterable[Candidate]) -> Findings:
        """The text of as many ranked passages as fit the budget, without repeats.

        The best page comes first, and each page's passages are in its own order.
        """
        chosen: dict[str, list[_Piece]] = {}
        sizes: dict[str, int] = {}
        seen: set[str] = set()
        for candidate in ranked:
            checkpoint()
            piece = self._pieces.get((candidate.url, candidate.offset))
            words = " ".join(without_link_targets(candidate.text).split())
            if piece is None or words in seen:
                continue
            seen.add(words)
            room = self._budget + len(_SEPARATOR) - sum(sizes.values()) + sizes.get(piece.url, 0)
            if chosen and sizes.get(piece.url, 0) + len(candidate.text) > room:
                continue
            pieces = [*chosen.get(piece.url, ()), piece]
            size = sum(len(self._shown(one)) + len(_SEPARATOR) for one in self._joined(pieces))
            if size > room and not chosen:
                pieces, size = self._shortened(piece), room
            if size <= room and pieces:
                chosen[piece.url], sizes[piece.url] = pieces, size
        shown = [piece for pieces in chosen.values() for piece in self._joined(pieces)]
        return Findings(_SEPARATOR.join(map(self._shown, shown)), tuple(map(self._passage, shown)))

    def _add(self, url: str, limit: int) -> None:
        document = self._documents[url]
        markdown = document.markdown[:limit]
        found = passages(markdown, min(3 * _PASSAGE_CHARS, self._budget))
        most = _MAX_PASSAGES // min(len(self._documents), 4)
        self.cut_pages += len(document.markdown) > limit or len(found) > most

        @cache
        def name(span: Span) -> str:
            return " ".join(without_link_targets(markdown[slice(*span)]).lstrip("#-*: ").split())

        for span, path, frame in found[:most]:
            checkpoint()
            names = list(map(name, path))
            heading = clamp(names[-1], _HEADING_CHARS) if names else ""
            self._pieces[url, span.start] = _Piece(url, span, heading, frame)
            text = markdown[slice(*span)]
            above = " > ".join(names[-3:])
            self.candidates.append(Candidate(url, document.title, above, span.start, text))

    def _joined(self, pieces: list[_Piece]) -> list[_Piece]:
        """One page's pieces in order, with neighbours joined so that they share a source line."""
        joined: list[_Piece] = []
        for piece in sorted(pieces):
            last, markdown = joined[-1] if joined else None, self._documents[piece.url].markdown
            is_next = last and not markdown[last.span.end : piece.span.start][:40].strip()
            if last and is_next and last.frame == piece.frame:
                joined[-1] = last._replace(span=Span(last.span.start, piece.span.end))
            else:
                joined.append(piece)
        return joined

    def _shortened(self, piece: _Piece) -> list[_Piece]:
        """The piece without its heading and frame, and cut to the budget, if any of it fits."""
        piece = piece._replace(heading="", frame=())
        (start, end), over = piece.span, len(self._shown(piece)) - self._budget
        if over > 0 and end - over > start:
            markdown = self._documents[piece.url].markdown
            piece = piece._replace(span=Span(start, last_break(markdown, start, end - over)))
        return [piece] if len(self._shown(piece)) <= self._budget else []

    def _passage(self, piece: _Piece) -> Passage:
        return self._citations[piece.url].passage(piece.span)

    def _shown(self, piece: _Piece) -> str:
        markdown, passage = self._documents[piece.url].markdown, self._passage(piece)
        frame = [markdown[slice(*span)] for span in piece.frame]
        source = f"Source: {passage.url}" + (f" ({piece.heading})" if piece.heading else "")
        return "\n".join([source, "", *frame[:1], passage.text, *frame[1:]])


def _fair_share(sizes: list[int], total: int) -> int:
    """The limit for each size that brings their sum to at most `total`."""
    for done, size in enumerate(sorted(sizes)):
        share = total // (len(sizes) - done)
        if size > share:
            return share
        total -= size
    return max(sizes, default=0)
