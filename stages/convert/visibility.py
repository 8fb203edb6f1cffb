"""Whether a visitor can see an element, or reach it with a click. Style sheets are not read."""

from collections.abc import Collection

from webstages.stages.convert import rules
from webstages.stages.convert.tree import Element


def is_hidden(element: Element, classes: Collection[str], controlled: Collection[str]) -> bool:
    """`controlled` holds the ids that the tabs and buttons so far say they open."""
    return _is_concealed(element, classes) and not _is_reachable(element, controlled)


def _is_concealed(element: Element, classes: Collection[str]) -> bool:
    hidden = element.attr("hidden")
    if hidden is not None and hidden.lower() != "until-found":
        return True
    if not rules.HIDING_CLASSES.isdisjoint(classes):
        return not rules.SHOWN_WHEN_WIDE.search(" ".join(classes))
    style = element.attr("style")
    if not style:
        return False
    if rules.HIDING_STYLE.search(style):
        return True
    return (
        rules.FAINT_STYLE.search(style) is not None
        and not rules.ANIMATED_STYLE.search(style)
        and element.attr("data-w-id") is None  # Webflow fades these in.
        and not any(getattr(child, "tag", "") in _OWN_STYLE for child in element)
    )


_OWN_STYLE = frozenset([*rules.BLOCK_TAGS, "a", "span"])


def _is_reachable(element: Element, controlled: Collection[str]) -> bool:
    name = element.attr("id") or ""
    if name in controlled or rules.STREAMED_ID.fullmatch(name):
        return True
    names = f"{name} {element.attr('role')} {element.attr('class')}"
    return rules.REVEALED_NAMES.search(names) is not None
