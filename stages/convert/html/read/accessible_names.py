"""The accessible name of what has no text, and the meaning of well-known icons."""

import re

from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read.bounded_dom import BoundedDom
from webstages.stages.convert.html.read.visibility import classes_of, is_concealed, is_spoken

MAX_NAME_CHARS = 80
TICK, CROSS = "✓", "✗"

_ELEMENTS_ASKED = 8
_WORD = regex(r"[A-Z]?[a-z]++")
_TICKS = frozenset("check checkmark checked tick done yes ok true supported included".split())
_CROSSES = frozenset(
    """x xmark times cross close cancel clear no not false unsupported excluded remove ban
    unchecked""".split()
)
# These pictures only contain a tick or a cross, and `no-gutters` or `mx-auto` are no pictures.
_OTHER_PICTURES = frozenset(
    """book bookmark calendar cart chat clipboard cloud comment door envelope eye file folder list
    mail menu money person shield sidebar spell twitter user volume""".split()
)
_ICON_PREFIXES = frozenset(
    """bi bx bxs dashicons fa feather fi glyphicon heroicon i ic ico icon icons ion la lucide mdi
    octicon ph pi ri svg tabler ti uil""".split()
)
_ICON_ATTRIBUTES = ("data-icon", "data-lucide", "data-feather", "data-testid", "icon", "name")
_TOOLTIPS = ("title", "data-tooltip", "data-original-title")
_ADDRESSES = ("href", "xlink:href", "src")
_NAMELESS = frozenset(("input", "script", "select", "style", "template", "textarea"))


def label_of(dom: BoundedDom, element: Element) -> str:
    """What an element's own ARIA attributes call it."""
    label = element.attr("aria-label")
    if not label and (ids := element.attr("aria-labelledby")):
        parts = filter(None, map(dom.by_id, ids.split(maxsplit=3)[:3]))
        label = " ".join(dom.text(part, MAX_NAME_CHARS) for part in parts)
    return short(label)


def short(name: str | None) -> str:
    """A name on one line, or "" if it is long: that would be text which no visitor sees."""
    return " ".join(name.split()) if name and len(name) <= MAX_NAME_CHARS else ""


def stand_in(dom: BoundedDom, host: Element, guesses: bool) -> str:
    """The name of a cell or link that shows no text, from itself or from what is in it."""
    title = sign = ""
    pending = [host]
    for _ in range(_ELEMENTS_ASKED):
        if not pending:
            break
        element = pending.pop()
        if element.tag in _NAMELESS or element.attr("aria-checked") is not None:
            continue
        if element is not host and is_concealed(element):
            if is_spoken(element) and (name := short(dom.text(element, MAX_NAME_CHARS))):
                return name
            continue
        if name := label_of(dom, element):
            return name
        tip = next(filter(None, map(element.attr, _TOOLTIPS)), None)
        title = title or short(dom.text(element) if element.tag == "title" else tip)
        if guesses:
            sign = sign or icon_sign(element, is_alone=True)
        pending += dom.children(element, _ELEMENTS_ASKED)[::-1]
    return title or sign


def icon_sign(element: Element, is_alone: bool = False) -> str:
    """A tick, a cross or nothing. What is alone in its cell need not be named as an icon."""
    given = [element.attr(name) for name in _ICON_ATTRIBUTES]
    if element.tag in ("img", "use"):
        addresses = filter(None, map(element.attr, _ADDRESSES))
        given += [
            re.split("[/#]", address[-60:])[-1] for address in addresses if ";" not in address
        ]
    for name in filter(None, given):
        if sign := sign_named(name):
            return sign
    for name in classes_of(element)[:12]:
        words = _words(name)
        is_icon = not _ICON_PREFIXES.isdisjoint(words)
        is_bare = len(words) == 1 or words[-1:] not in ([], ["x"])
        if (is_icon or (is_bare and (is_alone or element.tag in ("i", "svg")))) and (
            sign := _sign(words if is_icon else _last(words))
        ):
            return sign
    return ""


def sign_named(name: str) -> str:
    return _sign(_words(name))


def _last(words: list[str]) -> list[str]:
    """The words of a class that decide: `feature-no` and `not-included` are crosses, `no-wrap` is
    not."""
    return words[-2:] if words[-1] in _TICKS else words[-1:]


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(re.sub("[0-9]x", "", name[:60]))]


def _sign(words: list[str]) -> str:
    if not _OTHER_PICTURES.isdisjoint(words):
        return ""
    if "no" in words[:-1] or "not" in words[:-1]:  # `not-included`, but also `logo-no-text`.
        return "" if _TICKS.isdisjoint(words) and "alt" not in words else CROSS
    if not _CROSSES.isdisjoint(words) or ("blank" in words and "check" in words):
        return CROSS
    return "" if _TICKS.isdisjoint(words) else TICK
