"""An element means what its ARIA role says."""

from webstages.stages.convert.html.read import rules
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.rule import Rule, Visit, hint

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
    rules.HEADINGS | rules.TABLE_PARTS | rules.PRE_TAGS | {"a", "button", "img", "ol", "table"}
)
_DISPLAY = hint("table", r"display\s*+:\s*+table(-row-group|-header-group|-row|-cell)?(?![\w-])")
_DISPLAYED = {None: "table", "-row": "tr", "-cell": "td"}


def _role(page: Builder, visit: Visit) -> bool:
    element = visit.element
    tag = _TAGS[(element.attr("role") or "").strip().lower()]
    if visit.tag in _OWN_MEANING and not (visit.tag == "a" and tag == "tr"):
        if tag in rules.CELL_TAGS and visit.tag in ("a", "button", "img"):
            visit.out.append(" ")
        return False
    if tag == "h2":
        level = (element.attr("aria-level") or "2").strip()
        tag = f"h{level}" if f"h{level}" in rules.HEADINGS else "h6" if level.isdigit() else tag
    if tag in ("dd", "dt") and visit.tag not in rules.BLOCK_TAGS:  # A term within a sentence.
        return False
    visit.tag = tag
    return False


def _table_style(page: Builder, visit: Visit) -> bool:
    """A lone `display: table` centres or clears, and `finish_table` makes it a div again."""
    display = _DISPLAY.pattern.search((visit.element.attr("style") or "").lower())
    if display and visit.tag in ("div", "span"):
        visit.tag = _DISPLAYED.get(display[1], "tbody")
    return False


ROLE = Rule("role", _role, roles=_TAGS)
TABLE_STYLE = Rule("table style", _table_style, style_hint=_DISPLAY)
