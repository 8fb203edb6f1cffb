"""Buttons, and what they open.

A button is content where it labels a part of the page, or is a word of a sentence. What one click
reveals in place is content too: accordions and "read more". A pop-up is read beside its control.
"""

from collections.abc import Iterator

from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.bounded_dom import BoundedDom
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.inline_markup import hold
from webstages.stages.convert.html.read.rules import Rule, Visit

_SHORT_CHARS = 30
_QUESTION = regex(r"accordion|faq|question|collaps")
_COMMAND = regex(
    r"(?i)(?:copy|copied|close|dismiss|edit|share|reply|(?:read|show|see) (?:more|less))\b"
)
_PANEL = regex(
    r"\btabs?[-_]{0,2}(?:pane|content|item|body)|tabpanel|tabbed|accordion|collaps|spoiler|faq"
)
_SET_OF_PANELS = regex(r"accordion|faq|toggle|\btabs\b")
_TOGGLE = regex(r"accordion|faq|toggle|collaps|question|expand|spoiler")
_REST = regex(r"(?<![a-z])(?:(?:read|show|see)?more|full|rest|remaining|extra|long|expanded)")
_MORE = regex(
    r"""(?ix)\W{0,4}(?:(?:read|show|see|view)\ (?:more|all|full|the\ (?:rest|full))|more\W*+$
    |continue\ reading|expand|mehr\b|weiterlesen|(?:lire|voir|afficher)\ (?:la\ suite|plus)
    |(?:leer|ver|mostrar)\ m[áa]i?s|leggi\ (?:di\ più|tutto)|lees\ meer
    |もっと|続き|展开|更多|더\ ?보기)"""
)
# React streams late content into hidden containers with such ids, and a script moves it in.
_STREAMED_ID = regex(r"\w{0,40}S:[0-9a-f]++")
_POINTERS = (
    *("aria-controls", "commandfor", "popovertarget", "data-bs-target", "data-target", "href"),
    *("data-tab", "data-tab-target", "data-open", "data-modal-target", "data-collapse-toggle"),
)
_FAR_POINTERS = frozenset(("aria-controls", "href"))
_QUOTED = regex(r"""['"]#?([\w-]{1,80})['"]""")
_OPENED = regex(r"(?<![\w.])(\w{1,80})\.show(?:Modal|Popover)?\(")
_CLICKS = ("@click", "x-on:click", "@click.prevent", "v-on:click", "onclick")
_CONDITIONS = ("x-show", "v-show", "x-bind:hidden", ":hidden")
_VARIABLE = regex(r"[A-Za-z_]\w*+")
_MAX_VALUE_CHARS = 300
_MAX_POP_UPS = 200


def _button(page: Builder, visit: Visit) -> bool:
    element, out = visit.element, visit.out
    text = page.dom.text(element, _SHORT_CHARS)
    opens_pop_up = _open_targets(page, element, text)
    if visit.tag != "button":
        return False
    page.controls.append(page.chars)
    if page.skip_navigation and not (text and (opens_pop_up or _is_content(page, visit, text))):
        page.unread += [element] if text else []
        out.append(" ")
        return True
    hold(page, visit, "button")
    if _is_in_sentence(page.dom, element):
        visit.tag = "span"
        out += " " * page.dom.text_beside(element, -1)[-1:].isalnum()
        if page.dom.text_beside(element, 1)[:1].isalnum():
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
    if not (targets := targets_of(page.dom, control)):
        return False
    is_in_text = bool(text) or _is_in_sentence(page.dom, control) or page.is_in_cell()
    for name in targets if is_explicit or is_in_text else ():
        if is_in_text and open_pop_up(page, control, name):
            opens_pop_up = True
        elif is_explicit or not vocabulary.MACHINERY.search(name.lower()):
            page.controlled.add(name)
    return opens_pop_up


def _is_content(page: Builder, visit: Visit, text: str) -> bool:
    element = visit.element
    attr = element.attr
    if attr("aria-controls") or attr("role") == "tab":
        return True
    if page.open and page.open[-1].tag in vocabulary.LABELLED_TAGS:
        return True
    if _COMMAND.match(text) and not text.endswith(("?", "…")):
        return False
    if len(text) >= _SHORT_CHARS:
        return True
    if text.endswith(("?", "？")) or _is_in_sentence(page.dom, element) or page.is_in_cell():
        return True
    names = page.dom.names(element)
    if attr("aria-haspopup") not in (None, "false") or vocabulary.MACHINERY.search(
        f"{names} {text.lower()}"
    ):
        return False
    if "collapse" in (attr("data-bs-toggle"), attr("data-toggle")):
        return True
    if attr("@click") and any(after.attr("x-show") for after in page.dom.beside(element, 1)):
        return True
    around = page.dom.names(page.open[-1] if page.open else None)
    return attr("aria-expanded") is not None or _QUESTION.search(f"{names} {around}") is not None


def _is_in_sentence(dom: BoundedDom, element: Element) -> bool:
    for _ in range(2):
        if any(
            char.isalnum()
            for side in (-1, 1)
            for char in dom.text_beside(element, side).strip()[:3]
        ):
            return True
        parent = dom.parent(element)
        if parent is None or parent.tag in vocabulary.BLOCK_TAGS:
            break
        element = parent
    return False


def targets_of(dom: BoundedDom, control: Element) -> list[str]:
    """The ids that a control may open."""
    found: list[str] = []
    dom.spend(4)
    for name in _POINTERS:
        value = control.attr(name)
        if value and len(value) < _MAX_VALUE_CHARS and (name != "href" or value[0] == "#"):
            found += value.replace("#", " ").split()
    if script := control.attr("onclick"):
        found += _QUOTED.findall(script, 0, _MAX_VALUE_CHARS)
        found += _OPENED.findall(script, 0, _MAX_VALUE_CHARS)
    return found[:8]


def is_revealed(page: Builder, element: Element, with_menus: bool) -> bool:
    """Whether one click shows a hidden element."""
    dom, name, role = page.dom, element.attr("id") or "", element.attr("role")
    if name in page.controlled or _STREAMED_ID.fullmatch(name):
        return True
    if role == "tabpanel" or (role == "region" and element.attr("aria-labelledby")):
        return True
    names = dom.names(element)
    if _PANEL.search(names) or (role == "tooltip" and element.tag == "span"):
        return True
    is_box = bool(page.open) and element.tag in ("dd", "div", "section")
    if is_box and _SET_OF_PANELS.search(dom.value(page.open[-1], "class")):
        return True
    if not with_menus and vocabulary.MACHINERY.search(names):
        return False
    if name and name in _targets_in_page(page):
        return True
    return _has_control(dom, element, name, names) or _is_switched(dom, element)


def _targets_in_page(page: Builder) -> set[str]:
    """The ids that any control with words opens, wherever it stands."""
    if page.targets is None:
        page.targets = set()
        for control in page.engine.having(page.root, _FAR_POINTERS):
            href = control.attr("href") or ""
            names = control.attr("aria-controls") or (href[1:] if href[:1] == "#" else "")
            if names and page.dom.text(control, 1):
                page.targets.update(names[:_MAX_VALUE_CHARS].split())
    return page.targets


def _has_control(dom: BoundedDom, element: Element, name: str, names: str) -> bool:
    """Whether a control just before or after the element opens it, and not something else."""
    is_rest = _REST.search(names) is not None
    after = dom.beside(element, 1)
    if not after and (parent := dom.parent(element)):
        after = dom.beside(parent, 1)
    for side, neighbours in ((-1, dom.beside(element, -1)), (1, after)):
        for control in _controls(dom, neighbours):
            targets = targets_of(dom, control)
            if name in targets:
                return True
            if any(map(dom.by_id, targets)):
                continue
            if _MORE.match(dom.text(control, 30)):
                if is_rest or side > 0 or control.attr("aria-expanded") == "false":
                    return True
            elif side < 0 and _is_toggle(dom, control):
                return True
    return False


def _controls(dom: BoundedDom, neighbours: list[Element]) -> Iterator[Element]:
    for neighbour in neighbours:
        inner = dom.children(neighbour, 2) if neighbour.tag not in ("a", "button") else []
        for element in (neighbour, *inner[: len(inner) == 1]):
            attr = element.attr
            if element.tag in ("a", "button") or attr("onclick") or attr("role") == "button":
                href = attr("href") or "#"
                if href.startswith(("#", "javascript:")):
                    yield element
            elif attr("aria-expanded") or _TOGGLE.search(dom.value(element, "class")):
                yield element


def _is_toggle(dom: BoundedDom, control: Element) -> bool:
    names = dom.names(control)
    if control.attr("aria-haspopup") not in (None, "false") or vocabulary.MACHINERY.search(names):
        return False
    text = dom.text(control)
    is_marked = control.attr("aria-expanded") == "false" or _TOGGLE.search(names)
    return bool(text and (is_marked or text.endswith(("?", "？"))))


def _is_switched(dom: BoundedDom, element: Element) -> bool:
    """Whether a click nearby sets the variable that shows it."""
    condition = next(filter(None, map(element.attr, _CONDITIONS)), "")
    variable = _VARIABLE.search(condition, 0, _MAX_VALUE_CHARS)
    scope = dom.parent(element) if variable else None
    for _ in range(2):
        if scope is None or variable is None:
            break
        for control in dom.within(scope, 30):
            if any(variable[0].lower() in dom.value(control, click) for click in _CLICKS):
                return True
        scope = dom.parent(scope)
    return False


def open_pop_up(page: Builder, control: Element, name: str) -> bool:
    """Whether the element with this id is a pop-up with something to say."""
    target = page.dom.by_id(name) if len(page.opened) < _MAX_POP_UPS else None
    if target is None or target in page.opened or not _is_pop_up(page, target):
        return False
    page.opened.add(target)
    # One that is hidden by a style sheet alone has been read, if it stands before its control.
    if name in page.anchors or vocabulary.MACHINERY.search(page.dom.names(control)):
        return False
    parts = list(page.dom.within(target, 60))
    kinds = {part.attr("type") for part in parts if part.tag == "input"}
    if kinds - {"checkbox", "radio"} or any(part.tag in ("form", "nav") for part in parts):
        return False
    page.move(target)
    page.waiting.append(target)
    return True


def _is_pop_up(page: Builder, element: Element) -> bool:
    names = page.dom.names(element)
    is_marked = element.tag == "dialog" or element.attr("popover") is not None
    is_named = element.attr("role") in ("dialog", "tooltip") or vocabulary.POP_UP.search(names)
    return bool(is_marked or is_named) and not vocabulary.MACHINERY.search(names)


BUTTON = Rule(
    "button",
    _button,
    tags=("button",),
    roles=("button", "tab"),
    attributes=("aria-controls", "data-bs-toggle", "data-toggle", "onclick"),
)
