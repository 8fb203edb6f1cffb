"""Structure that tags alone do not give: ARIA roles, a list's numbers, an accepted answer."""

from functools import partial
from itertools import takewhile

from webstages.pipeline import checkpoint
from webstages.policies.budget import MAX_BLOCKS
from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.bounded_dom import BoundedDom
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.inline_markup import hold
from webstages.stages.convert.html.read.rules import Rule, Visit, hint
from webstages.stages.convert.html.read.tree import new_block
from webstages.stages.convert.html.read.visibility import is_concealed, is_removed

_TAGS = {
    **dict.fromkeys(("grid", "table", "treegrid"), "table"),
    **dict.fromkeys(("cell", "gridcell"), "td"),
    **dict.fromkeys(("columnheader", "rowheader"), "th"),
    "row": "tr",
    "rowgroup": "tbody",
    "caption": "caption",
    "heading": "h2",
    "list": "ul",
    "listitem": "li",
    "paragraph": "p",
    "blockquote": "blockquote",
    "deletion": "del",
    "superscript": "sup",
    "subscript": "sub",
    "strong": "strong",
    "emphasis": "em",
    "term": "dt",
    "definition": "dd",
}
_OWN_MEANING = (
    vocabulary.HEADINGS
    | vocabulary.TABLE_PARTS
    | vocabulary.PRE_TAGS
    | {"a", "button", "img", "ol", "table"}
)
_DISPLAY = hint("table", r"display\s*+:\s*+table(-row-group|-header-group|-row|-cell)?(?![\w-])")
_DISPLAYED = {None: "table", "-row": "tr", "-cell": "td"}
_GRID = hint("table grid", r"table|grid(?![-_]?(?:col|item|cell|row))")
_COLUMN_HEAD = regex(
    r"(?<![a-z])(?:(?:table|grid|col|column|cell)[-_]{0,2}head(?:er|ing)?|head(?:er)?[-_]cell|th)\b"
)
_LIST_STYLE = hint(
    "list-style",
    r"list-style(?:-type)?\s*+:[^;]{0,20}?(decimal|(?:low|upp)er-(?:alpha|latin|roman))",
)
_CLASSED = regex(r"(?<![a-z])((?:low|upp)er-?(?:alpha|latin|roman))")
_NUMBER = regex(r"\s*+([+-]?[0-9]{1,8})")
_ROMAN = tuple(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        "m cm d cd c xc l xl x ix v iv i".split(),
        strict=True,
    )
)
_MAX_ROMAN = 3999
_ACCEPTED = hint(
    "accepted solution best",
    r"""(?<![\w-])(?:[a-z-]{0,20}-)?(?:accepted[-_]?(?:answer|solution)|best[-_]?(?:answer|reply)
    |is[-_]?(?:accepted|solution)|(?:answer|post|message|reply|comment)[-_]{1,2}(?:accepted|solution))(?![\w-])
    |(?<![\w-])(?:answer|post|reply|comment)\ (?:[\w-]{1,40}\ ){0,3}accepted(?![\w-])""",
)
_ITEMPROP = frozenset(("itemprop",))


def _role(page: Builder, visit: Visit) -> bool:
    element = visit.element
    tag = _TAGS[(element.attr("role") or "").strip().lower()]
    if visit.tag in _OWN_MEANING and not (visit.tag == "a" and tag == "tr"):
        if tag in vocabulary.CELL_TAGS and visit.tag in ("a", "button", "img"):
            visit.out.append(" ")
        return False
    if tag == "h2":
        level = (element.attr("aria-level") or "2").strip()
        tag = (
            f"h{level}" if f"h{level}" in vocabulary.HEADINGS else "h6" if level.isdigit() else tag
        )
    if tag in ("dd", "dt") and visit.tag not in vocabulary.BLOCK_TAGS:  # A term within a sentence.
        return False
    visit.tag = tag
    return False


def _table_style(page: Builder, visit: Visit) -> bool:
    """Read `display: table` and its parts as a table. `finish_table` undoes one that only
    centres."""
    display = _DISPLAY.pattern.search((visit.element.attr("style") or "").lower())
    if display and visit.tag in ("div", "span"):
        visit.tag = _DISPLAYED.get(display[1], "tbody")
    return False


def _grid(page: Builder, visit: Visit) -> bool:
    """Read a box of cells without rows as a table. It starts with one header for each column."""
    dom, element = page.dom, visit.element
    if visit.tag not in ("div", "table") or element.tag == "table" or "grid" in page.markup:
        return False
    if not any(_is_column_head(dom, first) for first in dom.children(element, 1)):
        return False
    cells = dom.children(element, MAX_BLOCKS)
    width = len(list(takewhile(partial(_is_column_head, dom), cells)))
    if not 1 < width < len(cells) or len(cells) % width or len(element) > 4 * len(cells):
        return False
    if any(dom.text_beside(cell, 1).strip() or cell.tag not in ("div", "span") for cell in cells):
        return False
    hold(page, visit, "grid")
    for cell in cells:
        page.read_as(cell, "td")
    rows = [page.read_box("tr", cells[at : at + width]) for at in range(0, len(cells), width)]
    table = new_block("table", rows, rows[0].start, page.chars, names="<table", is_leaf=False)
    table.value, table.links = True, sum(row.links for row in rows)
    page.blocks += 1
    visit.out.append(table)
    return True


def _is_column_head(dom: BoundedDom, cell: Element) -> bool:
    return bool(_COLUMN_HEAD.search(f"{dom.value(cell, 'role')} {dom.value(cell, 'class')}"))


def _read_as(page: Builder, visit: Visit) -> bool:
    visit.tag = page.tags[visit.element]
    return False


def _numbering(page: Builder, visit: Visit) -> bool:
    element = visit.element
    if visit.tag not in ("ol", "ul"):
        return False
    visit.tag = "ol"
    items, kind = _items(page, element), _kind(element)
    step = 1 if element.attr("reversed") is None else -1
    number = _number(element.attr("start"), 1 if step > 0 else len(items))
    for item in items:
        own = kind
        if item.attrs:
            number, own = _number(item.attr("value"), number), _kind(item) or kind
        page.numbers[item] = _label(number, own) if own else str(number)
        number += step
    checkpoint()
    return False


def _items(page: Builder, element: Element) -> list[Element]:
    items = []
    for child in page.engine.child_elements(element):
        for item in page.engine.child_elements(child) if child.tag == "div" else (child,):
            is_item = item.tag == "li" or item.attr("role") == "listitem"
            if is_item and not (item.attrs and is_concealed(item) and is_removed(item)):
                items.append(item)
    return items


def _kind(element: Element) -> str:
    """A list's kind of numbering, as the `type` attribute spells it, or "" for plain numbers."""
    named = _LIST_STYLE.pattern.search((element.attr("style") or "").lower()) or _CLASSED.search(
        element.attr("class") or ""
    )
    if named is None:
        kind = (element.attr("type") or "").strip()
        return kind if kind in ("a", "A", "i", "I") else ""
    kind = "" if named[1] == "decimal" else "i" if named[1].endswith("roman") else "a"
    return kind.upper() if named[1].startswith("upper") else kind


def _number(value: str | None, default: int) -> int:
    found = _NUMBER.match(value or "")
    return int(found[1]) if found else default


def _label(number: int, kind: str) -> str:
    if number < 1 or (kind in "iI" and number > _MAX_ROMAN):
        return str(number)
    label = ""
    if kind in "iI":
        for worth, letters in _ROMAN:
            count, number = divmod(number, worth)
            label += letters * count
    while number:
        number, place = divmod(number - 1, 26)
        label = chr(ord("a") + place) + label
    return label.upper() if kind.isupper() else label


def _accepted(page: Builder, visit: Visit) -> bool:
    element = visit.element
    if visit.tag not in vocabulary.BLOCK_TAGS or "accepted" in page.markup:
        return False
    is_classed = _ACCEPTED.pattern.search(page.dom.value(element, "class")) is not None
    if is_classed or (_is_accepted(element) and _is_only_one(page)):
        start = page.chars
        hold(page, visit, "accepted")
        visit.then(lambda: page.accepted.append((start, page.chars)))
    return False


def _is_accepted(element: Element) -> bool:
    return "acceptedAnswer" in (element.attr("itemprop") or "")


def _is_only_one(page: Builder) -> bool:
    """Whether the page has one accepted answer. An FAQ marks each of its answers so."""
    if page.accepted_answers is None:
        page.accepted_answers = sum(map(_is_accepted, page.engine.having(page.root, _ITEMPROP)))
    return page.accepted_answers == 1


ROLE = Rule("role", _role, roles=_TAGS)
TABLE_STYLE = Rule("table style", _table_style, style_hint=_DISPLAY)
GRID = Rule("grid", _grid, roles=("grid", "table"), class_hint=_GRID)
READ_AS = Rule("read as", _read_as, is_optional=False)
NUMBERING = Rule(
    "numbering", _numbering, tags=("ol",), classes=("list-decimal",), style_hint=_LIST_STYLE
)
ACCEPTED = Rule("accepted answer", _accepted, attributes=_ITEMPROP, class_hint=_ACCEPTED)
