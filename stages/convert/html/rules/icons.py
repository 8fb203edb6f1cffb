"""Drawings and icons: their words, their names, ticks and crosses, and the value of a rating."""

import re
from collections.abc import Iterator
from typing import Any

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
_STARS = "★☆⭐✩✭✮✪\ufe0f "
_WORDS = ("zero", "one", "two", "three", "four", "five")
_VALUE = re.compile(r"[0-9]{1,2}(?:[.,][0-9]{1,2})?")
_CLASSED = re.compile(r"(?:stars?|rating|rated)[-_]{1,2}([0-5])(?:[-_.]?([05]))?(?![\w-])")
_WIDTH = re.compile(r"(?<![\w-])width\s*+:\s*+([0-9]{1,3})(?:\.[0-9]++)?%")
_VARIABLE = re.compile(r"--(?:rating|score|stars|value)\s*+:\s*+([0-9](?:\.[0-9]{1,2})?)(?![0-9])")
_OFF = re.compile(
    r"empty|outline|border|inactive|unfilled|gr[ae]y|muted|-o\b|\b(?:off|far)\b|regular"
)
_ON = re.compile(r"\b(?:on|active|checked|selected|fas|lit)\b|fill|full|solid|yellow|gold|amber")
_LIT = re.compile(r"(?<![\w-])(?:on|active|checked|filled|fas|fa-solid|bi-star-fill)(?![\w-])")
_RATING = hint("star rating", r"(?<![a-z])(?:stars?(?![a-z])|starrating|rating)")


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
    """Read the text of an SVG, with each label on a line of its own."""
    for part in page.engine.child_elements(group):
        page.dom.spend(2)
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
    children = page.dom.children(switch, 2)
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
    if not page.is_in_control():
        _name(page, visit, text)
    return bool(text) or (visit.tag not in vocabulary.BLOCK_TAGS and element.attr("role") == "img")


def _has_parts(page: Builder, element: Element) -> bool:
    """Whether it has children that are read in their own right."""
    if element.attr("role") == "img":
        return any(part.tag == "img" for part in page.dom.within(element, 6))
    return bool(page.dom.children(element, 1))


def _name(page: Builder, visit: Visit, ligature: str = "") -> None:
    dom, element = page.dom, visit.element
    name = "" if element.attr("aria-hidden") == "true" else label_of(dom, element)
    inner = dom.children(element, 1) if visit.tag == "svg" else []
    if not name and inner and inner[0].tag == "title" and element.attr("role") == "img":
        name = short(dom.text(inner[0]))
    if name and not page.is_in_heading():
        visit.out.append(page.picture(name))
        return
    sign = sign_named(ligature) if ligature else icon_sign(element)
    if not sign and inner and inner[0].tag == "use":
        sign = icon_sign(inner[0])
    if sign and (page.is_in_cell() or _is_statement(page, visit, sign)):
        visit.out.append(page.sign(sign))


def _is_statement(page: Builder, visit: Visit, sign: str) -> bool:
    """Whether a tick or cross says something, and is no close button or part of a form's box."""
    dom = page.dom
    parent = dom.parent(visit.element) or visit.element
    if parent.tag == "label" or any(one.tag == "input" for one in dom.children(parent, 3)):
        return False
    if sign != CROSS:
        return True
    is_listed = any(block.tag == "li" for block in page.open[-3:])
    own = "" if is_listed else visit.names[:200].lower()
    return not _DISMISSING.search(f"{own} {dom.names(parent)}")


def _rating(page: Builder, visit: Visit) -> bool:
    dom, element = page.dom, visit.element
    if visit.tag in ("a", "button", "img", "input", "label", "li", *vocabulary.TABLE_PARTS):
        return False
    if visit.tag == "svg" and not (element.attr("aria-label") or element.attr("aria-labelledby")):
        return False
    text = dom.text(element, 12)
    if text.strip(_STARS) or len(text) > 12:
        return False
    label = label_of(dom, element) or short(element.attr("title"))
    if not (_VALUE.search(label) or (text and label and element.attr("role") == "img")):
        is_rating = _RATING.pattern.search(dom.value(element, "class"))
        label = (_stated(dom, element) or _counted(dom, element, text)) if is_rating or text else ""
    if label:
        visit.out += " ", page.words(label), " "
        if visit.tag in vocabulary.BLOCK_TAGS:
            visit.out.append(Node("br", []))
    return bool(label)


def _stated(dom: BoundedDom, element: Element) -> str:
    for name in ("data-rating", "data-score", "data-stars", "data-rate"):
        if _VALUE.fullmatch(value := element.attr(name) or "") and not _is_wrapper(dom, element):
            return f"Rating: {value}"
    classes = dom.value(element, "class")
    if variable := _VARIABLE.search(dom.value(element, "style")):
        return f"Rating: {variable[1]}"
    if (classed := _CLASSED.search(classes)) and not _has_like(dom, element):
        return f"Rating: {classed[1]}{'.5' if classed[2] == '5' else ''}"
    for number, word in enumerate(_WORDS):
        if word in classes.split():
            return f"Rating: {number}"
    for part in dom.children(element, 2):
        if width := _WIDTH.search(dom.value(part, "style")):
            return f"Rating: {width[1]}%"
    return ""


def _is_wrapper(dom: BoundedDom, element: Element) -> bool:
    """Whether its only child has a label, which may state the scale too."""
    inner = dom.children(element, 2)
    return len(inner) == 1 and bool(label_of(dom, inner[0]) or inner[0].attr("title"))


def _has_like(dom: BoundedDom, element: Element) -> bool:
    """Whether a sibling has such a class too. Then `star-3` is the third star, not three stars."""
    beside = (*dom.beside(element, -1), *dom.beside(element, 1))
    return any(_CLASSED.search(dom.value(other, "class")) for other in beside)


def _counted(dom: BoundedDom, element: Element, text: str) -> str:
    """Stars that differ only in their classes."""
    stars = dom.children(element, 11)
    if len(stars) not in (5, 10) or "☆" in text:
        return ""
    classes = [dom.value(star, "class") for star in stars]
    if not text and not all(
        "star" in names or s.tag == "svg" for s, names in zip(stars, classes, strict=True)
    ):
        return ""
    halves = sum("half" in names for names in classes)
    whole = [names for names in classes if "half" not in names]
    off = sum(_OFF.search(names) is not None for names in whole)
    on = (
        len(whole) - off if off or halves else sum(_ON.search(names) is not None for names in whole)
    )
    # A row of like stars may be the backing of another row, which is cut to the value.
    if len(set(classes)) == 1 and not _LIT.search(classes[0]):
        return ""
    return f"{on + halves / 2:g} out of {len(stars)} stars" if on or off or halves else ""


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
