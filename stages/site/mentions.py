"""What a page says of the pages that it links to."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice, pairwise
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.stages.markdown.inline import inline_links, without_link_targets
from webstages.stages.markdown.scan import outside_fences
from webstages.stages.page import Page
from webstages.stages.site.scope import Scope

MAX_MENTIONS = 30_000
_MAX_LINES = 200_000
_AROUND_CHARS = 150
_LABEL_CHARS = 300
_BASE_URL = re.compile(r"^[ >*-]{0,4}base url:[* ]{0,4}(https?://\S{1,2000})", re.I | re.M)


class Mention(NamedTuple):
    """A pointer to a page: its own words, and those around it."""

    url: str
    label: str = ""
    context: str = ""


def page_mentions(page: Page, scope: Scope) -> Iterator[Mention]:
    """The links of the text with their surroundings, and then those of the menus."""
    return islice(_mentions(page, scope), MAX_MENTIONS)


def _mentions(page: Page, scope: Scope) -> Iterator[Mention]:
    document, base = page.document, str(page.url)
    if base.endswith("/llms.txt") and (stated := _BASE_URL.search(document.markdown)):
        base = stated[1].removesuffix("/") + "/"
    resolve = cache(partial(scope.page, base=base))
    seen: set[str] = set()
    for href, label, context in _links_in(document.markdown):
        address, _, fragment = href.partition("#")
        if address and (url := resolve(address)):
            seen.add(href)
            yield Mention(url, label, f"{context} {fragment[:100]}")
    if base != str(page.url):
        return
    for link in document.links:
        if link.url not in seen and (url := resolve(link.url.partition("#")[0])):
            yield Mention(url, link.text)


def _links_in(markdown: str) -> Iterator[tuple[str, str, str]]:
    """A link's context is its line, the item or heading above it, and its description below."""
    above: list[tuple[int, str]] = []
    for line, following in pairwise([*_prose_lines(markdown), ""]):
        text, depth = line.lstrip(), _depth(line)
        while above and above[-1][0] >= depth:
            above.pop()
        parent = above[-1][1] if above else ""
        if "](" not in text:
            above.append((depth, text[:80]))
            continue
        checkpoint()
        parts = _split_at_links(text)
        above.append((depth, " ".join(part[:80] for part in parts[:2])))
        if (
            len(parts) == 4
            and len(parts[3]) < 4
            and "](" not in following
            and _depth(following) >= depth
        ):
            parts[3] = following.lstrip()
        for at in range(1, len(parts), 3):
            before, after = parts[at - 1][-_AROUND_CHARS:], parts[at + 2][:_AROUND_CHARS]
            lead = parts[0] if at > 1 and len(parts[0]) < 60 else ""
            yield parts[at + 1], parts[at], f"{parent} {lead} {before} {after}"


def _split_at_links(line: str) -> list[str]:
    """Text, label, target, text, and so on."""
    parts, done = [], 0
    for link in islice(inline_links(line), MAX_MENTIONS):
        parts += (
            line[done : link.start],
            without_link_targets(link.text)[:_LABEL_CHARS],
            link.target,
        )
        done = link.end
    return [*parts, line[done:]]


def _prose_lines(markdown: str) -> Iterator[str]:
    prose = "".join(markdown[start:end] for start, end in outside_fences(markdown))
    return filter(str.strip, prose.split("\n", _MAX_LINES)[:_MAX_LINES])


def _depth(line: str) -> int:
    text = line.lstrip()
    return -1 if text.startswith("#") else len(line) - len(text) + 2 * text.startswith(("- ", "* "))
