"""Which of a table's lines start a row, and which only carry on a cell that wrapped."""

from itertools import pairwise
from operator import attrgetter

from webstages.stages.convert.pdf.tables.columns import Strip
from webstages.stages.convert.pdf.tables.runs import Run, text_of
from webstages.stages.convert.pdf.text.lines import joined
from webstages.stages.convert.pdf.text.markers import is_number
from webstages.stages.convert.pdf.values import LINE_END_HYPHEN

_OPEN_ENDS = (LINE_END_HYPHEN, "-", "–", ",", "/", "±", "&", " and", " of", " or", " to", " the")


def stacked_numbers(above: Strip, strip: Strip) -> int:
    """In how many columns a number stands under a whole number, as it does in a new row."""
    count = 0
    for column, run in strip.cells.items():
        if column in above.cells and is_number(text := text_of(run)):
            upper = text_of(above.cells[column])
            is_bracketed = text[0] in "([" and upper[0] not in "(["
            count += is_number(upper) and not is_bracketed and not upper.endswith(_OPEN_ENDS)
    return count


def folded(strips: list[Strip]) -> list[list[Strip]]:
    """The rows of lines that no rule parts."""
    widths: dict[int, float] = {}
    for strip in strips:
        for column, run in strip.cells.items():
            if strip.spans[column] == column:
                widths[column] = max(widths.get(column, 0), run[-1].right - run[0].left)
    pairs = list(pairwise(strips))
    steps = sorted([b.y - a.y for a, b in pairs if len(b.cells) > 1 and 0 in b.cells])
    pitch = steps[len(steps) // 3] if steps else 0
    # A table that is drawn cell by cell goes back up to start each next cell of a row.
    is_by_cell = sum([_goes_back(a, b) for a, b in pairs]) < 0.9 * len(pairs)
    rows = [strips[:1]]
    for above, strip in pairs:
        row = rows[-1]
        stacked = max([stacked_numbers(other, strip) for other in row[-3:]])
        step = strip.y - above.y
        if not stacked and (
            step < 0.75 * strip.size
            or (step < 1.7 * strip.size and is_by_cell and _goes_back(above, strip))
            or (step < 0.87 * pitch and step < 1.4 * strip.size)
            or (step < 1.7 * strip.size and _wraps(row, strip, widths))
        ):
            row.append(strip)
        else:
            rows.append([strip])
    return rows


def spaced_rows(strips: list[Strip]) -> list[list[Strip]]:
    """A new row starts where, after a blank line, the first column and others start anew."""
    rows = [strips[:1]]
    for above, strip in pairwise(strips):
        is_fresh = 0 in strip.cells and len(strip.cells) > 1 and any(0 in s.cells for s in rows[-1])
        if is_fresh and strip.y - above.y > 1.8 * strip.size:
            rows.append([])
        rows[-1].append(strip)
    return rows


def _goes_back(above: Strip, strip: Strip) -> bool:
    return min([run[0].order for run in strip.cells.values()]) < max(
        [run[0].order for run in above.cells.values()]
    )


def _wraps(row: list[Strip], strip: Strip, widths: dict[int, float]) -> bool:
    """Whether the words themselves show that the cells above go on."""
    above = row[-1]
    shared = [column for column in strip.cells if column in above.cells]
    filled = {column for other in row[-9:] for column in other.cells}
    if not shared or (0 in strip.cells and strip.cells.keys() >= filled and len(filled) > 1):
        return False
    signs = 0
    for column in shared:
        upper, lower = above.cells[column], strip.cells[column]
        start = lower[0].text[0]
        width = upper[-1].right - upper[0].left + lower[0].right - lower[0].left + strip.size
        is_full = width > widths.get(column, 0)
        if text_of(upper).endswith(_OPEN_ENDS) and len(text_of(upper)) > 1:
            signs += 1
        elif not is_full and start not in "([":
            return False
        elif upper[-1].style is lower[0].style and upper[-1].text[-1] != ":":
            signs += start.islower() or start in "([" or (0 not in strip.cells and len(upper) > 1)
    return signs > 0


def header_rows(strips: list[Strip]) -> list[list[Strip]]:
    """The lines of a heading are one row, but for titles that span columns."""
    rows = [strips[:1]]
    for strip in strips[1:]:
        spans = [(first, last) for other in rows[-1] for first, last in other.spans.items()]
        if any(
            last > first and sum([first <= column <= last for column in strip.cells]) > 1
            for first, last in spans
        ):
            rows.append([])
        rows[-1].append(strip)
    # A title that stands alone in its column belongs in the first row, wherever it is set.
    for at, row in enumerate(rows[1:], 1):
        taken = {
            column
            for earlier in rows[:at]
            for strip in earlier
            for first, last in strip.spans.items()
            if last > first
            for column in range(first, last + 1)
        }
        for strip in row:
            moved = Strip(strip.y, strip.size)
            moved.cells = {c: strip.cells.pop(c) for c in list(strip.cells) if c not in taken}
            rows[0].append(moved)
    return rows


def row_texts(row: list[Strip], count: int) -> list[str]:
    cells: list[list[Run]] = [[] for _ in range(count)]
    for strip in row:
        for column, run in strip.cells.items():
            cells[column].append(run)
    return [cell_text(lines) for lines in cells]


def cell_text(lines: list[Run]) -> str:
    if len(lines) == 1 and len(lines[0]) == 1 and not lines[0][0].link:
        return lines[0][0].text
    if lines and "\u0590" <= lines[0][0].text[0] <= "\u08ff":  # It reads from the right.
        lines = [sorted(line, key=attrgetter("order")) for line in lines]
    return joined(lines)
