"""Text runs in any direction. Each direction is turned upright and read on its own."""

from operator import itemgetter

from webstages.stages.convert.pdf.text.lines import lines_of
from webstages.stages.convert.pdf.values import LETTER_MIDDLE, Box, Place, UprightPage, Word

Direction = tuple[float, float]
"""The cosine and sine of the direction of reading."""
UPRIGHT: Direction = (1, 0)
_RIGHT_ANGLES: tuple[Direction, ...] = (UPRIGHT, (0, 1), (-1, 0), (0, -1))
_FEW_WORDS = 80
_NEARLY_SQUARE = 0.99  # The cosine of the largest tilt that is passed over.


def direction_of(x: float, y: float) -> Direction:
    """The direction of a vector. One that is nearly square, as in a scan, counts as square."""
    length = (x * x + y * y) ** 0.5
    for turn in _RIGHT_ANGLES:
        if x * turn[0] + y * turn[1] >= _NEARLY_SQUARE * length:
            return turn
    return round(x / length, 2), round(y / length, 2)


def turned(box: Box, turn: Direction) -> Box:
    """From the PDF's own space, where `y` grows upwards, to upright. The same turn leads back."""
    x0, y0, x1, y1 = box
    if turn is UPRIGHT and x0 <= x1:
        return (x0, -y1, x1, -y0) if y0 <= y1 else (x0, -y0, x1, -y1)
    cos, sin = turn
    xs = x0 * cos + y0 * sin, x0 * cos + y1 * sin, x1 * cos + y0 * sin, x1 * cos + y1 * sin
    ys = x0 * sin - y0 * cos, x0 * sin - y1 * cos, x1 * sin - y0 * cos, x1 * sin - y1 * cos
    return min(xs), min(ys), max(xs), max(ys)


def placing(turn: Direction, is_mirrored: bool) -> Place:
    def mirrored(box: Box) -> Box:
        left, top, right, bottom = turned(box, turn)
        return -right, top, -left, bottom

    return mirrored if is_mirrored else lambda box: turned(box, turn)


def main_direction(words: dict[Direction, list[Word]]) -> Direction:
    """The direction of most of the words, of those that run along an edge of the page."""
    return max(words, key=lambda turn: (turn in _RIGHT_ANGLES, len(words[turn])), default=UPRIGHT)


def upright_pages(
    words: dict[Direction, list[Word]], page: Box, main: Direction, is_mirrored: bool
) -> dict[Direction, UprightPage]:
    """A page for each direction that has many words. A few, such as a stamp, become asides.

    An aside stands at its lower end, which is where a turned title meets its column.
    """
    uprights = {main: UprightPage(words.get(main, []), turned(page, main))}
    for turn, others in words.items():
        if turn != main and turn in _RIGHT_ANGLES and len(others) > _FEW_WORDS:
            uprights[turn] = UprightPage(others, turned(page, turn))
        elif turn != main:
            for part in (part for line in lines_of(others) for part in line.parts()):
                first = part[0]
                y = first.y - LETTER_MIDDLE * first.style.size
                ends = [turned((x, y, x, y), turn) for x in (first.left, part[-1].right)]
                x, y, _, _ = max(map(placing(main, is_mirrored), ends), key=itemgetter(1))
                text = " ".join([word.text for word in part])
                uprights[main].asides.append(Word(text, x - 1, x + 1, y, first.style, first.order))
    return uprights
