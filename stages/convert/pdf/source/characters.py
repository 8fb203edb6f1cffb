"""A page's characters: their text, cleaned and with accents in place, and their boxes.

PDFium is called in bulk, as a page has thousands.
"""

from codecs import utf_16_le_decode
from ctypes import byref, c_float
from itertools import repeat
from operator import sub

from webstages.stages.convert.pdf.source.library import Handle, buffer_for, pdfium
from webstages.stages.convert.pdf.values import UNKNOWN

PDFIUM_HYPHEN = "\ufffe"  # How it gives a hyphen at a line's end.
_BATCH = 256
_BUFFER = (c_float * (4 * _BATCH))()  # The child has one thread, so one buffer serves all calls.
_PLACES = [byref(_BUFFER, 16 * index) for index in range(_BATCH)]
_NUMBERS = memoryview(_BUFFER).cast("B").cast("f")
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_ACCENTS = dict(zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", _COMBINING, strict=True))
_SPACES = "\r\n\t\xa0\u2002\u2003\u2004\u2005\u2007\u2008\u3000"
# A glyph that its font does not name comes as a control character. It may be a minus sign, so it
# must leave a trace.
_CONTROLS = [chr(code) for code in (*range(32), *range(127, 160)) if chr(code) not in _SPACES]
_NEAR, _FAR = 3, 150  # How many characters from its letter an accent may be given.
_LEAST_HYPHEN_PT = 0.5
_MAX_ACCENTS_A_PAGE = 500
PLACEHOLDER = "\u200b"  # It holds an index, and is dropped when the text is written.


def page_text(text_page: Handle) -> str:
    """The page's text, with each character at the index that PDFium has for it."""
    count = max(pdfium.FPDFText_CountChars(text_page), 0)
    buffer = buffer_for(4 * count + 4)
    written = pdfium.FPDFText_GetText(text_page, 0, count, buffer) if count else 0
    text = utf_16_le_decode(memoryview(buffer)[: 2 * max(written - 1, 0)], "surrogatepass", True)[0]
    if len(text) == written - 1 == count:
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


def with_hyphens(text: str, text_page: Handle) -> str:
    """The text with a hyphen for each soft one that is drawn. Many fonts name their hyphen so."""
    if "\xad" not in text:
        return text
    letters, places = list(text), [at for at, letter in enumerate(text) if letter == "\xad"]
    widths = map(sub, boxes(text_page, places, 2), boxes(text_page, places, 0))
    for at, width in zip(places, widths, strict=True):
        letters[at] = "-" if width > _LEAST_HYPHEN_PT else "\xad"
    return "".join(letters)


def boxes(text_page: Handle, indexes: list[int] | range, side: int | None = None) -> list[float]:
    """Left, top, right and bottom of each character, in one flat list, with `y` growing upwards.

    With `side`, from 0 to 3, it has only that one of the four.
    """
    numbers: list[float] = []
    for start in range(0, len(indexes), _BATCH):
        batch = indexes[start : start + _BATCH]
        sum(map(pdfium.FPDFText_GetLooseCharBox, repeat(text_page), batch, _PLACES))
        numbers += _NUMBERS[side : 4 * len(batch) : 1 if side is None else 4].tolist()
    return numbers


def cleaned(text: str) -> str:
    """The text at the same length, with one kind of space and no control characters."""
    for space in _SPACES:
        text = text.replace(space, " ")
    if not text.isprintable():
        for control in filter(text.__contains__, _CONTROLS):
            text = text.replace(control, UNKNOWN)
    return text


def with_accents(text: str, text_page: Handle) -> str:
    """The text at the same length, with each accent on the letter that it is drawn over.

    TeX draws an accent and its letter apart, and PDFium may give the accent at the line's end.
    """
    found = set(filter(text.__contains__, _ACCENTS))
    if not found:
        return text
    from unicodedata import normalize

    letters = list(text)
    for at in [at for at, letter in enumerate(text) if letter in found][:_MAX_ACCENTS_A_PAGE]:
        left, top, right, bottom = boxes(text_page, [at])
        x, y = (left + right) / 2, (top + bottom) / 2
        is_displaced = text[at + 1 : at + 2] in " " or text[at + 1] in _ACCENTS
        for reach in (_NEAR, _FAR) if is_displaced else (_NEAR,):
            near = range(max(at - reach, 0), min(at + reach, len(text)))
            places = zip(near, *[iter(boxes(text_page, near))] * 4, strict=True)
            around = (n for n, x0, y1, x1, y0 in places if x0 < x < x1 and y0 < y < y1 + 2)
            if (under := next((n for n in around if text[n].isalpha() and n != at), -1)) < 0:
                continue
            both = normalize("NFC", letters[under].replace("ı", "i") + _ACCENTS[text[at]])
            if len(both) == 1:
                is_beside = abs(under - at) == 1 or not is_displaced
                letters[under], letters[at] = both, PLACEHOLDER if is_beside else " "
                break
    return "".join(letters)
