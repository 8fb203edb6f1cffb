"""Tell data from layout, and lay a data table's cells out on a grid."""

import re
from collections.abc import Callable

from webstages.pipeline import checkpoint
from webstages.policies.budget import Budget
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read.tree import LAYOUT, Node
from webstages.stages.convert.html.read.vocabulary import HEADINGS

_CELLS = ("td", "th")
_PAGE_PARTS = HEADINGS | {"table", "pre", "blockquote"}
_PROSE_CELL_CHARS = 500
_PAGE_CELL_CHARS = 3000
_REPEATED_CHARS = 200
_MAX_COLSPAN, _MAX_ROWSPAN = 1000, 65534  # HTML's own limits.
_SLOT_COST = 20  # In characters of budget, so that empty slots run it down too.
_NO_SPAN = (None, None, None)


def finish_table(table: Node, element: Element) -> None:
    """Make a layout table a div. A data table's `value` says whether it has a header row."""
    if element.tag != "table" and not table.is_leaf:
        table.children = _unboxed(table.children, ("tr",))
        for row in table.children:
            if row.tag == "tr" and not row.is_leaf:
                row.children = _unboxed(row.children, _CELLS)
    rows = [row for row in table.children if type(row) is Node and row.tag == "tr"]
    rows = [row for row in rows if not row.is_leaf]
    has_head = any(getattr(child, "tag", "") == "thead" for child in element)
    is_stated = element.attr("role") in ("grid", "table", "treegrid") and element.tag != "table"
    if ((is_stated and _is_small(rows)) or _is_data(rows, has_head)) and element.attr(
        "role"
    ) not in ("presentation", "none"):
        first = min(rows, key=_is_foot).children
        table.value = has_head or all(_is_header(cell) for cell in first)
        return
    table.tag = "div"
    table.names += f" {LAYOUT}"


def spans_of(cell: Element) -> tuple[str | None, str | None, str | None]:
    """A cell's column span, row span and stated column, as written."""
    attr = cell.attr
    across, down = attr("colspan") or attr("aria-colspan"), attr("rowspan") or attr("aria-rowspan")
    return across, down, attr("aria-colindex")


def _unboxed(blocks: list[Node], wanted: tuple[str, ...]) -> list[Node]:
    """The rows or cells, out of the boxes that a table made of roles may have around them."""
    found: list[Node] = []
    for block in blocks:
        is_box = block.tag in ("div", "ul") and not block.is_leaf and LAYOUT not in block.names
        inner = _unboxed(block.children, wanted) if is_box else []
        found += inner if any(part.tag in wanted for part in inner) else [block]
    return found


def _is_small(rows: list[Node]) -> bool:
    return bool(rows) and all(_size(c) <= _PAGE_CELL_CHARS for row in rows for c in row.children)


def _is_regular(rows: list[Node]) -> bool:
    """Whether the rows are even and their cells short, which is data whatever the markup."""
    cells = [cell for row in rows for cell in row.children]
    return (
        len(rows) > 1
        and len({len(row.children) for row in rows}) == 1
        and all(_size(cell) <= _REPEATED_CHARS for cell in cells)
        and all(cell.is_leaf or all(part.is_leaf for part in cell.children) for cell in cells)
    )


def _is_foot(row: Node) -> bool:
    """Whether it is shown last, wherever the source has it."""
    return getattr(row.value, "tag", "") == "tfoot"


def _is_header(cell: Node) -> bool:
    if not cell.is_leaf and len(cell.children) == 1:
        return cell.tag == "th" or cell.children[0].tag in HEADINGS or _is_header(cell.children[0])
    content = [item for item in cell.children if type(item) is Node or item.strip()]
    return cell.tag == "th" or all(type(item) is Node and item.tag == "strong" for item in content)


def _is_data(rows: list[Node], has_head: bool) -> bool:
    cells = [cell for row in rows for cell in row.children]
    if len(cells) < 2:
        return False
    rich = [cell for cell in cells if not cell.is_leaf]
    if has_head or any(cell.tag == "th" for cell in cells):
        return not any(_size(cell) > _PAGE_CELL_CHARS and _is_page(cell, 3) for cell in rich)
    filled = (sum(cell.end > cell.start for cell in row.children) for row in rows)
    if not any(count > 1 for count in filled) or (len(rows) == 1 and rich):
        return False
    if any(_size(cell) > _PAGE_CELL_CHARS for cell in cells):
        return False
    has_prose = any(_is_page(cell, 3) or _size(cell) > _PROSE_CELL_CHARS for cell in rich)
    return not has_prose or _is_regular(rows)


def _size(node: Node) -> int:
    return node.end - node.start


def _is_page(node: Node, depth: int) -> bool:
    return not node.is_leaf and any(
        child.tag in _PAGE_PARTS or LAYOUT in child.names or (depth and _is_page(child, depth - 1))
        for child in node.children
    )


def grid(rows: list[Node], cell_text: Callable[[Node], str], budget: Budget) -> list[list[str]]:
    """The rows' texts by column. A value stands in each cell that it spans, so that any row can be
    read alone."""
    lines: list[list[str]] = []
    started: set[int] = set()
    from_above: dict[int, tuple[str, int]] = {}
    widest_plain, group = 0, None
    for row in sorted(rows, key=_is_foot):
        checkpoint()
        if row.value != group:  # A span ends with its `thead` or `tbody`.
            from_above, group = {}, row.value
        if row.is_leaf:  # It has no cells, but the spans from above count it.
            budget.spend(len(from_above) * _SLOT_COST)
            from_above = _a_row_on(from_above)
            lines += [[cell_text(row)]] * (row.end > row.start)
            continue
        if not from_above and all(cell.value in (None, _NO_SPAN) for cell in row.children):
            lines.append(list(map(cell_text, row.children)))
            widest_plain = max(widest_plain, len(row.children))
            continue
        slots = {column: text for column, (text, _) in from_above.items()}
        from_above = _a_row_on(from_above)
        column = 0
        for cell in row.children:
            across, down, stated = _spans(cell)
            column = max(column, stated)
            while column in slots:
                column += 1
            started.add(column)
            text = cell_text(cell)
            budget.spend(across * _SLOT_COST)
            is_short = len(text) <= _REPEATED_CHARS
            beside = text if is_short and len(row.children) > 1 else ""
            for at in range(column, column + across):
                slots[at] = text if at == column else beside
                if down > 1:
                    from_above[at] = (slots[at] if is_short else "(as above)", down - 1)
            column += across
        line = [slots.get(at, "") for at in range(max(slots, default=-1) + 1)]
        budget.spend(len(line) * _SLOT_COST + sum(map(len, line)))
        lines.append(line)
    if not started:
        return lines
    # A column in which no cell starts is only the echo of a span.
    started.update(range(widest_plain))
    return [[text for at, text in enumerate(line) if at in started] for line in lines]


def _a_row_on(spans: dict[int, tuple[str, int]]) -> dict[int, tuple[str, int]]:
    return {column: (text, left - 1) for column, (text, left) in spans.items() if left > 1}


def _spans(cell: Node) -> tuple[int, int, int]:
    across, down, column = map(_number, (cell.tag in _CELLS and cell.value) or _NO_SPAN)
    return min(across or 1, _MAX_COLSPAN), down or _MAX_ROWSPAN, min(column, _MAX_COLSPAN) - 1


def _number(value: str | None) -> int:
    digits = re.match(r"\s*\+?([0-9]{1,9})", value or "")
    return int(digits[1]) if digits else 1
