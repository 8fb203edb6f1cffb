"""Markdown for readers who want less of it: as plain text, or with fewer URLs."""

from webstages.policies.budget import Budget
from webstages.policies.known_urls import is_route
from webstages.policies.limits import MAX_URL_CHARS
from webstages.stages.markdown.inline import LinkSpan, links
from webstages.stages.markdown.targets import Links


def with_fewer_urls(
    markdown: str, url: str, *, keeps_images: bool, shown: set[str] | None = None
) -> str:
    """The text of the page at `url`, with each link's target absolute, and shown only once.

    A link into the page itself is left as its words, and a picture as `![its description]`.
    Texts that stand together share `shown`, the targets so far.
    """
    resolver, seen = Links(url, None, Budget()), set() if shown is None else shown
    seen.add(url)
    room = 2 * len(markdown) + MAX_URL_CHARS  # A long base would multiply short, relative links.

    def target_of(link: LinkSpan) -> str | None:
        nonlocal room
        is_inside = link.target.startswith("#") and not is_route(link.target[1:])
        if room < 0 or is_inside or not (target := resolver.absolute(link.target)):
            return None
        address, _, fragment = target.partition("#")
        room -= len(target)
        if target in seen or (address == url.partition("#")[0] and not is_route(fragment)):
            return None
        seen.add(target)
        return target

    def rewritten(text: str) -> str:
        parts, done = [], 0
        for link in links(text):
            if link.kind == "link":
                words = rewritten(link.text) if "![" in link.text else link.text
                target = target_of(link) if words.strip() else None
                new = f"[{words}]({target})" if target else words
            elif link.kind == "image":
                target = target_of(link) if keeps_images else None
                new = f"![{link.text}]({target})" if target else link.text and f"![{link.text}]"
            elif link.kind == "definition" and "/" in link.target:
                target = target_of(link) or link.target
                new = text[link.start : link.end - len(link.target)] + target
            else:
                continue
            parts += text[done : link.start], new
            done = link.end
        return "".join([*parts, text[done:]])

    return rewritten(markdown)
