"""A page's tables, the surest kinds first, and the lines that are left.

A table without a grid is looked for between rules of one length, and then where lines have gaps.
"""

from bisect import bisect_left
from itertools import pairwise

from webstages.stages.convert.pdf import values
from webstages.stages.convert.pdf.tables import columns
from webstages.stages.convert.pdf.tables.aligned import aligned_table
from webstages.stages.convert.pdf.tables.columns import Gutter, baselines, gutters_of, runs_of
from webstages.stages.convert.pdf.tables.ruled import grids, merged_rules, ruled_table
from webstages.stages.convert.pdf.text import markers
from webstages.stages.convert.pdf.text.lines import in_reading_order
from webstages.stages.convert.pdf.text.markers import has_leader, is_caption, is_number
from webstages.stages.convert.pdf.values import BY_HEIGHT, SAME_ROW, Box, Line, Rule, Table, Word

_MAX_TRIES = 40  # Of each kind, on one page.
_TYPED_RULE_CHARS, _BELOW_GRID_PT = 30, 3  # A line of dots that is a rule; a last row's baseline.
_FULL_ROWS = 0.4  # The least share of a table's rows that have several cells.
_FILLED_RULED, _FILLED = 0.3, 0.5  # The least share of those rows' cells that hold anything.
_MOSTLY = 0.7  # With this share of its lines in a font for code, or of its cells numbers.
_SHORT_CELL, _SHORT_LINE, _RULED_LINE = 60, 12, 20  # Characters in the shorter of just two columns.
_SAME_END_PT = 6  # The rules of one table start and end so near each other.
_PROSE_WORDS, _MAX_SINGLES = 7, 4  # Of a line; lines with one cell that may come between rows.
_LEAST_RULE_PT, _DOUBLE_RULE_PT = 60, 20  # A table's shortest rule, and its tallest empty band.
_RULE_SHARE, _BAND_LINES = 0.8, 3  # Of a table's width; more lines between rules need no gaps.
_RULE_GAP, _RULE_OVERHANG = 4, 2  # How far from its rules a table's text is, and beyond their ends.
_PROSE_IN_BAND, _PROSE_ACROSS, _STRAY_PROSE = 0.75, 0.6, 0.1  # Shares of the width; of the lines.
_LEAST_PADDING = 1.4  # From a row's baselines to its two rules, taken together.
_ROW_STEP, _LONG_ROW_STEP = 5, 12  # The furthest that a row is below the last, or below a long one.
_WRAP_STEP, _INNER_STEP, _OUTER_STEP = 1.35, 2, 3  # So far on: a wrapped line, a title, any line.
_NUMBER_GAP, _STRETCH = 1.6, 2.2  # The gap after a section's number; that of cells, in spaces.
_OVERHANG = 4  # How far a line may stick out of its table.
_LEAST_SECONDS = 3  # So many rows must have a long second line for it to be no prose.
_MAX_STACKS, _MAX_ROW_LINES, _OPEN_CLUSTERS, _LAST_LINES = 30, 30, 4, 6  # These bound the searches.


def find_tables(lines: list[Line], rules: list[Box]) -> tuple[list[Table], list[Line]]:
    """The tables, and the other lines in reading order."""
    typed = {line for line in lines if _is_typed_rule(line)}
    if len(typed) > 1:
        lines = [line for line in lines if line not in typed]
        rules = rules + [(line.left, line.y, line.right, line.y) for line in typed]
    horizontal, vertical = merged_rules(rules)
    tables: list[Table] = []
    found = sorted(grids(horizontal, vertical), key=lambda grid: -len(grid[0]) * len(grid[1]))
    for across, down in found[:_MAX_TRIES]:
        top, bottom = min([rule[1] for rule in down]), max([rule[2] for rule in down])
        words = _words_of([line for line in lines if top < line.y < bottom + _BELOW_GRID_PT])
        if table := ruled_table(words, across, down):
            tables.append(table)
            lines = _without(lines, table)
    asides = [line for line in lines if line.is_aside]
    lines = [line for line in lines if not line.is_aside]
    for is_ruled in (True, False):
        lines = lines if is_ruled else in_reading_order(lines)
        regions = _between_rules(lines, horizontal) if is_ruled else _gapped_regions(lines)
        for region in regions[:_MAX_TRIES]:
            is_free = set(lines).issuperset(region)
            whole = _grown(region, lines, horizontal) if is_free else []
            table = aligned_table(_words_of(whole), horizontal)
            if table and _is_plausible(table, whole, is_ruled):
                tables.append(table)
                lines = _without(lines, table)
    lines += asides
    for table in tables if asides else ():
        lines = columns.with_turned_titles(table, lines)
    return tables, lines


def _is_typed_rule(line: Line) -> bool:
    if line.words[0].text[0] not in "._" or line.style.is_mono:
        return False
    return len(text := line.text) > _TYPED_RULE_CHARS and not text.strip("._ ")


def _is_plausible(table: Table, lines: list[Line], is_ruled: bool) -> bool:
    """Whether it is a real table: lists, code, contents, formulas and charts also have gaps."""
    rows = [[cell for cell in row if cell] for row in table.rows]
    full = [row for row in rows if len(row) > 1]
    cells = [cell for row in full for cell in row]
    if len(full) < max(2 if is_ruled or len(table.edges) > 2 else 3, _FULL_ROWS * len(rows)):
        return False
    if len(cells) < (_FILLED_RULED if is_ruled else _FILLED) * len(full) * (len(table.edges) + 1):
        return False
    numbers = sum(map(is_number, cells)) / len(cells)
    if sum([line.style.is_mono for line in lines]) > _MOSTLY * len(lines) and 2 * numbers < 1:
        return False
    if sum([has_leader(line.text) for line in lines]) > len(full) / 2 and numbers < _MOSTLY:
        return len(table.edges) > 2
    if len(table.edges) == 1:
        items = sum([markers.is_bullet(row[0]) or markers.is_counter(row[0]) for row in full])
        if items > len(full) / 2:
            return False
        shorter = min(sum([len(row[side]) for row in full]) for side in (0, 1))
        return (shorter < _SHORT_CELL * len(full) and shorter < _SHORT_LINE * len(lines)) or (
            is_ruled and len(full) > 3 and shorter < _RULED_LINE * len(lines)
        )
    return True


def _without(lines: list[Line], table: Table) -> list[Line]:
    taken = set(table.words)
    kept = []
    for line in lines:
        if taken.isdisjoint(line.words):
            kept.append(line)
        elif rest := [word for word in line.words if word not in taken]:
            kept.append(Line(rest))
    return kept


def _words_of(lines: list[Line]) -> list[Word]:
    return [word for line in lines for word in line.words]


def _between_rules(lines: list[Line], horizontal: list[Rule]) -> list[list[Line]]:
    """The lines in each stack of rules that start and end alike, the widest first."""
    stacks: list[list[Rule]] = []
    for rule in (rule for rule in horizontal if rule[2] - rule[1] > _LEAST_RULE_PT):
        for stack in stacks:
            if abs(stack[0][1] - rule[1]) < _SAME_END_PT > abs(stack[0][2] - rule[2]):
                stack.append(rule)
                break
        else:
            stacks.append([rule])
    by_height = sorted(lines, key=BY_HEIGHT)
    heights = [line.y for line in by_height]
    regions: list[list[Line]] = []
    for stack in sorted(stacks, key=lambda stack: stack[0][1] - stack[0][2])[:_MAX_STACKS]:
        regions.append([])
        usual = 0.0
        for (top, left, right), (bottom, _, _) in pairwise(stack):
            band = by_height[bisect_left(heights, top) : bisect_left(heights, bottom)]
            band = [line for line in band if line.right > left and line.left < right]
            if _is_tabular(band, (left, top, right, bottom), usual):
                regions[-1] += band
                usual = _padding(band, top, bottom)
            else:
                regions.append([])
    return [lines for lines in regions if any(o.gaps for o in lines) or len(lines) > _BAND_LINES]


def _is_tabular(band: list[Line], box: Box, usual: float) -> bool:
    """Whether the lines between two rules are rows. `usual` is the padding of those above."""
    left, top, right, bottom = box
    if not band:
        return bottom - top < _DOUBLE_RULE_PT
    size = band[0].style.size
    if max(band[0].y - top, bottom - band[-1].y) > _RULE_GAP * size:
        return False
    prose = 0
    for at, line in enumerate(band):
        if max(left - line.left, line.right - right) > _RULE_OVERHANG * size or is_caption(line):
            return False
        if at and line.y - band[at - 1].y > _ROW_STEP * size:
            return False
        if not line.gaps and len(line.words) >= _PROSE_WORDS:
            prose += line.right - line.left > _PROSE_IN_BAND * (right - left)
        if prose and not at and not usual and len(band) > _BAND_LINES:
            return False  # A frame holds a paragraph, and perhaps a table after it.
    is_set_off = _padding(band, top, bottom) > max(usual, _LEAST_PADDING * size) + size
    if is_set_off and all(line.left < left + size and not line.gaps for line in band):
        return False  # It stands between two tables.
    return prose < 2 or prose < _STRAY_PROSE * len(band)


def _padding(band: list[Line], top: float, bottom: float) -> float:
    return band[0].y - top + bottom - band[-1].y if band else 0


def _gapped_regions(lines: list[Line]) -> list[list[Line]]:
    """Lines with wide gaps that stand near each other, and what lies among them."""
    seeds = set(filter(_has_cells, lines))
    long_rows = {a for a, b in pairwise(lines) if len(a.gaps) > 1 and _is_under_cell(a, b)}
    clusters: list[list[Line]] = []
    by_height = sorted(lines, key=BY_HEIGHT)
    for line in filter(seeds.__contains__, by_height):
        for cluster in clusters[-_OPEN_CLUSTERS:]:
            last, lasts = cluster[-1], cluster[-_LAST_LINES:]
            reach = (_LONG_ROW_STEP if last in long_rows else _ROW_STEP) * line.style.size
            is_under = any(line.left < other.right and other.left < line.right for other in lasts)
            if is_under and line.y - last.y < reach:
                cluster.append(line)
                break
        else:
            clusters.append([line])
    heights = [line.y for line in by_height]
    regions: list[list[Line]] = []
    for cluster in (cluster for cluster in clusters if len(cluster) > 1):
        left, right = values.extent(cluster)
        gutters = gutters_of([line.parts() for line in cluster])
        start, end = bisect_left(heights, cluster[0].y - 1), bisect_left(heights, cluster[-1].y + 1)
        regions.append([])
        among = [o for o in by_height[start:end] if o.right > left and o.left < right]
        across = {line for line in among if _is_prose_across(line, gutters, right - left)}
        # What hangs under a row, nearer to it than to the next, is its second line.
        lone = [(a, b, c) for (a, b), (_, c) in pairwise(pairwise(among)) if a.gaps and c.gaps]
        seconds = {b for a, b, c in lone if b in across and b.y - a.y < c.y - b.y - 1}
        across -= seconds if len(seconds) >= _LEAST_SECONDS else set()
        for line in among:
            if is_caption(line) or line in across:
                regions.append([])
            else:
                regions[-1].append(line)
    return [trimmed for region in regions if len(trimmed := _trimmed(region, seeds)) > 1]


def _trimmed(region: list[Line], seeds: set[Line]) -> list[Line]:
    heights = [line.y for line in region if line in seeds]
    return [line for line in region if heights and heights[0] - 1 < line.y < heights[-1] + 1]


def _is_prose_across(line: Line, gutters: list[Gutter], width: float) -> bool:
    is_long = len(line.words) >= _PROSE_WORDS and line.right - line.left > _PROSE_ACROSS * width
    crosses = is_long and _crosses(line.words, gutters)
    return crosses and line.left < gutters[0][0] and not _has_cells(line)


def _is_under_cell(row: Line, line: Line) -> bool:
    """Whether a line goes on with one of a row's cells, past the first."""
    is_next = 0 < line.y - row.y < _WRAP_STEP * line.style.size and not line.gaps
    return is_next and any(abs(row.words[at].left - line.left) < 1 for at in row.gaps)


def _has_cells(line: Line) -> bool:
    if not line.gaps or len(line.words) < 2:
        return False
    words, size, gaps, first = line.words, line.style.size, line.gaps, line.words[0].text
    is_close = words[1].left - words[0].right < _NUMBER_GAP * size
    is_numbered = is_close and markers.numbering_depth(first)
    if gaps == [1] and (markers.is_bullet(first) or markers.is_counter(first) or is_numbered):
        return False
    widest = max([words[at].left - words[at - 1].right for at in gaps])
    if widest > values.SURE_GAP * size or len(words) < 3:
        return True
    # In a justified line, the other spaces are stretched too.
    spaces = sorted([b.left - a.right for a, b in pairwise(words)])
    is_figures = sum([word.text[-1].isdecimal() for word in words]) > len(words) / 2
    return is_figures or widest > _STRETCH * spaces[len(spaces) // 4]


def _grown(region: list[Line], lines: list[Line], horizontal: list[Rule]) -> list[Line]:
    """The region with the lines just above and below it that keep to its columns."""
    gutters = gutters_of([runs_of(row) for row in baselines(_words_of(region))])
    if not gutters:
        return []
    left, right = values.extent(region)
    top, bottom = min([line.y for line in region]), max([line.y for line in region])
    near = [line for line in lines if line.right > left and line.left < right]
    least = _RULE_SHARE * (right - left)
    across = [rule for rule in horizontal if min(rule[2], right) - max(rule[1], left) > least]
    # A header's rule also covers a first column that has no title.
    for y, start, _ in across:
        left = min(left, start) if 0 < y - bottom < region[-1].style.size else left
    rules = [y for y, _, _ in across]
    overruns = {round(o.left) for o in region if not o.gaps and _crosses(o.words, gutters)}
    added: list[Line] = []
    for way, edge in ((-1, top), (1, bottom)):
        beyond = sorted([o for o in near if way * (o.y - edge) > 1], key=lambda o: way * o.y)
        added += _extension(beyond, edge, gutters, rules, (left, right), overruns)
    return region + added


def _extension(
    beyond: list[Line],
    edge: float,
    gutters: list[Gutter],
    rules: list[float],
    width: tuple[float, float],
    overruns: set[int],
) -> list[Line]:
    taken = at = singles = 0
    is_past_rule = False
    while at < len(beyond) and singles <= _MAX_SINGLES:
        first, size = beyond[at], beyond[at].style.size
        row = [o for o in beyond[at : at + _MAX_ROW_LINES] if abs(o.y - first.y) < SAME_ROW * size]
        runs = runs_of(sorted(_words_of(row), key=values.BY_LEFT))
        step = abs(first.y - edge)
        if not runs or step > _OUTER_STEP * size or any(map(is_caption, row)):
            break
        if max(width[0] - runs[0][0].left, runs[-1][-1].right - width[1]) > _OVERHANG * size:
            break
        crossing = [run for run in runs if _crosses(run, gutters)]
        is_inner = runs[0][0].left > gutters[0][0]
        is_above = first.y < edge
        is_second = not is_above and step < _WRAP_STEP * size and round(first.left) in overruns
        if not is_second and any(run[0].left < gutters[0][0] or not is_above for run in crossing):
            break
        is_at_rule = any(min(edge, first.y) < y < max(edge, first.y) for y in rules)
        if is_at_rule and is_past_rule:  # One rule closed this table, and this opens the next.
            break
        is_past_rule |= is_at_rule
        at, edge, singles = at + len(row), first.y, singles + 1
        is_wrapped = step < _WRAP_STEP * size and not is_past_rule and taken == at - len(row)
        if (
            ((len(runs) > 1 and any(map(_has_cells, row))) or len(row) > 1)
            or (not is_past_rule and is_inner and step < _INNER_STEP * size)
            or (is_wrapped and not is_above and (is_second or runs[0][0].text[0].islower()))
        ):
            taken, singles, is_past_rule = at, 0, False
    return beyond[:taken]


def _crosses(run: list[Word], gutters: list[Gutter]) -> bool:
    return any(run[0].left < start and end < run[-1].right for start, end in gutters)
