"""Keep a page's main content.

From the top down, each part whose share of content is judged too low goes. Losing content is
worse than keeping clutter, so the bar is low, except on a page that is plainly an article.
"""

# A keyword makes `zip` several times slower to start, and most parts have few children.
# ruff: noqa: B905

from webstages.pipeline import checkpoint
from webstages.stages.convert.html.content.content_model import ContentModel, shipped_model
from webstages.stages.convert.html.content.declared import Declared
from webstages.stages.convert.html.content.families import SERIES_FROM, Family, families_of
from webstages.stages.convert.html.content.genre import Genre
from webstages.stages.convert.html.content.judge import Judge
from webstages.stages.convert.html.content.left_out import LeftOut, left_out
from webstages.stages.convert.html.content.name_words import CLUTTER, POST
from webstages.stages.convert.html.content.overrules import (
    LIKELY,
    PROSE_LINK_SHARE,
    SHORT_CHARS,
    UNSURE,
    heads_content,
    is_asked_for,
    labels_content,
)
from webstages.stages.convert.html.content.repeats import drop_repeats
from webstages.stages.convert.html.content.rescue import rescued
from webstages.stages.convert.html.content.survey import Parent, Survey
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.rules import HEADINGS
from webstages.stages.convert.html.read.tree import Node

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


def keep_main_content(
    root: Node, page: Builder, declared: Declared, model: ContentModel | None = None
) -> LeftOut:
    """Prune the tree, and say how much went."""
    model = model or shipped_model()
    survey = Survey(root, page, declared.title, model.lexicon)
    genre = Genre(survey, declared)
    judge = Judge(survey, genre, model)
    # If what would go is likely to hold much of the content, the bar is lowered.
    bearable = _BEARABLE_BESIDE_CORE if genre.is_article or genre.is_thread else _BEARABLE_LOSS
    for strictness in _STRICTNESS:
        plan = _Plan(survey, genre, judge, strictness)
        plan.visit(Parent(root, Family()), LIKELY, post=None)
        if plan.likely_lost <= bearable * (root.end - plan.dropped_chars):
            break
    for node, children in plan.edits:
        node.children = children
    repeated = 0 if survey.manual or genre.is_thread else drop_repeats(root, survey)
    return left_out(survey, plan.dropped_chars + repeated, plan.dropped)


class _Plan:
    def __init__(self, survey: Survey, genre: Genre, judge: Judge, strictness: float) -> None:
        self._survey = survey
        self._genre = genre
        self._judge = judge
        self._strictness = strictness
        self._visited = 0
        self.dropped: list[Node] = []
        self.dropped_chars = 0
        self.likely_lost = 0.0
        self.edits: list[tuple[Node, list[Node]]] = []

    def visit(self, parent: Parent, parent_share: float, post: Node | None) -> None:
        survey, children = self._survey, parent.node.children
        if self._visited + len(children) > _MAX_VISITED:
            return
        self._visited += len(children)
        families = families_of(children)
        shares, going = self._judged(parent, parent_share, families)
        if going:
            self._drop(parent, families, going, post)
        for child, family, share in zip(children, families, shares):
            if child.is_leaf or child.tag in _WHOLE or child.end - child.start <= _TINY_CHARS:
                continue
            if child not in going and (share < _TRUST_FROM or self._has_doubts(child)):
                inner = survey.descend(parent, child, family)
                is_repeated = family.size > 1 and family.chars > SHORT_CHARS * family.size
                is_named = survey.named(child)[0] & POST and (family.size > 1 or not post)
                self.visit(inner, share, child if is_repeated or is_named else post)

    def _has_doubts(self, node: Node) -> bool:
        """Whether a part that is nearly all content has anything left to judge."""
        if self._genre.is_article:
            return node.tag not in _LISTS
        for child in node.children:
            if not child.is_leaf or (child.names and self._survey.named(child)[0] & CLUTTER):
                return True
        return False

    def _judged(
        self, parent: Parent, parent_share: float, families: list[Family]
    ) -> tuple[list[float], dict[Node, float]]:
        """Each child's share of content, and the children that fall short.

        In a part that is likely content, plain paragraphs are not judged one by one. In one that
        is nearly all content, only what is named as clutter is judged. In an article, all is.
        """
        shares, going, previous = [], {}, UNSURE
        named, is_article = self._survey.named, self._genre.is_article
        for child, family in zip(parent.node.children, families):
            names, tag, share = child.names, child.tag, parent_share
            if child.end > child.start and (is_article or tag not in HEADINGS):
                kinds = named(child)[0] if names else 0
                is_text = tag != "div" and (child.is_leaf or tag in _WHOLE) and "<div" not in names
                if is_article or kinds & CLUTTER or share < (LIKELY if is_text else _TRUST_FROM):
                    share = previous = self._judge.share(child, kinds, parent, family, previous)
                    if share < UNSURE and share < self._strictness * self._bar(child, kinds):
                        going[child] = share
            shares.append(share)
        return shares, going

    def _bar(self, node: Node, kinds: int) -> float:
        """A large part of mixed worth is opened, and its own parts are judged."""
        chars, can_open = node.end - node.start, not node.is_leaf and node.tag not in _WHOLE
        if chars > _LARGE_SHARE * self._survey.total:
            if self._survey.is_wrapper(node):
                return 0.0
            if can_open:
                return _OPEN_LARGE_FROM
        if self._genre.is_article:
            return _ARTICLE_OPEN_FROM if can_open and chars > _TINY_CHARS else _ARTICLE_KEEP_FROM
        is_prose = not kinds & CLUTTER and node.links < PROSE_LINK_SHARE * chars
        return _KEEP_PROSE_FROM if is_prose else _KEEP_FROM

    def _drop(
        self, parent: Parent, families: list[Family], going: dict[Node, float], post: Node | None
    ) -> None:
        checkpoint()
        children = parent.node.children
        _spare_series(children, families, going)
        self._spare_marked(children, going)
        kept: list[Node] = []
        for child in children:
            if child not in going:
                kept.append(child)
                continue
            chars = child.end - child.start
            saved = rescued(child, self._survey, self._genre, post)
            for part in saved:
                chars -= part.end - part.start
            if chars:
                self.dropped.append(child)
                self.dropped_chars += chars
                self.likely_lost += going[child] * chars
            kept += saved
        self.edits.append((parent.node, kept))

    def _spare_marked(self, siblings: list[Node], going: dict[Node, float]) -> None:
        """From the last to the first, since a heading's fate hangs on what follows it."""
        following: Node | None = None
        for node in reversed(siblings):
            if node in going and (
                is_asked_for(node)
                or (following and labels_content(node))
                or (
                    following
                    and node.tag in HEADINGS
                    and heads_content(self._survey, node, following)
                )
            ):
                del going[node]
            following = None if node in going else node


def _spare_series(siblings: list[Node], families: list[Family], going: dict[Node, float]) -> None:
    """The posts or cards of one series stay together if most of them stay."""
    staying: dict[Family, int] = {}
    for node, family in zip(siblings, families):
        if family.size >= SERIES_FROM and node.names and not node.is_leaf and node not in going:
            staying[family] = staying.get(family, 0) + 1
    if staying:
        for node, family in zip(siblings, families):
            if 2 * staying.get(family, 0) > family.size:
                going.pop(node, None)
