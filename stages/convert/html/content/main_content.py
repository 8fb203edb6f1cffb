"""Keep a page's main content.

From the top down, each part whose share of content is judged too low goes. Losing content is
worse than keeping clutter, so the bar is low.
"""

# A keyword makes `zip` several times slower to start, and most parts have few children.
# ruff: noqa: B905

from webstages.stages.convert.html.content.content_model import ContentModel, shipped_model
from webstages.stages.convert.html.content.families import SERIES_FROM, Family, families_of
from webstages.stages.convert.html.content.judge import Judge
from webstages.stages.convert.html.content.name_words import CLUTTER
from webstages.stages.convert.html.content.overrules import (
    LIKELY,
    POST,
    PROSE_LINK_SHARE,
    SHORT_CHARS,
    UNSURE,
)
from webstages.stages.convert.html.content.rescue import rescued
from webstages.stages.convert.html.content.survey import Parent, Survey
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.rules import HEADINGS
from webstages.stages.convert.html.read.tree import Node

_KEEP_FROM = 0.27
_KEEP_PROSE_FROM = 0.22
_OPEN_LARGE_FROM = 0.12
_TRUST_FROM = 0.9
_BEARABLE_LOSS = 0.25
_STRICTNESS = (1.0, 0.75, 0.5, 0.25, 0.0)

_LARGE_SHARE = 0.15
_TINY_CHARS = 24
_MAX_VISITED = 15_000  # Beyond this all is kept, which bounds the time.
_WHOLE = HEADINGS | {"table", "pre", "dl", "blockquote"}


def keep_main_content(root: Node, page: Builder, model: ContentModel | None = None) -> int:
    """Prune the tree, and return how many characters of text went."""
    model = model or shipped_model()
    survey = Survey(root, page, model.lexicon)
    judge = Judge(survey, model)
    # If what would go is likely to hold much of the content, the bar is lowered.
    for strictness in _STRICTNESS:
        plan = _Plan(survey, judge, strictness)
        plan.visit(survey.top(root), LIKELY, post=None)
        if plan.likely_lost <= _BEARABLE_LOSS * (root.end - plan.dropped):
            break
    for node, children in plan.edits:
        node.children = children
    return plan.dropped


class _Plan:
    def __init__(self, survey: Survey, judge: Judge, strictness: float) -> None:
        self._survey = survey
        self._judge = judge
        self._strictness = strictness
        self._visited = 0
        self.dropped = 0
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
            self._drop(parent.node, families, going, post)
        for child, family, share in zip(children, families, shares):
            if child.is_leaf or child.end - child.start <= _TINY_CHARS:
                continue
            if child.tag not in _WHOLE and child not in going:
                kinds, weight = survey.named(child)
                is_repeated = family.size > 1 and family.chars > SHORT_CHARS * family.size
                is_post = is_repeated or (kinds & POST and (family.size > 1 or not post))
                inner = survey.descend(parent, child, kinds, weight, family)
                self.visit(inner, share, child if is_post else post)

    def _judged(
        self, parent: Parent, parent_share: float, families: list[Family]
    ) -> tuple[list[float], dict[Node, float]]:
        """Each child's share of content, and the children that fall short.

        In a part that is likely content, plain paragraphs are not judged one by one. In one that
        is nearly all content, only what is named as clutter is judged.
        """
        shares, going, previous = [], {}, UNSURE
        for child, family in zip(parent.node.children, families):
            names, tag, share = child.names, child.tag, parent_share
            if tag not in HEADINGS and child.end > child.start:
                kinds = self._survey.named(child)[0] if names else 0
                is_text = tag != "div" and (child.is_leaf or tag in _WHOLE) and "<div" not in names
                if kinds & CLUTTER or parent_share < (LIKELY if is_text else _TRUST_FROM):
                    share = previous = self._judge.share(child, kinds, parent, family, previous)
                    if share < _KEEP_FROM and share < self._strictness * self._bar(child, kinds):
                        going[child] = share
            shares.append(share)
        return shares, going

    def _bar(self, node: Node, kinds: int) -> float:
        """A large part of mixed worth is opened, and its own parts are judged."""
        chars = node.end - node.start
        if chars > _LARGE_SHARE * self._survey.total:
            if self._survey.is_wrapper(node):
                return 0.0
            if not node.is_leaf and node.tag not in _WHOLE:
                return _OPEN_LARGE_FROM
        is_prose = not kinds & CLUTTER and node.links < PROSE_LINK_SHARE * chars
        return _KEEP_PROSE_FROM if is_prose else _KEEP_FROM

    def _drop(
        self, parent: Node, families: list[Family], going: dict[Node, float], post: Node | None
    ) -> None:
        # The posts or cards of one series stay together if most of them stay.
        staying = dict.fromkeys(families, 0)
        for child, family in zip(parent.children, families, strict=True):
            if family.size >= SERIES_FROM and child.names and not child.is_leaf:
                staying[family] += child not in going
        kept: list[Node] = []
        for child, family in zip(parent.children, families, strict=True):
            if child not in going or 2 * staying[family] > family.size:
                going.pop(child, None)
                kept.append(child)
                continue
            saved = rescued(child, self._survey, post)
            chars = child.end - child.start - sum([part.end - part.start for part in saved])
            self.dropped += chars
            self.likely_lost += going[child] * chars
            kept += saved
        self.edits.append((parent, kept))
