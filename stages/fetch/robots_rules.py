"""Cut a robots.txt down to what concerns one reader.

Protego copies each rule to each agent of its group, which is quadratic. So it is given one group.
"""

import re
from collections.abc import Iterator

from webstages.pipeline import checkpoint

# Like other crawlers, this forgives a missing colon and the usual misspellings.
_LINE = re.compile(
    r"(?i)(?:(?P<agent>user[ -]?agent)|(?P<sitemap>site-?maps?)|(?P<host>host)|(?P<allow>allow)"
    r"|(?P<disallow>diss?all?ow|diasllow|disallaw)|crawl-delay|[\w-]++(?=\s*+:))"
    r"(?:\s*+:|\s|$)"
)
_SITEMAP = "Sitemap: "
_MAX_SITEMAPS = 100


def own_rules(text: str, user_agent: str) -> str:
    """A robots.txt with the file's sitemaps, and the rules of the reader's closest groups."""
    rules: dict[str, None] = {}
    sitemaps: dict[str, None] = {}
    best, fit, lists_agents = 1, 0, False
    for name, value in _directives(text):
        if name == "agent":
            fit, lists_agents = max(_fit(value, user_agent), fit if lists_agents else 0), True
            if fit > best:
                best, rules = fit, {}
        elif name == "sitemap" and value and len(sitemaps) < _MAX_SITEMAPS:
            sitemaps[_SITEMAP + value] = None
        elif name not in ("sitemap", "host"):
            lists_agents = False
            if name and value and fit == best:
                rules[f"{name}: {value}"] = None
    return "\n".join([*sitemaps, "User-agent: *", *rules])


def sitemap_lines(rules: str) -> list[str]:
    """The sitemaps in what `own_rules` gave, as the site wrote them."""
    lines = rules.partition("\nUser-agent: *")[0].splitlines()
    return [line.removeprefix(_SITEMAP) for line in lines if line.startswith(_SITEMAP)]


def _directives(text: str) -> Iterator[tuple[str, str]]:
    """Each as its name, which is empty for one that does not matter here, and its value."""
    for line in filter(None, text.splitlines()):
        checkpoint()
        if found := _LINE.match(line.partition("#")[0].strip()):
            yield found.lastgroup or "", found.string[found.end() :].strip()


def _fit(name: str, user_agent: str) -> int:
    """0 for another reader's name, 1 for `*`, and more the longer the name that fits."""
    if name.split()[:1] == ["*"]:
        return 1
    token = _words(name.partition("/")[0])
    return 1 + len(token) if token and f" {token} " in f" {_words(user_agent)} " else 0


def _words(text: str) -> str:
    return " ".join(re.findall(r"[\w-]+", text.lower()))
