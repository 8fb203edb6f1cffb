"""Links: which of them a walk may follow, and what they say of a page before it is read."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice, pairwise
from typing import NamedTuple
from urllib.parse import unquote

from webstages.pipeline import checkpoint
from webstages.policies import Url, normalize_url
from webstages.policies.limits import MAX_URL_CHARS
from webstages.policies.patterns import regex
from webstages.policies.redirect import same_site
from webstages.policies.url import browser_href
from webstages.stages.markdown.inline import inline_links, without_link_targets
from webstages.stages.markdown.scan import outside_fences
from webstages.stages.page import Page
from webstages.stages.site.question import Question

MAX_MENTIONS = 30_000
_MAX_LINES = 200_000
_AROUND_CHARS = 150
_LABEL_CHARS = 300
_BASE_URL = regex(r"(?im)^[ >*_-]{0,6}base url[*_]{0,2}:[*_ `<\[]{0,6}([^\s`>\]*]{1,2000}+)")
_LLMS_FILE = regex(r"/llms(?:-\w{1,20})?\.txt$")
_NO_PAGE = regex(
    r"\.(?:7z|apk|avif|bin|bz2|css|deb|dmg|eot|epub|exe|gif|gz|ico|inv|iso|jar|jpe?g|js|map|mov"
    r"|mp[34]|msi|ogg|png|rpm|svg|tar|tgz|ttf|wasm|wav|web[mp]|whl|woff2?|xz|zip|zst)$",
    re.IGNORECASE,
)
# Pages that use every word of a manual and explain few of them.
_AUXILIARY = regex(
    r"(?<![a-z])(?:change-?logs?|changes|releases?|release-?(?:log|notes)|relnotes|whats-?new|news"
    r"|_sources|_modules|_downloads|search|genindex|login|signin|signup|print|tags?)(?![a-z])"
)
_INDEX_FILE = regex(r"(?<=/)index\.(?:html?|md)$")
_OUTSIDE, _AUXILIARY_WEIGHT, _QUERY = 0.35, 0.4, 0.7


class Scope:
    """The URLs that a walk may follow: those on the start's host. Its folder is preferred."""

    def __init__(self, start: Url, question: Question) -> None:
        self._start = start
        self._question = question
        self.root = str(Url(start.host, start.port))
        path = start.path.partition("?")[0]
        self.folder = self.root + path[1 : path.rindex("/") + 1]

    def resolve(self, href: str, base: str) -> str | None:
        """The URL without its fragment, if it is on the host, spelt as the start spells that."""
        checkpoint()
        href = href.partition("#")[0]
        if len(href) > MAX_URL_CHARS:
            return None
        url = normalize_url(browser_href(href, base) or "").value_or(None)
        if url is None or not same_site(url, self._start):
            return None
        return self.root + url.path[1:]

    def page(self, href: str, base: str) -> str | None:
        """As `resolve`, but not for images, archives and the like."""
        url = self.resolve(href, base)
        return None if url is None or _NO_PAGE.search(url.partition("?")[0]) else url

    def words(self, url: str) -> str:
        """What the URL says beyond the start's folder."""
        path = url.removeprefix(self.folder).removeprefix(self.root)
        return unquote(path[-300:]).removesuffix(".html")

    def prior(self, url: str) -> float:
        """How likely a page is to help, from its URL's shape alone: a factor of at most 1."""
        prior = 1.0 if url.startswith(self.folder) else _OUTSIDE
        name = _AUXILIARY.search(self.words(url).lower())
        if name and 1.0 not in self._question.strengths(name[0]).values():  # Unless asked for.
            prior *= _AUXILIARY_WEIGHT
        return prior * _QUERY if "?" in url else prior

    def rough_prior(self, href: str) -> float:
        """As `prior`, for a URL that is not parsed yet: by its host and folder alone."""
        if "//" in href and self._start.host.removeprefix("www.") not in href.lower():
            return 0.0
        return 1.0 if self.folder[len(self.root) - 1 :] in href else _OUTSIDE


def page_key(url: str) -> str:
    """A key that is the same for the URLs that nearly always name one page."""
    return _INDEX_FILE.sub("", url).removesuffix("/")


class Mention(NamedTuple):
    """A link to a page, or an entry for it in a list: its own words, and those around it."""

    url: str
    label: str = ""
    context: str = ""


def page_mentions(page: Page, scope: Scope) -> Iterator[Mention]:
    """The links of the text with their surroundings, and then those of the menus."""
    return islice(_mentions(page, scope), MAX_MENTIONS)


def _mentions(page: Page, scope: Scope) -> Iterator[Mention]:
    document, base = page.document, str(page.url)
    if _LLMS_FILE.search(base) and (stated := _BASE_URL.search(document.markdown)):
        # One on another host is rather the address of an API that the file describes.
        base = scope.resolve(stated[1].removesuffix("/") + "/", base) or base
    resolve = cache(partial(scope.page, base=base))
    seen: set[str] = set()
    for href, label, context in _links_in(document.markdown):
        address, _, fragment = href.partition("#")
        if address and (url := resolve(address)):
            seen.add(href)
            yield Mention(url, label, f"{context} {fragment[:100]}")
    if base != str(page.url):
        return
    for link in document.resources if document.is_shell else ():
        if link.text == "markdown" and (url := resolve(link.url)):  # The page, without scripts.
            yield Mention(url, document.title)
    for link in document.links:
        if link.url not in seen and (url := resolve(link.url.partition("#")[0])):
            yield Mention(url, link.text)


def _links_in(markdown: str) -> Iterator[tuple[str, str, str]]:
    """The target, label and context of each link.

    The context is its line, the item or heading above it, and its description below.
    """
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
            line_start = parts[0] if at > 1 and len(parts[0]) < 60 else ""
            yield parts[at + 1], parts[at], f"{parent} {line_start} {before} {after}"


def _split_at_links(line: str) -> list[str]:
    """Text, label, target, text, and so on."""
    parts: list[str] = []
    done = 0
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
