"""What a control shows is written down: ticked, chosen, filled in, or measured."""

from itertools import islice

from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.accessible_names import short
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.inline_markup import hold
from webstages.stages.convert.html.read.rules import Rule, Visit
from webstages.stages.convert.html.read.tree import Node

_SWITCH = regex(r"toggle|trigger|(?<![a-z])(?:tab(?!le)|nav|menu)|accordion|collaps|drawer|modal")
_SETTING = regex("qty|quantity|jump|currenc|archive|order-?by|per-?page|version|theme")
_UNSHOWN = frozenset(("button", "file", "hidden", "image", "password", "reset", "submit"))
_NUMBER = regex(r"-?[0-9]{1,12}(?:\.[0-9]{1,12})?|\.[0-9]{1,12}")
_BOXES = {"checkbox": ("[ ]", "[x]"), "radio": ("( )", "(x)")}
_GROUPS = ("fieldset", "form", "ol", "ul")
_STORED = regex(r'\s*+(?:<[A-Za-z!]|\[?\{")')
_MAX_OPTIONS = 40


def _field(page: Builder, visit: Visit) -> bool:
    page.controls.append(page.chars)
    element, out = visit.element, visit.out
    out.append(" ")
    if visit.tag == "select":
        _choices(page, visit)
    elif visit.tag == "textarea":
        # Scripts store templates and data in them. What is there to be copied is read-only.
        if _is_fixed(element) or not _STORED.match(element.text):
            page.code_block(element.text, element, out)
    elif (kind := (element.attr("type") or "").strip().lower()) in _BOXES:
        is_stated = element.attr("role") == "switch" or _is_fixed(element)
        opens_a_part = not is_stated and _SWITCH.search(_names(page, visit))
        if is_stated or (not opens_a_part and _tells_a_choice(page, element)):
            out.append(page.sign(_BOXES[kind][element.attr("checked") is not None]))
    elif kind not in _UNSHOWN and (value := (element.attr("value") or "").strip()):
        if _is_fixed(element):
            out += Node("code", [page.words(value)]), " "
        elif not page.skip_navigation or page.is_in_cell() or _is_content(page, visit):
            out += page.words(value), " "
    return True


def _is_fixed(field: Element) -> bool:
    return field.attr("readonly") is not None or field.attr("disabled") is not None


def _tells_a_choice(page: Builder, box: Element) -> bool:
    """Whether a box is in a cell, or one in its group is ticked. Empty boxes alone say nothing."""
    if box.attr("checked") is not None or page.is_in_cell():
        return True
    near = page.open[-4:] or [page.root]
    group = next((block for block in reversed(near) if block.tag in _GROUPS), near[-2:][0])
    if group not in page.ticked:
        boxes = islice(group.iter_elements(("input",)), _MAX_OPTIONS)
        page.ticked[group] = any(other.attr("checked") is not None for other in boxes)
    return page.ticked[group]


def _is_content(page: Builder, visit: Visit) -> bool:
    names = _names(page, visit)
    return not vocabulary.MACHINERY.search(names) and not _SETTING.search(names)


def _names(page: Builder, visit: Visit) -> str:
    dom, element = page.dom, visit.element
    own = f"{visit.names[:300]} {element.attr('name')} {element.attr('aria-label')}"[:400].lower()
    return f"{own} {dom.value(dom.parent(element) or element, 'class')[:100]}"


def _choices(page: Builder, visit: Visit) -> None:
    if page.skip_navigation and not _is_content(page, visit):
        page.unread.append(visit.element)
        return
    options = list(visit.element.iter_elements(("option",)))
    page.dom.spend(4 * len(options))
    shown = [option for option in options if option.attr("hidden") is None]
    rest = ""
    if page.skip_navigation and len(shown) > _MAX_OPTIONS:
        page.unread.append(visit.element)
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
        scale = f" of {high}" if is_from_zero else f" (from {low} to {high})"
        text = value + (scale if float(value) <= float(high) else "")
    # A bar at zero, on its own, waits for a script.
    if text and (
        value != "0" or page.is_in_cell() or page.dom.text_beside(visit.element, -1).strip()
    ):
        visit.out += " ", page.words(text), " "
    return bool(text)


FIELD = Rule("field", _field, tags=vocabulary.CONTROL_TAGS)
STATE = Rule(
    "state",
    _state,
    roles=("checkbox", "menuitemcheckbox", "option", "radio", "switch"),
    attributes=("data-checked",),
)
GAUGE = Rule("gauge", _gauge, tags=("meter", "progress"), roles=("meter", "progressbar", "slider"))
