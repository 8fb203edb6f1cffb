"""What stays although the part around it was judged clutter."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter

from webstages.stages.convert.html.content.genre import Genre
from webstages.stages.convert.html.content.name_words import POST, bits
from webstages.stages.convert.html.content.page_stats import PageStats, count_between
from webstages.stages.convert.html.content.phrases import last_character
from webstages.stages.convert.html.read.tree import Node, leaves, new_block, text_of
from webstages.stages.convert.html.read.vocabulary import HEADINGS

_NAME_CHARS = 60
_BYLINE_CHARS = 600
_REMARK_CHARS = 40
_AUTHOR = re.compile(r"author|autor|auteur|user|poster|commenter|creator|nickname")
_NOT_A_NAME = re.compile(r"time|date|count|rank|title|stat|reput|badge|signature")
_PROFILE_LINK = re.compile(
    r"(?i)(?:^|/)(?:u|users?|members?|memberlist|mitglieder|people|profile?s?)[/.?]|/[@~]"
)
_SENTENCE_ENDS = frozenset(".!?。！？…)")
_AWAY = bits(["side", "related", "promotion", "overlay", "consent", "navigation"])
_NOT_SAID = _AWAY | bits(["person", "metadata", "signature", "controls", "footer"])
_SAID = bits(["content"])


def rescued(node: Node, page: PageStats, genre: Genre, post: Node | None) -> list[Node]:
    """What to keep of a dropped part: code, the title and lead, and in a post who said what."""
    if count_between(page.code, node.start, node.end):
        return [node]
    if page.title and node.start <= (genre.lead or page.title).start:
        heads = filter(None, (page.title, genre.lead))
        if inside := [head for head in heads if node.start <= head.start < node.end]:
            return inside
    if genre.is_article:
        return []
    if genre.is_thread and (post or page.named(node)[0] & POST) and not node.is_leaf:
        remarks = list(_remarks(node, page))
        if remarks and (names := _names(node)):
            return _in_order(remarks, names)
    if post and node.end - node.start <= _BYLINE_CHARS:
        names = _names(node)
        if not names and node.start == post.start:  # Unnamed, but where a byline stands.
            names = [leaf for leaf in leaves(node) if _is_short(leaf)][:1]
        return _in_order(list(_actions(node)) if names else [], names[:2])
    return []


def _remarks(node: Node, page: PageStats) -> Iterator[Node]:
    """Blocks that read as something that a person wrote, and not as facts about that person."""
    chars = node.end - node.start
    if 2 * node.links >= chars or node.tag in HEADINGS:
        return
    kinds = page.named(node)[0]
    if kinds & _NOT_SAID:
        return
    if not node.is_leaf:
        for child in node.children:
            yield from _remarks(child, page)
    elif chars >= _REMARK_CHARS or kinds & _SAID or last_character(node) in _SENTENCE_ENDS:
        yield node


def _actions(byline: Node) -> Iterator[Node]:
    """Lines such as `edited May 3`, which tell an editor from the author."""
    return (leaf for leaf in leaves(byline) if "action" in leaf.names and "time" in leaf.names)


def _names(node: Node) -> list[Node]:
    """Links to people's profiles, or else what is named as an author."""
    links: list[Node] = []
    named: list[Node] = []
    _find_names(node, links, named)
    names = links or named
    texts = [text_of(name.children).strip() for name in names]
    return [name for at, name in enumerate(names) if not at or texts[at] != texts[at - 1]]


def _find_names(node: Node, links: list[Node], named: list[Node]) -> None:
    if node.tag == "a" and _is_short(node) and _PROFILE_LINK.search(node.value):
        links.append(node)
        return
    known = len(named)
    for child in node.children:
        if type(child) is Node:
            _find_names(child, links, named)
    if node.names and not links and len(named) == known:
        names = node.names.lower()
        if _AUTHOR.search(names) and not _NOT_A_NAME.search(names):
            named += [leaf for leaf in leaves(node) if _is_short(leaf)][:1]


def _in_order(blocks: list[Node], names: list[Node]) -> list[Node]:
    """The blocks, and as blocks of their own the names that stand outside them."""
    starts = [block.start for block in blocks]
    for name in names:
        at = bisect_right(starts, name.start)
        if not at or blocks[at - 1].end <= name.start:
            blocks.append(name if name.is_block else new_block("p", [name], name.start, name.end))
    return sorted(blocks, key=attrgetter("start"))


def _is_short(node: Node) -> bool:
    return 0 < node.end - node.start <= _NAME_CHARS
