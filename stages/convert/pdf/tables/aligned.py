"""A table from words that line up in columns, with whatever level rules it has."""

from bisect import bisect_left
from itertools import pairwise

from webstages.stages.convert.pdf.tables.columns import Strip, gutters_of, strip_of
from webstages.stages.convert.pdf.tables.rows import (
    folded,
    header_rows,
    row_texts,
    spaced_rows,
    stacked_numbers,
)
from webstages.stages.convert.pdf.tables.rules import Rule
from webstages.stages.convert.pdf.tables.runs import baselines, runs_of, text_of
from webstages.stages.convert.pdf.text.markers import is_number
from webstages.stages.convert.pdf.values import Table, Word

_MAX_HEADER_LINES = 8


def aligned_table(words: list[Word], level: list[Rule]) -> Table | None:
    """None if they have no columns."""
    rows = [runs for row in baselines(words) if (runs := runs_of(row))]
    if len(rows) < 2:
        return None
    left, right = min([word.left for word in words]), max([word.right for word in words])
    top, bottom = rows[0][0][0].y, rows[-1][0][0].y
    level = [r for r in level if top < r[0] < bottom and r[1] < right and r[2] > left]
    parting = [
        y for y, start, end in level if min(end, right) - max(start, left) > 0.9 * (right - left)
    ]
    head = _header_lines([row[0][0].y for row in rows], parting)
    gutters = gutters_of(rows)
    if head and len(of_body := gutters_of(rows[head:])) > len(gutters):
        gutters = of_body
    if not gutters:
        return None
    strips = [strip_of(row, gutters, level if at < 6 else []) for at, row in enumerate(rows)]
    head = head or _unruled_header_lines(strips)
    if head and has_stacked_rows(strips[:head]):
        head = 0
    grouped = [*(header_rows(strips[:head]) if head else ()), *_body_rows(strips[head:], parting)]
    texts = [row for group in grouped if any(row := row_texts(group, len(gutters) + 1))]
    return Table(texts, [(start + end) / 2 for start, end in gutters], words)


def _header_lines(heights: list[float], parting: list[float]) -> int:
    count = bisect_left(heights, parting[0]) if parting else 0
    return count if count <= min(_MAX_HEADER_LINES, 0.7 * len(heights)) else 0


def _unruled_header_lines(strips: list[Strip]) -> int:
    """The lines before the first that has a title and numbers, or a title alone."""
    for at, strip in enumerate(strips[:_MAX_HEADER_LINES]):
        numbers = sum([is_number(text_of(run)) for run in strip.cells.values()])
        if at and 0 in strip.cells and (len(strip.cells) == 1 or numbers):
            is_close = strips[at - 1].y - strips[0].y < 1.4 * strip.size * at
            return at if is_close and sum([0 in s.cells for s in strips[:at]]) < 2 else 0
    return 0


def _body_rows(strips: list[Strip], parting: list[float]) -> list[list[Strip]]:
    bands: dict[int, list[Strip]] = {}
    for strip in strips:
        bands.setdefault(bisect_left(parting, strip.y), []).append(strip)
    is_ruled = len(bands) > 2 and len(strips) < 6 * len(bands)
    return [
        row
        for band in bands.values()
        for row in (spaced_rows(band) if is_ruled and not has_stacked_rows(band) else folded(band))
    ]


def has_stacked_rows(strips: list[Strip]) -> bool:
    """Whether lines with no rule between them are rows of numbers all the same."""
    full = [strip for strip in strips if len(strip.cells) > 1]
    return any(
        stacked_numbers(above, strip) >= max(1, (len(strip.cells) - 1) / 2)
        for above, strip in pairwise(full)
    )
