"""What the layout steps pass on. Lengths are in points, and `y` grows down the page.

The numbers that steer layout stand at the top of the module that uses them. A length there is in
ems, that is in multiples of the size of the type, unless its name ends in `_PT`.
"""

from operator import attrgetter

TYPE_CHECKING = False  # These imports would cost each file as much as reading a page.
if TYPE_CHECKING:
    from collections.abc import Callable  # noqa: F401
    from typing import Any, TypeAlias  # noqa: F401

CELL_GAP = 0.8  # A wider gap in a line is no space: it may part two cells or columns.
SURE_GAP = 2  # A wider one surely does.
SAME_BASELINE, SAME_ROW = 0.1, 0.35  # How far baselines differ within a word, and a table's line.
LETTER_WIDTH, LETTER_MIDDLE = 0.5, 0.3  # A usual letter's width, and its middle above the baseline.
BY_HEIGHT, BY_LEFT, BY_ORDER = attrgetter("y"), attrgetter("left"), attrgetter("order")

# Marks inside a text. A page's own control characters are replaced before these are added.
RAISED, LOWERED, END = "\x01", "\x02", "\x03"
LINK, LINK_TEXT, LINK_END = "\x04", "\x05", "\x06"  # Around the link's number, and its words.
LINE_END_HYPHEN = "\x07"
STRUCK, STRUCK_END = "\x0e", "\x0f"
UNKNOWN = "\ufffd"  # A character that its font does not name.
TICKED, UNTICKED, TICK, CROSS = MARKS = "[x]", "[ ]", "✓", "✗"

Point = tuple[float, float]
Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""
Function: "TypeAlias" = "Callable[..., Any]"
Place: "TypeAlias" = "Callable[[Box], Box]"
"""Turns a box from the PDF's own space to that of an upright page."""
LettersOf: "TypeAlias" = "Callable[[Word], list[tuple[float, float, str]]]"
"""Gives the left edge, the right edge and the text of each letter of a word."""
Rule = tuple[float, float, float]
"""A drawn line: where it lies across its direction, and where it starts and ends along it."""
Part = tuple[str, int, str | list[list[str]]]
"""A block as the parent gets it: its kind, its level, and its text or its rows."""


class Style:
    """A typeface at a size. A document makes each only once, so they compare by identity."""

    def __init__(
        self, font: str, size: float, bold: bool = False, italic: bool = False, mono: bool = False
    ) -> None:
        self.font, self.size = font, size
        self.is_bold, self.is_italic, self.is_mono = bold, italic, mono


class Word:
    """A word and its place. `y` is the baseline, and `order` its place in the drawing order."""

    __slots__ = ("is_glued", "left", "link", "order", "right", "style", "text", "y")

    def __init__(
        self, text: str, left: float, right: float, y: float, style: Style, order: float
    ) -> None:
        self.text, self.style, self.order = text, style, order
        self.left, self.right, self.y = left, right, y
        self.link = 0  # The number of its link, from 1.
        self.is_glued = False  # Whether no space parts it from the word before.


class Line:
    """Words that follow each other on one baseline. `style` is that of most of them."""

    __slots__ = ("gaps", "is_aside", "is_uniform", "left", "right", "style", "words", "y")

    def __init__(self, words: list[Word]) -> None:
        first = before = main = words[0]
        style = first.style
        gaps: list[int] = []
        is_uniform = True
        wide = CELL_GAP * style.size
        for index, word in enumerate(words):
            if word.left - before.right > wide:
                gaps.append(index)
            if word.style is not style:
                is_uniform = False
            before = word
        if not is_uniform:
            letters: dict[Style, int] = {}
            for word in words:
                letters[word.style] = letters.get(word.style, 0) + len(word.text)
            style = max(letters, key=letters.__getitem__)
            main = next(word for word in words if word.style is style)
        self.words, self.style, self.y, self.is_uniform = words, style, main.y, is_uniform
        self.left, self.right = min(first.left, before.left), max(first.right, before.right)
        self.gaps = gaps  # The words that come after a gap too wide for a space.
        self.is_aside = False  # Whether it stands outside the text: sideways, aslant or running.

    @property
    def text(self) -> str:
        return " ".join([word.text for word in self.words])

    def parts(self) -> list[list[Word]]:
        """The words between the gaps."""
        starts = [0, *self.gaps, len(self.words)]
        return [self.words[starts[at] : starts[at + 1]] for at in range(len(starts) - 1)]


class Table:
    """Rows of equal length. `edges` are where its columns part."""

    def __init__(self, rows: list[list[str]], edges: list[float], words: list[Word]) -> None:
        self.rows, self.edges, self.words = rows, edges, words
        (left, right), heights = extent(words), [word.y for word in words]
        self.box = left, min(heights), right, max(heights)


class UprightPage:
    """What a page shows in one direction of reading, turned upright."""

    def __init__(self, words: list[Word], box: Box) -> None:
        self.words, self.box = words, box
        self.rules: list[Box] = []
        self.dots: list[Box] = []  # Small shapes, which may be bullets.
        self.asides: list[Word] = []  # Each is a whole line in another direction.


class Paragraph:
    """Lines that belong together.

    `kind` is `text`, `item`, `code` or `heading`. `level` is a heading's, or an item's depth.
    """

    __slots__ = ("kind", "level", "lines")

    def __init__(self, kind: str, lines: list[Line], level: int = 0) -> None:
        self.kind, self.lines, self.level = kind, lines, level

    @property
    def text(self) -> str:
        return " ".join([line.text for line in self.lines])


def extent(items: list[Word] | list[Line]) -> tuple[float, float]:
    """How far words or lines reach to the left, and to the right."""
    return min([item.left for item in items]), max([item.right for item in items])
