"""Keep a page's main content.

From the top down, a small model estimates what share of each part is content, and a part with
too low a share goes. Losing content is worse than keeping clutter, so the bar is low, plain
paragraphs are never judged one by one, and rules overrule the model for what must not be lost.
"""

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

_KEEP_FROM = 0.3
_KEEP_PROSE_FROM = 0.25
_OPEN_LARGE_FROM = 0.12
_LARGE_SHARE = 0.15
_TRUST_FROM = 0.85
_SMALL_PAGE_CHARS = 1000
_BEARABLE_LOSS = 0.5
_STRICTNESS = (1.0, 0.75, 0.5, 0.25, 0.0)
_POST_CHARS = 100
_SIZE_STEP = 2
_PROSE_LINKS = 0.3
_MAX_JUDGED = 4000
_WHOLE = HEADINGS | {"table", "pre", "dl", "blockquote"}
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
        self._judged = 0
        self._dropped = 0
        self._likely_lost = 0.0
        self._strictness = 1.0
        self._estimates: dict[object, float] = {}
        self._edits: list[tuple[Node, list[Node]]] = []

    def prune(self, root: Node) -> int:
        """If what would go is likely to hold much of the content, the bar is lowered."""
        for self._strictness in _STRICTNESS:
            self._dropped, self._likely_lost, self._edits = 0, 0.0, []
            self._visit(self._survey.top(root), is_trusted=False, in_post=False)
            if self._likely_lost <= _BEARABLE_LOSS * (root.end - self._dropped):
                break
        for node, children in self._edits:
            node.children = children
        return self._dropped

    def _visit(self, parent: Parent, is_trusted: bool, in_post: bool) -> None:
        """Under a part that is nearly all content, only what is named as clutter is judged."""
        survey, children = self._survey, parent.node.children
        families = siblings_by_template(children)
        kept: list[Node] = []
        for child in children:
            chars, names = child.end - child.start, child.names
            if not chars or child.tag in HEADINGS:
                kept.append(child)
                continue
            kinds = survey.named(child)[0] if names else 0
            is_whole = child.is_leaf or child.tag in _WHOLE
            is_text = is_whole and child.tag != "div" and "<div" not in names
            share, family = _TRUST_FROM * is_trusted, families[template(child)]
            if kinds & CLUTTER or not (is_trusted or is_text):
                share = self._estimate(child, kinds, parent, family)
                if share < _KEEP_FROM and share < self._strictness * self._bar(
                    child, kinds, is_whole
                ):
                    self._likely_lost += share * chars
                    saved = rescued(child, survey, in_post)
                    self._dropped += chars - sum(node.end - node.start for node in saved)
                    kept += saved
                    continue
            kept.append(child)
            if not is_whole:
                is_post = kinds & _POST or (family.size > 1 and chars > _POST_CHARS)
                inner = survey.descend(parent, child, kinds, family)
                self._visit(inner, share >= _TRUST_FROM, in_post or bool(is_post))
        if kept != children:
            self._edits.append((parent.node, kept))

    def _estimate(self, node: Node, kinds: int, parent: Parent, family: Family) -> float:
        survey, chars = self._survey, node.end - node.start
        is_certain = survey.total < _SMALL_PAGE_CHARS and not kinds & CLUTTER
        if is_certain or self._judged > _MAX_JUDGED or self._is_in_manual(node, kinds, parent):
            return _TRUST_FROM
        # The same part of each post or card gets the same verdict, which is fairer and quicker.
        series = family if family.size >= SERIES_FROM else parent.series
        key: object = id(node)
        if series.size >= SERIES_FROM and chars < _LARGE_SHARE * survey.total:
            size = chars.bit_length() // _SIZE_STEP
            key = (series, node.names[:24], node.tag, parent.depth, size, 2 * node.links > chars)
        if key not in self._estimates:
            self._judged += 1
            self._estimates[key] = self._model.estimate(node, survey.measure(node, parent, family))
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
        if chars > _LARGE_SHARE * self._survey.total and not is_whole:
            return _OPEN_LARGE_FROM
        return (
            _KEEP_PROSE_FROM
            if not kinds & CLUTTER and node.links < _PROSE_LINKS * chars
            else _KEEP_FROM
        )
