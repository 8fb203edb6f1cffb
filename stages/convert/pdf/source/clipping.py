"""A figure may be a whole page of another document, clipped to one picture. The rest is unseen."""

from webstages.stages.convert.pdf.source.c_types import byref, c_float
from webstages.stages.convert.pdf.source.library import Handle, pdfium
from webstages.stages.convert.pdf.values import Box

EVERYWHERE: Box = (-1e9, -1e9, 1e9, 1e9)
_MAX_PATHS = 8
_MAX_CORNERS = 12


def overlap(a: Box, b: Box) -> Box | None:
    """What two boxes share."""
    box = max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])
    return box if box[0] <= box[2] + 1 and box[1] <= box[3] + 1 else None


class Clips:
    """Those of one page. Many shapes share each."""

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
