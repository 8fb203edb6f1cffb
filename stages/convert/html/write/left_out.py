"""The text that a visitor sees and main-content extraction dropped, for `find` and `excerpts`."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.policies.text import printable
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.tree import Node
from webstages.stages.convert.html.read.visibility import (
    is_closed,
    is_concealed,
    is_spoken,
)
from webstages.stages.convert.html.rules.controls import is_revealed
from webstages.stages.markdown.write import around, escape, escape_line_start, script

_NO_TEXT = frozenset(
    (*vocabulary.SKIPPED_TAGS, *vocabulary.MEDIA_TAGS, "noscript", "script", "svg", "template")
)
# Wider than what is hidden, and far quicker than the exact list of classes.
_MAY_HIDE = "dialog,[hidden],[popover],[style]," + ",".join(
    f"[class*={stem}]" for stem in "idden hide sr- creen visible d-none ssistive".split()
)
_WITHIN_A_NUMBER = regex(r" (?=[\d.,%])(?:(?<=[$€£¥] )(?=\d)|(?<=\d )(?=[.,]\d|%))")


def left_out(page: Builder, kept: Node) -> str:
    """A paragraph of nearly plain Markdown for each dropped block or row, and unread element."""
    texts = ["".join(map(_plain, row)) for row in _dropped(page.tree, kept)]
    for element in page.unread:
        texts.append(escape(_WITHIN_A_NUMBER.sub("", " ".join(_shown_texts(page, element)))))
    lines = printable("\n".join([" ".join(text.split()) for text in texts])).split("\n")
    return "\n\n".join([escape_line_start(line.strip()) for line in lines if line])


def _plain(node: Node) -> str:
    """A node's text, with only the markup that a number's meaning depends on."""
    text = "".join([escape(part) if type(part) is str else _plain(part) for part in node.children])
    if node.tag in ("sub", "sup"):
        return script(text, "^" if node.tag == "sup" else "_", "")
    if node.tag == "del":
        return around(text, "~~", "~~")
    return f" {text} " if node.is_block or node.tag in ("br", "img") else text


def _dropped(whole: Node, kept: Node) -> Iterator[Iterator[Node]]:
    """The blocks of one tree that the other lacks, each alone or with the rest of its table row.

    The parts that the two share are not opened.
    """
    before, after, rows = [whole], {kept}, dict[Node, Node]()
    while not all(node.is_leaf for node in (*before, *after)):
        checkpoint()
        shared = after.intersection(before)
        differing = [node for node in before if node not in shared]
        rows |= {cell: row for row in differing if row.tag == "tr" for cell in _parts([row])}
        before, after = _parts(differing), set(_parts(after - shared))
    lacking = (node for node in before if node not in after)
    return (cells for _, cells in groupby(lacking, lambda node: rows.get(node, node)))


def _parts(nodes: Iterable[Node]) -> list[Node]:
    return [part for node in nodes for part in ((node,) if node.is_leaf else node.children)]


def _shown_texts(page: Builder, root: Element) -> Iterator[str]:
    """An unread element's texts. Only the way down to its hidden parts is walked in Python."""
    checkpoint()
    select = None if root.tag == "button" else getattr(root, "select", None)
    suspects = select(_MAY_HIDE) if select else root.iter_elements(None)  # type: ignore[arg-type]
    hidden = {element for element in suspects if _is_hidden(page, element)}
    hidden.update(element for element in root.iter_elements(_NO_TEXT) if element.text.strip())
    holders: set[Element] = set()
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


def _is_hidden(page: Builder, element: Element) -> bool:
    """Whether no click shows it."""
    if not is_concealed(element):
        return is_closed(element)
    return is_spoken(element) or not (len(element) and is_revealed(page, element, True))
