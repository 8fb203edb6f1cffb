"""Each panel of a set of tabs is content, under its own label."""

from itertools import takewhile

from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.accessible_names import label_of
from webstages.stages.convert.html.read.bounded_dom import BoundedDom
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.rules import Rule, Visit, hint
from webstages.stages.convert.html.read.tree import TAB_LABEL
from webstages.stages.convert.html.read.visibility import is_concealed
from webstages.stages.convert.html.rules.controls import targets_of

_MAX_TABS = 40
_LABEL_CHARS = 100
_TAB_TAGS = ("a", "button", "label")
_CUSTOM_TABS = ("fast-tab", "fluent-tab", "sl-tab", "wa-tab")
_CLICKS = ("@click", "data-tab", "onclick")
_PANEL = regex(r"(?<![a-z])tab(?!le)|pane|code-?group|switcher")
_STRIP = hint(
    "tab pills",
    r"""(?<![a-z])(?:nav-(?:tabs|pills)|tabs?(?![\w-])
    |(?:[a-z]{0,12}-)?tab(?:s|bed)?[-_]{0,2}(?:list|label|nav|button|head|bar|link|menu|title|strip))""",
)


def _strip(page: Builder, visit: Visit) -> bool:
    """Move tabs' labels to their panels. The element is their row, a menu around it, or a label."""
    dom, element = page.dom, visit.element
    if visit.tag == "ul" and not _may_be_strip(dom, element):
        return False
    if not (visit.tag in _TAB_TAGS or _is_tab(element) or any(map(element.attr, _CLICKS))):
        row = _unwrapped(dom, element)
        if not (pair_tabs(page, row) and page.skip_navigation):
            return False
        return page.shown.isdisjoint(dom.children(row, 2 * _MAX_TABS))
    strip = dom.parent(element)
    if strip and strip.tag == "li":
        strip = dom.parent(strip)
    elif not any(after.tag in (element.tag, "input") for after in dom.beside(element, 1, 2)):
        return element in page.moved
    return strip is not None and pair_tabs(page, strip) and element in page.moved


def pair_tabs(page: Builder, strip: Element) -> bool:
    """Whether the element is a row of labels whose panels were found."""
    if strip in page.examined:
        return False
    page.examined.add(strip)
    dom = page.dom
    if len(strip) < 2:
        return False
    items = [item for item in dom.children(strip, 2 * _MAX_TABS) if item.tag != "input"]
    marked = list(takewhile(_is_tab, items))
    own_panels: list[Element | None] = []
    if len(items) == 2 * len(marked):  # The panels follow their labels in the same box.
        items, own_panels = marked, list(items[len(marked) :])
    if not _are_alike(items) or not _may_be_tab(dom, _tab_in(dom, items[0])):
        return False
    tabs = [_tab_in(dom, item) for item in items]
    labels = [dom.text(tab, _LABEL_CHARS) or label_of(dom, tab) for tab in tabs]
    tabs = [tab for tab, label in zip(tabs, labels, strict=True) if label]
    labels = list(filter(None, labels))
    if len(tabs) < 2 or any(len(label) > _LABEL_CHARS for label in labels):
        return False
    panels = own_panels if len(own_panels) == len(tabs) else _named_panels(dom, strip, tabs)
    panels = panels or _panels_after(dom, strip, tabs)
    for tab, label, panel in zip(tabs, labels, panels, strict=False):
        if panel and panel not in page.labels and panel.attr("id") not in page.anchors:
            page.labels[panel] = label
            page.shown.add(panel)
            page.call_for(PANEL.name, panel)
            page.move(tab)
    return any(tab in page.moved for tab in tabs)


def _are_alike(items: list[Element]) -> bool:
    """Whether some of a row's items have one tag, as labels do. It may also hold an arrow."""
    tags = [item.tag for item in items]
    return 2 <= len(tags) <= _MAX_TABS and len(set(tags)) < len(tags)


def _may_be_strip(dom: BoundedDom, items: Element) -> bool:
    if items.attr("role") or _STRIP.pattern.search(dom.value(items, "class")):
        return True
    first = dom.children(items, 1)
    return bool(first) and (_tab_in(dom, first[0]).attr("href") or "").startswith("#")


def _is_tab(element: Element) -> bool:
    return element.attr("role") == "tab" or element.tag in _CUSTOM_TABS


def _unwrapped(dom: BoundedDom, element: Element) -> Element:
    for _ in range(3):
        children = dom.children(element, 2)
        if len(children) != 1:
            break
        element = children[0]
    return element


def _tab_in(dom: BoundedDom, item: Element) -> Element:
    inner = [] if item.tag in _TAB_TAGS or item.attr("role") == "tab" else dom.children(item, 2)
    return inner[0] if len(inner) == 1 and inner[0].tag in _TAB_TAGS else item


def _may_be_tab(dom: BoundedDom, tab: Element) -> bool:
    leads_away = not (tab.attr("href") or "#").startswith(("#", "javascript:"))
    return not leads_away and not _is_panel(dom, tab, by_name=False)


def _named_panels(dom: BoundedDom, strip: Element, tabs: list[Element]) -> list[Element | None]:
    panels = [next(filter(None, map(dom.by_id, targets_of(dom, tab))), None) for tab in tabs]
    found = list(filter(None, panels))
    # Links to the sections of a page are no tabs, and nor are the heads of an accordion.
    is_marked = tabs[0].attr("role") == "tab" or any(_is_panel(dom, panel) for panel in found)
    is_apart = all(
        dom.parent(panel) != strip and panel.tag not in vocabulary.HEADINGS for panel in found
    )
    return panels if found and is_marked and is_apart and len(set(found)) == len(found) else []


def _panels_after(dom: BoundedDom, strip: Element, tabs: list[Element]) -> list[Element | None]:
    """The panels that follow the row, perhaps in a box: one for each label, or the chosen one."""
    row: Element | None = strip
    for _ in range(3):
        if row is None:
            break
        if after := dom.beside(row, 1, len(tabs) + 2):
            for boxes in (after, dom.children(_unwrapped(dom, after[0]), len(tabs) + 2)):
                if panels := _panels_among(dom, boxes, tabs):
                    return panels
            break
        row = dom.parent(row)
    return []


def _panels_among(
    dom: BoundedDom, boxes: list[Element], tabs: list[Element]
) -> list[Element | None]:
    boxes = [box for box in boxes if box.tag not in ("input", "script", "style", "template")]
    panels: list[Element | None] = [box for box in boxes if _is_panel(dom, box, by_hiding=False)]
    if len(panels) == len(tabs):
        return panels
    if len(panels) == 1 and boxes[0].attr("role") == "tabpanel":
        chosen = [tab.attr("aria-selected") == "true" for tab in tabs]
        return [panels[0] if is_chosen else None for is_chosen in chosen] if any(chosen) else []
    boxes = boxes[: len(tabs)]
    shown = [box for box in boxes if not is_concealed(box)]
    is_alike = len({box.tag for box in boxes}) == 1 and len(boxes) == len(tabs)
    active = _is_active(dom, boxes)
    is_chosen = len(shown) == 1 or (active >= 0 and _is_active(dom, tabs) in (active, -1))
    return list(boxes) if is_alike and is_chosen else []


def _is_active(dom: BoundedDom, elements: list[Element]) -> int:
    """The place of the only one that is named as active, or -1."""
    places = [at for at, one in enumerate(elements) if "active" in dom.value(one, "class")]
    return places[0] if len(places) == 1 else -1


def _is_panel(dom: BoundedDom, box: Element, by_name: bool = True, by_hiding: bool = True) -> bool:
    if box.attr("role") == "tabpanel" or box.attr("x-show") or box.attr("v-show"):
        return True
    is_named = by_name and _PANEL.search(dom.value(box, "class")) is not None
    return is_named or (by_name and by_hiding and is_concealed(box))


def _panel(page: Builder, visit: Visit) -> bool:
    out, joint = visit.out, len(visit.out)
    label = page.paragraph(page.labels[visit.element], TAB_LABEL, "strong")
    out.append(label)

    def drop_if_alone() -> None:
        if page.skip_navigation and page.chars == label.end and len(out) <= joint + 2:
            label.children = []

    visit.then(drop_if_alone)
    return False


PANEL = Rule("tab panel", _panel, is_optional=False)
STRIP = Rule(
    "tab labels",
    _strip,
    tags=("button", "nav", "ul", *_CUSTOM_TABS),
    roles=("navigation", "tab", "tablist"),
    attributes=(*_CLICKS, "data-bs-toggle", "data-toggle"),
    class_hint=_STRIP,
)
