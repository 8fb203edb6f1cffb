"""An open PDF: its pages as words or as plain text, its bookmarks, and its metadata."""

from ctypes import byref, c_float, c_int, c_size_t

from webstages.stages.convert.pdf.source import annotations, bidi, characters, directions, marks
from webstages.stages.convert.pdf.source.directions import UPRIGHT, turned
from webstages.stages.convert.pdf.source.drawings import Drawings, overlap
from webstages.stages.convert.pdf.source.library import Handle, pdfium, read_string
from webstages.stages.convert.pdf.source.words import PageWords, Styles, with_letters_in_place
from webstages.stages.convert.pdf.values import LINE_END_HYPHEN, STRUCK, UNKNOWN, Box, UprightPage

_LOCKS = (4, 5)  # PDFium's errors for a password, and for a scheme that it does not know.
_MAX_BOOKMARKS = 10_000
_ABOUT = ("Title", "Author", "Subject", "CreationDate", "ModDate")
_CELL_CHARS = 30  # In plain text, a shorter line may be a table's cell.
_SAMPLE = 60  # How many of a page's characters are looked at for its flaws.
_LEAST_UNMAPPED = 5  # A few characters with no name are bullets or signs.
_PLAIN_SIGNS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789.,")
_INVISIBLE = 3  # The render mode of the text that a scanner lays over its picture.
_SOME, _NEARLY_ALL = 0.2, 0.85  # Shares of a page's area, or of its text.
_PICTURE_PER_CHARACTER = 900  # In square points. With more, a page is mostly picture.
_OUTLINES = 100  # So many small shapes are letters that were drawn as outlines, or a chart.
_MARGIN = 0.1  # As a share of the page's height.


class Unreadable(Exception):
    """The file cannot be read. The argument is `encrypted` or `damaged`."""


class PdfFile:
    """An open document. It is never closed, since its process ends with it."""

    def __init__(self, data: bytes, system_fonts: bool = True) -> None:
        pdfium.FPDF_InitLibrary()
        if not system_fonts:  # They differ between machines, and would move the letters' boxes.
            pdfium.FPDF_SetSystemFontInfo(None)
        self._data = data  # PDFium reads from it for as long as the file is open.
        self.handle = pdfium.FPDF_LoadMemDocument64(data, c_size_t(len(data)), None)
        if not self.handle:
            raise Unreadable("encrypted" if pdfium.FPDF_GetLastError() in _LOCKS else "damaged")
        self.page_count: int = pdfium.FPDF_GetPageCount(self.handle)
        self.annotations, self.styles = annotations.Annotations(self.handle), Styles()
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
        self._lines = characters.with_hyphens(characters.page_text(self._text), self._text)
        self.text, self.drawings = characters.cleaned(self._lines), Drawings(self._page)
        pdfium.FPDF_GetPageBoundingBox(self._page, box := (c_float * 4)())
        self._box = turned((box[0], box[1], box[2], box[3]), UPRIGHT)

    def close(self) -> None:
        pdfium.FPDFText_ClosePage(self._text)
        pdfium.FPDF_ClosePage(self._page)

    def plain_text(self) -> str:
        """Its lines as they are drawn, and then what was filled in.

        A table may be drawn cell by cell, or down its columns. So short lines that follow each
        other join the line that is already on their baseline.
        """
        lines = self._lines.split("\r\n")
        is_short = [False, *(len(line) < _CELL_CHARS for line in lines), False]
        rows: list[list[tuple[float, str]]] = []
        by_baseline: dict[int, tuple[list[tuple[float, str]], bool]] = {}
        matrix, start = (c_float * 6)(), 0
        for at, line in enumerate(lines):
            is_cell = is_short[at + 1] and (is_short[at] or is_short[at + 2])
            first = start + len(line) - len(line.lstrip())
            pdfium.FPDFText_GetMatrix(self._text, first, matrix)
            cos, sin = directions.direction_of(matrix[0], matrix[1])
            x, y = matrix[4] * cos + matrix[5] * sin, round(matrix[4] * sin - matrix[5] * cos)
            near = by_baseline.get(y) or by_baseline.get(y - 1) or by_baseline.get(y + 1)
            if near is None or not (is_cell or near[1]):
                near = by_baseline[y] = [], is_cell
                rows.append(near[0])
            near[0].append((x, line))
            start += len(line) + 2
        texts = [characters.cleaned(" ".join([line for _, line in sorted(row)])) for row in rows]
        texts += [text for _, text in self._file.annotations.entries(self._page) if text != STRUCK]
        return "\n".join(texts).replace(characters.PDFIUM_HYPHEN, LINE_END_HYPHEN).strip()

    def uprights(self) -> list[UprightPage]:
        """The page's content for each direction of reading, the main one first."""
        file, drawings = self._file, self.drawings
        reader = PageWords(self._text, self.text, file.styles)
        words = reader.read(drawings.unseen) or reader.read(set())
        main, leftward = directions.main_direction(words), bidi.count_right_to_left(self.text)
        is_mirrored = leftward > 0 and 2 * leftward > sum(map(str.isalpha, self.text))
        for turn, found in words.items():
            letters = reader.letters_of(turn)
            if leftward:
                words[turn] = bidi.in_logical_order(found, letters, is_mirrored and turn == main)
            else:
                words[turn] = with_letters_in_place(found, letters)
        links = [
            (area, file.targets.setdefault(target, len(file.targets) + 1))
            for area, target in file.annotations.links(self._page)
        ]
        entries = file.annotations.entries(self._page)
        strokes = drawings.strokes + [line for line, value in entries if value == STRUCK]
        uprights = directions.upright_pages(words, turned(self._box, UPRIGHT), main, is_mirrored)
        for turn, page in uprights.items():
            place = directions.placing(turn, is_mirrored and turn == main)
            rules, others = list(map(place, drawings.rules)), list(map(place, strokes))
            used = marks.strike_words(page.words, rules + others, reader.letters_of(turn))
            page.rules = [r for r in rules if r not in used] + list(map(place, drawings.sides))
            page.dots = list(map(place, drawings.dots))
            annotations.mark_links(page.words, [(place(area), number) for area, number in links])
            if turn == main:
                filled = [(place(area), value) for area, value in entries if value != STRUCK]
                boxes = marks.check_boxes(page.words, drawings, place)
                filled += [box for box in boxes if not any(overlap(box[0], f[0]) for f in filled)]
                page.words = annotations.with_entries(page.words, filled)
        return list(uprights.values())

    def flaw(self) -> tuple[str, int]:
        """Why its text falls short of what it shows: `picture`, `scanned`, `garbled`, or nothing.

        The number tells its picture from others, if that may be a background, and is else 0.
        """
        text, page, drawings, whole = self.text, self._text, self.drawings, _area(self._box)
        sample = [at for at in range(0, len(text), len(text) // _SAMPLE + 1) if text[at] != " "]
        has_error = pdfium.FPDFText_HasUnicodeMapError
        unmapped = [text[at] for at in sample if text[at] == UNKNOWN or has_error(page, at) == 1]
        # Old TeX fonts have no map either, but their codes are those of ASCII.
        is_legible = 2 * sum(map(_PLAIN_SIGNS.__contains__, unmapped)) > len(unmapped)
        if len(unmapped) > max(_LEAST_UNMAPPED, _SOME * len(sample)) and not is_legible:
            return "garbled", 0
        if len(drawings.small) > max(_OUTLINES, len(text)) or (drawings.pictures and not sample):
            return "picture", 0
        areas = [_area(overlap(turned(box, UPRIGHT), self._box)) for box, _, _ in drawings.pictures]
        if (shown := min(sum(areas), whole)) <= _SOME * whole:
            return "", 0
        if sum([_is_invisible(page, at) for at in sample]) > _SOME * len(sample):
            return "scanned", 0
        flaw = "picture" if len(text) * _PICTURE_PER_CHARACTER < shown else ""
        top, height = self._box[1], self._box[3] - self._box[1]
        depths = [(-y - top) / height for y in characters.boxes(page, sample, 1)]
        if not any(_MARGIN < depth < 1 - _MARGIN for depth in depths):
            return flaw, 0  # All of its text is in the margins, as a stamp on a scan is.
        _, image, covered = drawings.pictures[areas.index(max(areas))]
        is_covered = max(areas) > _NEARLY_ALL * whole and covered > _NEARLY_ALL * drawings.texts
        length = pdfium.FPDFImageObj_GetImageDataRaw(image, None, c_size_t(0))
        return "scanned" if is_covered else flaw, length


def _is_invisible(page: Handle, index: int) -> bool:
    text, alpha = Handle(pdfium.FPDFText_GetTextObject(page, index)), c_int(1)
    pdfium.FPDFPageObj_GetFillColor(text, *[byref(c_int())] * 3, byref(alpha))
    return not alpha.value or pdfium.FPDFTextObj_GetTextRenderMode(text) == _INVISIBLE


def _area(box: Box | None) -> float:
    return (box[2] - box[0]) * (box[3] - box[1]) if box else 0
