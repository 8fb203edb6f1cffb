"""The straight lines and small shapes that a page draws, in the PDF's own space.

A figure may be a whole page of another document, clipped to one picture. What lies outside
the clip is not seen, so it is left out.
"""

from ctypes import byref, c_float, c_int
from itertools import repeat

from webstages.stages.convert.pdf.source.library import Handle, pdfium
from webstages.stages.convert.pdf.values import Box

_TEXT, _PATH, _FORM = 1, 2, 5
_LINE_TO = 0
_MAX_CALLS = 20_000  # A page with more is a map or a chart.
_MAX_DEPTH = 6
_THIN = 3.2
_DOT = 7
_Matrix = tuple[float, ...]
EVERYWHERE: Box = (-1e9, -1e9, 1e9, 1e9)
_MAX_PATHS = 8
_MAX_CORNERS = 12


class Drawings:
    """What one page draws.

    `rules` are horizontal or vertical lines, `dots` may be bullets, and `unseen` is clipped text.
    """

    def __init__(self, page: Handle) -> None:
        self.rules: list[Box] = []
        self.dots: list[Box] = []
        self.unseen: set[int | None] = set()
        self._clips = Clips()
        self._left = _MAX_CALLS
        self._buffer = (c_float * 6)()
        self._numbers = memoryview(self._buffer).cast("B").cast("f")
        self._bounds = self._numbers[:4]
        self._places = [byref(self._buffer, 4 * index) for index in range(4)]
        count = min(pdfium.FPDFPage_CountObjects(page), 5 * _MAX_CALLS)
        self._add(list(map(pdfium.FPDFPage_GetObject, repeat(page), range(count))), (), EVERYWHERE)

    def _add(self, shapes: list[Handle], outer: tuple[_Matrix, ...], window: Box) -> None:
        """Sort shapes by kind. `outer` and `window` are their forms' matrices and clip."""
        for shape, kind in zip(shapes, map(pdfium.FPDFPageObj_GetType, shapes), strict=True):
            if (kind == _TEXT and not outer) or self._left <= 0:
                continue
            self._left -= 1
            pdfium.FPDFPageObj_GetBounds(shape, *self._places)
            box: Box | None = _moved([*self._bounds], outer)
            shown = window
            if box and (outer or kind == _FORM):
                if (clip := self._clips.around(shape)) is not EVERYWHERE:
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

    def _add_path(self, path: Handle, box: Box, outer: tuple[_Matrix, ...]) -> None:
        short, long = box[3] - box[1], box[2] - box[0]
        if short > long:
            short, long = long, short
        if long < _DOT:
            if short > max(1.5, 0.7 * long):
                self.dots.append(box)
            elif long > 3:
                self.rules.append(box)
        elif short <= _THIN:
            self.rules.append(box)
        else:
            fill, stroke = c_int(), c_int()
            pdfium.FPDFPath_GetDrawMode(path, byref(fill), byref(stroke))
            count = pdfium.FPDFPath_CountSegments(path)
            if (stroke.value or count > 7) and count <= self._left:
                self._add_outline(path, count, bool(stroke.value), (self._matrix(path), *outer))

    def _add_outline(
        self, path: Handle, count: int, is_stroked: bool, matrices: tuple[_Matrix, ...]
    ) -> None:
        """Add a path's sides as rules, unless a curve or a slant shows that it is a picture."""
        sides: list[Box] = []
        x = y = 0.0
        for segment in map(pdfium.FPDFPath_GetPathSegment, repeat(path), range(count)):
            self._left -= 1
            pdfium.FPDFPathSegment_GetPoint(segment, self._places[0], self._places[1])
            kind = pdfium.FPDFPathSegment_GetType(segment)
            if kind == _LINE_TO:
                box = _moved([x, y, *self._numbers[:2]], matrices)
                short, long = sorted((box[2] - box[0], box[3] - box[1]))
                if short > _THIN:
                    return
                if long > _THIN:
                    sides.append(box)
            elif kind == 1:
                return
            x, y = self._numbers[:2]
        if is_stroked or not self._is_white(path):
            self.rules += sides

    def _is_white(self, path: Handle) -> bool:
        parts = [c_int() for _ in range(4)]
        pdfium.FPDFPageObj_GetFillColor(path, *map(byref, parts))
        return all(part.value > 250 for part in parts[:3])

    def _matrix(self, shape: Handle) -> _Matrix:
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


class Clips:
    """The clipping paths of one page. Many shapes share each, so it is measured once."""

    def __init__(self) -> None:
        self._known: dict[int | None, Box] = {}

    def around(self, shape: Handle) -> Box:
        """A box outside which nothing of the shape shows, in the space of its bounds."""
        clip, box = pdfium.FPDFPageObj_GetClipPath(shape), EVERYWHERE
        for path in range(min(pdfium.FPDFClipPath_CountPaths(clip), _MAX_PATHS)):
            key = pdfium.FPDFClipPath_GetPathSegment(clip, path, 0).value
            if key not in self._known:
                self._known[key] = _bounds(clip, path)
            box = overlap(box, self._known[key]) or box
        return box


def _bounds(clip: Handle, path: int) -> Box:
    count = pdfium.FPDFClipPath_CountPathSegments(clip, path)
    if not 3 < count <= _MAX_CORNERS:
        return EVERYWHERE
    x, y, xs, ys = c_float(), c_float(), [], []
    for index in range(count):
        corner = pdfium.FPDFClipPath_GetPathSegment(clip, path, index)
        pdfium.FPDFPathSegment_GetPoint(corner, byref(x), byref(y))
        xs.append(x.value)
        ys.append(y.value)
    return min(xs), min(ys), max(xs), max(ys)
