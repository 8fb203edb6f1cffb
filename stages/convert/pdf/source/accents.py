"""TeX draws an accent and its letter apart. PDFium may give the accent at the line's end."""

from webstages.stages.convert.pdf.source.characters import Ruler
from webstages.stages.convert.pdf.source.library import Handle
from webstages.stages.convert.pdf.text.letters import ACCENTS, accented

_NEAR, _FAR = 3, 150
_MAX_A_PAGE = 500
NOTHING = "\u200b"  # It holds an index, and is dropped when the text is written.


def with_accents(text: str, text_page: Handle, ruler: Ruler) -> str:
    """The text at the same length, with each accent on the letter that it is drawn over."""
    found = set(filter(text.__contains__, ACCENTS))
    if not found:
        return text
    letters = list(text)
    for at in [at for at, letter in enumerate(text) if letter in found][:_MAX_A_PAGE]:
        left, top, right, bottom = ruler.boxes(text_page, [at])
        x, y = (left + right) / 2, (top + bottom) / 2
        is_astray = text[at + 1 : at + 2] in " " or text[at + 1] in ACCENTS
        for reach in (_NEAR, _FAR) if is_astray else (_NEAR,):
            near = range(max(at - reach, 0), min(at + reach, len(text)))
            boxes = ruler.boxes(text_page, near)
            under = [
                index
                for index, x0, y1, x1, y0 in zip(
                    near, *(boxes[n::4] for n in range(4)), strict=True
                )
                if x0 < x < x1 and y0 < y < y1 + 2 and text[index].isalpha() and index != at
            ]
            if under and (both := accented(letters[under[0]], text[at])):
                is_beside = abs(under[0] - at) == 1 or not is_astray
                letters[under[0]], letters[at] = both, NOTHING if is_beside else " "
                break
    return "".join(letters)
