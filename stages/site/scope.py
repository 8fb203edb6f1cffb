"""Which URLs a walk may follow, and what their shape says before they are read."""

import re
from urllib.parse import unquote

from webstages.pipeline import checkpoint
from webstages.policies import Url, normalize_url
from webstages.policies.limits import MAX_URL_CHARS
from webstages.policies.redirect import same_site
from webstages.policies.url import browser_href
from webstages.stages.site.question import Question

_NO_PAGE = re.compile(
    r"\.(?:7z|apk|avif|bin|bz2|css|deb|dmg|eot|epub|exe|gif|gz|ico|inv|iso|jar|jpe?g|js|map|mov"
    r"|mp[34]|msi|ogg|png|rpm|svg|tar|tgz|ttf|wasm|wav|web[mp]|whl|woff2?|xz|zip|zst)$",
    re.IGNORECASE,
)
# Pages that use every word of a manual and explain few of them.
_ASIDE = re.compile(
    r"(?<![a-z])(?:change-?logs?|changes|releases?|release-?(?:log|notes)|relnotes|whats-?new|news"
    r"|_sources|_modules|_downloads|search|genindex|login|signin|signup|print|tags?)(?![a-z])"
)
_INDEX_FILE = re.compile(r"(?<=/)index\.(?:html?|md)$")
_OUTSIDE, _ASIDE_WEIGHT, _QUERY = 0.35, 0.4, 0.7


class Scope:
    """The start's host, with a liking for the start's folder."""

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

    def liking(self, url: str) -> float:
        """A factor of at most 1."""
        liking = 1.0 if url.startswith(self.folder) else _OUTSIDE
        if _is_aside(self.words(url), self._question):
            liking *= _ASIDE_WEIGHT
        return liking * _QUERY if "?" in url else liking


def _is_aside(path: str, question: Question) -> bool:
    """Whether it is a change log or the like, and the prompt asks for no such thing."""
    aside = _ASIDE.search(path.lower())
    return aside is not None and 1.0 not in question.strengths(aside[0]).values()


def page_key(url: str) -> str:
    """The same for the spellings that nearly always name one page."""
    return _INDEX_FILE.sub("", url).removesuffix("/")
