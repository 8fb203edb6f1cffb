"""The order of drawing is nearly always the order of reading. Here is the exception: columns of
prose that were drawn across the page, line by line."""

from webstages.stages.convert.pdf.values import Line

_MIN_LINES = 5
_PROSE_WORDS = 4


def in_reading_order(lines: list[Line], columns: int = 4) -> list[Line]:
    """Each stretch between lines that cross the gutter is read down one side, then the other."""
    gutter = _gutter(lines) if columns > 1 else None
    if gutter is None:
        return lines
    ordered: list[Line] = []
    left: list[Line] = []
    right: list[Line] = []
    for line in lines:
        if line.right <= gutter or line.left >= gutter:
            (left if line.right <= gutter else right).append(line)
        elif cut := _cut(line, gutter):
            left.append(Line(line.words[:cut]))
            right.append(Line(line.words[cut:]))
        else:
            ordered += [*left, *in_reading_order(right, columns - 1), line]
            left, right = [], []
    return [*ordered, *left, *in_reading_order(right, columns - 1)]


def _cut(line: Line, gutter: float) -> int:
    words = line.words
    return next((at for at in line.gaps if words[at - 1].right <= gutter <= words[at].left), 0)


def _gutter(lines: list[Line]) -> float | None:
    """Where the drawing keeps stepping right, from one full line of prose to another."""
    steps: dict[int, list[tuple[float, float, float]]] = {}
    before = None
    for line in lines:
        for part in line.parts() if line.gaps else (line.words,):
            if (
                before
                and part[0].left - before[-1].right > 0.8 * line.style.size
                and abs(part[0].y - before[0].y) < 2 * line.style.size
                and min(len(part), len(before)) >= _PROSE_WORDS
            ):
                widths = before[-1].right - before[0].left, part[-1].right - part[0].left
                steps.setdefault(round(part[0].left / 3), []).append((*widths, before[0].left))
            before = part
    for place, found in sorted(steps.items()):
        if len(found) >= _MIN_LINES:
            first, second, start = (
                sorted(row)[len(found) // 2] for row in zip(*found, strict=True)
            )
            gutter = 3 * place - 2
            is_even = 0.75 < first / (second or 1) < 1.33 and first > 0.7 * (gutter - start)
            if is_even and len(found) > 0.3 * sum([bool(_cut(line, gutter)) for line in lines]):
                return gutter
    return None
