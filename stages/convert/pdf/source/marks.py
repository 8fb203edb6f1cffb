"""Marks that a page draws and does not write: check boxes, and lines that strike words."""

from bisect import bisect_left
from collections.abc import Callable

from webstages.stages.convert.pdf import values
from webstages.stages.convert.pdf.source.drawings import Drawings, Shape, overlap
from webstages.stages.convert.pdf.source.words import LettersOf
from webstages.stages.convert.pdf.tables.ruled import grids, merged_rules
from webstages.stages.convert.pdf.values import BY_HEIGHT, STRUCK, STRUCK_END, Box, Word

_STRIKE_LOW, _STRIKE_HIGH = 0.15, 0.5  # How far above the baseline a line strikes.
_STRIKE_REACH_PT = 15  # How far below a line its words are looked for.
_OVERHANG = 0.7  # A line that runs on further past the words belongs to a table or a chart.
_MAX_SHAPES = 600  # A page with more small shapes is a chart or a map.
_BULLET, _LARGEST_BOX = 0.55, 2.2  # The sizes between which a square or a circle is a check box.
_ALIKE = 0.8  # Two lengths are alike if the shorter has this share of the longer.
_OVERSHOOT = 1.6  # A tick may be so many times as large as its box.
_DARK, _LIGHT = 80, 225  # A fill is dark if no colour passes the one, and blank if all the other.
_WRITTEN_TICKS = frozenset(f"xX×✓✔✗✘✕✖√●•■{values.UNKNOWN}")
_EMPTY, _MARKED, _FILLED, _COLOURED = range(4)


def strike_words(words: list[Word], lines: list[Box], letters_of: LettersOf) -> list[Box]:
    """Mark the letters that a line runs through, and return the lines that strike nothing."""
    by_height = sorted(words, key=BY_HEIGHT) if lines else []
    heights = [word.y for word in by_height]
    strikes: dict[Word, list[Box]] = {}
    for line in [line for line in lines if line[2] - line[0] > line[3] - line[1]]:
        left, y, right = line[0], (line[1] + line[3]) / 2, line[2]
        below = by_height[bisect_left(heights, y) : bisect_left(heights, y + _STRIKE_REACH_PT)]
        below = [word for word in below if left < word.right and word.left < right]
        crossed = [w for w in below if _STRIKE_LOW < (w.y - y) / w.style.size < _STRIKE_HIGH]
        reaches = [
            (w.left - _OVERHANG * w.style.size, w.right + _OVERHANG * w.style.size) for w in crossed
        ]
        if any(start < left for start, _ in reaches) and any(right < end for _, end in reaches):
            for word in crossed:
                strikes.setdefault(word, []).append(line)
    for word, found in strikes.items():
        word.text = "".join(
            STRUCK + text + STRUCK_END if any(o[0] < (a + b) / 2 < o[2] for o in found) else text
            for a, b, text in letters_of(word)
        ).replace(STRUCK_END + STRUCK, "")
    used = {line for found in strikes.values() for line in found}
    return [line for line in lines if line not in used]


def check_boxes(
    words: list[Word], drawings: Drawings, place: Callable[[Box], Box]
) -> list[tuple[Box, str]]:
    """The place and state of each drawn check box. A letter that ticks one leaves `words`.

    Shapes of one size are judged together, which tells boxes from bullets and a chart's legend.
    """
    if not 0 < len(drawings.small) + len(drawings.short_rules) <= _MAX_SHAPES:
        return []
    by_height = sorted(words, key=BY_HEIGHT)
    shapes = [drawings.measured(shape, place) for shape in drawings.small]
    for across, down in grids(*merged_rules(drawings.short_rules)):
        if len(across) == len(down) == 2:  # Its four sides are drawn one by one.
            shapes.append(Shape(place((down[0][0], across[0][0], down[1][0], across[1][0]))))
    frames = sorted([shape for shape in shapes if shape.is_frame], key=lambda s: -_width(s.box))
    alike: dict[int, list[tuple[Shape, int, list[Word]]]] = {}
    done: set[Shape] = set()
    for frame in (frame for frame in frames if frame not in done):
        done.update(inner := [shape for shape in shapes if _holds(frame.box, shape.box)])
        _, top, _, bottom = box = frame.box
        start, end = (
            bisect_left(by_height, top + n * (bottom - top), key=BY_HEIGHT)
            for n in (0.5, _OVERSHOOT)
        )
        sizes = [_width(box) / word.style.size for word in by_height[start:end]]
        written = _words_on(box, by_height[start:end])
        # Boxes that touch are the cells for a number's digits.
        if _ALIKE < (bottom - top) / _width(box) < 1 / _ALIKE and not any(
            overlap(box, other.box) for other in frames if other not in inner
        ):
            is_beside_text = any(_BULLET < size < _LARGEST_BOX for size in sizes)
            state = (_MARKED if written else _state(frame, inner)) if is_beside_text else _COLOURED
            if all(word.text in _WRITTEN_TICKS for word in written):
                alike.setdefault(round(_width(box) / 2), []).append((frame, state, written))
    found = []
    for boxes in alike.values():
        states = {state for _, state, _ in boxes}
        is_square = any(frame.has_sides for frame, _, _ in boxes) and _FILLED not in states
        is_legend = _COLOURED in states or (_FILLED in states and _has_bars(words, drawings, place))
        if (is_square or (_EMPTY in states and len(states) > 1)) and not is_legend:
            for frame, state, written in boxes:
                found.append((frame.box, values.UNTICKED if state == _EMPTY else values.TICKED))
                words[:] = [word for word in words if word not in written] if written else words
    return found


def _width(box: Box) -> float:
    return box[2] - box[0] or 1


def _holds(outer: Box, inner: Box) -> bool:
    x, y = (inner[0] + inner[2]) / 2, (inner[1] + inner[3]) / 2
    return bool(overlap(outer, (x, y, x, y))) and _width(inner) < _OVERSHOOT * _width(outer)


def _words_on(box: Box, words: list[Word]) -> list[Word]:
    return [word for word in words if word.left + 1 < box[2] and box[0] < word.right - 1]


def _state(frame: Shape, inner: list[Shape]) -> int:
    """What a box shows. Its fill and its border are often two shapes of one size."""
    layers = [s for s in inner if s.is_frame and _width(s.box) > _ALIKE * _width(frame.box)]
    marks = [shape for shape in inner if shape not in layers]
    fill = next((shape.fill for shape in reversed(layers) if shape.fill), (255,))
    if any(shape.is_slanted and shape.is_stroked for shape in inner):
        return _MARKED
    if min(fill) < _LIGHT:
        return _FILLED if max(fill) <= _DARK and not marks else _COLOURED
    if any(mark.is_stroked or min(mark.fill or (255,)) < _LIGHT for mark in marks):
        return _MARKED
    return _EMPTY if len(layers) > 1 or frame.is_stroked else _COLOURED


def _has_bars(words: list[Word], drawings: Drawings, place: Callable[[Box], Box]) -> bool:
    """Whether a dark area has no letters on it, so that a dark square may stand for it."""
    areas = drawings.areas[:_MAX_SHAPES]
    dark = [
        place(area.box) for area in areas if max(drawings.fill_of(area.path) or (255,)) <= _DARK
    ]
    lettered = [word for word in words if word.text[0].isalpha()]
    return any(not _words_on(box, [w for w in lettered if box[1] < w.y < box[3]]) for box in dark)
