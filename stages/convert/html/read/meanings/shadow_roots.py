"""A declarative shadow root is shown in place of its host's children, which fill its slots."""

from typing import Any

from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.rule import Rule, Visit

_MAX_DEPTH = 30


def _template(page: Builder, visit: Visit) -> bool:
    element = visit.element
    host = page.look.parent(element)
    mode = element.attr("shadowrootmode") or element.attr("shadowroot")
    if mode is None or host is None or len(page.hosts) > _MAX_DEPTH:
        return mode is None
    slots: dict[str, list[Any]] = {}
    node = element.next_sibling
    while node is not None:
        name = node.attr("slot") if type(node) is page.engine.element_type else ""
        slots.setdefault(name or "", []).append(node)
        page.look.spend(1)
        node = node.next_sibling
    page.hosts.append(slots)
    page.read_into(element, visit.out)
    page.hosts.pop()
    visit.is_last = True
    return True


def _slot(page: Builder, visit: Visit) -> bool:
    if not page.hosts:
        return False
    nodes = page.hosts[-1].pop(visit.element.attr("name") or "", [])
    if not any(hasattr(node, "tag") or _is_text(page, node) for node in nodes):
        return False
    slots = page.hosts.pop()  # What fills a slot belongs to the tree outside.
    page.read_into(nodes, visit.out)
    page.hosts.append(slots)
    return True


def _is_text(page: Builder, node: Any) -> bool:
    return type(node) is page.engine.text_type and not node.data.isspace()


TEMPLATE = Rule("template", _template, tags=("template",))
SLOT = Rule("slot", _slot, tags=("slot",))
