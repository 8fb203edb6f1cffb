"""Code: in a line, in a block, or in a table that has a column of line numbers."""

from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element, contains
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.rules import Rule, Visit
from webstages.stages.convert.html.read.tree import Node
from webstages.stages.convert.html.rules.code_text import code_text, has_only_numbers, is_code_box

_PREFORMATTED = regex(r"white-?space\s*+[:-]\s*+pre|\blang(?:uage)?-|\bhljs\b")
_CODE_MARK = regex(r"white-?space\s*+[:-]\s*+pre|mono|(?<![a-z])(?:code|src|source|blob|hljs)")
_STATEMENTS = regex(r"[;{}] ?\n.{0,200}?\n|(?<!\S)(?://|#|--) .{0,200}?\n\s*+\S")
_BESIDE_CODE = frozenset((*vocabulary.BLOCK_TAGS, "button"))
_COUNT = regex(r"[0-9]{1,7}")
_MAX_CELLS = 4


def _inline_code(page: Builder, visit: Visit) -> bool:
    element, out = visit.element, visit.out
    page.count_mark()
    if visit.tag == "kbd" and any(key.tag == "kbd" for key in page.dom.children(element, 2)):
        visit.tag = "span"  # A combination of keys.
        return False
    text = code_text(page, element)
    if _is_block(page, visit, text):
        text = text.lstrip("\r\n")
        page.code_block(text, element, out)
        return True
    page.chars += len(text.strip())
    if not out or type(out[-1]) is not Node or out[-1].tag != "code":
        out.append(Node("code", [text]))
    elif visit.tag == "kbd" or _are_two(out[-1].children[-1], text):
        out += " ", Node("code", [text])
    else:
        out[-1].children.append(text)
    return True


def _is_block(page: Builder, visit: Visit, text: str) -> bool:
    """Whether code without a `pre` is a block. A line end alone may only wrap the HTML's source."""
    dom, element = page.dom, visit.element
    has_lines = "\n" in text.strip()
    if has_lines and (
        page.keeps_lines
        or _PREFORMATTED.search(f"{element.attr('class')} {element.attr('style')}")
        or contains(element, "br", "div", "pre")
    ):
        return True
    box = page.open[-1] if page.open else page.root
    if not has_lines and (visit.tag != "code" or box.tag not in ("div", "figure")):
        return False
    if page.is_in_cell() or page.is_in_control() or box.tag in vocabulary.LABELLED_TAGS:
        return False
    if has_lines and _STATEMENTS.search(text):
        return True
    beside = (*dom.beside(element, -1, 3), *dom.beside(element, 1, 3))
    texts = [dom.text(other, 1) for other in beside if other.tag not in _BESIDE_CODE]
    texts += (dom.text_beside(one, side).strip() for one in (element, *beside) for side in (-1, 1))
    is_alone = dom.parent(element) == box and not any(texts)
    return is_alone and (has_lines or box.tag == "figure" or " " in text.strip())


def _are_two(left: str, right: str) -> bool:
    """Whether touching code spans are two. Highlighters split at signs, and not within a word."""
    pair = left[-1:] + right[:1]
    return len(pair) == 2 and pair.isalnum() and (pair.isdigit() or len(left) + len(right) > 2)


def _pre(page: Builder, visit: Visit) -> bool:
    element = visit.element
    # Some manuals put two dialects of one example into one block, with a switch between them.
    dialects = [child for child in page.dom.children(element, 8) if child.tag == "code"]
    names = {page.dom.value(child, "class") for child in dialects[: 8 * (len(dialects) > 1)]}
    is_switch = len(names) > 1 and all(map(vocabulary.LANGUAGE_CLASS.search, names))
    parts = dialects if is_switch else [element]
    page.code_block("\n\n".join([code_text(page, part) for part in parts]), element, visit.out)
    return True


def _code_box(page: Builder, visit: Visit) -> bool:
    if not is_code_box(page, visit.element):
        return False
    text = code_text(page, visit.element, is_box=True).replace("\xa0", " ")
    page.code_block(text, visit.element, visit.out)
    return True


def _widget(page: Builder, visit: Visit) -> bool:
    return visit.tag != "a" or len(page.dom.text(visit.element, 1)) <= 1


def _numbered_code(page: Builder, visit: Visit) -> bool:
    dom, table = page.dom, visit.element
    first = [dom.children(row, _MAX_CELLS + 1) for row in _rows(page, table, 3)]
    has_title = bool(first) and len(first[0]) == 1
    if not first[has_title:] or not _is_numbered(page, first[has_title]):
        return False
    rows = [dom.children(row, _MAX_CELLS + 1) for row in _rows(page, table, 10**6)]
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
    groups = page.dom.children(table, most)
    rows = (row for group in groups for row in page.dom.children(group, most))
    return [row for row in rows if row.tag == "tr"][:most]


def _is_numbered(page: Builder, cells: list[Element]) -> bool:
    """Whether all cells but the last hold only numbers. A diff has two such columns."""
    if not 2 <= len(cells) <= _MAX_CELLS or cells[-1].tag != "td":
        return False
    return all(has_only_numbers(page, cell) for cell in cells[:-1])


def _is_code(page: Builder, table: Element, lines: list[list[Element]]) -> bool:
    dom, cell = page.dom, lines[0][-1]
    inner = list(dom.within(cell, 4))
    has_pre = any(part.tag == "pre" for part in inner)
    if len(lines) == 1:
        return has_pre and not contains(cell, "table")
    counts = [dom.text(cells[0], 8).rstrip(".:") for cells in lines]
    numbers = [int(count) for count in counts if _COUNT.fullmatch(count)]
    if len(lines[0]) > 2 and "diff" not in dom.names(table):
        return False
    if numbers != list(range(numbers[0], numbers[0] + len(numbers)) if numbers else ()):
        return False
    marks = (f"{dom.value(e, 'class')} {dom.value(e, 'style')}" for e in (table, cell, *inner[:1]))
    if has_pre or any(map(_CODE_MARK.search, marks)):
        return True
    is_in_code = any(part.tag in vocabulary.CODE_TAGS for part in inner[:1])
    return is_in_code and any(_line(page, cells[-1])[:1].isspace() for cells in lines)


def _line(page: Builder, cell: Element) -> str:
    """A cell's line of code, without the white space that only lays out the HTML."""
    return code_text(page, [cell], is_box=True).replace("\xa0", " ").strip("\n")


WIDGET = Rule("widget", _widget, classes=vocabulary.WIDGET_CLASSES)
CODE_BOX = Rule("code box", _code_box, classes=vocabulary.CODE_BOX_CLASSES)
PRE = Rule("pre", _pre, tags=vocabulary.PRE_TAGS)
INLINE_CODE = Rule("inline code", _inline_code, tags=vocabulary.CODE_TAGS, roles=("code",))
NUMBERED_CODE = Rule("numbered code", _numbered_code, tags=("table",))
