"""How likely a part of a page is to be content: the model's estimate, and the rules above it.

The model learns from labels, which often leave out real content. The rules keep that content.
"""

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.stages.convert.html.content.content_model import ContentModel
from webstages.stages.convert.html.content.features import features_of
from webstages.stages.convert.html.content.genre import Genre
from webstages.stages.convert.html.content.name_words import CLUTTER, POST, bits
from webstages.stages.convert.html.content.page_stats import (
    SERIES_FROM,
    PageStats,
    Parent,
    SiblingGroup,
    count_between,
    template_of,
)
from webstages.stages.convert.html.content.phrases import opening_text
from webstages.stages.convert.html.read.tree import Node

_SHARED_VERDICT_CHARS = 2000
_SHARED_IN_ARTICLE_CHARS = 250

UNSURE = 0.5
LIKELY = 0.6
TRUSTED = 0.8
PROSE_LINK_SHARE = 0.3
SHORT_CHARS = 100

_PULL_OF_PREVIOUS = 0.25
_SMALL_PAGE_CHARS = 1000
_REPLY_LINK_SHARE = 0.6
_BODY = bits("content")
_HEADER = bits("banner")
_REPLY = bits("comment")
_ABOUT = bits("metadata person")
_FORM, _SHARING = bits("form"), bits("sharing")
_NOT_REPLY = CLUTTER & ~_FORM & ~_SHARING | _ABOUT
_AWAY = bits("side related footer overlay consent")
_NOT_GOODS = bits("related footer overlay")
_NOT_PLAIN = CLUTTER | _ABOUT | bits("caption figure teaser comment")
_SURELY_CLUTTER, _SURELY_FACTOR = bits("consent overlay"), 0.1
_MOSTLY_CLUTTER = bits("controls navigation related sharing signature")
_MOSTLY_FACTOR = 0.3
_OF_PHOTO, _GALLERY_CHARS = bits("caption carousel"), 1500
_NUMBERED = regex(r"(?i)\s*+(?:fig|tab|abb|chart|图|表)\w{0,9}\.? ?[0-9]")
_TEXT_TAGS = frozenset(("p", "ul", "ol", "dl", "blockquote", "li"))
_LONG_CHARS = 300
_DETAIL_CHARS = 25
_PREAMBLE_CHARS = 300


class Classifier:
    """Judges the parts of one page, and remembers the model's estimates."""

    def __init__(self, page: PageStats, genre: Genre, model: ContentModel) -> None:
        self.page = page
        self.genre = genre
        self._model = model
        self._estimates: dict[object, float] = {}
        self._shared_below = _SHARED_IN_ARTICLE_CHARS if genre.is_article else _SHARED_VERDICT_CHARS

    def share(
        self, node: Node, kinds: int, parent: Parent, group: SiblingGroup, previous: float
    ) -> float:
        """The share of a part that is content. `previous` is that of the sibling before."""
        page, genre = self.page, self.genre
        if page.total * page.scale < _SMALL_PAGE_CHARS and not kinds & CLUTTER:
            return 1.0  # There is little to gain.
        if page.manual and _is_in_manual(page, page.manual, node, kinds, parent):
            return 1.0
        if genre.is_shop and _is_goods(page, node, kinds, parent):
            return UNSURE
        if genre.is_article:
            if _is_of_article(page, genre, node, kinds, parent):
                return 1.0
        elif _is_detail_of_item(node, kinds, parent):
            return UNSURE
        share = self._estimate(node, kinds, parent, group)
        is_one_text = genre.is_article or genre.is_thread
        if previous < UNSURE and is_one_text and node.start > page.title_at:
            # Content is mostly in one piece, so what follows clutter is likelier clutter too.
            share = _with_odds_times(share, (previous / (1 - previous)) ** _PULL_OF_PREVIOUS)
        is_beside = genre.is_article and not page.story.start <= node.start < page.core.end
        is_teaser = is_beside and 2 * node.links > node.end - node.start
        if is_teaser or (genre.is_article and _is_of_photo(genre, node, kinds, parent)):
            share = _with_odds_times(share, _MOSTLY_FACTOR)
        if _is_body_of_post(genre, node, kinds, parent):
            return max(share, TRUSTED if genre.is_thread else LIKELY)
        if share < LIKELY and genre.is_thread and _is_reply(page, node, kinds, parent):
            return LIKELY
        return share

    def _estimate(self, node: Node, kinds: int, parent: Parent, group: SiblingGroup) -> float:
        # The same part of each post or card gets one verdict, which is fairer and quicker.
        series = group if group.size >= SERIES_FROM else parent.series
        chars = int((node.end - node.start) * self.page.scale)
        key: object = node
        # An article's paragraphs look alike, but differ by what they say.
        is_paragraph = self.genre.is_article and parent.node is self.page.core and node.is_leaf
        if series.size and chars < self._shared_below and not is_paragraph:
            template = (node.tag, template_of(node.names), kinds, parent.depth)
            is_linked = 2 * node.links > node.end - node.start
            key = (series.chars, template, chars.bit_length() // 2, is_linked)
        share = self._estimates.get(key)
        if share is None:
            checkpoint()
            share = self._model.estimate(features_of(self.page, self.genre, node, parent, group))
            share = self._estimates[key] = _lowered_by_name(share, kinds)
        return share


def _is_in_manual(page: PageStats, manual: Node, node: Node, kinds: int, parent: Parent) -> bool:
    """Whether it stands among the code of a manual, whose linked signatures look like menus."""
    is_near_title = page.title and 0 < manual.start - page.title_at < _PREAMBLE_CHARS
    start = page.title_at if is_near_title else manual.start
    if parent.kinds & POST or not start <= node.start < manual.end:
        return False
    chars = node.end - node.start
    is_prose = chars > SHORT_CHARS and node.links < PROSE_LINK_SHARE * chars
    return is_prose or not kinds & CLUTTER & ~_HEADER


def _is_of_article(page: PageStats, genre: Genre, node: Node, kinds: int, parent: Parent) -> bool:
    """Whether it is an article's title, lead or running text, or holds the article's body."""
    if node is page.title or node is genre.lead or node in page.path_to_core:
        return True
    if parent.node is not page.core:
        return False
    is_most_of_core = 2 * (node.end - node.start) > page.core.end - page.core.start
    return (is_most_of_core and node.tag == "table") or _is_running_text(page, node, kinds)


def _is_running_text(page: PageStats, node: Node, kinds: int) -> bool:
    """Whether a part of an article's body is a plain paragraph, list or table, however short."""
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


def _is_of_photo(genre: Genre, node: Node, kinds: int, parent: Parent) -> bool:
    """Whether it is a photo's caption or a gallery in a story. What a table or a numbered figure
    is called belongs to the text."""
    if not (kinds & _OF_PHOTO and genre.declared.is_article):
        return False
    has_data = any(part.tag in ("pre", "table") for part in parent.node.children[:3])
    is_short = node.end - node.start < _GALLERY_CHARS
    return is_short and not has_data and not _NUMBERED.match(opening_text(node))


def _is_goods(page: PageStats, node: Node, kinds: int, parent: Parent) -> bool:
    """Whether it is a shop's grid of goods, or a part of one card that holds its price."""
    if node.start < page.title_at or (kinds | parent.branch_kinds) & _NOT_GOODS:
        return False
    return count_between(page.prices, node.start, node.end) > (0 if parent.series.size else 3)


def _is_detail_of_item(node: Node, kinds: int, parent: Parent) -> bool:
    """Whether it is a few plain words in a card or a post: a price, a date or a state."""
    is_brief = node.end - node.start < _DETAIL_CHARS and not node.links
    return is_brief and not kinds & CLUTTER and parent.series.size > 0


def _is_body_of_post(genre: Genre, node: Node, kinds: int, parent: Parent) -> bool:
    """Whether it is named as the text of one of several posts, which may be very short."""
    is_body = kinds & _BODY and not kinds & CLUTTER and not node.links
    is_one_of_several = genre.is_thread or (parent.series.size and not genre.is_article)
    return bool(is_body and parent.kinds & POST and is_one_of_several)


def _is_reply(page: PageStats, node: Node, kinds: int, parent: Parent) -> bool:
    """Whether it is a comment, which in a thread is content."""
    if kinds & _NOT_REPLY or parent.branch_kinds & _AWAY or node.start < page.title_at:
        return False
    if node.links > _REPLY_LINK_SHARE * (node.end - node.start):
        return False
    if kinds & _FORM and count_between(page.controls, node.start, node.end + 1):
        return False
    if page.prose_in(node):
        return bool((kinds | parent.branch_kinds) & POST)
    return bool(kinds & _REPLY and not kinds & _SHARING)


def _lowered_by_name(share: float, kinds: int) -> float:
    """The share, lowered for names that mean clutter more surely than the model can learn."""
    if kinds & _SURELY_CLUTTER:
        return _with_odds_times(share, _SURELY_FACTOR)
    return _with_odds_times(share, _MOSTLY_FACTOR) if kinds & _MOSTLY_CLUTTER else share


def _with_odds_times(share: float, factor: float) -> float:
    return share * factor / (share * factor + 1 - share)
