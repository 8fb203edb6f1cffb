"""What is known of a whole page before any part of it is judged."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from itertools import accumulate, repeat
from typing import NamedTuple

from webstages.stages.convert.html.content.families import SERIES_FROM, Family
from webstages.stages.convert.html.content.name_words import (
    BIT_OF_WORD,
    CLUTTER,
    name_words,
)
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.rules import HEADINGS
from webstages.stages.convert.html.read.tree import Node

_PROSE_CHARS = 90
_WRAPPER_SHARE, _WHOLE_SHARE = 0.3, 0.85
_MANUAL_CODE_BLOCKS = 3
_FIRST_CHARS = 48
_STEPS_TO_TEXT = 24
_FIRST_WORD = re.compile(r"([^\W\d]+|[©$€£?|:»])|[0-9]+")


class Lexicon(NamedTuple):
    """Learnt weights: above 0 speaks for content, and below it for clutter."""

    name_words: Mapping[str, float]
    first_words: Mapping[str, float]


class Parent(NamedTuple):
    node: Node
    kinds: int
    """What it and its ancestors are named as."""
    depth: int
    prose_before: int
    prose_through: int
    series: Family
    """The nearest family of several that it belongs to, itself or through an ancestor."""
    name_weight: float
    branch: tuple[Node, int] | None
    """Its outermost ancestor that does not hold the title, with that one's depth."""


class Survey:
    """Running totals over a page, from which any part's numbers take a few look-ups."""

    def __init__(self, root: Node, page: Builder, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.total = max(root.end, 1)
        self.controls, self.images = page.controls, page.images
        self.main: Node | None = None
        found: list[Node] = []
        self.prose = [0]
        self.core, self.core_prose = root, 0
        """The part with the most prose close under it: an article's body."""
        self._collect(root, found)
        self.starts = [leaf.start for leaf in found]
        self.links = [0, *accumulate([leaf.links for leaf in found])]
        self.total_prose = max(self.prose[-1], 1)
        headings = [leaf for leaf in found if leaf.tag in HEADINGS]
        self.headings = [heading.start for heading in headings]
        self.code = [leaf.start for leaf in found if leaf.tag == "pre"]
        self.manual = _around(root, self.code) if len(self.code) >= _MANUAL_CODE_BLOCKS else None
        """The smallest part that holds all the code, on a page that has much of it."""
        self.title = next((heading for heading in headings if heading.tag == "h1"), None)
        self.title_at = self.title.start if self.title else 0
        self.prose_at_title = self.prose[bisect_left(self.starts, self.title_at)]
        self.links_at_title = self.links[bisect_left(self.starts, self.title_at)]
        weights = [self.first_weight(h) if h.start > self.title_at else 0.0 for h in headings]
        self.heading_weights = [0.0, *weights]
        self.worst_heading_weights = list(accumulate(self.heading_weights, min))
        self._known_names: dict[str, tuple[int, float]] = {}

    def _collect(self, node: Node, found: list[Node]) -> int:
        """Returns the prose that stands directly in the node."""
        own = nested = 0
        for child in node.children:
            if "<main" in child.names:
                self.main = self.main or child
            if child.is_leaf or child.tag == "table" or child.tag in HEADINGS:
                found.append(child)
                chars = child.end - child.start
                prose = chars if chars - child.links >= _PROSE_CHARS else 0
                self.prose.append(self.prose[-1] + prose)
                own += prose
            else:
                nested += self._collect(child, found)
        if own + nested // 2 > self.core_prose:
            self.core, self.core_prose = node, own + nested // 2
        return own

    def named(self, node: Node) -> tuple[int, float]:
        """The kinds that its names mention, one bit each, and the weight of their words."""
        known = self._known_names.get(node.names)
        if known is None:
            kinds, weight, weights = 0, 0.0, self._lexicon.name_words
            for word in name_words(node.names):
                if word in BIT_OF_WORD:
                    kinds |= BIT_OF_WORD[word]
                if word in weights:
                    weight += weights[word]
            known = self._known_names[node.names] = (kinds, round(weight, 3))
        # `has-sidebar` on a wrapper says what is somewhere in it, not what it is.
        return (known[0] & ~CLUTTER, 0.0) if known[0] & CLUTTER and self.is_wrapper(node) else known

    def is_wrapper(self, node: Node) -> bool:
        """Whether it holds the page's main part, whatever else it holds."""
        share = (node.end - node.start) / self.total
        if share <= _WRAPPER_SHARE:
            return False
        marks = filter(None, (self.title, self.main))
        return share > _WHOLE_SHARE or any(
            node.start <= m.start and m.end <= node.end for m in marks
        )

    def first_weight(self, node: Node) -> float:
        return sum(map(self._lexicon.first_words.get, first_words(node), repeat(0.0)))

    def top(self, root: Node) -> Parent:
        return Parent(root, 0, 0, 0, self.prose[-1], Family(), 0.0, None)

    def descend(
        self, parent: Parent, node: Node, kinds: int, weight: float, family: Family
    ) -> Parent:
        return Parent(
            node,
            parent.kinds | kinds,
            parent.depth + 1,
            self.prose[bisect_left(self.starts, node.start)],
            self.prose[bisect_left(self.starts, node.end)],
            family if family.size >= SERIES_FROM else parent.series,
            parent.name_weight * 0.7 + weight,
            parent.branch
            or (None if node.start <= self.title_at < node.end else (node, parent.depth)),
        )


def _around(node: Node, positions: list[int]) -> Node:
    for child in () if node.is_leaf or "<main" in node.names else node.children:
        if child.start <= positions[0] and positions[-1] < child.end:
            return _around(child, positions)
    return node


def first_words(node: Node) -> list[str]:
    """Such as `related`, `posts`. Any number is the empty word."""
    pending: list[Node | str] = [node]
    for _ in range(_STEPS_TO_TEXT):
        if not pending:
            break
        item = pending.pop()
        if not isinstance(item, str):
            pending += item.children[2::-1]
        elif text := item.lstrip():
            return _FIRST_WORD.findall(text[:_FIRST_CHARS].lower())
    return []


def count_between(positions: list[int], start: int, end: int) -> int:
    return bisect_left(positions, end) - bisect_left(positions, start) if positions else 0
