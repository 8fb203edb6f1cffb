"""A server with no reasoning parser leaves the model's thoughts in its reply, between tags."""

import re
from itertools import islice

from webstages.stages.markdown.inline import code_ranges
from webstages.stages.markdown.scan import Span

_TAG = r"<(/?)(?:[a-z]{1,12}:)?think(?:ing)?>"
_MAX_TAGS = 100
_OPENING_QUOTES = tuple("`'\"“‘«(")
_CLOSING_QUOTES = tuple("`'\"”’»)")


def without_reasoning(text: str) -> str | None:
    """The answer alone, or None if the thoughts never end. Tags that the answer quotes stay.

    The opening tag may be missing, since some chat templates put it in the prompt.
    """
    text = text.strip()
    tags = list(islice(re.finditer(_TAG, text), _MAX_TAGS))
    code = code_ranges(text) if tags else []
    if tags and tags[0].start() == 0 and not tags[0][1]:
        ends = [tag for tag in tags if tag[1]]
        ends = [tag for tag in ends if not _is_quoted(tag, code)] or ends
        return text[ends[0].end() :].strip() if ends else None
    depth = 0
    for tag in tags:
        if tag[1] and not depth and not _is_quoted(tag, code):
            return text[tag.end() :].strip()
        depth = max(depth - 1, 0) if tag[1] else depth + 1
    return text


def _is_quoted(tag: re.Match[str], code: list[Span]) -> bool:
    before, after = tag.string[: tag.start()], tag.string[tag.end() : tag.end() + 2]
    in_code = any(start < tag.start() < end for start, end in code)
    in_quotes = before.endswith(_OPENING_QUOTES) and after.startswith(_CLOSING_QUOTES)
    in_sentence = before.endswith(" ") and re.match(r"[.,;:)]| [a-z]|$", after)
    return bool(in_code or in_quotes or in_sentence)
