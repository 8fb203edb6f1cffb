"""Link targets: absolute, and safe between Markdown's parentheses."""

import re

from webstages.policies.limits import MAX_URL_CHARS
from webstages.policies.url import browser_href
from webstages.stages.convert.budget import Budget

_FOLLOWABLE = ("https:", "http:", "mailto:", "tel:", "ftp:")
_BALANCED = re.compile(r"[^()]*+(?:\([^()]*+\)[^()]*+)*+")
_UNSAFE = re.compile(r"[ <>`|\\]")
# Most links need no parser: they have no dot segments and nothing to encode.
_SIMPLE = re.compile(r"(https://[a-z][a-z0-9.-]*+)?+(?:/(?![./])[\w%=&?#:+~,.-]*+)++", re.ASCII)
_RESOLVING_COST = 60  # In characters of budget, so that a flood of short links runs it down too.


class Links:
    def __init__(self, url: str, base_href: str | None, budget: Budget) -> None:
        page = browser_href(url.strip())
        base = browser_href(base_href, page) if base_href else None
        usable = base and base.startswith("http") and len(base) <= MAX_URL_CHARS
        self._base = base if usable else page
        self._origin = "/".join(self._base.split("/", 3)[:3]) if self._base else ""
        self._budget = budget
        self._known: dict[str, str | None] = {}

    def absolute(self, href: str | None) -> str | None:
        """None for `data:`, `javascript:` and whatever else an agent cannot follow."""
        if href is None or len(href) > MAX_URL_CHARS:
            return None
        if simple := _SIMPLE.fullmatch(href):
            target: str | None = href if simple[1] else self._origin + href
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
