"""The note that says what was left out, and how much of it was readers' comments or reviews."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.stages.convert.html.content.name_words import bits
from webstages.stages.convert.html.content.phrases import CUES
from webstages.stages.convert.html.content.survey import Survey
from webstages.stages.convert.html.read.rules import HEADINGS
from webstages.stages.convert.html.read.tree import Node

_NOTED_CLUTTER_CHARS = 200
_LEAST_CHARS = 40
_MAY_BE_OPINION = re.compile(r"omm?ent|epl[yi]|eview|estimon|ewertung|e[zc]ension|pinie|eacties")
_COMMENT, _REVIEW = bits(["comment"]), bits(["review"])
_NOT_OPINION = bits(["form", "related", "controls", "navigation"])


class LeftOut(NamedTuple):
    """In characters of text. The comments and reviews are part of the whole."""

    chars: int
    comments: int = 0
    reviews: int = 0


def left_out(page: Survey, chars: int, dropped: Iterable[Node]) -> LeftOut:
    sizes = {_COMMENT: 0, _REVIEW: 0}
    pending = [(node, 0) for node in dropped]
    while pending:
        checkpoint()
        node, kind = pending.pop()
        if node.end - node.start - node.links < _LEAST_CHARS and not kind:
            continue
        if kind or _MAY_BE_OPINION.search(node.names):
            kinds = page.named(node)[0]
            if kinds & _NOT_OPINION and node.end - node.start < 10 * _LEAST_CHARS:
                continue
            kind = kind or kinds & _COMMENT or kinds & _REVIEW
        if not node.is_leaf:
            first = node.children[0] if node.children else node
            if not kind and first.tag in HEADINGS and page.opening(first)[0] & CUES["comment"]:
                kind = _COMMENT
            pending += [(child, kind) for child in node.children]
        elif kind and node.tag not in HEADINGS:
            sizes[kind] += node.end - node.start
    comments, reviews = (min(size, chars) * (size >= _LEAST_CHARS) for size in sizes.values())
    return LeftOut(chars, comments, min(reviews, chars - comments))


def note_on(gone: LeftOut, menus: int) -> str | None:
    if gone.chars < _NOTED_CLUTTER_CHARS and menus <= 1 and not gone.comments + gone.reviews:
        return None
    sizes = {
        "readers' comments": gone.comments,
        "reviews": gone.reviews,
        "text that looked like clutter": gone.chars - gone.comments - gone.reviews,
    }
    parts = ["menus", *(f"{size:,} characters of {what}" for what, size in sizes.items() if size)]
    if len(parts) > 1:
        parts[-1] = f"and {parts[-1]}"
    return f"Main content only. Left out: {', '.join(parts)}. whole_page keeps them."
