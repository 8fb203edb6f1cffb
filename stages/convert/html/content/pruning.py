"""Remove the parts of a page that are not its main content, and the copies of those that are.

From the top down, each part whose share of content is judged too low goes. Losing content is
worse than keeping clutter, so the bar is low, except on a page that is plainly an article.
The tree that is given stays as it is: the result shares its unchanged parts.
"""

# A keyword makes `zip` several times slower to start, and most parts have few children.
# ruff: noqa: B905

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.stages.convert.html.content.classifier import (
    LIKELY,
    PROSE_LINK_SHARE,
    SHORT_CHARS,
    UNSURE,
    Classifier,
    heads_content,
    is_asked_for,
    labels_content,
)
from webstages.stages.convert.html.content.content_model import ContentModel, shipped_model
from webstages.stages.convert.html.content.genre import Declared, Genre
from webstages.stages.convert.html.content.name_words import CLUTTER, POST
from webstages.stages.convert.html.content.page_stats import (
    SERIES_FROM,
    PageStats,
    Parent,
    SiblingGroup,
    count_between,
    path_to,
    sibling_groups,
)
from webstages.stages.convert.html.content.rescue import rescued
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.tree import Node, new_block, text_of
from webstages.stages.convert.html.read.vocabulary import HEADINGS

_KEEP_FROM = 0.35
_KEEP_PROSE_FROM = 0.32
_ARTICLE_KEEP_FROM = 0.5
_ARTICLE_OPEN_FROM = 0.3
_OPEN_LARGE_FROM = 0.12
_TRUST_FROM = 0.8
_BEARABLE_LOSS = 0.15
_BEARABLE_BESIDE_CORE = 0.3
_STRICTNESS = (1.0, 0.75, 0.5, 0.25, 0.0)

_LARGE_SHARE = 0.15
_TINY_CHARS = 24
_MAX_VISITED = 15_000  # Beyond this all is kept, which bounds the time.
_WHOLE = HEADINGS | {"table", "pre", "dl", "blockquote"}
_LISTS = ("ul", "ol")

_MOST_COPIES = 4  # More are a refrain.
_MOST_COMPARED = 200
_EXACT = frozenset(("pre", "table", "dl"))


class Pruned(NamedTuple):
    tree: Node
    page: PageStats
    """Of the whole page, before pruning."""
    dropped: list[Node]
    dropped_chars: int
    """The size of the dropped parts and of the copies, less what was rescued from them."""


def keep_main_content(
    root: Node, counts: Builder, declared: Declared, model: ContentModel | None = None
) -> Pruned:
    """A tree of the main content alone, with the parts that were dropped."""
    model = model or shipped_model()
    page = PageStats(root, counts, declared.title, model.lexicon)
    genre = Genre(page, declared)
    classifier = Classifier(page, genre, model)
    # If what would go is likely to hold much of the content, the bar is lowered.
    bearable = _BEARABLE_BESIDE_CORE if genre.is_article or genre.is_thread else _BEARABLE_LOSS
    for strictness in _STRICTNESS:
        pruning = _Pruning(page, genre, classifier, strictness)
        tree = pruning.visit(Parent(root, SiblingGroup()), LIKELY, post=None)
        if pruning.likely_lost <= bearable * (root.end - pruning.dropped_chars):
            break
    tree, repeated = (tree, 0) if page.manual or genre.is_thread else _without_repeats(tree, page)
    return Pruned(tree, page, pruning.dropped, pruning.dropped_chars + repeated)


class _Pruning:
    """One pass down the tree. At a `strictness` below 1, fewer parts are dropped."""

    def __init__(
        self, page: PageStats, genre: Genre, classifier: Classifier, strictness: float
    ) -> None:
        self._page = page
        self._genre = genre
        self._classifier = classifier
        self._strictness = strictness
        self._visited = 0
        self.dropped: list[Node] = []
        self.dropped_chars = 0
        self.likely_lost = 0.0

    def visit(self, parent: Parent, parent_share: float, post: Node | None) -> Node:
        """The parent without its clutter. `post` is the post or card that it lies in, if any."""
        page, children = self._page, parent.node.children
        if self._visited + len(children) > _MAX_VISITED:
            return parent.node
        self._visited += len(children)
        groups = sibling_groups(children)
        shares, going = self._judged(parent, parent_share, groups)
        edits = self._drop(children, groups, going, post) if going else {}
        for child, group, share in zip(children, groups, shares):
            if child.is_leaf or child.tag in _WHOLE or child.end - child.start <= _TINY_CHARS:
                continue
            if child not in going and (share < _TRUST_FROM or self._needs_opening(child)):
                inner = page.descend(parent, child, group)
                is_repeated = group.size > 1 and group.chars > SHORT_CHARS * group.size
                is_named = page.named(child)[0] & POST and (group.size > 1 or not post)
                pruned = self.visit(inner, share, child if is_repeated or is_named else post)
                if pruned is not child:
                    edits[child] = [pruned]
        return _edited(parent.node, edits) if edits else parent.node

    def _needs_opening(self, node: Node) -> bool:
        """Whether a part that is nearly all content has anything left to judge."""
        if self._genre.is_article:
            return node.tag not in _LISTS
        for child in node.children:
            if not child.is_leaf or (child.names and self._page.named(child)[0] & CLUTTER):
                return True
        return False

    def _judged(
        self, parent: Parent, parent_share: float, groups: list[SiblingGroup]
    ) -> tuple[list[float], dict[Node, float]]:
        """Each child's share of content, and the children that fall short.

        In a part that is likely content, plain paragraphs are not judged one by one. In one that
        is nearly all content, only what is named as clutter is judged. In an article, all is.
        """
        shares, going, previous = [], {}, UNSURE
        named, is_article = self._page.named, self._genre.is_article
        for child, group in zip(parent.node.children, groups):
            names, tag, share = child.names, child.tag, parent_share
            if child.end > child.start and (is_article or tag not in HEADINGS):
                kinds = named(child)[0] if names else 0
                is_text = tag != "div" and (child.is_leaf or tag in _WHOLE) and "<div" not in names
                if is_article or kinds & CLUTTER or share < (LIKELY if is_text else _TRUST_FROM):
                    share = previous = self._classifier.share(child, kinds, parent, group, previous)
                    if share < UNSURE and share < self._strictness * self._threshold(child, kinds):
                        going[child] = share
            shares.append(share)
        return shares, going

    def _threshold(self, node: Node, kinds: int) -> float:
        """The share of content that a part needs to stay.

        It is lower for a large part of mixed worth, which is opened, so that its parts are judged.
        """
        chars, can_open = node.end - node.start, not node.is_leaf and node.tag not in _WHOLE
        if chars > _LARGE_SHARE * self._page.total:
            if self._page.is_wrapper(node):
                return 0.0
            if can_open:
                return _OPEN_LARGE_FROM
        if self._genre.is_article:
            return _ARTICLE_OPEN_FROM if can_open and chars > _TINY_CHARS else _ARTICLE_KEEP_FROM
        is_prose = not kinds & CLUTTER and node.links < PROSE_LINK_SHARE * chars
        return _KEEP_PROSE_FROM if is_prose else _KEEP_FROM

    def _drop(
        self,
        children: list[Node],
        groups: list[SiblingGroup],
        going: dict[Node, float],
        post: Node | None,
    ) -> dict[Node, list[Node]]:
        """For each child that goes after all, what is rescued from it."""
        checkpoint()
        _spare_series(children, groups, going)
        self._spare_marked(children, going)
        edits: dict[Node, list[Node]] = {}
        for child, share in going.items():
            chars = child.end - child.start
            edits[child] = saved = rescued(child, self._page, self._genre, post)
            for part in saved:
                chars -= part.end - part.start
            if chars:
                self.dropped.append(child)
                self.dropped_chars += chars
                self.likely_lost += share * chars
        return edits

    def _spare_marked(self, siblings: list[Node], going: dict[Node, float]) -> None:
        """Take out of `going` what the reader marked to stay, and the headings of what stays."""
        following: Node | None = None
        for node in reversed(siblings):
            if node in going and (
                is_asked_for(node)
                or (following and labels_content(node))
                or (
                    following
                    and node.tag in HEADINGS
                    and heads_content(self._page, node, following)
                )
            ):
                del going[node]
            following = None if node in going else node


def _spare_series(
    siblings: list[Node], groups: list[SiblingGroup], going: dict[Node, float]
) -> None:
    """Take the posts or cards of a series out of `going`, if most of that series stays."""
    staying: dict[SiblingGroup, int] = {}
    for node, group in zip(siblings, groups):
        if group.size >= SERIES_FROM and node.names and not node.is_leaf and node not in going:
            staying[group] = staying.get(group, 0) + 1
    if staying:
        for node, group in zip(siblings, groups):
            if 2 * staying.get(group, 0) > group.size:
                going.pop(node, None)


def _edited(node: Node, edits: dict[Node, list[Node]]) -> Node:
    """A copy of a part, in which some children are replaced by any number of nodes."""
    children = [new for child in node.children for new in edits.get(child, (child,))]
    return new_block(
        node.tag,
        children,
        node.start,
        node.end,
        value=node.value,
        links=node.links,
        names=node.names,
        is_leaf=node.is_leaf,
    )


def _without_repeats(root: Node, page: PageStats) -> tuple[Node, int]:
    """The tree without later copies of its parts, and their size.

    Sites make copies for small screens, for a carousel's loop, and as pulled quotations.
    """
    dropped = 0
    for first, again in _alike(page.prose_blocks):
        checkpoint()
        earlier, later = path_to(root, first), path_to(root, again)
        if earlier[-1] is not first or later[-1] is not again:
            continue
        if any(part.tag in _EXACT for part in later):
            continue
        while len(earlier) > 2 < len(later) and _is_copy(earlier[-2], later[-2]):
            del earlier[-1], later[-1]
        if _says_nothing_new(page, earlier, later):
            dropped += later[-1].end - later[-1].start
            kept: list[Node] = []
            for child, parent in pairwise(reversed(later)):
                kept = [_edited(parent, {child: kept})]
            root = kept[0]
    return root, dropped


def _alike(blocks: list[Node]) -> Iterator[tuple[Node, Node]]:
    """Pairs of blocks that have the same text, the earlier first."""
    by_size: dict[int, list[Node]] = {}
    for block in blocks[:_MOST_COMPARED]:
        by_size.setdefault(block.end - block.start, []).append(block)
    for same_size in by_size.values():
        if 1 < len(same_size) <= _MOST_COPIES:
            firsts: dict[str, Node] = {}
            for block in same_size:
                if (first := firsts.setdefault(text_of(block.children), block)) is not block:
                    yield first, block


def _is_copy(first: Node, again: Node) -> bool:
    if first is again or first.end - first.start != again.end - again.start:
        return False
    return text_of([first]).split() == text_of([again]).split()


def _says_nothing_new(page: PageStats, earlier: list[Node], later: list[Node]) -> bool:
    """Whether the later copy may go. The same words under another heading are news."""
    first, again = earlier[-1], later[-1]
    if count_between(page.heading_starts, again.start, again.end):
        return True
    is_styled_apart = (first.names, earlier[-2].names) != (again.names, later[-2].names)
    return is_styled_apart and not count_between(page.heading_starts, first.end, again.start)
