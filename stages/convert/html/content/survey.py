"""What is known of a whole page before any part of it is judged."""

from bisect import bisect_left
from collections.abc import Mapping
from itertools import accumulate, repeat
from typing import NamedTuple

from webstages.stages.convert.html.content.families import SERIES_FROM, Family
from webstages.stages.convert.html.content.landmarks import (
    around,
    find_core,
    path_to,
    title_heading,
)
from webstages.stages.convert.html.content.name_words import (
    CLUTTER,
    kinds_of,
    name_words,
)
from webstages.stages.convert.html.content.phrases import cues_of, first_words
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.rules import HEADINGS
from webstages.stages.convert.html.read.tree import Node

PROSE_CHARS = 90
_WRAPPER_SHARE, _WHOLE_SHARE = 0.3, 0.85
_MANUAL_CODE_BLOCKS = 3
_UNOPENED = HEADINGS | {"table"}


class Lexicon(NamedTuple):
    """Learnt weights: above 0 speaks for content, and below it for clutter."""

    name_words: Mapping[str, float]
    first_words: Mapping[str, float]


class Parent:
    """A part whose children are being judged, and what it passes down to them."""

    __slots__ = (
        "branch",
        "branch_kinds",
        "depth",
        "kinds",
        "name_weight",
        "node",
        "prose",
        "series",
    )

    def __init__(self, node: Node, series: Family) -> None:
        self.node = node
        self.series = series
        """The nearest family of several that it belongs to, itself or through an ancestor."""
        self.kinds = 0
        """What it and its ancestors are named as."""
        self.name_weight = 0.0
        self.prose: tuple[int, int] | None = None
        """The prose before it and through it, once that has been asked for."""
        self.depth = 0
        self.branch: Node | None = None
        """Its outermost ancestor that does not hold the title."""
        self.branch_kinds = 0
        """What it and its ancestors within the branch are named as."""


class Survey:
    """Running totals over a page's blocks, from which any part's numbers take a few look-ups."""

    def __init__(self, root: Node, page: Builder, title: str, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._known_names: dict[str, tuple[int, float]] = {"": (0, 0.0)}
        self._known_openings: dict[Node, tuple[int, float]] = {}
        self._cores: list[tuple[int, Node]] = []
        self.total = max(root.end, 1)
        self.controls, self.images = page.controls, page.images
        self.main: Node | None = None
        self.blocks: list[Node] = []
        self.prose_blocks: list[Node] = []
        self.comment_boxes: list[Node] = []
        self._collect(root)
        self.starts = [block.start for block in self.blocks]
        self.links = [0, *accumulate([block.links for block in self.blocks])]
        self.prose_starts = [block.start for block in self.prose_blocks]
        self.prose = [0, *accumulate([block.end - block.start for block in self.prose_blocks])]
        self.total_prose = max(self.prose[-1], 1)
        self.headings = [block for block in self.blocks if block.tag in HEADINGS]
        self.heading_starts = [heading.start for heading in self.headings]
        self.code = code = [block.start for block in self.blocks if block.tag == "pre"]
        self.manual = around(root, code[0], code[-1]) if len(code) >= _MANUAL_CODE_BLOCKS else None
        """The smallest part that holds all the code, on a page that has much of it."""
        self.title = title_heading(self.headings, title)
        self.title_at = self.title.start if self.title else 0
        self.prose_at_title = self.prose_before(self.title_at)
        self.links_at_title = self.links[bisect_left(self.starts, self.title_at)]
        self.core_prose, self.core = find_core(
            root, self._cores, self.title_at, lambda node: self.named(node)[0]
        )
        self.path_to_core = path = path_to(root, self.core)
        self.story = next((n for n in path[::-1] if n.start <= self.title_at < n.end), root)
        """The smallest part that holds both the title and the core."""
        self.prose_at_core = self.prose_before(self.core.start)
        self.prose_through_core = self.prose_before(self.core.end)

    def _collect(self, node: Node) -> int:
        """Returns the prose that stands directly in the node."""
        own = nested = 0
        blocks = self.blocks
        for child in node.children:
            if child.is_leaf or child.tag in _UNOPENED:
                blocks.append(child)
                if (chars := child.end - child.start) - child.links >= PROSE_CHARS:
                    self.prose_blocks.append(child)
                    own += chars
            else:
                if "<main" in child.names:
                    self.main = self.main or child
                if "omment" in child.names:
                    self.comment_boxes.append(child)
                nested += self._collect(child)
        if own or nested:
            self._cores.append((own + nested // 2, node))
        return own

    def prose_before(self, position: int) -> int:
        return self.prose[bisect_left(self.prose_starts, position)]

    def prose_in(self, node: Node) -> int:
        return self.prose_before(node.end) - self.prose_before(node.start)

    def named(self, node: Node) -> tuple[int, float]:
        """The kinds that its names mention, one bit each, and the weight of their words."""
        known = self._known_names.get(node.names)
        if known is None:
            kinds, weight, weights = 0, 0.0, self._lexicon.name_words
            for word in name_words(node.names):
                kinds |= kinds_of(word)
                if word in weights:
                    weight += weights[word]
            known = self._known_names[node.names] = (kinds, round(weight, 3))
        # `has-sidebar` on a wrapper says what is somewhere in it, not what it is.
        return (known[0] & ~CLUTTER, 0.0) if known[0] & CLUTTER and self.is_wrapper(node) else known

    def opening(self, block: Node) -> tuple[int, float]:
        """The kinds of phrase that its text starts with, and the weight of its first words."""
        known = self._known_openings.get(block)
        if known is None:
            words = first_words(block)
            weight = sum(map(self._lexicon.first_words.get, words, repeat(0.0)))
            known = self._known_openings[block] = (cues_of(words), weight)
        return known

    def is_wrapper(self, node: Node) -> bool:
        """Whether it holds the page's main part, whatever else it holds."""
        share = (node.end - node.start) / self.total
        if share <= _WRAPPER_SHARE:
            return False
        marks = filter(None, (self.title, self.main))
        return share > _WHOLE_SHARE or any(
            node.start <= m.start and m.end <= node.end for m in marks
        )

    def descend(self, outer: Parent, node: Node, family: Family) -> Parent:
        kinds, weight = self.named(node)
        inner = Parent(node, family if family.size >= SERIES_FROM else outer.series)
        inner.kinds = outer.kinds | kinds
        inner.name_weight = outer.name_weight * 0.7 + weight
        inner.depth = outer.depth + 1
        if outer.branch or not node.start <= self.title_at < node.end:
            inner.branch = outer.branch or node
            inner.branch_kinds = outer.branch_kinds | kinds
        return inner


def count_between(positions: list[int], start: int, end: int) -> int:
    return bisect_left(positions, end) - bisect_left(positions, start) if positions else 0
