"""The rules that overrule the model, one function each. `judge.py` applies them.

The model learns from labels, which often leave out real content. These rules keep it.
"""

from webstages.stages.convert.html.content.genre import Genre
from webstages.stages.convert.html.content.name_words import CLUTTER, POST, bits
from webstages.stages.convert.html.content.survey import Parent, Survey, count_between
from webstages.stages.convert.html.read.rules import HEADINGS
from webstages.stages.convert.html.read.tree import Node

UNSURE = 0.5
LIKELY = 0.6
PROSE_LINK_SHARE = 0.3
SHORT_CHARS = 100

_PULL_OF_PREVIOUS = 0.25
_SMALL_PAGE_CHARS = 1000
_REPLY_LINK_SHARE = 0.6
_BODY = bits(["content"])
_HEADER = bits(["banner"])
_REPLY = bits(["comment"])
_ABOUT = bits(["metadata", "person"])
_FORM, _SHARING = bits(["form"]), bits(["sharing"])
_NOT_REPLY = CLUTTER & ~_FORM & ~_SHARING | _ABOUT
_AWAY = bits(["side", "related", "footer", "overlay", "consent"])
_NOT_PLAIN = CLUTTER | _ABOUT | bits(["caption", "figure", "teaser", "comment"])
_SURELY_CLUTTER, _SURELY_FACTOR = bits(["consent", "overlay"]), 0.1
_MOSTLY_CLUTTER = bits(["controls", "navigation", "related", "sharing", "signature"])
_MOSTLY_FACTOR = 0.3
_TEXT_TAGS = frozenset(("p", "ul", "ol", "dl", "blockquote", "li"))
_LONG_CHARS = 300
_DETAIL_CHARS = 25
_PREAMBLE_CHARS = 300


def is_on_small_page(page: Survey, kinds: int) -> bool:
    """There is little to gain, so all stays that is not named as clutter."""
    return page.total < _SMALL_PAGE_CHARS and not kinds & CLUTTER


def is_in_manual(page: Survey, manual: Node, node: Node, kinds: int, parent: Parent) -> bool:
    """A reference is full of linked signatures, which look like menus to the model."""
    is_near_title = page.title and 0 < manual.start - page.title_at < _PREAMBLE_CHARS
    start = page.title_at if is_near_title else manual.start
    if parent.kinds & POST or not start <= node.start < manual.end:
        return False
    chars = node.end - node.start
    is_prose = chars > SHORT_CHARS and node.links < PROSE_LINK_SHARE * chars
    return is_prose or not kinds & CLUTTER & ~_HEADER


def is_of_article(page: Survey, genre: Genre, node: Node, kinds: int, parent: Parent) -> bool:
    """An article's title, lead and body stay, and so do the parts around its body."""
    if node is page.title or node is genre.lead or node in page.path_to_core:
        return True
    if parent.node is not page.core:
        return False
    is_most_of_core = 2 * (node.end - node.start) > page.core.end - page.core.start
    return (is_most_of_core and node.tag == "table") or _is_running_text(page, node, kinds)


def _is_running_text(page: Survey, node: Node, kinds: int) -> bool:
    """In an article's body, a plain paragraph, list or table is part of it, however short."""
    if kinds & _NOT_PLAIN:
        return False
    if node.tag == "table":
        return True
    chars = node.end - node.start
    if not (node.is_leaf or node.tag in _TEXT_TAGS) or node.links > PROSE_LINK_SHARE * chars:
        return False
    if chars >= _LONG_CHARS and page.prose_before(node.end) < page.prose_through_core:
        return True
    return not page.opening(node)[0]


def is_detail_of_item(node: Node, kinds: int, parent: Parent) -> bool:
    """A few plain words in a card or a post are its price, its date or its state."""
    is_brief = node.end - node.start < _DETAIL_CHARS and not node.links
    return is_brief and not kinds & CLUTTER and parent.series.size > 0


def is_body_of_post(genre: Genre, node: Node, kinds: int, parent: Parent) -> bool:
    """A reply may be very short."""
    is_body = kinds & _BODY and not kinds & CLUTTER and not node.links
    is_one_of_several = genre.is_thread or (parent.series.size and not genre.is_article)
    return bool(is_body and parent.kinds & POST and is_one_of_several)


def is_reply(page: Survey, node: Node, kinds: int, parent: Parent) -> bool:
    """In a thread the comments are content, which they are not under an article."""
    if kinds & _NOT_REPLY or parent.branch_kinds & _AWAY or node.start < page.title_at:
        return False
    if node.links > _REPLY_LINK_SHARE * (node.end - node.start):
        return False
    if kinds & _FORM and count_between(page.controls, node.start, node.end + 1):
        return False
    if page.prose_in(node):
        return bool((kinds | parent.branch_kinds) & POST)
    return bool(kinds & _REPLY and not kinds & _SHARING)


def heads_content(page: Survey, heading: Node, following: Node) -> bool:
    """A heading stays with the text under it, unless it is one of the usual phrases."""
    if following.tag in HEADINGS or page.opening(heading)[0]:
        return False
    is_plain = not heading.links and not page.named(heading)[0] & CLUTTER
    return is_plain or page.prose_in(following) > 0


def labels_content(node: Node) -> bool:
    """The reader marks a tab's label and an accordion's question, which stay with their panel."""
    return "<label" in node.names


def is_asked_for(node: Node) -> bool:
    """It also marks a page's own index, and a pop-up that the text opens."""
    return "<index" in node.names or "<revealed" in node.names


def lowered_by_name(share: float, kinds: int) -> float:
    """Some names mean clutter more surely than a thousand pages can teach."""
    if kinds & _SURELY_CLUTTER:
        return _with_odds_times(share, _SURELY_FACTOR)
    return _with_odds_times(share, _MOSTLY_FACTOR) if kinds & _MOSTLY_CLUTTER else share


def lowered_after_clutter(share: float, previous: float) -> float:
    """Content is mostly in one piece, so what follows clutter is likelier clutter too."""
    return _with_odds_times(share, (previous / (1 - previous)) ** _PULL_OF_PREVIOUS)


def _with_odds_times(share: float, factor: float) -> float:
    return share * factor / (share * factor + 1 - share)
