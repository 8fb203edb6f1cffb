"""How likely a part of a page is to be content: the model's estimate, and what overrules it."""

from webstages.stages.convert.html.content.content_model import ContentModel
from webstages.stages.convert.html.content.families import SERIES_FROM, Family
from webstages.stages.convert.html.content.name_words import CLUTTER, bits
from webstages.stages.convert.html.content.signals import Parent, Survey
from webstages.stages.convert.html.read.tree import Node

UNSURE = 0.5
LIKELY = 0.6
POST = bits(["post", "comment"])
PROSE_LINK_SHARE = 0.3
SHORT_CHARS = 100

_PULL_OF_PREVIOUS = 0.25
_SMALL_PAGE_CHARS = 1000
_SHARED_VERDICT_CHARS = 250
_BODY = bits(["content"])
_HEADER = bits(["banner"])
# Names that mean clutter more surely than a few hundred pages can teach, as factors on the odds.
_SURELY_CLUTTER, _SURELY_FACTOR = bits(["consent", "overlay"]), 0.1
_MOSTLY_CLUTTER = bits(["controls", "navigation", "related", "sharing", "signature"])
_MOSTLY_FACTOR = 0.3


class Judge:
    def __init__(self, survey: Survey, model: ContentModel) -> None:
        self._survey = survey
        self._model = model
        self._estimates: dict[object, float] = {}

    def share(
        self, node: Node, kinds: int, parent: Parent, family: Family, previous: float
    ) -> float:
        """The share of it that is content. `previous` is that of the sibling judged before it."""
        survey, is_clutter = self._survey, kinds & CLUTTER
        if survey.total < _SMALL_PAGE_CHARS and not is_clutter:
            return 1.0
        if survey.manual and _is_in_manual(survey.manual, node, kinds, parent):
            return 1.0
        share = self._estimate(node, kinds, parent, family)
        if previous < UNSURE and node.start > survey.title_at:
            # Content is mostly in one piece, so what follows clutter is likelier clutter too.
            share = _with_odds_times(share, (previous / (1 - previous)) ** _PULL_OF_PREVIOUS)
        is_body = kinds & _BODY and not is_clutter and not node.links
        if is_body and parent.kinds & POST and parent.series.size:  # A post may be very short.
            return max(share, LIKELY)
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
            share = self._model.estimate(node, self._survey.measure(node, parent, family))
            if kinds & _SURELY_CLUTTER:
                share = _with_odds_times(share, _SURELY_FACTOR)
            elif kinds & _MOSTLY_CLUTTER:
                share = _with_odds_times(share, _MOSTLY_FACTOR)
            self._estimates[key] = share
        return share


def _is_in_manual(manual: Node, node: Node, kinds: int, parent: Parent) -> bool:
    """A reference is full of linked signatures, which look like menus to the model."""
    if parent.kinds & POST or not manual.start <= node.start < manual.end:
        return False
    chars = node.end - node.start
    is_prose = chars > SHORT_CHARS and node.links < PROSE_LINK_SHARE * chars
    return is_prose or not kinds & CLUTTER & ~_HEADER


def _with_odds_times(share: float, factor: float) -> float:
    return share * factor / (share * factor + 1 - share)
