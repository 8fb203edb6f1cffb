"""What a page says that it is, in its address, its `meta` tags and its structured data."""

import re
from itertools import islice
from typing import NamedTuple

from webstages.stages.convert.html.engines.element import Element

_TAGS_ASKED = 150
_DATA_CHARS = 20_000
_TYPE = re.compile(r'"@type"\s{0,9}:\s{0,9}\[?\s{0,9}"(\w{1,40})')
_THREAD_TYPES = frozenset(("DiscussionForumPosting", "QAPage"))
_WARE_TYPES = frozenset(("Product", "ProductGroup", "CollectionPage", "product", "product.group"))
_THREAD_ADDRESS = re.compile(
    r"[/.](?:forums?|foro|community|discuss(?:ions?)?|boards?|bbs)[/.]"
    r"|/(?:threads?|viewtopic|showthread|questions|comments)[/.]"
    r"|/(?:issues|pull|topic|t/[^/]{1,200})/[0-9]|/item\?id="
)


class Declared(NamedTuple):
    title: str = ""
    is_article: bool = False
    is_thread: bool = False
    is_ware: bool = False
    """A product, or a collection of them."""


def declared(root: Element, url: str, title: str) -> Declared:
    types: set[str] = set()
    for element in islice(root.iter_elements(("meta", "script")), _TAGS_ASKED):
        if element.attr("type") == "application/ld+json":
            types.update(_TYPE.findall(element.text, 0, _DATA_CHARS))
        elif element.attr("property") == "og:type":
            types.add((element.attr("content") or "").strip().lower())
    return Declared(
        title,
        is_article=any(name.endswith(("rticle", "BlogPosting")) for name in types),
        is_thread=not _THREAD_TYPES.isdisjoint(types) or bool(_THREAD_ADDRESS.search(url.lower())),
        is_ware=not _WARE_TYPES.isdisjoint(types),
    )
