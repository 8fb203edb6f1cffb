"""Keep a page's main content.

From the top down, a small model estimates what share of each part is content, and a part with
too low a share goes. Losing content is worse than keeping clutter, so the bar is low, and
rules overrule the model for what must not be lost.
"""

from collections import Counter
from collections.abc import Iterator

from webstages.stages.convert.builder import Builder
from webstages.stages.convert.content_model import ContentModel, shipped_model
from webstages.stages.convert.name_words import CLUTTER, bits
from webstages.stages.convert.rescue import rescued
from webstages.stages.convert.rules import HEADINGS
from webstages.stages.convert.signals import (
    SERIES_FROM,
    Family,
    Parent,
    Survey,
    siblings_by_template,
    template,
)
from webstages.stages.convert.tree import Node

# Bars for the estimated share of content, set by cross-validation.
_KEEP_FROM = 0.27
_KEEP_PROSE_FROM = 0.22
_OPEN_LARGE_FROM = 0.12
_UNSURE = 0.5
_KEEP_TEXT_FROM = 0.6  # In such a part, plain paragraphs are not judged one by one.
_TRUST_FROM = 0.9  # In such a part, only what is named as clutter is judged.
_PULL_OF_PREVIOUS = 0.25
_BEARABLE_LOSS = 0.25
_STRICTNESS = (1.0, 0.75, 0.5, 0.25, 0.0)

_LARGE_SHARE = 0.15
_PROSE_LINKS = 0.3
_SMALL_PAGE_CHARS = 1000
_POST_CHARS = 100
_TINY_CHARS = 24
_SHARED_VERDICT_CHARS = 250
_SIZE_STEP = 2
_MAX_VISITED = 15_000  # Beyond this all is kept, which bounds the time.
_WHOLE = HEADINGS | {"table", "pre", "dl", "blockquote"}
_BODY = bits(["content"])
# Names that mean clutter more surely than a few hundred pages can teach, as factors on the odds.
_DISTRUST = (
    (bits(["consent", "overlay"]), 0.1),
    (bits(["controls", "navigation", "related", "sharing", "signature"]), 0.3),
)
_HEADER = bits(["banner"])
_POST = bits(["post", "comment"])


def keep_main_content(root: Node, page: Builder, model: ContentModel | None = None) -> int:
    """Prune the tree, and return how many characters of text went."""
    model = model or shipped_model()
    return _Pruner(Survey(root, page, model.lexicon), model).prune(root)


class _Pruner:
    def __init__(self, survey: Survey, model: ContentModel) -> None:
        self._survey = survey
        self._model = model
        self._visited = 0
        self._dropped = 0
        self._likely_lost = 0.0
        self._strictness = 1.0
        self._estimates: dict[object, float] = {}
        self._edits: list[tuple[Node, list[Node]]] = []

    def prune(self, root: Node) -> int:
        """If what would go is likely to hold much of the content, the bar is lowered."""
        for self._strictness in _STRICTNESS:
            self._dropped, self._likely_lost, self._edits = 0, 0.0, []
            self._visit(self._survey.top(root), _KEEP_TEXT_FROM, post=None)
            if self._likely_lost <= _BEARABLE_LOSS * (root.end - self._dropped):
                break
        for node, children in self._edits:
            node.children = children
        return self._dropped

    def _visit(self, parent: Parent, parent_share: float, post: Node | None) -> None:
        survey, children = self._survey, parent.node.children
        if self._visited + len(children) > _MAX_VISITED:
            return
        self._visited += len(children)
        families = siblings_by_template(children)
        verdicts = list(self._verdicts(parent, parent_share, families, post))
        # Posts or cards of one series stay together, if most of them do.
        staying: Counter[Family] = Counter()
        for child, _, family, _, stays in verdicts:
            if stays and family.size >= SERIES_FROM and child.names and not child.is_leaf:
                staying[family] += 1
        kept: list[Node] = []
        for child, kinds, family, share, stays in verdicts:
            if not stays and 2 * staying[family] <= family.size:
                kept += self._drop(child, share, post)
                continue
            kept.append(child)
            if not (child.is_leaf or child.tag in _WHOLE) and child.end - child.start > _TINY_CHARS:
                is_post = family.size > 1 and (
                    kinds & _POST or family.chars > _POST_CHARS * family.size
                )
                inner = survey.descend(parent, child, kinds, family)
                self._visit(
                    inner, share, child if is_post or (kinds & _POST and not post) else post
                )
        if kept != children:
            self._edits.append((parent.node, kept))

    def _verdicts(
        self, parent: Parent, parent_share: float, families: dict[str, Family], post: Node | None
    ) -> Iterator[tuple[Node, int, Family, float, bool]]:
        """Each child, with its kinds, its family, its share of content and whether it stays."""
        survey, previous = self._survey, _UNSURE
        for child in parent.node.children:
            names, family = child.names, families[template(child)]
            kinds = survey.named(child)[0] if names else 0
            is_whole = child.is_leaf or child.tag in _WHOLE
            is_text = is_whole and child.tag != "div" and "<div" not in names
            is_doubtful = kinds & CLUTTER or parent_share < (
                _KEEP_TEXT_FROM if is_text else _TRUST_FROM
            )
            if not is_doubtful or child.end == child.start or child.tag in HEADINGS:
                yield child, kinds, family, parent_share, True
                continue
            share = self._estimate(child, kinds, parent, family)
            if previous < _UNSURE and share < 1 and child.start > survey.title_at:
                # Content is mostly in one piece, so what follows clutter is likelier clutter too.
                share = _with_odds_times(share, (previous / (1 - previous)) ** _PULL_OF_PREVIOUS)
            if (
                post
                and parent.kinds & _POST
                and kinds & _BODY
                and not kinds & CLUTTER
                and not child.links
                and parent.series.size
            ):
                share = max(share, _KEEP_TEXT_FROM)
            previous = share
            yield (
                child,
                kinds,
                family,
                share,
                share >= _KEEP_FROM or share >= self._bar(child, kinds, is_whole),
            )

    def _drop(self, node: Node, share: float, post: Node | None) -> list[Node]:
        saved = rescued(node, self._survey, post)
        chars = node.end - node.start - sum(part.end - part.start for part in saved)
        self._dropped += chars
        self._likely_lost += share * chars
        return saved

    def _estimate(self, node: Node, kinds: int, parent: Parent, family: Family) -> float:
        survey, chars = self._survey, node.end - node.start
        is_certain = survey.total < _SMALL_PAGE_CHARS and not kinds & CLUTTER
        if is_certain or self._is_in_manual(node, kinds, parent):
            return 1.0
        # The same part of each post or card gets the same verdict, which is fairer and quicker.
        series = family if family.size >= SERIES_FROM else parent.series
        key: object = id(node)
        if series.size >= SERIES_FROM and chars < _SHARED_VERDICT_CHARS:
            size = chars.bit_length() // _SIZE_STEP
            key = (series, node.names[:24], node.tag, parent.depth, size, 2 * node.links > chars)
        if key not in self._estimates:
            share = self._model.estimate(node, survey.measure(node, parent, family))
            factors = [factor for kind, factor in _DISTRUST if kinds & kind]
            self._estimates[key] = _with_odds_times(share, min(factors, default=1))
        return self._estimates[key]

    def _is_in_manual(self, node: Node, kinds: int, parent: Parent) -> bool:
        """A reference is full of linked signatures, which look like menus to the model."""
        manual, chars = self._survey.manual, node.end - node.start
        if manual is None or parent.kinds & _POST or not manual.start <= node.start < manual.end:
            return False
        return not kinds & CLUTTER & ~_HEADER or (
            chars > _POST_CHARS and node.links < _PROSE_LINKS * chars
        )

    def _bar(self, node: Node, kinds: int, is_whole: bool) -> float:
        """A large part of mixed worth is opened, and its own parts are judged."""
        chars = node.end - node.start
        if self._survey.is_wrapper(node):
            return 0.0
        if chars > _LARGE_SHARE * self._survey.total and not is_whole:
            return self._strictness * _OPEN_LARGE_FROM
        is_prose = not kinds & CLUTTER and node.links < _PROSE_LINKS * chars
        return self._strictness * (_KEEP_PROSE_FROM if is_prose else _KEEP_FROM)


def _with_odds_times(share: float, factor: float) -> float:
    return share * factor / (share * factor + 1 - share)
