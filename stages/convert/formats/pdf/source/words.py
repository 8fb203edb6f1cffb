"""A page's words. Only a word's two ends are measured, unless it may hold more than one thing."""

from ctypes import c_float
from itertools import accumulate, compress, repeat

from webstages.stages.convert.formats.pdf.source.characters import PDFIUM_HYPHEN, Ruler, page_text
from webstages.stages.convert.formats.pdf.source.fonts import Styles
from webstages.stages.convert.formats.pdf.source.library import Handle, pdfium
from webstages.stages.convert.formats.pdf.text.letters import cleaned, respelled
from webstages.stages.convert.formats.pdf.text.turning import UPRIGHT, Turn, turn_of, turned
from webstages.stages.convert.formats.pdf.values import LINE_END_HYPHEN, Style, Word

from webstages.stages.convert.formats.pdf.source.accents import NOTHING, with_accents

__all__ = ["PageWords"]


class PageWords:
    """`read` gives the words in drawing order, for each direction, turned upright."""

    def __init__(self, text_page: Handle, styles: Styles, ruler: Ruler) -> None:
        self._page, self._styles, self._ruler = text_page, styles, ruler
        self._matrix = (c_float * 6)()
        self._numbers = memoryview(self._matrix).cast("B").cast("f")
        self._known: dict[tuple[object, ...], tuple[Style, Turn]] = {}
        self._found: dict[Turn, list[Word]] = {UPRIGHT: []}

    def read(self, unseen: set[int | None]) -> dict[Turn, list[Word]]:
        """`unseen` are text objects to leave out."""
        page, upright = self._page, self._found[UPRIGHT]
        text = cleaned(page_text(page, is_indexed=True)).replace(PDFIUM_HYPHEN, LINE_END_HYPHEN)
        chunks = with_accents(text, page, self._ruler).split(" ")
        starts = list(compress(accumulate([len(c) + 1 for c in chunks], initial=0), chunks))
        chunks = list(filter(None, chunks))
        ends = [start + len(chunk) - 1 for start, chunk in zip(starts, chunks, strict=True)]
        measured = zip(
            chunks,
            starts,
            map(pdfium.FPDFText_GetTextObject, repeat(page), starts),
            map(pdfium.FPDFText_GetTextObject, repeat(page), ends),
            self._ruler.boxes(page, starts)[0::4],
            self._ruler.boxes(page, ends)[2::4],
            strict=True,
        )
        current: int | None = -1
        for chunk, start, first, last, left, right in measured:
            if first != current:
                if first in unseen:
                    continue
                current = first
                style, turn, y = setting = self._setting(first, start)
                # Wider letters than this may be spaced out into several columns.
                widest = 0.8 * style.size if turn is UPRIGHT else 0
            if first == last and 0 <= right - left < widest * (len(chunk) + 0.3):
                upright.append(Word(chunk, left, right, y, style, start))
            else:
                self._add_pieces(chunk, start, setting)
        for word in [word for word in upright if not word.text.isascii()]:
            word.text = respelled(word.text, word.style.font)
        return {turn: words for turn, words in self._found.items() if words}

    def _setting(self, text_object: int | None, index: int) -> tuple[Style, Turn, float]:
        """The style, direction and baseline of the text object that holds a character."""
        pdfium.FPDFText_GetMatrix(self._page, index, self._matrix)
        a, b, c, d, x, y = self._numbers
        font = pdfium.FPDFTextObj_GetFont(Handle(text_object))
        nominal = pdfium.FPDFText_GetFontSize(self._page, index)
        key = (font, nominal, a, b, c, d)
        if (known := self._known.get(key)) is None:
            size = abs(nominal * (a * d - b * c)) / ((a * a + b * b) ** 0.5 or 1)
            if size < 2:  # A font of pictures has a scale of its own, so its letters must tell.
                boxes = self._ruler.boxes(self._page, range(index, index + 8))
                size = max(size, *(round(1.2 * (boxes[n + 1] - boxes[n + 3])) for n in (0, 4, 8)))
            known = self._styles.of(font, size), turn_of(a * (nominal or 1), b * (nominal or 1))
            self._known[key] = known
        style, turn = known
        return style, turn, x * turn[1] - y * turn[0]

    def _add_pieces(self, chunk: str, start: int, setting: tuple[Style, Turn, float]) -> None:
        """Split where the type, the baseline or a gap says so."""
        numbers = self._ruler.boxes(self._page, range(start, start + len(chunk)))
        lefts, tops, rights, bottoms = numbers[0::4], numbers[1::4], numbers[2::4], numbers[3::4]
        style, turn, y = setting
        word: Word | None = None
        top, bottom = tops[0], bottoms[0]
        for at, letter in enumerate(chunk):
            if letter == NOTHING:
                continue
            left, right = lefts[at], rights[at]
            if tops[at] != top or bottoms[at] != bottom:
                top, bottom = tops[at], bottoms[at]
                text_object = pdfium.FPDFText_GetTextObject(self._page, start + at)
                before = turn
                style, turn, y = self._setting(text_object, start + at)
                word = word if turn == before else None
            if turn is not UPRIGHT:
                left, _, right, _ = turned((left, top, right, bottom), turn)
            if word and word.style is style and abs(word.y - y) < 0.1 * style.size:
                reach = 0.5 * style.size
                if left < word.right + reach and right > word.left - reach:
                    word.text += letter
                    if right > word.right:
                        word.right = right
                    elif left < word.left:
                        word.left = left
                    continue
            is_glued = word is not None
            word = Word(letter, left, right, y, style, start + at)
            word.is_glued = is_glued
            self._found.setdefault(turn, []).append(word)
