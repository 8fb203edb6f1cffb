"""Marks that a page draws and does not write: check boxes, ticks, and lines that strike words."""

from webstages.stages.convert.pdf import values
from webstages.stages.convert.pdf.source.annotations import words_between
from webstages.stages.convert.pdf.source.drawings import (
    THIN_PT,
    Drawings,
    Shape,
    box_around,
    overlap,
)
from webstages.stages.convert.pdf.tables.ruled import grids, merged_rules
from webstages.stages.convert.pdf.values import BY_HEIGHT, STRUCK, STRUCK_END, Box, Place, Word

_LOW, _HIGH = 0.15, 0.5  # How far above the baseline a line strikes.
_STRIKE_REACH_PT, _ROW_PT = 25, 8  # How far to look for the words under a line, and for shapes.
_THICKEST = 0.2  # A line that is thicker, and is no thin rule, is a background.
_OVERHANG = 1  # A line that runs on further past the words belongs to a table or a chart.
_MAX_SHAPES = 600  # A page with more small shapes is a chart or a map.
_MAX_PARTS = 4  # Of a tick: its two strokes, and the fill and border of a disc behind it.
_BULLET, _LARGEST_BOX = 0.55, 2.2  # The sizes between which a square or a circle is a check box.
_ALIKE = 0.8  # Two lengths are alike if the shorter has this share of the longer.
_OVERSHOOT = 1.6  # A tick may be so many times as large as its box.
_DARK, _LIGHT = 80, 225  # A fill is dark if no colour passes the one, and blank if all the other.
_ARM, _KNEE = (0.3, 0.8), (0.15, 0.55)  # How far down its box a tick starts, and along it turns.
_OFF_TICK, _OFF_CROSS = 0.45, 0.3  # The share of its box by which a point may miss the stroke.
_WRITTEN_TICKS = frozenset(f"xX×✓✔✗✘✕✖√●•■{values.UNKNOWN}")
_EMPTY, _MARKED, _FILLED, _COLOURED, _STRAY = range(5)


def strike_words(words: list[Word], lines: list[Box], letters_of: values.LettersOf) -> set[Box]:
    """Mark the letters that a line runs through, and return the lines that do."""
    by_height = sorted(words, key=BY_HEIGHT) if lines else []
    strikes: dict[Word, list[Box]] = {}
    at_height: dict[float, list[Word]] = {}  # The words that a line at each height would strike.
    for line in [line for line in lines if line[2] - line[0] > line[3] - line[1]]:
        left, y, right = line[0], (line[1] + line[3]) / 2, line[2]
        if y not in at_height:
            below = words_between(by_height, y, y + _STRIKE_REACH_PT)
            at_height[y] = [w for w in below if _LOW < (w.y - y) / w.style.size < _HIGH]
        if not (crossed := [w for w in at_height[y] if left < w.right and w.left < right]):
            continue
        start, end = values.extent(crossed)
        size = crossed[0].style.size
        is_thin = line[3] - line[1] <= max(THIN_PT, _THICKEST * size)
        if is_thin and max(start - left, right - end) < _OVERHANG * size:
            for word in crossed:
                strikes.setdefault(word, []).append(line)
    for word, found in strikes.items():
        word.text = "".join(
            STRUCK + text + STRUCK_END if any(o[0] < (a + b) / 2 < o[2] for o in found) else text
            for a, b, text in letters_of(word)
        ).replace(STRUCK_END + STRUCK, "")
    return {line for found in strikes.values() for line in found}


def check_boxes(words: list[Word], drawings: Drawings, place: Place) -> list[tuple[Box, str]]:
    """The place and state of each drawn box or tick. A letter that ticks a box leaves `words`.

    Shapes of one size are judged together, which tells boxes from bullets and a chart's legend.
    """
    if not 0 < len(drawings.small) + len(drawings.short_rules) <= _MAX_SHAPES:
        return []
    by_height = sorted(words, key=BY_HEIGHT)
    is_likely = any(_is_in_line(place(shape.box), by_height) for shape in drawings.small)
    shapes = [drawings.measured(shape, place) for shape in drawings.small] if is_likely else []
    for across, down in grids(*merged_rules(drawings.short_rules)):
        if len(across) == len(down) == 2:  # Its four sides are drawn one by one.
            shapes.append(Shape(place((down[0][0], across[0][0], down[1][0], across[1][0]))))
    rows: dict[int, list[Shape]] = {}  # A shape's neighbours, without a search through all.
    for shape in shapes:
        for row in range(int(shape.box[1] // _ROW_PT), int(shape.box[3] // _ROW_PT) + 1):
            rows.setdefault(row, []).append(shape)
    alike: dict[int, list[tuple[Shape, int, list[Word]]]] = {}
    done: set[Shape] = set()
    for frame in sorted(shapes, key=lambda shape: -_width(shape.box)):
        box = frame.box
        if frame in done or not (frame.is_frame and _is_square(box)):
            continue
        near = _touching(frame, rows)
        done.update(inner := [shape for shape in near if _holds(box, shape.box)])
        written = _words_on(box, _beside(box, by_height))
        is_cell = any(shape.is_frame and shape not in inner for shape in near)  # As for a digit.
        if not is_cell and all(word.text in _WRITTEN_TICKS for word in written):
            state = _MARKED if written else _state(frame, inner)
            state = state if _is_in_line(box, by_height) else _STRAY
            alike.setdefault(round(_width(box) / 2), []).append((frame, state, written))
    found = []
    for frames in alike.values():
        boxes = [box for box in frames if box[1] != _STRAY]
        states = {state for _, state, _ in boxes}
        is_square = any(frame.has_sides for frame, _, _ in boxes) and _FILLED not in states
        is_legend = _COLOURED in states or (_FILLED in states and _has_bars(words, drawings, place))
        is_chart = is_legend or len(boxes) < _ALIKE * len(frames)
        if (is_square or (_EMPTY in states and len(states) > 1)) and not is_chart:
            for frame, state, written in boxes:
                found.append((frame.box, values.UNTICKED if state == _EMPTY else values.TICKED))
                words[:] = [word for word in words if word not in written] if written else words
    boxed = {box for box, _ in found}
    groups = [_touching(shape, rows) for shape in shapes if shape.is_slanted]
    return found + _bare_ticks([g for g in groups if boxed.isdisjoint(s.box for s in g)], by_height)


def _touching(shape: Shape, rows: dict[int, list[Shape]]) -> list[Shape]:
    _, top, _, bottom = shape.box
    return [s for s in rows[int((top + bottom) / 2 // _ROW_PT)] if overlap(shape.box, s.box)]


def _bare_ticks(groups: list[list[Shape]], by_height: list[Word]) -> list[tuple[Box, str]]:
    """Ticks and crosses with no box. Crosses count only among ticks, as charts plot them too."""
    found = {}
    for group in [group for group in groups if len(group) <= _MAX_PARTS]:
        points = tuple([point for part in group if not part.is_frame for point in part.points])
        if points and _is_in_line(box := box_around(points), by_height):
            found[box] = _sign(points, box)
    return [mark for mark in found.items() if mark[1]] if values.TICK in found.values() else []


def _sign(points: tuple[values.Point, ...], box: Box) -> str:
    """A cross has its points on both diagonals. A tick has a short arm, a knee, and a long arm."""
    width, height = _width(box), box[3] - box[1] or 1
    shares = sorted([((x - box[0]) / width, (y - box[1]) / height) for x, y in points])
    has_four_arms = len({(x > 0.5, y > 0.5) for x, y in shares}) == 4 and _is_square(box)
    if has_four_arms and all(min(abs(x - y), abs(x + y - 1)) < _OFF_CROSS for x, y in shares):
        return values.CROSS
    if shares[0][1] < shares[-1][1]:  # The page is mirrored.
        shares = sorted([(1 - x, y) for x, y in shares])
    arm, knee = shares[0][1], max(shares, key=lambda point: point[1])[0]
    if not (_ARM[0] < arm < _ARM[1] and _KNEE[0] < knee < _KNEE[1]):
        return ""
    offs = [y - min(arm + (1 - arm) * x / knee, (1 - x) / (1 - knee)) for x, y in shares]
    return values.TICK if max(map(abs, offs)) < _OFF_TICK else ""


def _width(box: Box) -> float:
    return box[2] - box[0] or 1


def _is_square(box: Box) -> bool:
    return _ALIKE < (box[3] - box[1]) / _width(box) < 1 / _ALIKE


def _is_in_line(box: Box, by_height: list[Word]) -> bool:
    """Whether it stands on a line of words, and is about as large as their letters."""
    sizes = (_width(box) / word.style.size for word in _beside(box, by_height))
    return any(_BULLET < size < _LARGEST_BOX for size in sizes)


def _beside(box: Box, by_height: list[Word]) -> list[Word]:
    return words_between(by_height, (box[1] + box[3]) / 2, box[1] + _OVERSHOOT * (box[3] - box[1]))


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


def _has_bars(words: list[Word], drawings: Drawings, place: Place) -> bool:
    """Whether a dark area has no letters on it, so that a dark square may stand for it."""
    areas = drawings.areas[:_MAX_SHAPES]
    dark = [place(a.box) for a in areas if max(drawings.fill_of(a.path) or (255,)) <= _DARK]
    lettered = [word for word in words if word.text[0].isalpha()]
    return any(not _words_on(box, [w for w in lettered if box[1] < w.y < box[3]]) for box in dark)
