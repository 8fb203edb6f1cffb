"""The rules that overrule the model, one function each. `judge.py` applies them."""

from webstages.stages.convert.html.content.name_words import CLUTTER, bits
from webstages.stages.convert.html.content.survey import Parent, Survey
from webstages.stages.convert.html.read.tree import Node

UNSURE = 0.5
LIKELY = 0.6
POST = bits(["post", "comment"])
PROSE_LINK_SHARE = 0.3
SHORT_CHARS = 100

_PULL_OF_PREVIOUS = 0.25
_SMALL_PAGE_CHARS = 1000
_BODY = bits(["content"])
_HEADER = bits(["banner"])
_SURELY_CLUTTER, _SURELY_FACTOR = bits(["consent", "overlay"]), 0.1
_MOSTLY_CLUTTER = bits(["controls", "navigation", "related", "sharing", "signature"])
_MOSTLY_FACTOR = 0.3


def is_on_small_page(page: Survey, kinds: int) -> bool:
    """There is little to gain, so all stays that is not named as clutter."""
    return page.total < _SMALL_PAGE_CHARS and not kinds & CLUTTER


def is_in_manual(manual: Node, node: Node, kinds: int, parent: Parent) -> bool:
    """A reference is full of linked signatures, which look like menus to the model."""
    if parent.kinds & POST or not manual.start <= node.start < manual.end:
        return False
    chars = node.end - node.start
    is_prose = chars > SHORT_CHARS and node.links < PROSE_LINK_SHARE * chars
    return is_prose or not kinds & CLUTTER & ~_HEADER


def is_body_of_post(node: Node, kinds: int, parent: Parent) -> bool:
    """A reply may be very short."""
    is_body = kinds & _BODY and not kinds & CLUTTER and not node.links
    return bool(is_body and parent.kinds & POST and parent.series.size)


def lowered_by_name(share: float, kinds: int) -> float:
    """Some names mean clutter more surely than a few hundred pages can teach."""
    if kinds & _SURELY_CLUTTER:
        return _with_odds_times(share, _SURELY_FACTOR)
    return _with_odds_times(share, _MOSTLY_FACTOR) if kinds & _MOSTLY_CLUTTER else share


def lowered_after_clutter(share: float, previous: float) -> float:
    """Content is mostly in one piece, so what follows clutter is likelier clutter too."""
    return _with_odds_times(share, (previous / (1 - previous)) ** _PULL_OF_PREVIOUS)


def _with_odds_times(share: float, factor: float) -> float:
    return share * factor / (share * factor + 1 - share)
