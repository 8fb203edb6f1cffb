"""A table from words that line up in columns, with whatever horizontal rules it has.

Most of the work is to tell the lines that start a row from those that carry on a wrapped cell.
"""

from bisect import bisect_left
from itertools import pairwise

from webstages.stages.convert.pdf.tables import columns
from webstages.stages.convert.pdf.tables.columns import Run, TableLine, text_of
from webstages.stages.convert.pdf.text.lines import joined
from webstages.stages.convert.pdf.text.markers import is_number
from webstages.stages.convert.pdf.values import LINE_END_HYPHEN, Rule, Table, Word, extent

_MAX_HEADER_LINES = 8
_OPEN_ENDS = (LINE_END_HYPHEN, "-", "–", ",", "/", "±", "&", " and", " of", " or", " to", " the")
_UNDERLINED_LINES, _HEADER_SHARE = 6, 0.7  # Further limits on a header: in lines, and as a share.
_FULL_RULE = 0.9  # A rule across this share of a table parts its rows.
_LINES_A_BAND = 6  # With fewer lines between its rules, a table has a rule under each row.
_BY_LINE = 0.9  # A table is drawn line by line if this share of its lines lead on in order.
_HALF_STEP, _TIGHT_STEP = 0.75, 1.4  # Steps down to an offset line, and to one that is set solid.
_WRAP_STEP, _BLANK_STEP = 1.7, 1.8  # The longest step to a wrapped line; the shortest over a blank.
_TIGHTER = 0.87  # A step of this share of that between rows stays within a row.
_BREAK = 3  # The most characters between two lines that are drawn in turn: a space, CR and LF.
_LAST_LINES, _LAST_FILLED = 3, 9  # How far back in a row to look for numbers, and for cells.


def aligned_table(words: list[Word], horizontal: list[Rule]) -> Table | None:
    """The table that the words form, or None if they have no columns."""
    rows = [runs for row in columns.baselines(words) if (runs := columns.runs_of(row))]
    if len(rows) < 2:
        return None
    left, right = extent(words)
    top, bottom = rows[0][0][0].y, rows[-1][0][0].y
    horizontal = [r for r in horizontal if top < r[0] < bottom and r[1] < right and r[2] > left]
    least = _FULL_RULE * (right - left)
    parting = [y for y, start, end in horizontal if min(end, right) - max(start, left) > least]
    head = _header_lines([row[0][0].y for row in rows], parting)
    gutters = columns.gutters_of(rows)
    if head and len(of_body := columns.gutters_of(rows[head:])) > len(gutters):
        gutters = of_body
    if not gutters:
        return None
    lines = [columns.table_line(row, gutters, horizontal) for row in rows[:_UNDERLINED_LINES]]
    lines += [columns.table_line(row, gutters, []) for row in rows[_UNDERLINED_LINES:]]
    unruled = _unruled_header_lines(lines)
    while unruled > 1 and _starts_next(lines[: unruled - 1], lines[unruled - 1], lines[unruled:]):
        unruled -= 1
    if 0 < unruled < head and 0 in lines[unruled].cells and _has_amount(lines[unruled]):
        head = unruled  # The first rule is under the first entry.
    titled = head or unruled
    if titled and has_stacked_rows(lines[:titled]):
        head = titled = 0
    elif titled and lines[titled - 1].y - lines[0].y < _TIGHT_STEP * lines[titled].size * titled:
        head = titled
    is_closed = head > 0 and (0 in lines[0].cells or bool(parting))
    if head == 1 < unruled and 2 * len(lines[0].cells) < len(lines[1].cells):
        is_closed = False  # The first rule is under the groups' titles.
    for at in reversed(range(titled - is_closed)):
        end = max(titled, at + 2)
        if not lines[at].has_groups:
            columns.span_groups(lines[at], lines[at + 1 : end], lines[end:])
            head = max(head, end) if lines[at].has_groups else head
    grouped = [*(_header_rows(lines[:head]) if head else ()), *_body_rows(lines[head:], parting)]
    texts = [row for group in grouped if any(row := row_texts(group, len(gutters) + 1))]
    return Table(texts, [(start + end) / 2 for start, end in gutters], words)


def _header_lines(heights: list[float], parting: list[float]) -> int:
    count = bisect_left(heights, parting[0]) if parting else 0
    return count if count <= min(_MAX_HEADER_LINES, _HEADER_SHARE * len(heights)) else 0


def _unruled_header_lines(lines: list[TableLine]) -> int:
    """The lines before the first that has a title and numbers, or a title alone."""
    for at, line in enumerate(lines[:_MAX_HEADER_LINES]):
        numbers = sum([is_number(text_of(run)) for run in line.cells.values()])
        # The first column's title may stand midway between two lines of other titles.
        is_midway = sum([0 in s.cells for s in lines[: at + 2]]) == 1
        if at and 0 in line.cells and (numbers or (len(line.cells) == 1 and not is_midway)):
            return at if sum([0 in s.cells for s in lines[:at]]) < 2 else 0
    return 0


def _has_amount(line: TableLine) -> bool:
    return any(columns.is_amount(text_of(run)) for run in line.cells.values())


def _body_rows(lines: list[TableLine], parting: list[float]) -> list[list[TableLine]]:
    bands: dict[int, list[TableLine]] = {}
    for line in lines:
        bands.setdefault(bisect_left(parting, line.y), []).append(line)
    is_ruled = len(bands) > 2 and len(lines) < _LINES_A_BAND * len(bands)
    rows = []
    for band in bands.values():
        rows += spaced_rows(band) if is_ruled and not has_stacked_rows(band) else unruled_rows(band)
    return rows


def has_stacked_rows(lines: list[TableLine]) -> bool:
    """Whether lines with no rule between them are rows of numbers all the same."""
    full = [line for line in lines if len(line.cells) > 1]
    return any(
        _stacked_numbers(above, line) >= max(1, (len(line.cells) - 1) / 2)
        for above, line in pairwise(full)
    )


def _stacked_numbers(above: TableLine, line: TableLine) -> int:
    """In how many columns a number stands under a whole number, as it does in a new row."""
    count = 0
    for column, run in line.cells.items():
        if column in above.cells and is_number(text := text_of(run)):
            upper = text_of(above.cells[column])
            is_bracketed = text[0] in "([" and upper[0] not in "(["
            count += is_number(upper) and not is_bracketed and not upper.endswith(_OPEN_ENDS)
    return count


def unruled_rows(lines: list[TableLine]) -> list[list[TableLine]]:
    """Group lines that no rule parts into rows."""
    widths: dict[int, float] = {}
    for line in lines:
        for column, run in line.cells.items():
            if line.spans[column] == column:
                widths[column] = max(widths.get(column, 0), run[-1].right - run[0].left)
    pairs = list(pairwise(lines))
    steps = sorted([b.y - a.y for a, b in pairs if len(b.cells) > 1 and 0 in b.cells])
    pitch = steps[len(steps) // 3] if steps else 0
    # A table that is drawn cell by cell goes back up to start each next cell of a row.
    is_by_cell = sum([_goes_back(a, b) for a, b in pairs]) < _BY_LINE * len(pairs)
    rows = [lines[:1]]
    for at, (above, line) in enumerate(pairs):
        row = rows[-1]
        step = line.y - above.y
        is_near = step < _WRAP_STEP * line.size
        if _starts_next(row, line, lines[at + 2 : at + 2 + _LAST_FILLED]):
            rows.append([line])
        elif (
            step < _HALF_STEP * line.size
            or (is_near and is_by_cell and _goes_back(above, line))
            or (step < _TIGHTER * pitch and step < _TIGHT_STEP * line.size)
            or (is_near and (_wraps(row, line, widths) or _describes(row, line, widths)))
        ) and not any(_stacked_numbers(other, line) for other in row[-_LAST_LINES:]):
            row.append(line)
        else:
            rows.append([line])
    return rows


def spaced_rows(lines: list[TableLine]) -> list[list[TableLine]]:
    """Group lines into rows at each blank line after which the first column and others restart."""
    rows = [lines[:1]]
    for above, line in pairwise(lines):
        is_fresh = 0 in line.cells and len(line.cells) > 1 and any(0 in s.cells for s in rows[-1])
        if is_fresh and line.y - above.y > _BLANK_STEP * line.size:
            rows.append([])
        rows[-1].append(line)
    return rows


def _goes_back(above: TableLine, line: TableLine) -> bool:
    first = min([run[0].order for run in line.cells.values()])
    return first < max([run[0].order for run in above.cells.values()])


def _starts_next(row: list[TableLine], line: TableLine, below: list[TableLine]) -> bool:
    """Whether a line tops a cell of the next row, which is set at that row's middle or foot.

    The lines of one cell are drawn one after the other.
    """
    column, run = min(line.cells.items())
    if not column or is_number(text_of(run)):
        return False
    if any(_leads_to(other.cells.get(column), run) for other in row[-_LAST_LINES:]):
        return False
    is_reached = False
    for other in below:
        is_reached = is_reached or 0 in other.cells
        if column in other.cells:
            if not _leads_to(run, run := other.cells[column]):
                return False
            if is_reached:
                return True
    return False


def _leads_to(run: Run | None, other: Run) -> bool:
    return run is not None and 0 <= other[0].order - run[-1].order - len(run[-1].text) <= _BREAK


def _wraps(row: list[TableLine], line: TableLine, widths: dict[int, float]) -> bool:
    """Whether the words themselves show that the cells above go on."""
    above = row[-1]
    shared = [column for column in line.cells if column in above.cells]
    filled = {column for other in row[-_LAST_FILLED:] for column in other.cells}
    if not shared or (0 in line.cells and line.cells.keys() >= filled and len(filled) > 1):
        return False
    signs = 0
    for column in shared:
        upper, lower = above.cells[column], line.cells[column]
        start = lower[0].text[0]
        width = upper[-1].right - upper[0].left + lower[0].right - lower[0].left + line.size
        is_full = width > widths.get(column, 0)
        if text_of(upper).endswith(_OPEN_ENDS) and len(text_of(upper)) > 1:
            signs += 1
        elif not is_full and start not in "([":
            return False
        elif upper[-1].style is lower[0].style and upper[-1].text[-1] != ":":
            signs += start.islower() or start in "([" or (0 not in line.cells and len(upper) > 1)
    return signs > 0


def _describes(row: list[TableLine], line: TableLine, widths: dict[int, float]) -> bool:
    """Whether a line adds to an entry's description, with at most the amounts that it lacks."""
    cells = {} if 0 in line.cells else line.cells
    words = [column for column, run in cells.items() if not is_number(text_of(run))]
    if len(words) != 1 or words[0] not in row[-1].cells:
        return False
    has_amount = [max(other.cells) > words[0] for other in (row[0], row[-1])]
    if len(line.cells) > 1:
        return not any(has_amount) and min(line.cells) == words[0]
    return words[0] < max(widths, default=0) and (has_amount[0] or not has_amount[1])


def _header_rows(lines: list[TableLine]) -> list[list[TableLine]]:
    """Group a header's lines: they are one row, but for titles that span columns."""
    rows = [lines[:1]]
    for line in lines[1:]:
        spans = [(first, last) for other in rows[-1] for first, last in other.spans.items()]
        if any(
            (last > first and sum([first <= column <= last for column in line.cells]) > 1)
            or (line.has_groups and any(first < c < line.spans[c] <= last for c in line.cells))
            for first, last in spans
        ):
            rows.append([])
        rows[-1].append(line)
    # A title that stands alone in its column belongs in the first row, wherever it is set.
    taken: set[int] = set()
    for above, row in pairwise(rows):
        for first, last in [span for line in above for span in line.spans.items()]:
            taken.update(range(first, last + 1) if last > first else ())
        for line in row:
            moved = TableLine(line.y, line.size)
            moved.cells = {c: line.cells.pop(c) for c in list(line.cells) if c not in taken}
            rows[0].append(moved)
    return rows


def row_texts(row: list[TableLine], count: int) -> list[str]:
    cells: list[list[Run]] = [[] for _ in range(count)]
    for line in row:
        for column, run in line.cells.items():
            cells[column].append(run)
    return [cell_text(lines) for lines in cells]


def cell_text(lines: list[Run]) -> str:
    if len(lines) == 1 and len(lines[0]) == 1 and not lines[0][0].link:
        return lines[0][0].text
    return joined(lines)
