"""The part of a page that a URL's `#fragment` names."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

from webstages.stages.page import anchors_within
from webstages.stages.reading.blocks import Span, blocks
from webstages.stages.reading.outline import sections


def find_section(markdown: str, anchors: Mapping[str, int], fragment: str) -> Span | None:
    """By the page's own ids and, for Markdown that has none, by the words of a heading."""
    name = unquote(fragment)
    anchors = anchors_within(markdown, anchors)
    start = next((anchors[key] for key in (name, fragment) if key in anchors), None)
    if start is None:
        start = next((at for key, at in anchors.items() if key.lower() == name.lower()), None)
    for section in sections(markdown):
        if section.start == start or (start is None and _slug(section.title) == _slug(name)):
            return Span(section.start, section.end)
    return None if start is None else Span(start, _end_of_entry(markdown, start))


def _slug(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _end_of_entry(markdown: str, start: int) -> int:
    """A definition ends at the next one. Any other anchor runs to the next heading."""
    item = re.compile(" *- ").match(markdown, start)
    for block in blocks(markdown):
        if block.start > start and (
            block.kind == "heading"
            or (item and not markdown.startswith(" " * len(item[0]), block.start))
        ):
            return block.start
    return len(markdown)
