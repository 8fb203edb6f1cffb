"""Drawings and icons: their words, their names, and ticks and crosses."""

import re
from collections.abc import Iterator
from typing import Any

from webstages.stages.convert.html.engines.element import Element, contains
from webstages.stages.convert.html.read import rules
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.names import CROSS, icon_sign, label_of, short, sign_named
from webstages.stages.convert.html.read.rule import Rule, Visit, hint
from webstages.stages.convert.html.read.tree import Node
from webstages.stages.convert.html.read.visibility import classes_of, is_concealed

_SILENT_ATTRIBUTES = frozenset(("aria-hidden", "id", "style"))
_FONT_TAGS = ("mat-icon", "md-icon")
_FONT = re.compile(r"material-(?:icons|symbols)|google-symbols|mat-icon")
_LIGATURE = re.compile(r"[a-z0-9]++(?:_[a-z0-9]++)*+")
_DISMISSING = re.compile(
    r"close|dismiss|remove|clear|cancel|delete|toggle|btn|button|chip|tag|filter"
)
_UNDRAWN = frozenset(
    ("clipPath", "defs", "desc", "mask", "metadata", "script", "style", "symbol", "title")
)


def _drawing(page: Builder, visit: Visit) -> bool:
    element = visit.element
    if contains(element, "text", "foreignObject"):
        start = page.chars
        _read_words(page, element, visit.out)
        if page.chars > start:
            return True
    if not page.is_in_control():
        _name(page, visit)
    return True


def _read_words(page: Builder, group: Element, out: list[Any]) -> None:
    """Each label of a chart has a line of its own."""
    for part in page.engine.child_elements(group):
        page.look.spend(2)
        if _is_undrawn(part):
            continue
        if part.tag == "text":
            out += " ", page.words("".join(_spans(page, part))), Node("br", [])
        elif part.tag == "foreignObject":
            page.read_into(part, out)
            out.append(Node("br", []))
        elif part.tag == "switch":  # Only the first that can be drawn is.
            _read_first(page, part, out)
        else:
            _read_words(page, part, out)


def _read_first(page: Builder, switch: Element, out: list[Any]) -> None:
    children = page.look.children(switch, 2)
    if children and children[0].tag == "foreignObject":
        page.read_into(children[0], out)
        out.append(Node("br", []))
    elif not any(child.attr("requiredFeatures") for child in children):
        _read_words(page, switch, out)


def _is_undrawn(part: Element) -> bool:
    attr = part.attr
    is_off = attr("display") == "none" or attr("visibility") == "hidden" or attr("opacity") == "0"
    # A line that is given no place stands above the drawing's edge.
    is_outside = part.tag == "text" and not part.attrs and not part.parent.attrs
    return part.tag in _UNDRAWN or is_off or is_outside or is_concealed(part, classes_of(part))


def _spans(page: Builder, text: Element) -> Iterator[str]:
    for node in text:
        if type(node) is page.engine.text_type:
            yield node.data
        elif type(node) is page.engine.element_type and not _is_undrawn(node):
            is_placed = any(node.attr(name) for name in ("x", "y", "dx", "dy"))
            shift = node.attr("baseline-shift")
            yield "^" if shift == "super" else "_" if shift == "sub" else " " * is_placed
            inner = "".join(_spans(page, node))
            page.look.spend(4 + len(inner) // 500)
            yield inner


def _icon(page: Builder, visit: Visit) -> bool:
    element = visit.element
    if visit.tag in rules.TABLE_PARTS or visit.tag in ("a", "button", "label"):
        return False
    if not len(element) and _SILENT_ATTRIBUTES.issuperset(element.attrs):
        return False
    text = page.look.text(element, 40)
    is_font = visit.tag in _FONT_TAGS or _FONT.search(visit.names) is not None
    if text:
        is_silent = "_" in text and element.attr("aria-hidden") == "true"
        if not ((is_font or is_silent) and _LIGATURE.fullmatch(text)):
            return False
    elif len(element) and _has_parts(page, element):
        return False
    if not page.is_in_control():
        _name(page, visit, text)
    return bool(text) or (visit.tag not in rules.BLOCK_TAGS and element.attr("role") == "img")


def _has_parts(page: Builder, element: Element) -> bool:
    """Parts that speak for themselves."""
    if element.attr("role") == "img":
        return any(part.tag == "img" for part in page.look.within(element, 6))
    return bool(page.look.children(element, 1))


def _name(page: Builder, visit: Visit, ligature: str = "") -> None:
    look, element = page.look, visit.element
    name = "" if element.attr("aria-hidden") == "true" else label_of(look, element)
    inner = look.children(element, 1) if visit.tag == "svg" else []
    if not name and inner and inner[0].tag == "title" and element.attr("role") == "img":
        name = short(look.text(inner[0]))
    if name and not page.is_in_heading():
        visit.out.append(page.picture(name))
        return
    sign = sign_named(ligature) if ligature else icon_sign(element)
    if not sign and inner and inner[0].tag == "use":
        sign = icon_sign(inner[0])
    if sign and (page.is_in_cell() or _is_statement(page, visit, sign)):
        visit.out.append(page.sign(sign))


def _is_statement(page: Builder, visit: Visit, sign: str) -> bool:
    """The same cross closes a banner, and each box of a form has a tick, shown when it is on."""
    look = page.look
    parent = look.parent(visit.element) or visit.element
    if parent.tag == "label" or any(one.tag == "input" for one in look.children(parent, 3)):
        return False
    if sign != CROSS:
        return True
    is_listed = any(block.tag == "li" for block in page.open[-3:])
    own = "" if is_listed else visit.names[:200].lower()
    return not _DISMISSING.search(f"{own} {look.names(parent)}")


DRAWING = Rule("drawing", _drawing, tags=("svg",))
ICON = Rule(
    "icon",
    _icon,
    tags=(*_FONT_TAGS, "i", "iconify-icon", "ion-icon"),
    roles=("img",),
    class_hint=hint(
        "icon symbols fa-",
        r"""material-|symbols|check|tick|cross|times|close|[-_]x(?![a-z])|xmark|-(?:yes|no|ok)\b
        |^icon$""",
    ),
)
