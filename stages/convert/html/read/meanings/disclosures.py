"""What one click reveals in place is content: accordions, "read more", and late arrivals."""

import re
from collections.abc import Iterator

from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import rules
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.lookout import Lookout
from webstages.stages.convert.html.read.rule import Visit

_PANEL = re.compile(
    r"\btabs?[-_]{0,2}(?:pane|content|item|body)|tabpanel|tabbed|accordion|collaps|spoiler|faq"
)
_SET_OF_PANELS = re.compile(r"accordion|faq|toggle|\btabs\b")
_TOGGLE = re.compile(r"accordion|faq|toggle|collaps|question|expand|spoiler")
_REST = re.compile(r"(?<![a-z])(?:(?:read|show|see)?more|full|rest|remaining|extra|long|expanded)")
_MORE = re.compile(
    r"""(?ix)\W{0,4}(?:(?:read|show|see|view)\ (?:more|all|full|the\ (?:rest|full))|more\W*+$
    |continue\ reading|expand|mehr\b|weiterlesen|(?:lire|voir|afficher)\ (?:la\ suite|plus)
    |(?:leer|ver|mostrar)\ m[áa]i?s|leggi\ (?:di\ più|tutto)|lees\ meer
    |もっと|続き|展开|更多|더\ ?보기)"""
)
# React streams late content into hidden containers with such ids, and a script moves it in.
_STREAMED_ID = re.compile(r"\w{0,40}S:[0-9a-f]++")
_POINTERS = (
    *("aria-controls", "commandfor", "popovertarget", "data-bs-target", "data-target", "href"),
    *("data-tab", "data-tab-target", "data-open", "data-modal-target", "data-collapse-toggle"),
)
_FAR_POINTERS = frozenset(("aria-controls", "href"))
_QUOTED = re.compile(r"""['"]#?([\w-]{1,80})['"]""")
_OPENED = re.compile(r"(?<![\w.])(\w{1,80})\.show(?:Modal|Popover)?\(")
_CLICKS = ("@click", "x-on:click", "@click.prevent", "v-on:click", "onclick")
_CONDITIONS = ("x-show", "v-show", "x-bind:hidden", ":hidden")
_VARIABLE = re.compile(r"[A-Za-z_]\w*+")
_MAX_VALUE_CHARS = 300


def targets_of(look: Lookout, control: Element) -> list[str]:
    """The ids that a control may open."""
    found: list[str] = []
    look.spend(4)
    for name in _POINTERS:
        value = control.attr(name)
        if value and len(value) < _MAX_VALUE_CHARS and (name != "href" or value[0] == "#"):
            found += value.replace("#", " ").split()
    if script := control.attr("onclick"):
        found += _QUOTED.findall(script, 0, _MAX_VALUE_CHARS)
        found += _OPENED.findall(script, 0, _MAX_VALUE_CHARS)
    return found[:8]


def is_revealed(page: Builder, visit: Visit) -> bool:
    look, element = page.look, visit.element
    name, role = element.attr("id") or "", element.attr("role")
    if name in page.controlled or _STREAMED_ID.fullmatch(name):
        return True
    if role == "tabpanel" or (role == "region" and element.attr("aria-labelledby")):
        return True
    names = look.names(element)
    if _PANEL.search(names) or (role == "tooltip" and visit.tag == "span"):
        return True
    is_box = bool(page.open) and visit.tag in ("dd", "div", "section")
    if is_box and _SET_OF_PANELS.search(look.value(page.open[-1], "class")):
        return True
    if page.skip_navigation and rules.MACHINERY.search(names):
        return False
    if name and name in _targets_in_page(page):
        return True
    return _has_control(look, element, name, names) or _is_switched(look, element)


def _targets_in_page(page: Builder) -> set[str]:
    """The ids that any control with words opens, wherever it stands."""
    if page.targets is None:
        page.targets = set()
        for control in page.engine.having(page.root, _FAR_POINTERS):
            page.look.spend(1)
            href = control.attr("href") or ""
            names = control.attr("aria-controls") or (href[1:] if href[:1] == "#" else "")
            if names and page.look.text(control, 1):
                page.targets.update(names[:_MAX_VALUE_CHARS].split())
    return page.targets


def _has_control(look: Lookout, element: Element, name: str, names: str) -> bool:
    """A control just before or after it opens it, unless that control names something else."""
    is_rest = _REST.search(names) is not None
    after = look.beside(element, 1)
    if not after and (parent := look.parent(element)):
        after = look.beside(parent, 1)
    for side, neighbours in ((-1, look.beside(element, -1)), (1, after)):
        for control in _controls(look, neighbours):
            targets = targets_of(look, control)
            if name in targets:
                return True
            if any(map(look.by_id, targets)):
                continue
            if _MORE.match(look.text(control, 30)):
                if is_rest or side > 0 or control.attr("aria-expanded") == "false":
                    return True
            elif side < 0 and _is_toggle(look, control):
                return True
    return False


def _controls(look: Lookout, neighbours: list[Element]) -> Iterator[Element]:
    for neighbour in neighbours:
        inner = look.children(neighbour, 2) if neighbour.tag not in ("a", "button") else []
        for element in (neighbour, *inner[: len(inner) == 1]):
            attr = element.attr
            if element.tag in ("a", "button") or attr("onclick") or attr("role") == "button":
                href = attr("href") or "#"
                if href.startswith(("#", "javascript:")):
                    yield element
            elif attr("aria-expanded") or _TOGGLE.search(look.value(element, "class")):
                yield element


def _is_toggle(look: Lookout, control: Element) -> bool:
    names = look.names(control)
    if control.attr("aria-haspopup") not in (None, "false") or rules.MACHINERY.search(names):
        return False
    text = look.text(control)
    is_marked = control.attr("aria-expanded") == "false" or _TOGGLE.search(names)
    return bool(text and (is_marked or text.endswith(("?", "？"))))


def _is_switched(look: Lookout, element: Element) -> bool:
    """Whether a click nearby sets the variable that shows it."""
    condition = next(filter(None, map(element.attr, _CONDITIONS)), "")
    variable = _VARIABLE.search(condition, 0, _MAX_VALUE_CHARS)
    scope = look.parent(element) if variable else None
    for _ in range(2):
        if scope is None or variable is None:
            break
        for control in look.within(scope, 30):
            if any(variable[0].lower() in look.value(control, click) for click in _CLICKS):
                return True
        scope = look.parent(scope)
    return False
