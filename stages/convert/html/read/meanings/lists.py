"""Items get the numbers or letters that the page shows."""

import re

from webstages.pipeline import checkpoint
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.rule import Rule, Visit, hint
from webstages.stages.convert.html.read.visibility import classes_of, is_concealed, is_removed

_STYLE = hint(
    "list-style",
    r"list-style(?:-type)?\s*+:[^;]{0,20}?(decimal|(?:low|upp)er-(?:alpha|latin|roman))",
)
_CLASSED = re.compile(r"(?<![a-z])((?:low|upp)er-?(?:alpha|latin|roman))")
_NUMBER = re.compile(r"\s*+([+-]?[0-9]{1,8})")
_ROMAN = tuple(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        "m cm d cd c xc l xl x ix v iv i".split(),
        strict=True,
    )
)
_MAX_ROMAN = 3999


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
            if item.tag == "li" or item.attr("role") == "listitem":
                classes = classes_of(item)
                if not (item.attrs and is_concealed(item, classes) and is_removed(item, classes)):
                    items.append(item)
    return items


def _kind(element: Element) -> str:
    """As the `type` attribute has it, and empty for plain numbers."""
    named = _STYLE.pattern.search((element.attr("style") or "").lower()) or _CLASSED.search(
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


NUMBERING = Rule(
    "numbering", _numbering, tags=("ol",), classes=("list-decimal",), style_hint=_STYLE
)
