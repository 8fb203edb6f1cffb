"""A page's words. Only a word's two ends are measured, unless it may hold more than one thing."""

from ctypes import byref, c_float, c_void_p
from itertools import accumulate, compress, repeat
from operator import sub

from webstages.stages.convert.pdf.source.characters import (
    PDFIUM_HYPHEN,
    PLACEHOLDER,
    CharacterBoxes,
    cleaned,
    has_misnamed_signs,
    page_text,
    with_accents,
    with_true_signs,
)
from webstages.stages.convert.pdf.source.directions import UPRIGHT, Direction, direction_of, turned
from webstages.stages.convert.pdf.source.fonts import Styles
from webstages.stages.convert.pdf.source.library import Handle, pdfium
from webstages.stages.convert.pdf.values import LINE_END_HYPHEN, Style, Word


class PageWords:
    """Reads one page's words."""

    def __init__(self, text_page: Handle, styles: Styles, measure: CharacterBoxes) -> None:
        self._page: Handle = c_void_p.from_param(text_page.value)  # type: ignore[assignment]
        self._styles, self._measure = styles, measure
        matrix = (c_float * 6)()
        self._matrix, self._numbers = byref(matrix), memoryview(matrix).cast("B").cast("f")
        self._known: dict[tuple[object, ...], tuple[Style, Direction]] = {}
        self._found: dict[Direction, list[Word]] = {UPRIGHT: []}

    def read(self, unseen: set[int | None]) -> dict[Direction, list[Word]]:
        """The words of each direction, upright and in drawing order, less the `unseen` ones."""
        page, upright = self._page, self._found[UPRIGHT]
        text = cleaned(page_text(page, is_indexed=True))
        text = with_accents(text, page, self._measure)
        chunks, starts, ends = _chunks(text)
        objects = list(map(pdfium.FPDFText_GetTextObject, repeat(page), starts))
        lefts, rights = self._measure.sides(page, starts, 0), self._measure.sides(page, ends, 2)
        current: int | None = -1
        for chunk, start, first, following, left, right in zip(
            chunks, starts, objects, [*objects[1:], -1], lefts, rights, strict=False
        ):
            if first != current:
                if first in unseen:
                    continue
                current = first
                style, turn, y = placement = self._placement(first, start)
                # Wider letters than this may be spaced out into several columns.
                widest = 0.8 * style.size if turn is UPRIGHT else 0
            if 0.0 <= right - left < widest * (len(chunk) + 0.3) and (
                first == following
                or first == pdfium.FPDFText_GetTextObject(page, start + len(chunk) - 1)
            ):
                upright.append(Word(chunk, left, right, y, style, start))
            else:
                self._add_pieces(chunk, start, placement)
        if any(has_misnamed_signs(style.font) for style, _ in self._known.values()):
            for word in [word for word in upright if not word.text.isascii()]:
                word.text = with_true_signs(word.text, word.style.font)
        return {turn: words for turn, words in self._found.items() if words}

    def _placement(self, text_object: int | None, index: int) -> tuple[Style, Direction, float]:
        """The style, direction and baseline of the text object that holds a character."""
        pdfium.FPDFText_GetMatrix(self._page, index, self._matrix)
        a, b, c, d, x, y = self._numbers.tolist()
        font = pdfium.FPDFTextObj_GetFont(c_void_p.from_param(text_object))
        nominal = pdfium.FPDFText_GetFontSize(self._page, index)
        key = (font, nominal, a, b, c, d)
        if (known := self._known.get(key)) is None:
            size = abs(nominal * (a * d - b * c)) / ((a * a + b * b) ** 0.5 or 1)
            if size < 2:  # A font of pictures has a scale of its own, so its letters must tell.
                boxes = self._measure.boxes(self._page, range(index, index + 8))
                size = max(size, *(round(1.2 * (boxes[n + 1] - boxes[n + 3])) for n in (0, 4, 8)))
            known = (
                self._styles.of(font, size),
                direction_of(a * (nominal or 1), b * (nominal or 1)),
            )
            self._known[key] = known
        style, turn = known
        return style, turn, x * turn[1] - y * turn[0]

    def _add_pieces(
        self, chunk: str, start: int, placement: tuple[Style, Direction, float]
    ) -> None:
        """Add a chunk as several words, split at a gap or a change of type or baseline."""
        numbers = self._measure.boxes(self._page, range(start, start + len(chunk)))
        lefts, tops, rights, bottoms = numbers[0::4], numbers[1::4], numbers[2::4], numbers[3::4]
        style, turn, y = placement
        is_on_one_line = tops.count(tops[0]) == bottoms.count(bottoms[0]) == len(chunk)
        is_plain = is_on_one_line and turn is UPRIGHT and lefts == sorted(lefts)
        if is_plain and max(map(sub, lefts[1:], rights), default=0) < 0.5 * style.size:
            self._found[turn].append(Word(chunk, lefts[0], rights[-1], y, style, start))
            return
        word: Word | None = None
        top, bottom = tops[0], bottoms[0]
        for at, letter in enumerate(chunk):
            if letter == PLACEHOLDER:
                continue
            left, right = lefts[at], rights[at]
            if tops[at] != top or bottoms[at] != bottom:
                top, bottom = tops[at], bottoms[at]
                text_object = pdfium.FPDFText_GetTextObject(self._page, start + at)
                before = turn
                style, turn, y = self._placement(text_object, start + at)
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


def _chunks(text: str) -> tuple[list[str], list[int], list[int]]:
    """What lies between spaces and line ends, with the index of its first and last character."""
    chunks: list[str] = []
    steps = [0]
    for part in text.replace(PDFIUM_HYPHEN, LINE_END_HYPHEN + "\n").split("\n"):
        chunks += (split := part.split(" "))
        steps += [len(chunk) + 1 for chunk in split]
        steps[-1] -= 1  # No space follows the hyphen.
    starts = list(compress(accumulate(steps), chunks))
    chunks = list(filter(None, chunks))
    return (
        chunks,
        starts,
        [start + len(chunk) - 1 for start, chunk in zip(starts, chunks, strict=True)],
    )
