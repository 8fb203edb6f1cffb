"""The straight lines and small shapes that a page draws, in the PDF's own space.

A figure may be a whole page of another document, clipped to one picture. What lies outside
the clip is not seen, so it is left out.
"""

from ctypes import byref, c_float, c_int
from itertools import pairwise, repeat
from operator import sub

from webstages.stages.convert.pdf.source.library import Handle, pdfium
from webstages.stages.convert.pdf.values import Box, Place, Point

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_TEXT, _PATH, _IMAGE, _FORM = 1, 2, 3, 5
_LINE_TO, _CURVE_TO = 0, 1
_MAX_CALLS = 20_000  # A page with more is a map or a chart.
_MAX_DEPTH = 6
_MAX_PATHS, _MAX_CORNERS = 8, 12  # Of a clip. One with more corners is taken to hide nothing.
THIN_PT = 3.2  # A rule is no thicker, and no shorter.
_LEAST_DOT_PT, _DOT_PT = 1.5, 7  # The sizes between which a shape may be a bullet.
_LEAST_MARK_PT, _MARK_PT = 4, 24  # And those between which it may be a check box or a tick.
_DOT_ROUNDNESS = 0.7  # The least share that a bullet's short side has of its long one.
_SLACK = 0.16  # The share of a shape's size by which a point may miss its edge.
_WHITE = 250
_CLOSED_BOX_SEGMENTS = 5
_RECTANGLE_SEGMENTS = 7  # A filled path with no more is a background, and has no rules in it.
_Matrix = tuple[float, ...]
_EVERYWHERE: Box = (-1e9, -1e9, 1e9, 1e9)


class Shape:
    """A path, which is a square's outline until `Drawings.measured` says otherwise.

    A frame, square or round, has all its points at its edge. `has_sides` says that it is square.
    """

    fill: tuple[int, ...] | None = None
    is_frame = has_sides = is_stroked = True
    is_slanted = False
    points: tuple[Point, ...] = ()

    def __init__(self, box: Box, path: Handle | None = None, outer: tuple[_Matrix, ...] = ()):
        self.box, self.path, self.outer = box, path, outer


class Drawings:
    """What one page draws."""

    def __init__(self, page: Handle) -> None:
        self.rules: list[Box] = []  # Horizontal or vertical lines.
        self.sides: list[Box] = []  # Those of an outline, which never strike words.
        self.strokes: list[Box] = []  # Thick lines, and slanted ones laid flat. These only strike.
        self.short_rules: list[Box] = []  # Rules that may be one side of a check box.
        self.dots: list[Box] = []  # These may be bullets.
        self.small: list[Shape] = []  # These may be check boxes or ticks.
        self.areas: list[Shape] = []  # The larger shapes.
        self.pictures: list[tuple[Box, Handle, int]] = []  # With the number of texts under each.
        self.texts = 0
        self.unseen: set[int | None] = set()  # Text that is clipped away.
        self._clips: dict[int | None, Box] = {}  # Many shapes share each, so it is measured once.
        self._left = _MAX_CALLS
        self._buffer = (c_float * 6)()
        self._numbers = memoryview(self._buffer).cast("B").cast("f")
        self._bounds = self._numbers[:4]
        self._places = [byref(self._buffer, 4 * index) for index in range(4)]
        count = min(pdfium.FPDFPage_CountObjects(page), 5 * _MAX_CALLS)
        self._add(list(map(pdfium.FPDFPage_GetObject, repeat(page), range(count))), (), _EVERYWHERE)

    def count(self) -> int:
        """How many objects, and segments of paths, were looked at so far."""
        return self.texts + _MAX_CALLS - self._left

    def _add(self, shapes: list[Handle], outer: tuple[_Matrix, ...], window: Box) -> None:
        """Sort shapes by kind. `outer` and `window` are their forms' matrices and clip."""
        for shape, kind in zip(shapes, map(pdfium.FPDFPageObj_GetType, shapes), strict=True):
            self.texts += kind == _TEXT
            if (kind == _TEXT and not outer) or self._left <= 0:
                continue
            self._left -= 1
            pdfium.FPDFPageObj_GetBounds(shape, *self._places)
            box: Box | None = _moved([*self._bounds], outer)
            shown = window
            if box and (outer or kind == _FORM):
                if (clip := self._clip_of(shape)) is not _EVERYWHERE:
                    shown = overlap(window, _moved([*clip], outer)) or window
                box = overlap(box, shown)
            if kind == _FORM and len(outer) < _MAX_DEPTH:
                count = min(pdfium.FPDFFormObj_CountObjects(shape), self._left)
                inner = list(map(pdfium.FPDFFormObj_GetObject, repeat(shape), range(count)))
                self._add(inner, (self._matrix(shape), *outer), shown)
            elif box is None:
                self.unseen.add(shape.value)
            elif kind == _PATH:
                self._add_path(shape, box, outer)
            elif kind == _IMAGE:
                self.pictures.append((box, shape, self.texts))

    def _clip_of(self, shape: Handle) -> Box:
        """A box outside which nothing of the shape shows, in the space of its bounds."""
        clip, box = pdfium.FPDFPageObj_GetClipPath(shape), _EVERYWHERE
        for path in range(min(pdfium.FPDFClipPath_CountPaths(clip), _MAX_PATHS)):
            key = pdfium.FPDFClipPath_GetPathSegment(clip, path, 0).value
            if key not in self._clips:
                self._clips[key] = self._clip_box(clip, path)
            box = overlap(box, self._clips[key]) or box
        return box

    def _clip_box(self, clip: Handle, path: int) -> Box:
        count = pdfium.FPDFClipPath_CountPathSegments(clip, path)
        if not 3 < count <= _MAX_CORNERS:
            return _EVERYWHERE
        corners = map(pdfium.FPDFClipPath_GetPathSegment, repeat(clip), repeat(path), range(count))
        return box_around(tuple(map(self._point, corners)))

    def _add_path(self, path: Handle, box: Box, outer: tuple[_Matrix, ...]) -> None:
        short, long = box[3] - box[1], box[2] - box[0]
        if short > long:
            short, long = long, short
        if long > _MARK_PT:
            if short > THIN_PT:
                self.areas.append(Shape(box, path))
                self.strokes += [box] * (short < _DOT_PT)
        elif long > _LEAST_MARK_PT:
            if short > THIN_PT:
                self.small.append(Shape(box, path, outer))
            else:
                self.short_rules.append(box)
        if long < _DOT_PT:
            if short > max(_LEAST_DOT_PT, _DOT_ROUNDNESS * long):
                self.dots.append(box)
            elif long > THIN_PT:
                self.rules.append(box)
        elif short <= THIN_PT:
            self.rules.append(box)
        else:
            fill, stroke = c_int(), c_int()
            pdfium.FPDFPath_GetDrawMode(path, byref(fill), byref(stroke))
            count = pdfium.FPDFPath_CountSegments(path)
            if (stroke.value or count > _RECTANGLE_SEGMENTS) and count <= self._left:
                matrices = (self._matrix(path), *outer)
                if count != _CLOSED_BOX_SEGMENTS or not self._added_box(path, box, matrices):
                    self._add_outline(path, count, bool(stroke.value), matrices)

    def _added_box(self, path: Handle, bounds: Box, matrices: tuple[_Matrix, ...]) -> bool:
        """Add a rectangle's sides, from two corners only: a table may draw one for each cell."""
        self._left -= 2
        first, opposite = map(pdfium.FPDFPath_GetPathSegment, repeat(path), (0, 2))
        x0, y0, x1, y1 = box = _moved([*self._point(first), *self._point(opposite)], matrices)
        if min(x1 - x0, y1 - y0) <= THIN_PT or max(map(abs, map(sub, box, bounds))) > THIN_PT:
            return False
        self.sides += (x0, y0, x1, y0), (x1, y0, x1, y1), (x0, y1, x1, y1), (x0, y0, x0, y1)
        return True

    def _add_outline(
        self, path: Handle, count: int, is_stroked: bool, matrices: tuple[_Matrix, ...]
    ) -> None:
        """Add a path's sides as rules, unless a curve or a slant shows that it is a picture."""
        sides: list[Box] = []
        for (start, _), (end, kind) in pairwise(self._steps(path, count)):
            if kind == _LINE_TO:
                left, top, right, bottom = box = _moved([*start, *end], matrices)
                short, long = sorted((right - left, bottom - top))
                if short > THIN_PT:
                    if count == 2 and bottom - top < min(right - left, _MARK_PT):
                        self.strokes.append((left, (top + bottom) / 2, right, (top + bottom) / 2))
                    return
                if long > THIN_PT:
                    sides.append(box)
            elif kind == _CURVE_TO:
                return
        if is_stroked and len(sides) > 1 and all(side[3] - side[1] <= THIN_PT for side in sides):
            self.rules += sides
        elif is_stroked or min(self.fill_of(path) or (0,)) <= _WHITE:
            self.sides += sides

    def fill_of(self, path: Handle | None) -> tuple[int, ...] | None:
        """The red, green and blue that a path is filled with, if it is filled."""
        mode, *parts = [c_int() for _ in range(5)]
        pdfium.FPDFPath_GetDrawMode(path, byref(mode), byref(c_int()))
        pdfium.FPDFPageObj_GetFillColor(path, *map(byref, parts))
        return tuple([part.value for part in parts[:3]]) if mode.value and parts[3].value else None

    def measured(self, shape: Shape, place: Place) -> Shape:
        """The shape, with its outline and paint, in the space that `place` leads to."""
        count = max(min(pdfium.FPDFPath_CountSegments(shape.path), self._left), 1)
        matrices = (self._matrix(shape.path), *shape.outer)
        own, kinds = zip(*self._steps(shape.path, count), strict=True)
        shape.points = points = tuple([place(_moved([*at, *at], matrices))[:2] for at in own])
        left, top, right, bottom = shape.box = box_around(points)
        size = max(right - left, bottom - top)
        steps = [sorted((abs(a[0] - b[0]), abs(a[1] - b[1]))) for a, b in pairwise(points)]
        lines = [step for step, kind in zip(steps, kinds[1:], strict=True) if kind == _LINE_TO]
        sides = sum([short < _SLACK * size and 2 * long > size for short, long in lines])
        shape.has_sides, shape.is_slanted = sides > 2, any(s > _SLACK * size for s, _ in lines)
        depth = max([min(x - left, right - x, y - top, bottom - y) for x, y in points])
        is_round = _CURVE_TO in kinds and not shape.is_slanted
        shape.is_frame = (shape.has_sides or is_round) and depth < _SLACK * size
        pdfium.FPDFPath_GetDrawMode(shape.path, byref(c_int()), byref(stroke := c_int()))
        is_border = sides > 6  # It is filled between two squares.
        shape.fill = None if is_border else self.fill_of(shape.path)
        shape.is_stroked = is_border or stroke.value > 0
        return shape

    def _steps(self, path: Handle | None, count: int) -> "Iterator[tuple[Point, int]]":
        """A path's first points, and the kind of the step to each."""
        for segment in map(pdfium.FPDFPath_GetPathSegment, repeat(path), range(count)):
            self._left -= 1
            yield self._point(segment), pdfium.FPDFPathSegment_GetType(segment)

    def _point(self, segment: Handle) -> Point:
        pdfium.FPDFPathSegment_GetPoint(segment, self._places[0], self._places[1])
        return self._numbers[0], self._numbers[1]

    def _matrix(self, shape: Handle | None) -> _Matrix:
        pdfium.FPDFPageObj_GetMatrix(shape, self._buffer)
        return tuple(self._numbers)


def _moved(corners: list[float], matrices: tuple[_Matrix, ...]) -> Box:
    """The box between two corners, as it lies on the page."""
    x0, y0, x1, y1 = corners
    for a, b, c, d, e, f in matrices:
        x0, y0 = a * x0 + c * y0 + e, b * x0 + d * y0 + f
        x1, y1 = a * x1 + c * y1 + e, b * x1 + d * y1 + f
    if x0 > x1:
        x0, x1 = x1, x0
    return (x0, y0, x1, y1) if y0 <= y1 else (x0, y1, x1, y0)


def overlap(a: Box, b: Box) -> Box | None:
    """What two boxes share."""
    box = max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])
    return box if box[0] <= box[2] + 1 and box[1] <= box[3] + 1 else None


def box_around(points: tuple[Point, ...]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)
