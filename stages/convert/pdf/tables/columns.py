"""Columns part where few of a table's lines have any text."""

from bisect import bisect_left
from itertools import pairwise

from webstages.stages.convert.pdf.tables.rules import Rule
from webstages.stages.convert.pdf.tables.runs import Run

Gutter = tuple[float, float]
"""Where the space between two columns starts and ends."""
_MAX_COLUMNS = 100


class Strip:
    """One baseline of a table. `cells` has its words by column, and `spans` their last columns."""

    __slots__ = ("cells", "size", "spans", "y")

    def __init__(self, y: float, size: float) -> None:
        self.y, self.size = y, size
        self.cells: dict[int, Run] = {}
        self.spans: dict[int, int] = {}


def gutters_of(rows: list[list[Run]]) -> list[Gutter]:
    """From the runs on each baseline."""
    split = [row for row in rows if len(row) > 1]
    if not split:
        return []
    gutters = _valleys(split)[:_MAX_COLUMNS]
    size = split[0][0][0].style.size
    gaps = [[(a[-1].right, b[0].left) for a, b in pairwise(r)] for r in split]
    # A title that is not set over its numbers, or a loose line, makes a gutter that parts nothing.
    at = 0
    while at < len(gutters):
        start, end = gutters[at]
        before = gutters[at - 1][1] if at else float("-inf")
        after = gutters[at + 1][0] if at + 1 < len(gutters) else float("inf")
        enough = 1 if end - start > size or len(split) < 3 else 2
        parted = 0
        for row in gaps:
            parted += any(before < a <= end and start <= b < after for a, b in row)
            if parted >= enough:
                break
        if parted >= enough or (end - start > size and _is_filled(split, before, start, after)):
            at += 1
        else:
            del gutters[at]
    return gutters


def _is_filled(rows: list[list[Run]], before: float, gutter: float, after: float) -> bool:
    """Whether both sides hold enough to be columns, though no line uses both."""
    lefts = [run[0].left for row in rows for run in row]
    return min(
        sum([before <= x < gutter for x in lefts]), sum([gutter < x < after for x in lefts])
    ) > max(2, len(rows) / 8)


def _valleys(rows: list[list[Run]]) -> list[Gutter]:
    """Stretches that far fewer runs cover than do the columns on both sides."""
    changes = sorted(
        [edge for row in rows for run in row for edge in ((run[0].left, 1), (run[-1].right, -1))]
    )
    valleys: list[Gutter] = []
    depth = peak = 0
    lowest, valley = 0, (0.0, 0.0)
    for (x, change), (next_x, _) in pairwise(changes):
        depth += change
        if next_x - x < 0.01:
            continue
        if lowest <= 0.4 * min(peak, depth) and valley[1] > valley[0]:
            valleys.append(valley)
            peak = lowest = depth
            valley = (x, x)
        elif depth >= peak:
            peak = lowest = depth
            valley = (x, x)
        elif depth < lowest or (depth == lowest and next_x - x > valley[1] - valley[0]):
            lowest, valley = depth, (x, next_x)
    return valleys


def strip_of(row: list[Run], gutters: list[Gutter], level: list[Rule]) -> Strip:
    """A run goes in the first column that it, or the short rule under it, reaches into."""
    starts, ends = [start for start, _ in gutters], [end for _, end in gutters]
    strip = Strip(row[0][0].y, row[0][0].style.size)
    under = [rule for rule in level if 0 < rule[0] - strip.y < 1.2 * strip.size]
    for whole in row:
        first, last = _columns(whole[0].left, whole[-1].right, starts, ends)
        for run in _parted(whole, gutters[first:last]) if last > first else (whole,):
            if run is not whole:
                first, last = _columns(run[0].left, run[-1].right, starts, ends)
            for _, left, right in under:
                covered = [r for r in row if left - 2 < r[-1].right and r[0].left < right + 2]
                if len(covered) == 1 and covered[0] is run and left > starts[0] - strip.size:
                    wide = _columns(left + strip.size, right - strip.size, starts, ends)
                    first, last = min(first, max(wide[0], 1)), max(last, wide[1])
            strip.cells[first] = strip.cells.get(first, []) + run
            strip.spans[first] = last
    return strip


def _columns(left: float, right: float, starts: list[float], ends: list[float]) -> tuple[int, int]:
    first, last = bisect_left(starts, left + 1), bisect_left(ends, right - 1)
    if first > last:  # It lies within a gutter.
        first = last = first if left - starts[last] > ends[last] - right else last
    return first, last


def _parted(run: Run, gutters: list[Gutter]) -> list[Run]:
    """Cells that nearly touch, where a space between two words is all there is of a gutter."""
    parts = [[run[0]]]
    for before, word in pairwise(run):
        if any(
            min(word.left, end) - max(before.right, start) > 0.6 * (end - start)
            or (before.right < end and word.left > start and _are_figures(before.text, word.text))
            for start, end in gutters
        ):
            parts.append([])
        parts[-1].append(word)
    return parts if len(parts) > 1 else [run]


def _are_figures(first: str, second: str) -> bool:
    return first[-1] in "0123456789)%" and second.lstrip("$(-−<")[:1].isdecimal()
