"""Whether a page is a thread, plainly an article, or neither. Each is pruned in its own way."""

import re
from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple

from webstages.policies.patterns import regex
from webstages.stages.convert.html.content.name_words import CLUTTER, POST, bits
from webstages.stages.convert.html.content.page_stats import (
    SERIES_FROM,
    PageStats,
    count_between,
    path_to,
    sibling_groups,
)
from webstages.stages.convert.html.read.tree import Node
from webstages.stages.convert.html.structured_data import StructuredData

_THREAD_TYPES = frozenset(("DiscussionForumPosting", "QAPage"))
_PRODUCT_TYPES = frozenset(
    ("Product", "ProductGroup", "CollectionPage", "product", "product.group")
)
_TIME_TAGS = ("article:published_time", "pubdate", "publishdate")
_DATED_PATH = regex(r"(?<![0-9])20[0-9]{2}[-/]?[01][0-9]")
_THREAD_ADDRESS = regex(
    r"[/.](?:forums?|foro|community|discuss(?:ions?)?|boards?|bbs)[/.]"
    r"|/(?:threads?|viewtopic|showthread|questions|comments)[/.]"
    r"|/(?:issues|pull|topic|t/[^/]{1,200})/[0-9]|/item\?id="
)

_ARTICLE_CHARS, _DECLARED_CHARS = 350, 150
_DECLARED_SHARE, _UNDECLARED_SHARE = 0.2, 0.45  # Of the page's prose.
_UNDECLARED_SHARE_OF_TEXT = 0.1
_FAR_FROM_TITLE = 800
_SHOP_PRICES = 8
_ARTICLE_LINK_SHARE = 0.25
_BRIEF_POST_CHARS = 1000
_COMMENT, _THREAD = bits("comment"), bits("thread")
_LEAD_REACH, _LEADS_ASKED = 400, 3
_NOT_LEAD = CLUTTER & ~bits("banner") | bits("caption figure person comment")


class Declared(NamedTuple):
    """What a page says that it is, in its address, its `meta` tags and its JSON-LD."""

    title: str = ""
    is_article: bool = False
    is_thread: bool = False
    is_dated: bool = False
    """In its address, or with a time of publication."""
    address_words: int = 0
    address_digits: int = 0
    """The longest number in its path. An article's path has an id or a headline."""
    is_one_product: bool = False
    is_recipe: bool = False
    is_product: bool = False
    """A product, or a collection of them."""


def declared(stated: StructuredData, url: str, title: str) -> Declared:
    types, path = stated.types, url[:2000].partition("//")[2].partition("/")[2]
    return Declared(
        title,
        is_article=any(name.endswith(("rticle", "BlogPosting")) for name in types),
        is_thread=not _THREAD_TYPES.isdisjoint(types) or bool(_THREAD_ADDRESS.search(url.lower())),
        is_dated=bool(_DATED_PATH.search(path) or stated.meta(*_TIME_TAGS)),
        address_words=path.rstrip("/").rpartition("/")[2].count("-"),
        address_digits=max(map(len, re.findall("[0-9]+", path)), default=0),
        is_one_product=stated.values(stated.things, "@type").count("Product") == 1,
        is_recipe="Recipe" in types,
        is_product=not _PRODUCT_TYPES.isdisjoint(types),
    )


class Genre:
    """The kind of a page. A shop lists goods. `lead` is the summary under an article's title."""

    def __init__(self, page: PageStats, declared: Declared) -> None:
        self.declared = declared
        item, comments = _item_of_series(page), _prose_in_comments(page)
        # Such as a link with a few words, and the talk about it.
        is_brief = (prose := page.prose_in(page.core)) * page.scale < _BRIEF_POST_CHARS
        is_talk = is_brief and not declared.is_article and comments > prose
        is_item = declared.is_product or declared.is_recipe
        self.is_thread = declared.is_thread or (
            not is_item and (is_talk or _has_posts(page, declared, item))
        )
        goods = count_between(page.prices, page.title_at, page.total)
        self.is_shop = goods >= _SHOP_PRICES and not (
            declared.is_article or declared.is_one_product
        )
        self.is_article = not self.is_thread and _is_article(page, declared, item, comments)
        self.lead = _lead(page) if self.is_article else None


def _prose_in_comments(page: PageStats) -> int:
    """The size of the prose in comments after the core."""
    prose = end = 0
    for box in page.comment_boxes:
        if box.start >= end and box.start >= page.core.end and box.start > page.title_at:
            prose, end = prose + page.prose_in(box), box.end
    return prose


def _item_of_series(page: PageStats) -> Node | None:
    """One of the like boxes that the core is made of, if it is made of such."""
    if page.core.is_leaf:
        return None
    boxes = [child for child in page.core.children if not child.is_leaf and child.names]
    for box, group in zip(boxes, sibling_groups(boxes), strict=True):
        if group.size > 1 and 3 * group.chars > 2 * (page.core.end - page.core.start):
            is_series = group.size >= SERIES_FROM or page.named(box)[0] & POST
            return box if is_series else None
    return None


def _has_posts(page: PageStats, declared: Declared, item: Node | None) -> bool:
    """Whether the page's chief prose is in a comment, or in one post of several."""
    marks = _COMMENT if declared.is_article else POST
    if item and page.named(item)[0] & marks:
        return True
    for outer, node in pairwise(page.path_to_core):
        kinds = page.named(node)[0] & marks
        if kinds & _THREAD:
            return True
        if kinds and not node.start <= page.title_at < node.end:
            siblings = outer.children
            if kinds & _COMMENT or sibling_groups(siblings)[siblings.index(node)].size > 1:
                return True
    return False


def _is_article(page: PageStats, declared: Declared, item: Node | None, comments: int) -> bool:
    """Whether the page is plainly one piece of prose, which can be read more strictly."""
    prose = max(page.prose_through_core - page.prose_at_core, page.core_prose * declared.is_article)
    least = _DECLARED_CHARS if declared.is_article or declared.is_dated else _ARTICLE_CHARS
    if page.manual or prose * page.scale < least:
        return False
    if page.core.links > _ARTICLE_LINK_SHARE * (page.core.end - page.core.start):
        return False
    if declared.is_article:  # A short one may stand above a long feed of others.
        rivals = page.total_prose - comments
        if page.article and page.article in page.path_to_core:
            rivals = min(rivals, page.prose_in(page.article))
        return prose >= _DECLARED_SHARE * rivals
    # A shop may put a long text under its goods.
    is_far = (page.core.start - page.title_at) * page.scale > _FAR_FROM_TITLE
    if is_far or count_between(page.prices, page.title_at, page.core.start) >= SERIES_FROM:
        return False
    if declared.is_product or item or prose < _UNDECLARED_SHARE_OF_TEXT * (page.total - comments):
        return False
    return page.core_prose >= _UNDECLARED_SHARE * (page.total_prose - comments)


def _lead(page: PageStats) -> Node | None:
    """The summary under an article's title: the first plain prose between that and the core."""
    if not page.title:
        return None
    title_end = page.title.end
    first = bisect_left(page.prose_starts, title_end)
    for block in page.prose_blocks[first : first + _LEADS_ASKED]:
        if block.start >= page.core.start or block.start > title_end + _LEAD_REACH:
            break
        own = (part for part in path_to(page.path_to_core[0], block) if part.start >= title_end)
        is_plain = not any(page.named(part)[0] & _NOT_LEAD for part in own)
        if is_plain and not block.links and not page.opening(block)[0]:
            return block
    return None
