"""Code that is laid out as a table, with its line numbers in a column of their own."""

import re

from webstages.stages.convert.html.engines.element import Element, contains
from webstages.stages.convert.html.read import rules
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.code import code_text, has_only_numbers
from webstages.stages.convert.html.read.rule import Rule, Visit

_CODE_MARK = re.compile(r"white-?space\s*+[:-]\s*+pre|mono|(?<![a-z])(?:code|src|source|blob|hljs)")
_COUNT = re.compile(r"[0-9]{1,7}")
_MAX_CELLS = 4


def _numbered_code(page: Builder, visit: Visit) -> bool:
    look, table = page.look, visit.element
    first = [look.children(row, _MAX_CELLS + 1) for row in _rows(page, table, 3)]
    has_title = bool(first) and len(first[0]) == 1
    if not first[has_title:] or not _is_numbered(page, first[has_title]):
        return False
    rows = [look.children(row, _MAX_CELLS + 1) for row in _rows(page, table, 10**6)]
    lines = rows[has_title:]
    if not all(_is_numbered(page, cells) for cells in lines) or not _is_code(page, table, lines):
        return False
    if has_title:
        visit.out.append(page.empty_block("p"))
        page.read_into(rows[0][0], visit.out)
    if len(lines) == 1:  # All the numbers are in one cell, and all the code in the next.
        visit.out.append(page.empty_block("p"))
        page.read_into(lines[0][-1], visit.out)
    else:
        page.code_block("\n".join([_line(page, cells[-1]) for cells in lines]), table, visit.out)
    return True


def _rows(page: Builder, table: Element, most: int) -> list[Element]:
    groups = page.look.children(table, most)
    rows = (row for group in groups for row in page.look.children(group, most))
    return [row for row in rows if row.tag == "tr"][:most]


def _is_numbered(page: Builder, cells: list[Element]) -> bool:
    """Several columns of numbers are those of a change: before it and after."""
    if not 2 <= len(cells) <= _MAX_CELLS or cells[-1].tag != "td":
        return False
    return all(has_only_numbers(page, cell) for cell in cells[:-1])


def _is_code(page: Builder, table: Element, lines: list[list[Element]]) -> bool:
    look, cell = page.look, lines[0][-1]
    inner = list(look.within(cell, 4))
    has_pre = any(part.tag == "pre" for part in inner)
    if len(lines) == 1:
        return has_pre and not contains(cell, "table")
    counts = [look.text(cells[0], 8).rstrip(".:") for cells in lines]
    numbers = [int(count) for count in counts if _COUNT.fullmatch(count)]
    if len(lines[0]) > 2 and "diff" not in look.names(table):
        return False
    if numbers != list(range(numbers[0], numbers[0] + len(numbers)) if numbers else ()):
        return False
    marks = (
        f"{look.value(e, 'class')} {look.value(e, 'style')}" for e in (table, cell, *inner[:1])
    )
    if has_pre or any(map(_CODE_MARK.search, marks)):
        return True
    is_in_code = any(part.tag in rules.CODE_TAGS for part in inner[:1])
    return is_in_code and any(_line(page, cells[-1])[:1].isspace() for cells in lines)


def _line(page: Builder, cell: Element) -> str:
    """White space around the elements of a cell is the HTML's layout."""
    return code_text(page, [cell], is_box=True).replace("\xa0", " ").strip("\n")


NUMBERED_CODE = Rule("numbered code", _numbered_code, tags=("table",))
