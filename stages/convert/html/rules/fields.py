"""What a control shows is written down: ticked, chosen, filled in, or measured."""

import re

from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.accessible_names import short
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.inline_markup import hold
from webstages.stages.convert.html.read.rules import Rule, Visit
from webstages.stages.convert.html.read.tree import Node

_SWITCH = re.compile(
    r"toggle|trigger|(?<![a-z])(?:tab(?!le)|nav|menu)|accordion|collaps|drawer|modal"
)
_SETTING = re.compile("qty|quantity|jump|currenc|archive|order-?by|per-?page|version|theme")
_UNSHOWN = frozenset(("button", "file", "hidden", "image", "password", "reset", "submit"))
_NUMBER = re.compile(r"-?[0-9]{1,12}(?:\.[0-9]{1,12})?|\.[0-9]{1,12}")
_WIDTH = re.compile(r"(?<![\w-])width: ?([0-9]{1,3}(?:\.[0-9]{1,4})?)%")
_BOXES = {"checkbox": ("[ ]", "[x]"), "radio": ("( )", "(x)")}
_MAX_OPTIONS = 40


def _field(page: Builder, visit: Visit) -> bool:
    page.controls.append(page.chars)
    element, out = visit.element, visit.out
    out.append(" ")
    if visit.tag == "select":
        _choices(page, visit)
    elif visit.tag == "textarea":
        page.code_block(element.text, element, out)
    elif (kind := (element.attr("type") or "").strip().lower()) in _BOXES:
        is_stated = element.attr("role") == "switch" or element.attr("disabled") is not None
        if is_stated or not _SWITCH.search(_names(page, visit)):  # Else it only opens a part.
            out.append(page.sign(_BOXES[kind][element.attr("checked") is not None]))
    elif kind not in _UNSHOWN and (value := (element.attr("value") or "").strip()):
        if element.attr("readonly") is not None or element.attr("disabled") is not None:
            out += Node("code", [page.words(value)]), " "
        elif not page.skip_navigation or page.is_in_cell() or _is_content(page, visit):
            out += page.words(value), " "
    return True


def _is_content(page: Builder, visit: Visit) -> bool:
    names = _names(page, visit)
    return not vocabulary.MACHINERY.search(names) and not _SETTING.search(names)


def _names(page: Builder, visit: Visit) -> str:
    dom, element = page.dom, visit.element
    own = f"{visit.names[:300]} {element.attr('name')} {element.attr('aria-label')}"[:400].lower()
    return f"{own} {dom.value(dom.parent(element) or element, 'class')[:100]}"


def _choices(page: Builder, visit: Visit) -> None:
    if page.skip_navigation and not _is_content(page, visit):
        return
    options = list(visit.element.iter_elements(("option",)))
    page.dom.spend(4 * len(options))
    shown = [option for option in options if option.attr("hidden") is None]
    rest = ""
    if page.skip_navigation and len(shown) > _MAX_OPTIONS:
        rest = f" (and {len(shown) - _MAX_OPTIONS:,} more choices)"
        chosen = [option for option in shown[_MAX_OPTIONS:] if option.attr("selected") is not None]
        shown = [*shown[: _MAX_OPTIONS - len(chosen[:1])], *chosen[:1]]
    visit.out += page.words("; ".join(filter(None, map(_choice, shown))) + rest), " "


def _choice(option: Element) -> str:
    text = " ".join((option.attr("label") or option.text).split())
    if text and (group := getattr(option.parent, "tag", "")) == "optgroup":
        text = f"{short(option.parent.attr('label')) or group}: {text}"
    if not text or option.attr("value") == "":  # A prompt to choose.
        return text
    if option.attr("disabled") is not None:
        return f"{text} (unavailable)"
    return text if option.attr("selected") is None else f"{text} (selected)"


def _state(page: Builder, visit: Visit) -> bool:
    attr = visit.element.attr
    state = (attr("aria-checked") or attr("aria-selected") or attr("data-checked") or "").lower()
    if state in ("false", "mixed", "true"):
        boxes = _BOXES["radio" if attr("role") in ("option", "radio") else "checkbox"]
        visit.out.append(page.sign("[-]" if state == "mixed" else boxes[state == "true"]))
        hold(page, visit, "button")
        if visit.tag == "button":
            visit.tag = "label"
    return False


def _gauge(page: Builder, visit: Visit) -> bool:
    attr, is_native = visit.element.attr, visit.tag in ("meter", "progress")
    if not is_native and page.dom.text(visit.element, 1):
        return False
    prefix = "" if is_native else "aria-value"
    value, low, high = (
        (attr(prefix + name) or "").strip()
        for name in ("value" if is_native else "now", "min", "max")
    )
    text = short(attr("aria-valuetext"))
    if not text and _NUMBER.fullmatch(value):
        high = high if _NUMBER.fullmatch(high) else "1" if is_native else "100"
        is_from_zero = not _NUMBER.fullmatch(low) or not float(low)
        text = f"{value} of {high}" if is_from_zero else f"{value} (from {low} to {high})"
    # A bar at zero, on its own, waits for a script.
    if text and (
        value != "0" or page.is_in_cell() or page.dom.text_beside(visit.element, -1).strip()
    ):
        visit.out += " ", page.words(text), " "
    return bool(text)


def _bar(page: Builder, visit: Visit) -> bool:
    """A gauge whose only value is its width."""
    width = _WIDTH.search(page.dom.value(visit.element, "style"))
    if width and float(width[1]) and not page.dom.text(visit.element, 1):
        visit.out += " ", page.words(f"{width[1]}%"), " "
        return True
    return False


FIELD = Rule("field", _field, tags=vocabulary.CONTROL_TAGS)
STATE = Rule(
    "state",
    _state,
    roles=("checkbox", "menuitemcheckbox", "option", "radio", "switch"),
    attributes=("data-checked",),
)
GAUGE = Rule("gauge", _gauge, tags=("meter", "progress"), roles=("meter", "progressbar", "slider"))
BAR = Rule("bar", _bar, classes=("bar-fill", "meter-fill", "progress-bar", "progress-fill"))
