"""The numbers by which a part of a page is judged: its text, its place, and its names."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate, repeat
from typing import NamedTuple

from webstages.stages.convert.html.content.families import SERIES_FROM, Family
from webstages.stages.convert.html.content.name_words import (
    BIT_OF_WORD,
    BITS,
    CLUTTER,
    KINDS,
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
_TAGS = {"div": 0, "p": 1, "li": 2, "ul": 3, "ol": 3, "table": 4, **dict.fromkeys(HEADINGS, 5)}
SIGNALS = (
    *("name_words", "first_words"),
    *("chars", "share_of_page", "link_density", "leaves", "chars_per_leaf", "prose_density"),
    *("share_of_prose", "prose_before", "prose_after", "position", "from_title"),
    *("prose_from_title", "headings", "controls", "images", "code", "tag", "depth"),
    *("twins", "twins_share", "series", "series_share", "ancestor_name_words"),
    *("share_of_parent", "parent_share", "parent_link_density", "parent_prose_density"),
    *("sibling_prose_before", "sibling_prose_after", "outside_main"),
    *("from_core", "core_share", "branch_share", "branch_position", "levels_from_title"),
    *("heading_words", "worst_heading_words", "links_from_title", "controls_from_title"),
    *(f"{where}_{kind}" for where in ("named", "under") for kind in ("clutter", *KINDS)),
)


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
        self._controls, self._images = page.controls, page.images
        self._main: Node | None = None
        found: list[Node] = []
        self._prose = [0]
        self._core, self._core_prose = root, 0
        """The part with the most prose close under it: an article's body."""
        self._collect(root, found)
        self._starts = [leaf.start for leaf in found]
        self._links = [0, *accumulate([leaf.links for leaf in found])]
        self._total_prose = max(self._prose[-1], 1)
        headings = [leaf for leaf in found if leaf.tag in HEADINGS]
        self._headings = [heading.start for heading in headings]
        self.code = [leaf.start for leaf in found if leaf.tag == "pre"]
        self.manual = _around(root, self.code) if len(self.code) >= _MANUAL_CODE_BLOCKS else None
        """The smallest part that holds all the code, on a page that has much of it."""
        self.title = next((heading for heading in headings if heading.tag == "h1"), None)
        self.title_at = self.title.start if self.title else 0
        self._prose_at_title = self._prose[bisect_left(self._starts, self.title_at)]
        self._links_at_title = self._links[bisect_left(self._starts, self.title_at)]
        weights = [self._first_weight(h) if h.start > self.title_at else 0.0 for h in headings]
        self._heading_weights = [0.0, *weights]
        self._worst_heading_weights = list(accumulate(self._heading_weights, min))
        self._known_names: dict[str, tuple[int, float]] = {}

    def _collect(self, node: Node, found: list[Node]) -> int:
        """Returns the prose that stands directly in the node."""
        own = nested = 0
        for child in node.children:
            if "<main" in child.names:
                self._main = self._main or child
            if child.is_leaf or child.tag == "table" or child.tag in HEADINGS:
                found.append(child)
                chars = child.end - child.start
                prose = chars if chars - child.links >= _PROSE_CHARS else 0
                self._prose.append(self._prose[-1] + prose)
                own += prose
            else:
                nested += self._collect(child, found)
        if own + nested // 2 > self._core_prose:
            self._core, self._core_prose = node, own + nested // 2
        return own

    def named(self, node: Node) -> tuple[int, float]:
        """The kinds that its names mention, one bit each, and the weight of their words."""
        known = self._known_names.get(node.names)
        if known is None:
            kinds, weight, weights = 0, 0.0, self._lexicon.name_words
            for word in name_words(node.names):
                kinds |= BIT_OF_WORD.get(word, 0)
                weight += weights.get(word, 0.0)
            known = self._known_names[node.names] = (kinds, round(weight, 3))
        # `has-sidebar` on a wrapper says what is somewhere in it, not what it is.
        return (known[0] & ~CLUTTER, 0.0) if known[0] & CLUTTER and self.is_wrapper(node) else known

    def is_wrapper(self, node: Node) -> bool:
        """Whether it holds the page's main part, whatever else it holds."""
        share = (node.end - node.start) / self.total
        if share <= _WRAPPER_SHARE:
            return False
        marks = filter(None, (self.title, self._main))
        return share > _WHOLE_SHARE or any(
            node.start <= m.start and m.end <= node.end for m in marks
        )

    def _first_weight(self, node: Node) -> float:
        return sum(map(self._lexicon.first_words.get, first_words(node), repeat(0.0)))

    def top(self, root: Node) -> Parent:
        return Parent(root, 0, 0, 0, self._prose[-1], Family(), 0.0, None)

    def descend(self, parent: Parent, node: Node, kinds: int, family: Family) -> Parent:
        return Parent(
            node,
            parent.kinds | kinds,
            parent.depth + 1,
            self._prose[bisect_left(self._starts, node.start)],
            self._prose[bisect_left(self._starts, node.end)],
            family if family.size >= SERIES_FROM else parent.series,
            parent.name_weight * 0.7 + self.named(node)[1],
            parent.branch
            or (None if node.start <= self.title_at < node.end else (node, parent.depth)),
        )

    def measure(self, node: Node, parent: Parent, family: Family) -> list[float]:
        """One number for each name in `SIGNALS`."""
        start, end, total, total_prose = node.start, node.end, self.total, self._total_prose
        outer, outer_kinds, depth, outer_before, outer_through, series, outer_weight, _ = parent
        branch, branch_depth = parent.branch or (node, depth)
        core, under = self._core, bisect_right(self._headings, start)
        chars, outer_chars = end - start, (outer.end - outer.start) or 1
        first, last = bisect_left(self._starts, start), bisect_left(self._starts, end)
        before, through, main = self._prose[first], self._prose[last], self._main
        kinds, name_weight = self.named(node)
        numbers = (
            name_weight,
            self._first_weight(node),
            chars,
            chars / total,
            node.links / chars,
            last - first,
            chars / ((last - first) or 1),
            (through - before) / chars,
            (through - before) / total_prose,
            before / total_prose,
            1 - through / total_prose,
            start / total,
            (start - self.title_at) / total if self.title else 0,
            before - self._prose_at_title,
            count_between(self._headings, start, end),
            count_between(self._controls, start, end + 1),
            count_between(self._images, start, end + 1),
            count_between(self.code, start, end),
            _TAGS.get(node.tag, 6),
            depth,
            family.size,
            family.chars / total,
            series.size,
            series.chars / total,
            outer_weight,
            chars / outer_chars,
            outer_chars / total,
            outer.links / outer_chars,
            (outer_through - outer_before) / outer_chars,
            before - outer_before,
            outer_through - through,
            (main.end - main.start) / total
            if main and (end <= main.start or main.end <= start)
            else 0,
            (max(start - core.end, 0) + min(end - core.start, 0)) / total,
            self._core_prose / total_prose,
            (branch.end - branch.start) / total,
            (branch.start - self.title_at) / total,
            depth - branch_depth,
            self._heading_weights[under],
            self._worst_heading_weights[under],
            self._links[first] - self._links_at_title,
            count_between(self._controls, self.title_at, start),
        )
        return [*map(float, numbers), *_flags(kinds), *_flags(outer_kinds)]


def _around(node: Node, positions: list[int]) -> Node:
    for child in () if node.is_leaf or "<main" in node.names else node.children:
        if child.start <= positions[0] and positions[-1] < child.end:
            return _around(child, positions)
    return node


def first_words(node: Node) -> list[str]:
    """Such as `related`, `posts`. Any number is the empty word."""
    pending: list[Node | str] = [node]
    for _ in range(_STEPS_TO_TEXT):
        item = pending.pop() if pending else ""
        if not isinstance(item, str):
            pending += item.children[2::-1]
        elif text := item.lstrip():
            return _FIRST_WORD.findall(text[:_FIRST_CHARS].lower())
    return []


@lru_cache(4096)
def _flags(kinds: int) -> tuple[float, ...]:
    return float((kinds & CLUTTER).bit_count()), *[
        1.0 if kinds & bit else 0.0 for bit in BITS.values()
    ]


def count_between(positions: list[int], start: int, end: int) -> int:
    return bisect_left(positions, end) - bisect_left(positions, start) if positions else 0
