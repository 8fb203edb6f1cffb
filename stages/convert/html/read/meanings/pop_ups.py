"""A note or chart that a control opens in a pop-up is read beside that control."""

import re
from typing import Any

from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import rules
from webstages.stages.convert.html.read.boxes import as_blocks
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.tree import Node

_POP_UP = re.compile(r"modal|pop-?(?:up|over)|dialog|lightbox")
_MAX_POP_UPS = 200


def open_pop_up(page: Builder, control: Element, name: str) -> bool:
    """Whether the element with this id is a pop-up with something to say."""
    target = page.look.by_id(name) if len(page.opened) < _MAX_POP_UPS else None
    if target is None or target in page.opened or not _is_pop_up(page, target):
        return False
    page.opened.add(target)
    # One that is hidden by a style sheet alone has been read, if it stands before its control.
    if name in page.anchors or rules.MACHINERY.search(page.look.names(control)):
        return False
    parts = list(page.look.within(target, 60))
    if any(part.tag in ("form", "nav") or _is_field(part) for part in parts):
        return False
    page.move(target)
    page.waiting.append(target)
    return True


def _is_pop_up(page: Builder, element: Element) -> bool:
    names = page.look.names(element)
    is_marked = element.tag == "dialog" or element.attr("popover") is not None
    is_named = element.attr("role") in ("dialog", "tooltip") or _POP_UP.search(names)
    return bool(is_marked or is_named) and not rules.MACHINERY.search(names)


def _is_field(element: Element) -> bool:
    return element.tag == "input" and element.attr("type") not in ("checkbox", "radio")


def read_waiting(page: Builder, out: list[Any]) -> None:
    waiting, page.waiting = page.waiting, []
    for pop_up in waiting:
        start, links = page.chars, page.link_chars
        content: list[Any] = []
        page.anchors.setdefault(pop_up.attr("id") or "", start)
        page.open.append(pop_up)
        page.read_into(pop_up, content, True)
        page.open.pop()
        if blocks := as_blocks(content, start, page.chars):
            page.blocks += 1
            links = page.link_chars - links
            _unname(blocks)
            out.append(
                Node("div", blocks, None, True, start, page.chars, links, "<revealed", False)
            )


def _unname(blocks: list[Node]) -> None:
    """Names such as `modal-body` would have it taken for clutter."""
    pending = list(blocks)
    for block in pending:
        if _POP_UP.search(block.names):
            block.names = ""
            pending += () if block.is_leaf else block.children
