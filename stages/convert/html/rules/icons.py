"""Drawings and icons: their words, their names, ticks and crosses, and the label of a rating."""

from collections.abc import Iterator
from typing import Any

from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element, contains
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.accessible_names import (
    CROSS,
    icon_sign,
    label_of,
    short,
    sign_named,
)
from webstages.stages.convert.html.read.bounded_dom import BoundedDom
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.rules import Rule, Visit, hint
from webstages.stages.convert.html.read.tree import Node
from webstages.stages.convert.html.read.visibility import is_concealed

_SILENT_ATTRIBUTES = frozenset(("aria-hidden", "id", "style"))
_FONT_TAGS = ("mat-icon", "md-icon")
_FONT = regex(r"material-(?:icons|symbols)|google-symbols|mat-icon")
_LIGATURE = regex(r"[a-z0-9]++(?:_[a-z0-9]++)*+")
_DISMISSING = regex(r"close|dismiss|remove|clear|cancel|delete|toggle|btn|button|chip|tag|filter")
_UNDRAWN = frozenset(
    ("clipPath", "defs", "desc", "mask", "metadata", "script", "style", "symbol", "title")
)
_STARS = "★☆⭐✩✭✮✪\ufe0f "
_ITEM_CHARS = 80
_VALUE = regex(r"[0-9]")
_FIGURE = regex(r"\W{0,3}(?:[^\W\d]++\W{1,3})?[0-5](?:[.,][0-9]{1,2}(?![0-9])| ?/ ?5| out of)")
_RATED = regex(r"(?i)\b(?:stars?|rat(?:ed|ing)|sterne|étoiles?|estrel|stell[ae])|out of|星")
_FILE_NAME = regex(r"\A[a-z0-9_-]++\Z|(?i:icon|logo)")
_CUT = regex(r"(?<![\w-])width|--")
_RATING = hint("star rating", r"(?<![a-z])(?:stars?(?![a-z])|starrating|rating)")


def _drawing(page: Builder, visit: Visit) -> bool:
    element = visit.element
    if contains(element, "text", "foreignObject"):
        start = page.chars
        _read_words(page, element, visit.out)
        if page.chars > start:
            return True
    _name(page, visit)
    return True


def _read_words(page: Builder, group: Element, out: list[Any]) -> None:
    """Read the text of an SVG, with each label on a line of its own."""
    parts = page.engine.child_elements(group)
    for part in parts[:1] if group.tag == "switch" else parts:  # The others are fallbacks.
        page.dom.spend(2)
        if _is_undrawn(part):
            continue
        if part.tag == "text":
            out += " ", page.words("".join(_spans(page, part))), Node("br", [])
        elif part.tag == "foreignObject":
            page.read_into(part, out)
            out.append(Node("br", []))
        else:
            _read_words(page, part, out)


def _is_undrawn(part: Element) -> bool:
    attr = part.attr
    is_off = attr("display") == "none" or attr("visibility") == "hidden" or attr("opacity") == "0"
    # A line that is given no place stands above the drawing's edge.
    is_outside = part.tag == "text" and not part.attrs and not part.parent.attrs
    return part.tag in _UNDRAWN or is_off or is_outside or is_concealed(part)


def _spans(page: Builder, text: Element) -> Iterator[str]:
    for node in text:
        if type(node) is page.engine.text_type:
            yield node.data
        elif type(node) is page.engine.element_type and not _is_undrawn(node):
            is_placed = any(node.attr(name) for name in ("x", "y", "dx", "dy"))
            shift = node.attr("baseline-shift")
            yield "^" if shift == "super" else "_" if shift == "sub" else " " * is_placed
            inner = "".join(_spans(page, node))
            page.dom.spend(4 + len(inner) // 500)
            yield inner


def _icon(page: Builder, visit: Visit) -> bool:
    element = visit.element
    if visit.tag in vocabulary.TABLE_PARTS or visit.tag in ("a", "button", "label"):
        return False
    if not len(element) and _SILENT_ATTRIBUTES.issuperset(element.attrs):
        return False
    text = page.dom.text(element, 40)
    is_font = visit.tag in _FONT_TAGS or _FONT.search(visit.names) is not None
    if text:
        is_silent = "_" in text and element.attr("aria-hidden") == "true"
        if not ((is_font or is_silent) and _LIGATURE.fullmatch(text)):
            return False
    elif len(element) and _has_parts(page, element):
        return False
    _name(page, visit, text)
    return bool(text) or (visit.tag not in vocabulary.BLOCK_TAGS and element.attr("role") == "img")


def _has_parts(page: Builder, element: Element) -> bool:
    """Whether it has children that are read in their own right."""
    if element.attr("role") == "img":
        return any(part.tag == "img" for part in page.dom.within(element, 6))
    return bool(page.dom.children(element, 1))


def _name(page: Builder, visit: Visit, ligature: str = "") -> None:
    """Write what an icon says: in a cell or at the start of an item, and its name in a sentence.

    Anywhere else it is an ornament, and a tick would say yes to words that it only stands near.
    """
    dom, element, out = page.dom, visit.element, visit.out
    if page.is_in_control() or page.is_in_heading():
        return
    name = "" if element.attr("aria-hidden") == "true" else label_of(dom, element)
    inner = dom.children(element, 1) if visit.tag == "svg" else []
    if not name and inner and inner[0].tag == "title" and element.attr("role") == "img":
        name = short(dom.text(inner[0]))
    sign = sign_named(ligature or name) or icon_sign(element)
    if not sign and inner and inner[0].tag == "use":
        sign = icon_sign(inner[0])
    if not (name or sign):
        return
    is_in_cell, parent = page.is_in_cell(), dom.parent(element) or element
    is_mark = is_in_cell or _starts_item(page)
    if name and (is_in_cell or not _FILE_NAME.search(name)):
        is_choice = "label" in (parent.tag, (dom.parent(parent) or parent).tag)  # A swatch.
        if is_mark or is_choice or all(dom.text_beside(element, side).strip() for side in (-1, 1)):
            out.append(page.picture(name))
    elif sign and is_mark and _is_statement(dom, element, sign):
        out.append(page.sign(sign))


def _starts_item(page: Builder) -> bool:
    """Whether a list item has just begun, or one of three or more boxes with the same classes."""
    dom = page.dom
    for block in page.open[-3:] if page.chars == page.block_start else ():
        if block.tag == "li" or dom.value(block, "role") == "listitem":
            return True
        if (names := dom.value(block, "class")) and not dom.text(block, _ITEM_CHARS)[_ITEM_CHARS:]:
            beside = dom.around(block, 2)
            if sum(dom.value(other, "class") == names for other in beside) > 1:
                return True
    return False


def _is_statement(dom: BoundedDom, icon: Element, sign: str) -> bool:
    """Whether a tick or cross says something, and is no close button or part of a form's box."""
    parent = dom.parent(icon) or icon
    for box in (parent, dom.parent(parent) or parent):
        if box.tag == "label" or any(one.tag == "input" for one in dom.children(box, 3)):
            return False
    return sign != CROSS or not _DISMISSING.search(dom.names(parent))


def _rating(page: Builder, visit: Visit) -> bool:
    """Read a row of stars as its label. Stars are never counted, since a style sheet fills them."""
    dom, element = page.dom, visit.element
    if visit.tag in ("a", "button", "img", "input", "label", "li", *vocabulary.TABLE_PARTS):
        return False
    label = label_of(dom, element) or short(element.attr("title"))
    if not label and (visit.tag == "svg" or not len(element)):
        return False
    stars = dom.text(element, 12)
    if stars.strip(_STARS) or len(stars) > 12:
        return False
    if not (_VALUE.search(label) or (stars and label and element.attr("role") == "img")):
        return _is_backing(dom, element, stars)
    if not (stars or _RATED.search(label) or _RATING.pattern.search(dom.value(element, "class"))):
        return False
    if not (_is_one_star(dom, element) or _has_figure(dom, element)):
        visit.out += " ", page.words(label), " "
        if visit.tag in vocabulary.BLOCK_TAGS:
            visit.out.append(Node("br", []))
    return True


def _is_backing(dom: BoundedDom, row: Element, stars: str) -> bool:
    """Whether a row is all full stars, of which styles light only some. It would read as a top
    mark."""
    if stars.count("★") not in (5, 10) or stars.strip("★ "):
        return False
    parts = dom.children(row, 10)
    marks = {(dom.value(part, "class"), dom.value(part, "style")) for part in parts}
    is_cut = any(_CUT.search(dom.value(one, "style")) for one in (row, *parts[:2]))
    return is_cut or len(marks) > 1 or any(name.startswith("data-") for name in row.attrs)


def _is_one_star(dom: BoundedDom, element: Element) -> bool:
    """Whether it is a control for voting, or one of several stars that each have a label."""
    if element.attr("role") in ("button", "option", "radio") or element.attr("onclick"):
        return True
    beside = dom.around(element)
    return not dom.children(element, 2)[1:] and any(
        other.tag == element.tag
        and _VALUE.search(label_of(dom, other) or short(other.attr("title")))
        and not dom.text(other, 1)[1:]
        for other in beside
    )


def _has_figure(dom: BoundedDom, row: Element) -> bool:
    """Whether the page shows the value beside the stars, whose label may be rounded."""
    texts = (dom.text(other, 24) for side in (-1, 1) for other in dom.beside(row, side))
    return any(map(_FIGURE.match, (dom.text_beside(row, 1).lstrip(), *texts)))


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
RATING = Rule("rating", _rating, roles=("img",), class_hint=_RATING)
