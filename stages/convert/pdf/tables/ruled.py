"""A table from a grid of drawn lines, or rules. Where a rule is missing, two cells are one."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from webstages.stages.convert.pdf.tables import aligned, columns
from webstages.stages.convert.pdf.tables.columns import baselines, gutters_of, runs_of, text_of
from webstages.stages.convert.pdf.text.markers import is_caption, is_number
from webstages.stages.convert.pdf.values import LETTER_MIDDLE, Box, Line, Rule, Table, Word

_SLACK_PT = 2.5  # Rules that are nearer touch.
_MAX_RULES = 600
_MAX_CELLS = 10_000
_Cells = dict[tuple[int, int], list[Word]]
_Sides = set[tuple[int, int]]
_LEAST_RULE_PT = 6
_LEAST_CELLS, _FILLED = 4, 0.25  # A grid with fewer filled cells, or a smaller share, is a chart.
_ROW_STEP, _HIDDEN_GUTTER = 1.45, 0.7  # What parts two rows, and two columns, where no rule does.
_CAPTION_WORDS = 12  # A first or last row of one cell with more is text.


def merged_rules(boxes: list[Box]) -> tuple[list[Rule], list[Rule]]:
    """The horizontal rules and the vertical ones, sorted. A page with too many has none."""
    horizontal = [((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in boxes if x1 - x0 >= y1 - y0]
    vertical = [((x0 + x1) / 2, y0, y1) for x0, y0, x1, y1 in boxes if x1 - x0 < y1 - y0]
    horizontal, vertical = _merged(horizontal), _merged(vertical)
    return (horizontal, vertical) if max(len(horizontal), len(vertical)) <= _MAX_RULES else ([], [])


def _merged(rules: list[Rule]) -> list[Rule]:
    tracks: list[list[Rule]] = []
    for rule in sorted(rules):
        if tracks and rule[0] - tracks[-1][0][0] <= _SLACK_PT:
            tracks[-1].append(rule)
        else:
            tracks.append([rule])
    merged: list[Rule] = []
    for track in tracks:
        place = track[len(track) // 2][0]
        spans = sorted([rule[1:] for rule in track])
        start, end = spans[0]
        for next_start, next_end in spans:
            if next_start > end + _SLACK_PT:
                merged.append((place, start, end))
                start = next_start
            if next_end > end:
                end = next_end
        merged.append((place, start, end))
    return [rule for rule in merged if rule[2] - rule[1] > _LEAST_RULE_PT]


def grids(horizontal: list[Rule], vertical: list[Rule]) -> list[tuple[list[Rule], list[Rule]]]:
    """The groups of horizontal and vertical rules that touch each other."""
    heights = [rule[0] for rule in horizontal]
    groups: list[tuple[set[int], list[Rule]]] = []
    for rule in vertical:
        x, top, bottom = rule[0], rule[1] - _SLACK_PT, rule[2] + _SLACK_PT
        near = range(bisect_left(heights, top), bisect_right(heights, bottom))
        touched = {n for n in near if max(horizontal[n][1] - x, x - horizontal[n][2]) <= _SLACK_PT}
        if touched:
            joined = [group for group in groups if not touched.isdisjoint(group[0])]
            groups = [group for group in groups if touched.isdisjoint(group[0])]
            rules = [rule, *(other for group in joined for other in group[1])]
            groups.append((touched.union(*(group[0] for group in joined)), rules))
    return [([horizontal[at] for at in sorted(ats)], sorted(rules)) for ats, rules in groups]


def ruled_table(words: list[Word], horizontal: list[Rule], vertical: list[Rule]) -> Table | None:
    """The table in a grid, or None for a frame or a chart. `words` are those within its height."""
    xs, ys = _places(vertical, horizontal), _places(horizontal, vertical)
    if len(xs) < 3 or len(ys) < 3 or len(xs) * len(ys) > _MAX_CELLS:
        return None
    cells = _cells(words, xs, ys, _drawn(horizontal, ys, xs), _drawn(vertical, xs, ys))
    _drop_titles(cells)
    rows, used = sorted({row for row, _ in cells}), sorted({column for _, column in cells})
    least = max(_LEAST_CELLS, _FILLED * len(rows) * len(used))
    if len(rows) < 2 or len(used) < 2 or len(cells) < least:
        return None
    inside = [word for cell in cells.values() for word in cell]
    if _hides_columns(cells):
        return aligned.aligned_table(inside, horizontal)
    texts = []
    for row in rows:
        band = {at: cells[row, c] for at, c in enumerate(used) if (row, c) in cells}
        texts += _band_rows(band, len(used), is_first=row == rows[0])
    return Table(texts, [xs[column] for column in used[1:]], inside)


def _places(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """The edges of the rows or columns. A table may be open at its sides, or have double rules."""
    found = [min([start for _, start, _ in crossing])]
    for place in (*[rule[0] for rule in rules], max([end for _, _, end in crossing])):
        if place - found[-1] > 2 * _SLACK_PT:
            found.append(place)
    return found


def _drawn(rules: list[Rule], places: list[float], across: list[float]) -> _Sides:
    """The sides of cells that the rules draw: by the rule's place, and the cell along it."""
    middles = [(a + b) / 2 for a, b in pairwise(across)]
    return {
        (max(bisect_left(places, place + 0.01) - 1, 0), cell)
        for place, start, end in rules
        for cell in range(bisect_left(middles, start), bisect_left(middles, end))
    }


def _cells(
    words: list[Word], xs: list[float], ys: list[float], tops: _Sides, sides: _Sides
) -> _Cells:
    """The words of each cell, under its first row and column."""
    slots: _Cells = {}
    for word in words:
        row = bisect_left(ys, word.y - LETTER_MIDDLE * word.style.size) - 1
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
    are_numbers = is_number(text_of(words)) and is_number(text_of(above))
    return are_numbers or step > _ROW_STEP * words[0].style.size


def _drop_titles(cells: _Cells) -> None:
    """Remove a caption or notes that are inside the frame, so that they stay text."""
    for pick in (min, max):
        row = pick((row for row, _ in cells), default=0)
        keys = [key for key in cells if key[0] == row]
        words = cells[keys[0]] if len(keys) == 1 else []
        if words and (len(words) > _CAPTION_WORDS or is_caption(Line(words))):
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
        is_usual = len(split) > max(2, len(rows) / 2)
        least = _HIDDEN_GUTTER * words[0].style.size
        if is_usual and any(end - start > least for start, end in gutters_of(split)):
            return True
    return False


def _band_rows(band: dict[int, list[Word]], count: int, is_first: bool) -> list[list[str]]:
    """The rows between two rules: one, unless stacked numbers or blank lines show more."""
    lines = {column: baselines(words) for column, words in band.items()}
    if not is_first and sum([len(rows) > 1 for rows in lines.values()]) > 1:
        column_of = {word: column for column, words in band.items() for word in words}
        table_lines = []
        for row in baselines(list(column_of)):
            line = columns.TableLine(row[0].y, row[0].style.size)
            for word in (word for run in runs_of(row) for word in run):
                column = column_of.get(word, column_of[row[0]])
                line.cells.setdefault(column, []).append(word)
                line.spans[column] = column
            table_lines += [line] if line.cells else []
        if aligned.has_stacked_rows(table_lines):
            return [aligned.row_texts(row, count) for row in aligned.unruled_rows(table_lines)]
        if len(rows := aligned.spaced_rows(table_lines)) > 1:
            return [aligned.row_texts(row, count) for row in rows]
    return [[aligned.cell_text(lines.get(column, [])) for column in range(count)]]
