"""Where a site's own maps may be, and in which order they are worth a request."""

import re
from collections.abc import Callable, Iterable
from enum import IntEnum, auto
from typing import NamedTuple

from webstages.stages.page import Page
from webstages.stages.site.question import Question
from webstages.stages.site.scope import Scope
from webstages.stages.site.search_indexes import Listing, read_mkdocs, read_sphinx
from webstages.stages.site.sitemaps import read_sitemap

Reader = Callable[[str, str, Page, Question, Scope], Listing]
_SPHINX, _MKDOCS = "searchindex.js", "search/search_index.json"
# A file that a generator puts at a fixed place under the manual's root gives that root away.
_SIGNS: tuple[tuple[re.Pattern[str], str, Reader], ...] = (
    (re.compile(r"/_static/(?:documentation_options|doctools)\.js"), _SPHINX, read_sphinx),
    (re.compile(r"/genindex(?:\.html|/)$"), _SPHINX, read_sphinx),
    (
        re.compile(r"/(?:search/main|assets/javascripts/bundle[\w.]{0,30})\.js"),
        _MKDOCS,
        read_mkdocs,
    ),
)


class Odds(IntEnum):
    """When a map is tried. Each guess that fails costs a request that a page could have had."""

    SEARCH_INDEX = auto()
    """The start page gives it away: first of all."""
    LISTED = auto()
    """An index of sitemaps names it."""
    LIKELY = auto()
    """Unless a search index has answered."""
    USUAL = auto()
    """Unless the site has shown another list of its pages."""
    REMOTE = auto()
    """When no link is left that fits the prompt."""
    LINKED = auto()
    """No map, but an ordinary page."""


class Map(NamedTuple):
    """Something to load. One without a reader is a page."""

    url: str
    odds: Odds
    read: Reader | None = None


def possible_maps(start: Page, scope: Scope, sitemaps: Iterable[str]) -> list[Map]:
    """`sitemaps` are those that robots.txt names."""
    base, document = str(start.url), start.document
    named = [link.url for link in (*document.resources, *document.links)]
    maps = [
        Map(f"{url[: found.start()]}/{name}", Odds.SEARCH_INDEX, read)
        for sign, name, read in _SIGNS
        for url in named
        if (found := sign.search(url)) and base.startswith(url[: found.start() + 1])
    ][:1]
    stated = [url for url in named if url.endswith("/llms.txt")][:1]
    sitemaps = [*sitemaps, *(link.url for link in document.resources if link.text == "sitemap")]
    folders = _folders(scope)
    # A manual's own llms.txt is mostly in its top folder, and a site's at the root.
    maps += [Map(url, Odds.LIKELY) for url in stated or [f"{f}llms.txt" for f in folders[:2]]]
    maps += [Map(url, Odds.LIKELY, read_sitemap) for url in sitemaps[:2]]
    maps += [Map(f"{scope.folder}llms.txt", Odds.USUAL)]
    maps += [Map(f"{scope.root}sitemap.xml", Odds.REMOTE if sitemaps else Odds.USUAL, read_sitemap)]
    maps += [Map(url, Odds.REMOTE, read_sitemap) for url in sitemaps[2:6]]
    maps += [Map(f"{folder}llms.txt", Odds.REMOTE) for folder in folders[:4]]
    for name, read in (
        ("sitemap.xml", read_sitemap),
        (_MKDOCS, read_mkdocs),
        (_SPHINX, read_sphinx),
    ):
        maps.append(Map(scope.folder + name, Odds.REMOTE, read))
    on_host: dict[str, Map] = {}
    for one in maps:
        if url := scope.resolve(one.url, base):
            on_host.setdefault(url, one._replace(url=url))
    return list(on_host.values())


def _folders(scope: Scope) -> list[str]:
    """From the root down to the start's."""
    names = scope.folder.removeprefix(scope.root).split("/")[:-1][:8]
    return [scope.root + "".join(f"{name}/" for name in names[:n]) for n in range(len(names) + 1)]
