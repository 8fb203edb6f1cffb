"""What stays although the part around it was judged clutter."""

import re
from collections.abc import Iterator

from webstages.stages.convert.html.content.genre import Genre
from webstages.stages.convert.html.content.survey import Survey, count_between
from webstages.stages.convert.html.read.tree import Node, leaves

_NAME_CHARS = 60
_BYLINE_CHARS = 600
_AUTHOR_WORDS = ("author", "user", "poster", "commenter", "creator", "nickname")
_PROFILE_LINK = re.compile(r"(?i)(?:^|/)(?:u|users?|members?|memberlist|profiles?)[/.?]|/@")


def rescued(node: Node, survey: Survey, genre: Genre, post: Node | None) -> list[Node]:
    """The page's title, code, and the name of a post's author."""
    if count_between(survey.code, node.start, node.end):
        return [node]
    if survey.title and node.start <= (genre.lead or survey.title).start:
        heads = [
            part
            for part in (survey.title, genre.lead)
            if part and node.start <= part.start < node.end
        ]
        if heads:
            return heads
    if post and not genre.is_article and node.end - node.start <= _BYLINE_CHARS:
        name = next(_authors(node), None)
        if name is None and node.start == post.start:  # Unnamed, but where a byline stands.
            name = next((leaf for leaf in leaves(node) if _is_short(leaf)), None)
        if name is not None:
            return [name if name.is_block else Node("p", [name], None, True, name.start, name.end)]
    return []


def _authors(node: Node) -> Iterator[Node]:
    is_profile = node.tag == "a" and _PROFILE_LINK.search(node.value)
    is_named = node.names and any(map(node.names.lower().__contains__, _AUTHOR_WORDS))
    if (is_profile or is_named) and node.is_leaf and _is_short(node):
        yield node
    for child in node.children:
        if type(child) is Node:
            yield from _authors(child)
    if is_named:
        yield from filter(_is_short, leaves(node))


def _is_short(node: Node) -> bool:
    return 0 < node.end - node.start <= _NAME_CHARS
