"""A page's characters, and where each is. Calls are made in bulk, as there are thousands."""

from __future__ import annotations

from codecs import utf_16_le_decode
from itertools import repeat

from webstages.stages.convert.pdf.source.c_types import byref, c_float
from webstages.stages.convert.pdf.source.library import Handle, buffer_for, pdfium

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


PDFIUM_HYPHEN = "\ufffe"  # How it gives a hyphen at a line's end.
_BATCH = 256


def page_text(text_page: Handle, is_indexed: bool = False) -> str:
    """If `is_indexed`, each character is at the index by which PDFium knows it."""
    count = max(pdfium.FPDFText_CountChars(text_page), 0)
    buffer = buffer_for(4 * count + 4)
    written = pdfium.FPDFText_GetText(text_page, 0, count, buffer) if count else 0
    text = utf_16_le_decode(memoryview(buffer)[: 2 * max(written - 1, 0)], "surrogatepass", True)[0]
    if not is_indexed or len(text) == written - 1 == count:
        return text
    codes = map(pdfium.FPDFText_GetUnicode, repeat(text_page), range(count))
    return "".join(
        [
            PDFIUM_HYPHEN
            if code == 2 and pdfium.FPDFText_IsHyphen(text_page, index) == 1
            else chr(code if 0 <= code <= 0x10FFFF else 0)
            for index, code in enumerate(codes)
        ]
    )


class Ruler:
    """Measures characters, through one buffer."""

    def __init__(self) -> None:
        buffer = (c_float * (4 * _BATCH))()
        self._places = [byref(buffer, 16 * index) for index in range(_BATCH)]
        self._numbers = memoryview(buffer).cast("B").cast("f")

    def boxes(self, text_page: Handle, indexes: Sequence[int]) -> list[float]:
        """Left, top, right and bottom for each, in one flat list, with `y` growing upwards."""
        return self.sides(text_page, indexes, 0, 1)

    def sides(
        self, text_page: Handle, indexes: Sequence[int], side: int, step: int = 4
    ) -> list[float]:
        """One of those four for each."""
        numbers: list[float] = []
        for start in range(0, len(indexes), _BATCH):
            batch = indexes[start : start + _BATCH]
            sum(map(pdfium.FPDFText_GetLooseCharBox, repeat(text_page), batch, self._places))
            numbers += self._numbers[side : 4 * len(batch) : step].tolist()
        return numbers
