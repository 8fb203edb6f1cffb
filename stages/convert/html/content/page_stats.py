"""What is known of a whole page before any part of it is judged.

Sizes and positions count characters of visible text. *Prose* is the text of blocks that are long
apart from their links. The *core* is the part with the most prose close under it: in an article,
its body. A *series* is three or more siblings from one template, such as posts or cards.
A character of Chinese, Japanese or Korean says more than a letter: see `PageStats.scale`.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from heapq import nlargest
from itertools import accumulate, repeat
from operator import attrgetter, itemgetter
from typing import NamedTuple

from attrs import define

from webstages.stages.convert.html.content.name_words import CLUTTER, bits, kinds_of, name_words
from webstages.stages.convert.html.content.phrases import (
    IDEOGRAPH,
    cues_of,
    first_words,
    opening_text,
)
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.tree import Node, new_block, text_of
from webstages.stages.convert.html.read.vocabulary import HEADINGS

SERIES_FROM = 3
_TEMPLATE_CHARS = 12  # Further on, names tend to hold an id or a state.
_IDEOGRAPH_SCALE, _SAMPLES = 2.8, 8

PROSE_CHARS = 90
_WRAPPER_SHARE, _WHOLE_SHARE = 0.3, 0.85
_PRICE_CHARS, _CURRENCY_SIGNS = 60, frozenset("$€£¥￥₹₩₽₺")
_MANUAL_CODE_BLOCKS = 3
UNCUT = HEADINGS | {"table", "pre", "dl", "blockquote"}
LISTS = ("ul", "ol")
_UNOPENED = HEADINGS | {"table"}

_HEADINGS_ASKED = 30
_LEAST_TITLE_CHARS, _TITLE_START_CHARS, _MOST_TITLE_CHARS = 8, 24, 300
_HALF_WORTH_CHARS = 2000  # From the title.
_CORES_ASKED = 6
_BESIDE = bits("comment review footer consent overlay related side")
_BESIDE_FACTOR = 0.2
_BEFORE_TITLE_FACTOR = 0.3
_OUTSIDE_ARTICLE_FACTOR = 0.5
_START = attrgetter("start")


@define(eq=False)
class SiblingGroup:
    """Siblings that come from one template: how many they are, and their size together."""

    size: int = 0
    chars: int = 0


def sibling_groups(siblings: list[Node]) -> list[SiblingGroup]:
    """For each sibling, its group."""
    by_template: dict[object, SiblingGroup] = {}
    groups = []
    for node in siblings:
        template = (node.tag, template_of(node.names)) if node.names else node.tag
        group = by_template.get(template)
        if group is None:
            group = by_template[template] = SiblingGroup()
        group.size += 1
        group.chars += node.end - node.start
        groups.append(group)
    return groups


def template_of(names: str) -> bytes:
    """The start of an element's names, without the digits that number it among its siblings."""
    return names[:36].encode(errors="ignore").translate(None, b"0123456789")[:_TEMPLATE_CHARS]


class Lexicon(NamedTuple):
    """Learnt weights: above 0 speaks for content, and below it for clutter."""

    name_words: Mapping[str, float]
    first_words: Mapping[str, float]


@define(eq=False)
class Parent:
    """A part whose children are being judged, and what it passes down to them."""

    node: Node
    series: SiblingGroup
    """The nearest group of several that it belongs to, itself or through an ancestor."""
    kinds: int = 0
    """What it and its ancestors are named as."""
    name_weight: float = 0.0
    prose: tuple[int, int] | None = None
    """The prose before it and through it, once that has been asked for."""
    depth: int = 0
    branch: Node | None = None
    """Its outermost ancestor that does not hold the title."""
    branch_kinds: int = 0
    """What it and its ancestors within the branch are named as."""


class PageStats:
    """Running totals over a page's blocks, from which any part's numbers take a few look-ups."""

    def __init__(self, root: Node, counts: Builder, title: str, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._known_names: dict[str, tuple[int, float]] = {"": (0, 0.0)}
        self._known_openings: dict[Node, tuple[int, float]] = {}
        self._cores: list[tuple[int, Node]] = []
        self.total = max(root.end, 1)
        self.scale = _scale(root)
        """How many letters of English one of its characters is worth."""
        self._prose_chars = PROSE_CHARS / self.scale
        self.controls, self.images = counts.controls, counts.images
        self.main: Node | None = None
        self.blocks: list[Node] = []
        self.prose_blocks: list[Node] = []
        self.comment_boxes: list[Node] = []
        self._collect(root)
        lines = [block for block in self.blocks if block.end - block.start < _PRICE_CHARS]
        self.prices = [line.start for line in lines if _is_price(line)]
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
        self.title = title_heading(self.headings, title, self.scale)
        self.title_at = self.title.start if self.title else 0
        self.prose_at_title = self.prose_before(self.title_at)
        self.links_at_title = self.links[bisect_left(self.starts, self.title_at)]
        holders = path_to(root, self.title)[::-1] if self.title else ()
        self.article = next((part for part in holders if "<article" in part.names), None)
        """The `article` element that holds the title."""
        self.core_prose, self.core = self._find_core(root)
        self.path_to_core = path = path_to(root, self.core)
        self.story = next((n for n in path[::-1] if n.start <= self.title_at < n.end), root)
        """The smallest part that holds both the title and the core."""
        self.links_at_core_end = self.links[bisect_left(self.starts, self.core.end)]
        self.prose_at_core = self.prose_before(self.core.start)
        self.prose_through_core = self.prose_before(self.core.end)

    def _collect(self, node: Node) -> int:
        """List the blocks under a node, and return the size of the prose directly in it."""
        own = nested = 0
        blocks = self.blocks
        for child in node.children:
            if child.is_leaf or child.tag in _UNOPENED:
                blocks.append(child)
                if (chars := child.end - child.start) - child.links >= self._prose_chars:
                    self.prose_blocks.append(child)
                    own += chars
                    if child.tag == "div" or "<div" in child.names:  # It may be a short article.
                        self._cores.append((chars, child))
                elif child.tag == "p" and not child.links and not child.names.strip():
                    own += chars  # Such as a line of a poem.
            else:
                if "<main" in child.names:
                    self.main = self.main or child
                if "omment" in child.names:
                    self.comment_boxes.append(child)
                nested += self._collect(child)
        if own or nested:
            self._cores.append((own + nested // 2, node))
        return own

    def _find_core(self, root: Node) -> tuple[int, Node]:
        """The core and the size of its prose. It is seldom a side box, or far from the title."""
        best, most, title_at = (0, root), 0.0, self.title_at
        for prose, node in nlargest(_CORES_ASKED, self._cores, key=itemgetter(0)):
            if prose <= most:
                break
            worth = prose * (_BEFORE_TITLE_FACTOR if node.end <= title_at else 1.0)
            if self.title and node.start > title_at:
                worth /= 1 + (node.start - title_at) * self.scale / _HALF_WORTH_CHARS
            worth *= 1 - node.links / (node.end - node.start + 1)
            own = (part for part in path_to(root, node) if not part.start <= title_at < part.end)
            if any(self.named(part)[0] & _BESIDE for part in own):
                worth *= _BESIDE_FACTOR
            if self.article and not self.article.start <= node.start < self.article.end:
                worth *= _OUTSIDE_ARTICLE_FACTOR
            if worth > most:
                best, most = (prose, node), worth
        return best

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

    def descend(self, outer: Parent, node: Node, group: SiblingGroup) -> Parent:
        """A child of `outer`, as the parent of its own children."""
        kinds, weight = self.named(node)
        inner = Parent(node, group if group.size >= SERIES_FROM else outer.series)
        inner.kinds = outer.kinds | kinds
        inner.name_weight = outer.name_weight * 0.7 + weight
        inner.depth = outer.depth + 1
        if outer.branch or not node.start <= self.title_at < node.end:
            inner.branch = outer.branch or node
            inner.branch_kinds = outer.branch_kinds | kinds
        return inner


def is_whole(node: Node) -> bool:
    """Whether it stays or goes in one piece, as all but boxes and lists of boxes do."""
    if node.is_leaf or node.tag in UNCUT:
        return True
    return node.tag in LISTS and all(map(_is_plain_item, node.children))


def _is_plain_item(item: Node) -> bool:
    """Whether a list item holds only text, and is no card or post."""
    if item.is_leaf or item.tag != "li":
        return is_whole(item)
    return all(part.tag == "p" or (not part.is_leaf and is_whole(part)) for part in item.children)


def count_between(positions: list[int], start: int, end: int) -> int:
    """How many of some sorted positions lie from `start` up to `end`."""
    return bisect_left(positions, end) - bisect_left(positions, start) if positions else 0


def title_heading(headings: list[Node], title: str, scale: float = 1) -> Node | None:
    """The heading that says most of the page's `title`, since an `h1` may hold the site's name."""
    firsts = [heading for heading in headings if heading.tag == "h1"]
    best, most = (firsts[0] if firsts else None), 0
    title = " ".join(title.lower().split())
    for heading in [*firsts[:_HEADINGS_ASKED], *headings[:_HEADINGS_ASKED]]:
        if max(most, _LEAST_TITLE_CHARS / scale) < heading.end - heading.start < _MOST_TITLE_CHARS:
            if heading.tag != "h1" and 2 * most > len(title):
                break
            text = " ".join(text_of(heading.children).lower().split())
            if text in title or (title[_TITLE_START_CHARS:] and title[:_TITLE_START_CHARS] in text):
                best, most = heading, heading.end - heading.start
    return best


def _is_price(line: Node) -> bool:
    first = line.children[0] if line.children else ""
    text = first if isinstance(first, str) else opening_text(first)
    return "rice" in line.names or not _CURRENCY_SIGNS.isdisjoint(text)


def _scale(root: Node) -> float:
    """From 1 to `_IDEOGRAPH_SCALE`, by the text at a few evenly spaced places."""
    places = range(root.end // (2 * _SAMPLES), root.end, root.end // _SAMPLES + 1)
    blocks = (path_to(root, new_block("p", [], place, place))[-1] for place in places)
    texts = [opening_text(block)[:_TITLE_START_CHARS] for block in blocks]
    shares = [len(IDEOGRAPH.findall(text)) / len(text) for text in texts if not text.isascii()]
    return 1 + (_IDEOGRAPH_SCALE - 1) * sum(shares) / _SAMPLES


def path_to(root: Node, node: Node) -> list[Node]:
    """The parts from the root down to the node."""
    path = [root]
    while root is not node and not root.is_leaf and root.children:
        root = root.children[bisect_right(root.children, node.start, key=_START) - 1]
        path.append(root)
    return path


def around(node: Node, first: int, last: int) -> Node:
    """The smallest part that holds both positions, but none smaller than the `main` landmark."""
    for child in () if node.is_leaf or "<main" in node.names else node.children:
        if child.start <= first and last < child.end:
            return around(child, first, last)
    return node
