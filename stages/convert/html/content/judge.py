"""How likely a part of a page is to be content: the model's estimate, then the overrules."""

from webstages.stages.convert.html.content import overrules
from webstages.stages.convert.html.content.content_model import ContentModel
from webstages.stages.convert.html.content.families import SERIES_FROM, Family
from webstages.stages.convert.html.content.overrules import LIKELY, UNSURE
from webstages.stages.convert.html.content.signals import measure
from webstages.stages.convert.html.content.survey import Parent, Survey
from webstages.stages.convert.html.read.tree import Node

_SHARED_VERDICT_CHARS = 250


class Judge:
    def __init__(self, survey: Survey, model: ContentModel) -> None:
        self._survey = survey
        self._model = model
        self._estimates: dict[object, float] = {}

    def share(
        self, node: Node, kinds: int, parent: Parent, family: Family, previous: float
    ) -> float:
        """The share of it that is content. `previous` is that of the sibling judged before it."""
        page = self._survey
        if overrules.is_on_small_page(page, kinds):
            return 1.0
        if page.manual and overrules.is_in_manual(page.manual, node, kinds, parent):
            return 1.0
        share = self._estimate(node, kinds, parent, family)
        if previous < UNSURE and node.start > page.title_at:
            share = overrules.lowered_after_clutter(share, previous)
        if share < LIKELY and overrules.is_body_of_post(node, kinds, parent):
            return LIKELY
        return share

    def _estimate(self, node: Node, kinds: int, parent: Parent, family: Family) -> float:
        # The same small part of each post or card gets one verdict, which is fairer and quicker.
        series = family if family.size >= SERIES_FROM else parent.series
        key: object = node
        if series.size and (chars := node.end - node.start) < _SHARED_VERDICT_CHARS:
            magnitude, is_link = chars.bit_length() // 2, 2 * node.links > chars
            key = (series.chars, node.names[:24], node.tag, parent.depth, magnitude, is_link)
        share = self._estimates.get(key)
        if share is None:
            share = self._model.estimate(measure(self._survey, node, parent, family))
            share = self._estimates[key] = overrules.lowered_by_name(share, kinds)
        return share
