"""Every link of a page, and the files that it names."""

from itertools import islice

from webstages.stages.convert.html.values import ParsedHtml
from webstages.stages.convert.html.write.links import Links
from webstages.stages.page import Link

MAX_LINKS = 20_000
_MAX_TEXT_CHARS = 200


def page_links(parsed: ParsedHtml, links: Links) -> tuple[Link, ...]:
    texts: dict[str, str] = {}
    for element in islice(parsed.root.iter_elements(("a",)), MAX_LINKS):
        href = element.attr("href")
        if href and href[0] != "#" and not texts.get(href):
            texts[href] = " ".join(element.text[: 4 * _MAX_TEXT_CHARS].split())[:_MAX_TEXT_CHARS]
    return tuple([Link(url, text) for href, text in texts.items() if (url := links.absolute(href))])


def page_resources(parsed: ParsedHtml, links: Links) -> tuple[Link, ...]:
    return ()
