"""Whether a visitor can see an element, or reach it with a click. Style sheets are not read."""

import re
from collections.abc import Collection

from webstages.stages.convert.html.engines.element import Element, contains
from webstages.stages.convert.html.read import rules

# It starts at a colon, and so is far quicker than the exact patterns.
_MAY_HIDE = re.compile(
    r":(?:(?<=[yet\s]:)\s*(?:none|hidden|collapse|0)|\s*(?:rect|-[0-9]{3}|transp))"
)
_OWN_STYLE = frozenset([*rules.BLOCK_TAGS, "a", "span"])
_WHOLE_PAGE_CHARS = 1000


def is_plain_style(style: str) -> bool:
    """True for most styles: those that neither hide, nor strike out, nor mark line numbers."""
    style = style.lower()
    return "line-through" not in style and _MAY_HIDE.search(style) is None


def is_concealed(element: Element, classes: Collection[str]) -> bool:
    hidden = element.attr("hidden")
    if hidden is not None and hidden.lower() != "until-found":
        return True
    style = (element.attr("style") or "").lower()
    if style and rules.HIDING_STYLE.search(style):
        return True
    # A class is only a guess at the style sheet, and hidden code is mostly part of a live example.
    if not rules.HIDING_CLASSES.isdisjoint(classes) and element.tag != "pre":
        return not rules.SHOWN_WHEN_WIDE.search(" ".join(classes))
    return (
        bool(style and rules.FAINT_STYLE.search(style))
        and not rules.ANIMATED_STYLE.search(style)
        and element.attr("data-w-id") is None  # Webflow fades these in.
        and not any(getattr(child, "tag", "") in _OWN_STYLE for child in element)
    )


def is_reachable(element: Element, parent: Element | None, controlled: Collection[str]) -> bool:
    """Whether it is a panel of tabs or of an accordion, or was streamed in."""
    name, role = element.attr("id") or "", element.attr("role")
    if name in controlled or rules.STREAMED_ID.fullmatch(name):
        return True
    if role == "tabpanel" or (role == "region" and element.attr("aria-labelledby")):
        return True
    if rules.REVEALED_NAMES.search(f"{name} {element.attr('class')}".lower()):
        return True
    if parent is None or element.tag not in ("dd", "div", "section"):
        return False
    return rules.REVEALING_PARENT.search((parent.attr("class") or "").lower()) is not None


def is_veiled_page(element: Element) -> bool:
    """Some sites hide the whole page, title and all, until their script has started."""
    return contains(element, "h1", "main") and len(element.text) > _WHOLE_PAGE_CHARS
