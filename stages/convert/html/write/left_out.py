"""The text that a visitor sees and main-content extraction dropped, for `find` and `excerpts`."""

import re
from collections.abc import Iterator
from typing import Any

from webstages.pipeline import checkpoint
from webstages.policies.budget import Budget
from webstages.policies.text import one_line
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.tree import Node, new_block
from webstages.stages.convert.html.read.visibility import (
    classes_of,
    is_closed,
    is_concealed,
    is_spoken,
)
from webstages.stages.convert.html.rules.controls import is_revealed
from webstages.stages.convert.html.write.writer import Writer
from webstages.stages.markdown.targets import NoTargets
from webstages.stages.markdown.write import escape, escape_line_start

_NO_TEXT = frozenset(
    (*vocabulary.SKIPPED_TAGS, *vocabulary.MEDIA_TAGS, "noscript", "script", "svg", "template")
)
# Wider than what is hidden, and far quicker than the exact list of classes.
_MAY_HIDE = ",".join(
    (
        *sorted(_NO_TEXT),
        "dialog,[hidden],[popover],[style]",
        *(f"[class*={stem}]" for stem in "idden hide sr- creen visible d-none ssistive".split()),
    )
)
_WITHIN_A_NUMBER = re.compile(r"(?<=[$€£¥]) (?=\d)|(?<=\d) (?=[.,]\d|%)")


def left_out(page: Builder, kept: Node) -> str:
    """The dropped blocks as Markdown without link targets, and then each unread part as a line."""
    budget, blocks = Budget(), _dropped(page.tree, kept)
    writer = Writer(page.engine, NoTargets(budget), budget)
    texts = [writer.write(new_block("div", blocks, 0, 0, is_leaf=False))]
    for element in page.unread:
        line = one_line(" ".join(_shown_texts(page, element)))
        texts.append(escape_line_start(escape(_WITHIN_A_NUMBER.sub("", line))))
    return "\n\n".join(filter(None, texts))


def _dropped(whole: Node, kept: Node) -> list[Node]:
    """The blocks of one tree that the other lacks. The parts that they share are not opened."""
    before, after = [whole], {kept}
    while not all(map(_is_one_block, before)) or not all(map(_is_one_block, after)):
        checkpoint()
        shared = after.intersection(before)
        before = [part for node in before if node not in shared for part in _parts(node)]
        after = {part for node in after - shared for part in _parts(node)}
    return [node for node in before if node not in after]


def _is_one_block(node: Node) -> bool:
    return node.is_leaf or node.tag == "table"


def _parts(node: Node) -> list[Node]:
    return [node] if node.is_leaf or node.tag == "table" else node.children


def _shown_texts(page: Builder, root: Element) -> Iterator[str]:
    """An unread element's texts. Only the way down to its hidden parts is walked in Python."""
    checkpoint()
    select = None if root.tag == "button" else getattr(root, "select", None)
    suspects = select(_MAY_HIDE) if select else root.iter_elements(None)  # type: ignore[arg-type]
    hidden, holders = {element for element in suspects if _shows_no_text(page, element)}, set()
    for element in hidden:
        while element != root and (element := element.parent) not in holders:
            holders.add(element)
    pending: list[Any] = [root]
    while pending:
        if type(node := pending.pop()) is page.engine.text_type:
            yield node.data
        elif type(node) is page.engine.element_type and node not in hidden:
            if node in holders:
                checkpoint()
                pending += reversed(list(node))
            else:
                yield " ".join(node.stripped_strings)


def _shows_no_text(page: Builder, element: Element) -> bool:
    if element.tag in _NO_TEXT or is_closed(element):
        return True
    classes = classes_of(element)
    if not is_concealed(element, classes):
        return False
    return is_spoken(element, classes) or not (len(element) and is_revealed(page, element, True))
