"""A table from a grid of rules. Where a rule is missing, two cells are one."""

from bisect import bisect_left
from itertools import pairwise

from webstages.stages.convert.pdf.tables.aligned import aligned_table, has_stacked_rows
from webstages.stages.convert.pdf.tables.columns import Strip, gutters_of
from webstages.stages.convert.pdf.tables.rows import (
    cell_text,
    folded,
    row_texts,
    spaced_rows,
)
from webstages.stages.convert.pdf.tables.rules import SLACK, Rule
from webstages.stages.convert.pdf.tables.runs import baselines, runs_of, text_of
from webstages.stages.convert.pdf.text.markers import is_caption, is_number
from webstages.stages.convert.pdf.values import Line, Table, Word

_MAX_CELLS = 10_000
_Cells = dict[tuple[int, int], list[Word]]


def ruled_table(words: list[Word], level: list[Rule], plumb: list[Rule]) -> Table | None:
    """None if the grid is a frame or a chart. `words` are those within its height."""
    xs = _places([r[0] for r in plumb], min([r[1] for r in level]), max([r[2] for r in level]))
    ys = _places([r[0] for r in level], min([r[1] for r in plumb]), max([r[2] for r in plumb]))
    if len(xs) < 3 or len(ys) < 3 or len(xs) * len(ys) > _MAX_CELLS:
        return None
    cells = _cells(words, xs, ys, _drawn(level, ys, xs), _drawn(plumb, xs, ys))
    _drop_titles(cells)
    rows, columns = sorted({row for row, _ in cells}), sorted({column for _, column in cells})
    if len(rows) < 2 or len(columns) < 2 or len(cells) < max(4, 0.25 * len(rows) * len(columns)):
        return None
    inside = [word for cell in cells.values() for word in cell]
    if _hides_columns(cells):
        return aligned_table(inside, level)
    texts = []
    for row in rows:
        band = {at: cells[row, c] for at, c in enumerate(columns) if (row, c) in cells}
        texts += _band_rows(band, len(columns), is_first=row == rows[0])
    return Table(texts, [xs[column] for column in columns[1:]], inside)


def _places(places: list[float], start: float, end: float) -> list[float]:
    """A table may be open at its sides. Double rules count once."""
    found = [start]
    for place in (*places, end):
        if place - found[-1] > 2 * SLACK:
            found.append(place)
    return found


def _drawn(rules: list[Rule], places: list[float], across: list[float]) -> set[tuple[int, int]]:
    """The sides of cells that the rules draw: by the rule's place, and the cell along it."""
    middles = [(a + b) / 2 for a, b in pairwise(across)]
    return {
        (max(bisect_left(places, place + 0.01) - 1, 0), cell)
        for place, start, end in rules
        for cell in range(bisect_left(middles, start), bisect_left(middles, end))
    }


def _cells(
    words: list[Word],
    xs: list[float],
    ys: list[float],
    tops: set[tuple[int, int]],
    sides: set[tuple[int, int]],
) -> _Cells:
    """The words of each cell, under its first row and column."""
    slots: _Cells = {}
    for word in words:
        row = bisect_left(ys, word.y - 0.3 * word.style.size) - 1
        column = bisect_left(xs, (word.left + word.right) / 2) - 1
        if 0 <= row < len(ys) - 1 and 0 <= column < len(xs) - 1:
            slots.setdefault((row, column), []).append(word)
    cells: _Cells = {}
    for (row, column), found in sorted(slots.items()):
        left = min([word.left for word in found])
        while column and (column, row) not in sides:
            # Words that stand well apart are cells of their own, whatever is drawn.
            before = slots.get((row, column - 1))
            if before and left - max([word.right for word in before]) > found[0].style.size:
                break
            column -= 1
        while row and (row, column) not in tops:
            if (row - 1, column) in slots and _is_own_row(found, slots[row - 1, column]):
                break
            row -= 1
        cells.setdefault((row, column), []).extend(found)
    return cells


def _is_own_row(words: list[Word], above: list[Word]) -> bool:
    step = min([word.y for word in words]) - max([word.y for word in above])
    return step > 1.45 * words[0].style.size or (
        is_number(text_of(words)) and is_number(text_of(above))
    )


def _drop_titles(cells: _Cells) -> None:
    """A caption or the notes may be inside the frame. They are text."""
    for pick in (min, max):
        row = pick((row for row, _ in cells), default=0)
        keys = [key for key in cells if key[0] == row]
        if len(keys) == 1 and (len(cells[keys[0]]) > 12 or is_caption(Line(cells[keys[0]]))):
            del cells[keys[0]]


def _hides_columns(cells: _Cells) -> bool:
    """Whether numbers stand in columns that no rule parts."""
    by_column: dict[int, list[Word]] = {}
    for (_, column), words in cells.items():
        if len(words) > 1:
            by_column.setdefault(column, []).extend(words)
    for words in by_column.values():
        rows = [runs_of(row) for row in baselines(words) if len(row) > 1]
        split = [row for row in rows if len(row) > 1 and is_number(text_of(row[-1]))]
        is_usual = len(split) > max(2, 0.5 * len(rows))
        if is_usual and any(b - a > 0.7 * words[0].style.size for a, b in gutters_of(split)):
            return True
    return False


def _band_rows(band: dict[int, list[Word]], count: int, is_first: bool) -> list[list[str]]:
    """What lies between two rules is one row, unless numbers or blank lines show more."""
    lines = {column: baselines(words) for column, words in band.items()}
    if not is_first and sum([len(rows) > 1 for rows in lines.values()]) > 1:
        column_of = {word: column for column, words in band.items() for word in words}
        strips = []
        for row in baselines(list(column_of)):
            strip = Strip(row[0].y, row[0].style.size)
            for word in (word for run in runs_of(row) for word in run):
                column = column_of.get(word, column_of[row[0]])
                strip.cells.setdefault(column, []).append(word)
                strip.spans[column] = column
            strips += [strip] if strip.cells else []
        if has_stacked_rows(strips):
            return [row_texts(row, count) for row in folded(strips)]
        if len(rows := spaced_rows(strips)) > 1:
            return [row_texts(row, count) for row in rows]
    return [[cell_text(lines.get(column, [])) for column in range(count)]]
