"""Whether a visitor can see an element as the page loads. Style sheets are not read."""

from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element, first_child
from webstages.stages.convert.html.read import vocabulary

_OWN_STYLE = frozenset([*vocabulary.BLOCK_TAGS, "a", "span"])
_CLIPPED = regex(r"clip(?:-path)?\s*+:|(?:left|text-indent)\s*+:\s*+-")
_REMOVED = regex(r"display\s*+:\s*+none")
_CHILDREN_ASKED = 200


def classes_of(element: Element) -> list[str]:
    return (element.attr("class") or "").split()


def is_closed(element: Element) -> bool:
    """Whether it is a dialog or a popover that has yet to be opened."""
    is_dialog = element.tag == "dialog" and element.attr("open") is None
    return is_dialog or element.attr("popover") is not None


def is_concealed(element: Element) -> bool:
    hidden = element.attr("hidden")
    if hidden is not None and hidden.lower() != "until-found":
        return True
    style = (element.attr("style") or "").lower()
    if style and vocabulary.HIDING_STYLE.search(style):
        return True
    classes = classes_of(element)
    # A class is only a guess at the style sheet, and hidden code is mostly part of a live example.
    if not vocabulary.HIDING_CLASSES.isdisjoint(classes) and element.tag != "pre":
        return not vocabulary.SHOWN_SOMETIMES.search(" ".join(classes))
    return (
        bool(style and vocabulary.FAINT_STYLE.search(style))
        and not vocabulary.ANIMATED_STYLE.search(style)
        and element.attr("data-w-id") is None  # Webflow fades these in.
        and not _has_styled_child(element)
    )


def _has_styled_child(element: Element) -> bool:
    child = first_child(element)
    for _ in range(_CHILDREN_ASKED):
        if child is None or getattr(child, "tag", "") in _OWN_STYLE:
            return child is not None
        child = child.next_sibling
    return False


def is_removed(element: Element) -> bool:
    """Of a concealed element: whether it takes up no place, and is silent too."""
    if element.attr("hidden") is not None or _REMOVED.search((element.attr("style") or "").lower()):
        return True
    return any(
        name in vocabulary.HIDING_CLASSES
        and name not in vocabulary.SPOKEN_CLASSES
        and name != "invisible"
        for name in classes_of(element)
    )


def is_hidden(element: Element) -> bool:
    """Whether it is hidden as the page loads, from screen readers too."""
    return is_closed(element) or (is_concealed(element) and not is_spoken(element))


def is_spoken(element: Element) -> bool:
    """Of a concealed element: whether it is there for screen readers."""
    is_clipped = _CLIPPED.search((element.attr("style") or "").lower()) is not None
    is_meant = is_clipped or not vocabulary.SPOKEN_CLASSES.isdisjoint(classes_of(element))
    return is_meant and not is_removed(element)
