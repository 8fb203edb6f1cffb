"""A button is content where it labels a part of the page, or is a word of a sentence."""

import re

from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import rules
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.inline_markup import hold
from webstages.stages.convert.html.read.lookout import Lookout
from webstages.stages.convert.html.read.meanings.disclosures import targets_of
from webstages.stages.convert.html.read.meanings.pop_ups import open_pop_up
from webstages.stages.convert.html.read.rule import Rule, Visit

_SHORT_CHARS = 30
_QUESTION = re.compile(r"accordion|faq|question|collaps")
_COMMAND = re.compile(
    r"(?i)(?:copy|copied|close|dismiss|edit|share|reply|(?:read|show|see) (?:more|less))\b"
)


def _button(page: Builder, visit: Visit) -> bool:
    element, out = visit.element, visit.out
    text = page.look.text(element, _SHORT_CHARS)
    opens_pop_up = _open_targets(page, element, text)
    if visit.tag != "button":
        return False
    page.controls.append(page.chars)
    if page.skip_navigation and not (text and (opens_pop_up or _is_content(page, visit, text))):
        out.append(" ")
        return True
    hold(page, visit, "button")
    if _is_in_sentence(page.look, element):
        visit.tag = "span"
        out += " " * page.look.text_beside(element, -1)[-1:].isalnum()
        if page.look.text_beside(element, 1)[:1].isalnum():
            visit.then(lambda: out.append(" "))
    else:
        out.append(" ")
    return False


def _open_targets(page: Builder, control: Element, text: str) -> bool:
    """Whether one of them is a pop-up."""
    if not control.attrs:
        return False
    opens_pop_up = False
    is_explicit = (
        control.attr("aria-controls") or control.attr("data-toggle") or control.attr("role")
    )
    is_in_text = bool(text) or _is_in_sentence(page.look, control) or page.is_in_cell()
    for name in targets_of(page.look, control) if is_explicit or is_in_text else ():
        if is_in_text and open_pop_up(page, control, name):
            opens_pop_up = True
        elif is_explicit or not rules.MACHINERY.search(name.lower()):
            page.controlled.add(name)
    return opens_pop_up


def _is_content(page: Builder, visit: Visit, text: str) -> bool:
    element = visit.element
    attr = element.attr
    if attr("aria-controls") or attr("role") == "tab":
        return True
    if page.open and page.open[-1].tag in rules.LABELLED_TAGS:
        return True
    if _COMMAND.match(text) and not text.endswith(("?", "…")):
        return False
    if len(text) >= _SHORT_CHARS:
        return True
    if text.endswith(("?", "？")) or _is_in_sentence(page.look, element) or page.is_in_cell():
        return True
    names = page.look.names(element)
    if attr("aria-haspopup") not in (None, "false") or rules.MACHINERY.search(
        f"{names} {text.lower()}"
    ):
        return False
    if "collapse" in (attr("data-bs-toggle"), attr("data-toggle")):
        return True
    if attr("@click") and any(after.attr("x-show") for after in page.look.beside(element, 1)):
        return True
    around = page.look.names(page.open[-1] if page.open else None)
    return attr("aria-expanded") is not None or _QUESTION.search(f"{names} {around}") is not None


def _is_in_sentence(look: Lookout, element: Element) -> bool:
    for _ in range(2):
        if any(
            char.isalnum()
            for side in (-1, 1)
            for char in look.text_beside(element, side).strip()[:3]
        ):
            return True
        parent = look.parent(element)
        if parent is None or parent.tag in rules.BLOCK_TAGS:
            break
        element = parent
    return False


BUTTON = Rule(
    "button",
    _button,
    tags=("button",),
    roles=("button", "tab"),
    attributes=("aria-controls", "data-bs-toggle", "data-toggle", "onclick"),
)
