"""Remove the parts of a page that are not its main content, and the copies of those that are.

From the top down, each part whose share of content is judged too low goes. Losing content is
worse than keeping clutter, so the bar is low, except on a page that is plainly an article.
The tree that is given stays as it is: the result shares its unchanged parts.
"""

# A keyword makes `zip` several times slower to start, and most parts have few children.
# ruff: noqa: B905

from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.stages.convert.html.content.classifier import (
    LIKELY,
    PROSE_LINK_SHARE,
    SHORT_CHARS,
    TRUSTED,
    UNSURE,
    Classifier,
)
from webstages.stages.convert.html.content.cleanup import (
    edited,
    without_bare_headings,
    without_repeats,
)
from webstages.stages.convert.html.content.content_model import ContentModel, shipped_model
from webstages.stages.convert.html.content.genre import Declared, Genre
from webstages.stages.convert.html.content.name_words import CLUTTER, POST, bits
from webstages.stages.convert.html.content.page_stats import (
    LISTS,
    SERIES_FROM,
    UNCUT,
    PageStats,
    Parent,
    SiblingGroup,
    is_whole,
    sibling_groups,
)
from webstages.stages.convert.html.content.rescue import Rescue
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.tree import OWN_INDEX, POP_UP, TAB_LABEL, Node
from webstages.stages.convert.html.read.vocabulary import HEADINGS

_KEEP_FROM = 0.35
_KEEP_PROSE_FROM = 0.2
_ARTICLE_KEEP_FROM = 0.5
_ARTICLE_OPEN_FROM = 0.2
_OPEN_LARGE_FROM = 0.12
_BEARABLE_LOSS = 0.02
_BEARABLE_BESIDE_CORE = 0.075
_STRICTNESS = (1.0, 0.75, 0.5, 0.25, 0.0)

_LARGE_SHARE = 0.15
_TINY_CHARS = 24
_COMMENT = bits("comment")
_MAX_VISITED = 15_000  # Beyond this all is kept, which bounds the time.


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
    classifier, rescue = Classifier(page, genre, model), Rescue(page, genre)
    # If what would go is likely to hold much of the content, the bar is lowered.
    bearable = _BEARABLE_BESIDE_CORE if genre.is_article or genre.is_thread else _BEARABLE_LOSS
    for strictness in _STRICTNESS:
        pruning = _Pruning(classifier, rescue, strictness)
        tree = pruning.visit(Parent(root, SiblingGroup()), LIKELY, post=None)
        if pruning.likely_lost <= bearable * (root.end - pruning.dropped_chars):
            break
    tree, repeated = (tree, 0) if page.manual or genre.is_thread else without_repeats(tree, page)
    tree, bare = without_bare_headings(tree, page, counts.gaps)
    return Pruned(tree, page, pruning.dropped, pruning.dropped_chars + repeated + bare)


class _Pruning:
    """One pass down the tree. At a `strictness` below 1, fewer parts are dropped."""

    def __init__(self, classifier: Classifier, rescue: Rescue, strictness: float) -> None:
        self._page, self._genre = classifier.page, classifier.genre
        self._classifier = classifier
        self._rescue = rescue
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
        if going:
            checkpoint()
            self._spare_series(parent.node, groups, going)
            self._spare_marked(children, going)
        edits = self._drop(parent, going, post) if going else {}
        for child, group, share in zip(children, groups, shares):
            if is_whole(child) or (child.end - child.start) * page.scale <= _TINY_CHARS:
                continue
            if self._genre.declared.is_recipe and self._rescue.is_ingredients(child):
                continue
            if child not in going and (share < TRUSTED or self._needs_opening(child)):
                inner = page.descend(parent, child, group)
                is_repeated = group.size > 1 and group.chars > SHORT_CHARS * group.size
                is_named = page.named(child)[0] & POST and (group.size > 1 or not post)
                pruned = self.visit(inner, share, child if is_repeated or is_named else post)
                if pruned is not child:
                    edits[child] = [pruned]
        return edited(parent.node, edits) if edits else parent.node

    def _needs_opening(self, node: Node) -> bool:
        """Whether a part that is nearly all content has anything left to judge."""
        if self._genre.is_article:
            return node.tag not in LISTS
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
                is_text = tag != "div" and (child.is_leaf or tag in UNCUT) and "<div" not in names
                if is_article or kinds & CLUTTER or share < (LIKELY if is_text else TRUSTED):
                    share = previous = self._classifier.share(child, kinds, parent, group, previous)
                    if share < UNSURE and share < self._strictness * self._threshold(child, kinds):
                        going[child] = share
            shares.append(share)
        return shares, going

    def _threshold(self, node: Node, kinds: int) -> float:
        """The share of content that a part needs to stay.

        It is lower for a large part of mixed worth, which is opened, so that its parts are judged.
        """
        chars, can_open = node.end - node.start, not is_whole(node)
        if self._genre.is_article and kinds & _COMMENT and node.start >= self._page.core.end:
            return _ARTICLE_KEEP_FROM  # Or some comments would stay, and some in part.
        if chars > _LARGE_SHARE * self._page.total:
            if self._page.is_wrapper(node):
                return 0.0
            if can_open:
                return _OPEN_LARGE_FROM
        if self._genre.is_article:
            is_tiny = chars * self._page.scale <= _TINY_CHARS
            return _ARTICLE_OPEN_FROM if can_open and not is_tiny else _ARTICLE_KEEP_FROM
        is_prose = not kinds & CLUTTER and node.links < PROSE_LINK_SHARE * chars
        return _KEEP_PROSE_FROM if is_prose else _KEEP_FROM

    def _spare_series(
        self, parent: Node, groups: list[SiblingGroup], going: dict[Node, float]
    ) -> None:
        """Take out of `going` the items of a list or the posts of a thread, if any of them stays.

        With gaps, either would still look complete. Cards and short lines stay if most of them do.
        """
        if parent.tag == "li" and all(n in going or n.end == n.start for n in parent.children):
            going.clear()
        series: dict[SiblingGroup | None, list[Node]] = {}
        for node, group in zip(parent.children, groups):
            if node.tag == "li" and parent.tag in LISTS:
                series.setdefault(None, []).append(node)
            elif group.size > 1 and node.names:
                is_paragraph = node.is_leaf and group.chars >= SHORT_CHARS * group.size
                if not is_paragraph:
                    series.setdefault(group, []).append(node)
        for key, members in series.items():
            staying = sum(node not in going and node.end > node.start for node in members)
            is_most = len(members) >= SERIES_FROM and 2 * staying > len(members)
            if is_most or (staying and (key is None or self._is_post(members[0]))):
                for node in members:
                    going.pop(node, None)

    def _is_post(self, node: Node) -> bool:
        kinds = self._page.named(node)[0]
        return self._genre.is_thread and bool(kinds & POST) and not kinds & CLUTTER

    def _drop(
        self, parent: Parent, going: dict[Node, float], post: Node | None
    ) -> dict[Node, list[Node]]:
        """For each child that goes, what is rescued from it."""
        edits: dict[Node, list[Node]] = {}
        for child, share in going.items():
            chars = child.end - child.start
            edits[child] = saved = self._rescue.kept_of(child, parent, post)
            for part in saved:
                chars -= part.end - part.start
            if chars:
                self.dropped.append(child)
                self.dropped_chars += chars
                self.likely_lost += (
                    share * share * chars
                )  # Much of what is surely clutter is no risk.
        return edits

    def _spare_marked(self, siblings: list[Node], going: dict[Node, float]) -> None:
        """Take out of `going` what the reader marked to stay, and the headings of what stays."""
        following: Node | None = None
        for node in reversed(siblings):
            if node in going and self._is_marked(node, following):
                del going[node]
            following = None if node in going else node

    def _is_marked(self, node: Node, following: Node | None) -> bool:
        if (
            OWN_INDEX in node.names
            or POP_UP in node.names
            or (following and TAB_LABEL in node.names)
        ):
            return True
        if not following or node.tag not in HEADINGS or following.tag in HEADINGS:
            return False
        page = self._page
        is_plain = not node.links and not page.named(node)[0] & CLUTTER
        is_phrase = page.opening(node)[0]  # Such as "Related".
        return not is_phrase and (is_plain or page.prose_in(following) > 0)
