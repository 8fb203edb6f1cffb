"""An open PDF: its pages as words or as plain text, its bookmarks, and its metadata."""

from ctypes import c_float, c_size_t

from webstages.stages.convert.pdf.source.annotations import Annotations, mark_links, with_entries
from webstages.stages.convert.pdf.source.characters import (
    PDFIUM_HYPHEN,
    CharacterBoxes,
    cleaned,
    page_text,
)
from webstages.stages.convert.pdf.source.directions import turned, upright_pages
from webstages.stages.convert.pdf.source.drawings import Drawings
from webstages.stages.convert.pdf.source.fonts import Styles
from webstages.stages.convert.pdf.source.library import Handle, pdfium, read_string
from webstages.stages.convert.pdf.source.words import PageWords
from webstages.stages.convert.pdf.values import LINE_END_HYPHEN, UprightPage

_LOCKS = (4, 5)  # PDFium's errors for a password, and for a scheme that it does not know.
_MAX_BOOKMARKS = 10_000
_ABOUT = ("Title", "Author", "Subject", "CreationDate", "ModDate")


class Unreadable(Exception):
    """The file cannot be read. The argument is `encrypted` or `damaged`."""


class PdfFile:
    """An open document. It is never closed, since its process ends with it."""

    def __init__(self, data: bytes) -> None:
        pdfium.FPDF_InitLibrary()
        self._data = data  # PDFium reads from it for as long as the file is open.
        self.handle = pdfium.FPDF_LoadMemDocument64(data, c_size_t(len(data)), None)
        if not self.handle:
            raise Unreadable("encrypted" if pdfium.FPDF_GetLastError() in _LOCKS else "damaged")
        self.page_count: int = pdfium.FPDF_GetPageCount(self.handle)
        self.annotations, self.styles, self.measure = (
            Annotations(self.handle),
            Styles(),
            CharacterBoxes(),
        )
        self.targets: dict[str, int] = {}  # The number of each link's target.

    def about(self) -> dict[str, str]:
        getter = pdfium.FPDF_GetMetaText
        about = {name: read_string(getter, self.handle, name.encode()) for name in _ABOUT}
        try:
            return about | {"Lang": read_string(pdfium.FPDFCatalog_GetLanguage, self.handle)}
        except (AttributeError, OSError):  # An older PDFium.
            return about

    def label(self, index: int) -> str:
        return read_string(pdfium.FPDF_GetPageLabel, self.handle, index)

    def bookmarks(self) -> dict[int, list[tuple[str, int]]]:
        """The titles that point to each page, with their depths, from 1."""
        found: dict[int, list[tuple[str, int]]] = {}
        seen: set[int | None] = set()
        waiting = [(pdfium.FPDFBookmark_GetFirstChild(self.handle, None), 1)]
        while waiting and len(seen) < _MAX_BOOKMARKS:
            mark, depth = waiting.pop()
            if mark and mark.value not in seen:
                seen.add(mark.value)
                place = pdfium.FPDFBookmark_GetDest(self.handle, mark)
                index = pdfium.FPDFDest_GetDestPageIndex(self.handle, place)
                title = read_string(pdfium.FPDFBookmark_GetTitle, mark)
                found.setdefault(index, []).append((title, depth))
                waiting.append((pdfium.FPDFBookmark_GetNextSibling(self.handle, mark), depth))
                waiting.append((pdfium.FPDFBookmark_GetFirstChild(self.handle, mark), depth + 1))
        return found


class PdfPage:
    """One loaded page. Close it."""

    def __init__(self, file: PdfFile, index: int) -> None:
        self._file = file
        self._page: Handle = pdfium.FPDF_LoadPage(file.handle, index)
        self._text: Handle = pdfium.FPDFText_LoadPage(self._page)
        if not self._text:
            raise Unreadable("damaged")
        self.characters: int = pdfium.FPDFText_CountChars(self._text)

    def close(self) -> None:
        pdfium.FPDFText_ClosePage(self._text)
        pdfium.FPDF_ClosePage(self._page)

    def plain_text(self) -> str:
        """Its lines as they are drawn, and then what was filled in."""
        text = cleaned(page_text(self._text).replace("\r\n", "\u2028")).replace("\u2028", "\n")
        entries = [value for _, value in self._file.annotations.entries(self._page)]
        return "\n".join([text.replace(PDFIUM_HYPHEN, LINE_END_HYPHEN), *entries]).strip()

    def uprights(self) -> list[UprightPage]:
        """The page's content for each direction of reading, the main one first."""
        file, box = self._file, (c_float * 4)()
        pdfium.FPDF_GetPageBoundingBox(self._page, box)
        drawings = Drawings(self._page)
        reader = PageWords(self._text, file.styles, file.measure)
        words = reader.read(drawings.unseen) or reader.read(set())
        uprights = upright_pages(words, (box[0], box[1], box[2], box[3]))
        links = [
            (area, file.targets.setdefault(target, len(file.targets) + 1))
            for area, target in file.annotations.links(self._page)
        ]
        entries = file.annotations.entries(self._page)
        for turn, upright in uprights.items():
            upright.rules = [turned(rule, turn) for rule in drawings.rules]
            upright.dots = [turned(dot, turn) for dot in drawings.dots]
            mark_links(upright.words, [(turned(area, turn), number) for area, number in links])
            placed = [(turned(area, turn), value) for area, value in entries]
            upright.words, entries = with_entries(upright.words, placed), []
        return list(uprights.values())
