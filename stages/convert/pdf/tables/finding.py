"""A page's tables, the surest kinds first, and the lines that are left."""

from webstages.stages.convert.pdf.tables import regions
from webstages.stages.convert.pdf.tables.aligned import aligned_table
from webstages.stages.convert.pdf.tables.columns import with_turned_titles
from webstages.stages.convert.pdf.tables.regions import words_of
from webstages.stages.convert.pdf.tables.ruled import grids, merged_rules, ruled_table
from webstages.stages.convert.pdf.text import markers
from webstages.stages.convert.pdf.text.lines import in_reading_order
from webstages.stages.convert.pdf.text.markers import has_leader, is_number
from webstages.stages.convert.pdf.values import Box, Line, Rule, Table

_MAX_TRIES = 40  # Of each kind, on one page.
_TYPED_RULE_CHARS, _BELOW_GRID_PT = 30, 3  # A line of dots that is a rule; a last row's baseline.
_FULL_ROWS = 0.4  # The least share of a table's rows that have several cells.
_FILLED_RULED, _FILLED = 0.3, 0.5  # The least share of those rows' cells that hold anything.
_MOSTLY = 0.7  # With this share of its lines in a font for code, or of its cells numbers.
_SHORT_CELL, _SHORT_LINE, _RULED_LINE = 60, 12, 20  # Characters in the shorter of just two columns.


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
        words = words_of([line for line in lines if top < line.y < bottom + _BELOW_GRID_PT])
        if table := ruled_table(words, across, down):
            tables.append(table)
            lines = _without(lines, table)
    asides = [line for line in lines if line.is_aside]
    lines = [line for line in lines if not line.is_aside]
    bands = regions.between_rules(lines, horizontal)
    lines = _take_tables(bands, lines, horizontal, tables, is_ruled=True)
    lines = in_reading_order(lines)
    lines = _take_tables(regions.gapped_regions(lines), lines, horizontal, tables, is_ruled=False)
    lines += asides
    for table in tables if asides else ():
        lines = with_turned_titles(table, lines)
    return tables, lines


def _is_typed_rule(line: Line) -> bool:
    if line.words[0].text[0] not in "._" or line.style.is_mono:
        return False
    return len(text := line.text) > _TYPED_RULE_CHARS and not text.strip("._ ")


def _take_tables(
    found: list[list[Line]],
    lines: list[Line],
    horizontal: list[Rule],
    tables: list[Table],
    is_ruled: bool,
) -> list[Line]:
    for region in found[:_MAX_TRIES]:
        if set(lines).issuperset(region) and (whole := regions.grown(region, lines, horizontal)):
            table = aligned_table(words_of(whole), horizontal)
            if table and _is_plausible(table, whole, is_ruled):
                tables.append(table)
                lines = _without(lines, table)
    return lines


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
