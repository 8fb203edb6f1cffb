"""How likely a part of a page is to be content: the model's estimate, and the overrules."""

from webstages.pipeline import checkpoint
from webstages.stages.convert.html.content import overrules
from webstages.stages.convert.html.content.content_model import ContentModel
from webstages.stages.convert.html.content.families import SERIES_FROM, Family
from webstages.stages.convert.html.content.genre import Genre
from webstages.stages.convert.html.content.overrules import LIKELY, UNSURE
from webstages.stages.convert.html.content.signals import measure
from webstages.stages.convert.html.content.survey import Parent, Survey
from webstages.stages.convert.html.read.tree import Node

_SHARED_VERDICT_CHARS = 2000
_SHARED_IN_ARTICLE_CHARS = 250
_TEMPLATE_CHARS = 10


class Judge:
    def __init__(self, survey: Survey, genre: Genre, model: ContentModel) -> None:
        self._survey = survey
        self._genre = genre
        self._model = model
        self._estimates: dict[object, float] = {}
        self._shared_below = _SHARED_IN_ARTICLE_CHARS if genre.is_article else _SHARED_VERDICT_CHARS

    def share(
        self, node: Node, kinds: int, parent: Parent, family: Family, previous: float
    ) -> float:
        """The share of it that is content. `previous` is that of the sibling judged before it."""
        page, genre = self._survey, self._genre
        if overrules.is_on_small_page(page, kinds):
            return 1.0
        if page.manual and overrules.is_in_manual(page, page.manual, node, kinds, parent):
            return 1.0
        if genre.is_article:
            if overrules.is_of_article(page, genre, node, kinds, parent):
                return 1.0
        elif overrules.is_detail_of_item(node, kinds, parent):
            return UNSURE
        share = self._estimate(node, kinds, parent, family)
        if previous < UNSURE and node.start > page.title_at:
            share = overrules.lowered_after_clutter(share, previous)
        if share < LIKELY and (
            overrules.is_body_of_post(genre, node, kinds, parent)
            or (genre.is_thread and overrules.is_reply(page, node, kinds, parent))
        ):
            return LIKELY
        return share

    def _estimate(self, node: Node, kinds: int, parent: Parent, family: Family) -> float:
        # The same part of each post or card gets one verdict, which is fairer and quicker.
        series = family if family.size >= SERIES_FROM else parent.series
        chars = node.end - node.start
        key: object = node
        if series.size and chars < self._shared_below and not self._is_paragraph(node, parent):
            template = (node.tag, node.names[:_TEMPLATE_CHARS], kinds, parent.depth)
            key = (series.chars, template, chars.bit_length() // 2, 2 * node.links > chars)
        share = self._estimates.get(key)
        if share is None:
            checkpoint()
            share = self._model.estimate(measure(self._survey, self._genre, node, parent, family))
            share = self._estimates[key] = overrules.lowered_by_name(share, kinds)
        return share

    def _is_paragraph(self, node: Node, parent: Parent) -> bool:
        """Those of an article look alike, and differ by what they say."""
        return self._genre.is_article and parent.node is self._survey.core and node.is_leaf
