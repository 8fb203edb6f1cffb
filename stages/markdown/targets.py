"""Link targets: absolute, and safe between Markdown's parentheses."""

import re

from webstages.policies.budget import Budget
from webstages.policies.limits import MAX_URL_CHARS
from webstages.policies.patterns import regex
from webstages.policies.url import browser_href

_FOLLOWABLE = ("https:", "http:", "mailto:", "tel:", "ftp:")
_BALANCED = regex(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+")
_UNSAFE = regex(r"[ <>`|\\]")
# Most links need no parser: they have no dot segments and nothing to encode.
_REST = r"[\w%=&?#:+~,.-]*+"
_SIMPLE = regex(
    rf"""(?:(?P<absolute>https://[a-z][a-z0-9.-]*+(?=/)) | (?P<rooted>)(?=/)
          | (?P<fragment>\#{_REST}) | (?P<relative>\w[\w.-]*+(?:[?\#]{_REST})?+))
        (?:/(?![./]){_REST})*+""",
    re.ASCII | re.VERBOSE,
)
_STARTS = {"rooted": "/", "fragment": "#", "relative": "."}
_RESOLVING_COST = 200  # In characters of budget, so that a flood of short links runs it down too.


class Links:
    """Resolves the links of one page against its URL or `<base>`, and charges the budget."""

    def __init__(self, url: str, base_href: str | None, budget: Budget) -> None:
        page = browser_href(url.strip())
        base = browser_href(base_href, page) if base_href else None
        usable = base and base.startswith("http") and len(base) <= MAX_URL_CHARS
        self._base = base if usable else page
        self._budget = budget
        self._known: dict[str, str | None] = {}
        self._prefixes: dict[str | None, str] = {"absolute": ""}
        """What each kind of simple link lacks."""
        if self._base and self._base.startswith("http"):
            for kind, start in _STARTS.items():
                self._prefixes[kind] = (self._resolve(start) or "").removesuffix(start)

    def absolute(self, href: str | None) -> str | None:
        """The target to write, or None for one that cannot be followed, such as `javascript:`."""
        if href is None or len(href) > MAX_URL_CHARS:
            return None
        if (simple := _SIMPLE.fullmatch(href)) and simple.lastgroup in self._prefixes:
            target: str | None = self._prefixes[simple.lastgroup] + href
        elif href in self._known:
            target = self._known[href]
        else:
            target = self._known[href] = self._resolve(href)
        self._budget.spend(len(target or ""))
        return target

    def _resolve(self, href: str) -> str | None:
        self._budget.spend(_RESOLVING_COST)
        target = browser_href(href, self._base)
        if target is None and self._base is None:  # With no URL to go by, it stays relative.
            target = " ".join(href.split())
        elif target is None or not target.startswith(_FOLLOWABLE):
            return None
        if not _BALANCED.fullmatch(target):
            target = target.replace("(", "%28").replace(")", "%29")
        return _UNSAFE.sub(lambda unsafe: f"%{ord(unsafe[0]):02X}", target)


class NoTargets(Links):
    """For `link_urls=False`: links and images are written as their text."""

    def __init__(self, budget: Budget) -> None:
        super().__init__("", None, budget)

    def absolute(self, href: str | None) -> None:
        return None
