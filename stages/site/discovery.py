"""Finding a site's lists of pages (search indexes, llms.txt, sitemaps), and reading sitemaps."""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum, auto
from heapq import nlargest
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from webstages.policies.limits import MAX_RESPONSE_BYTES
from webstages.policies.patterns import regex
from webstages.stages.convert.decoding import unescaped
from webstages.stages.page import Page
from webstages.stages.site.links import Mention, Scope
from webstages.stages.site.question import Question
from webstages.stages.site.search_indexes import Listing, read_mkdocs, read_sphinx
from webstages.stages.words.fold import fold

Reader = Callable[[str, str, Page, Question, Scope], Listing]
_SPHINX, _MKDOCS = "searchindex.js", "search/search_index.json"
_BUNDLE = regex(r"/assets/javascripts/bundle[\w.]{0,30}\.js")  # Material's, and Zensical's.
# A file that a generator puts at a fixed place under the manual's root gives that root away.
_GENERATOR_FILES: tuple[tuple[re.Pattern[str], str, Reader], ...] = (
    (regex(r"/_static/(?:documentation_options|doctools)\.js"), _SPHINX, read_sphinx),
    (regex(r"/genindex(?:\.html|/)$"), _SPHINX, read_sphinx),
    (regex(r"/search/main\.js"), _MKDOCS, read_mkdocs),
    (_BUNDLE, _MKDOCS, read_mkdocs),
    (_BUNDLE, "search.json", read_mkdocs),
)
MAX_URLS = 50_000  # The protocol's own limit.
_KEPT_PAGES, _KEPT_SITEMAPS = 2000, 200  # Ten times, and once, the most requests of any walk.
# No XML parser: a sitemap cut at the size limit is still of use, and entities cannot expand.
_SPACE = r"\s{0,200}+(?:<!\[CDATA\[)?\s{0,200}+"
_LOCATION = regex(rf"<(?:\w{{1,20}}:)?loc>{_SPACE}([^<>\s\]]{{1,2048}}+)")
_FEED = regex(r"<(?:rss|feed|rdf:RDF)\b")
_FEED_LINK = regex(rf"""<link(?:>{_SPACE}|\s[^<>]{{0,200}}?href=["'])([^<>\s\]"']{{1,2048}}+)""")
_LINE = regex(r"^(https?://\S{1,2048}+)", re.MULTILINE)
_INDEX = regex(r"<(?:\w{1,20}:)?sitemapindex\b")


class Priority(IntEnum):
    """When a source is tried. Each guess that fails costs a request that a page could have had."""

    SEARCH_INDEX = auto()
    """The start page gives it away: first of all."""
    LISTED = auto()
    """An index of sitemaps names it, among the best."""
    LIKELY = auto()
    """Unless a search index has answered."""
    USUAL = auto()
    """Unless the site has shown another list of its pages."""
    FURTHER = auto()
    """The other sitemaps that the site names: while no known page fits, and requests are ample."""
    REMOTE = auto()
    """When no unread page is left."""
    LINKED = auto()
    """No list, but an ordinary page."""


class Source(NamedTuple):
    """A URL to load. `read` parses it as a list of pages; without one, it is read as a page."""

    url: str
    priority: Priority
    read: Reader | None = None
    is_named_sitemap: bool = False
    """Whether the site says that it has a sitemap here. Any other list is a guess."""


def possible_sources(start: Page, scope: Scope, sitemaps: Sequence[str]) -> list[Source]:
    """The URLs at which the site may list its pages. `sitemaps` are those that it names."""
    base, document = str(start.url), start.document
    named = [link.url for link in (*document.resources, *document.links)]
    indexes = [
        Source(f"{url[: found.start()]}/{name}", Priority.SEARCH_INDEX, read)
        for sign, name, read in _GENERATOR_FILES
        for url in named
        if (found := sign.search(url)) and base.startswith(url[: found.start() + 1])
    ]
    described = [link.url for link in document.resources if link.text == "describedby"]
    stated = [url for url in described if url.partition("?")[0].endswith((".txt", ".md"))]
    stated = [*stated, *(url for url in named if url.endswith("/llms.txt"))][:1]
    # A manual's own llms.txt is mostly in its top folder, and a site's at the root.
    llms_files = [f"{folder}llms.txt" for folder in _folders(scope)]
    root_priority = Priority.REMOTE if sitemaps else Priority.USUAL
    sources = [
        *indexes[:1],
        *(one._replace(priority=Priority.LIKELY) for one in indexes[-1:]),
        *(Source(url, Priority.LIKELY) for url in stated or llms_files[:2]),
        *(Source(url, Priority.LIKELY, read_sitemap, True) for url in sitemaps[:2]),
        *(Source(url, Priority.FURTHER, read_sitemap, True) for url in sitemaps[2:]),
        Source(f"{scope.folder}llms.txt", Priority.USUAL),
        Source(f"{scope.root}sitemap.xml", root_priority, read_sitemap),
        *(Source(url, Priority.REMOTE) for url in llms_files[:4]),
        Source(f"{scope.folder}sitemap.xml", Priority.REMOTE, read_sitemap),
        Source(scope.folder + _MKDOCS, Priority.REMOTE, read_mkdocs),
        Source(scope.folder + _SPHINX, Priority.REMOTE, read_sphinx),
    ]
    on_host: dict[str, Source] = {}
    for one in sources:
        if url := scope.resolve(one.url, base):
            on_host.setdefault(url, one._replace(url=url))
    return list(on_host.values())


def _folders(scope: Scope) -> list[str]:
    """The URLs of the folders from the root down to the start page's."""
    names = scope.folder.removeprefix(scope.root).split("/")[:-1][:8]
    return [scope.root + "".join(f"{name}/" for name in names[:n]) for n in range(len(names) + 1)]


def read_sitemap(text: str, url: str, start: Page, question: Question, scope: Scope) -> Listing:
    """The pages in a sitemap (XML, a feed, or one URL a line), or else the sitemaps in an index.

    Only the best are kept, by the words of their URLs, since a sitemap has no titles.
    """
    form = _FEED_LINK if _FEED.search(text, 0, 2000) else _LOCATION if "<" in text else _LINE
    listed = [found[1] for found in islice(form.finditer(text), MAX_URLS + 1)]
    is_cut = len(listed) > MAX_URLS or len(text.encode()) >= MAX_RESPONSE_BYTES
    if not _INDEX.search(text):
        kept = _sifted(listed, _KEPT_PAGES, question, scope)
        pages = filter(None, (scope.page(unescaped(href), url) for href in kept))
        return Listing(list(map(Mention, pages)), {}, unread=is_cut)
    listed = list(dict.fromkeys(listed))
    kept = _sifted(listed, _KEPT_SITEMAPS, question, scope)
    urls = list(filter(None, (scope.resolve(unescaped(href), url) for href in kept)))
    folder = set(re.findall(r"\w{2,}", scope.folder.removeprefix(scope.root)))

    def fit(url: str) -> float:
        words = url.removeprefix(scope.root)
        shared = folder.intersection(re.findall(r"[^\W_]{2,}", words))
        return sum(question.strengths(words).values()) + len(shared) + scope.prior(url)

    return Listing([], {}, tuple(sorted(urls, key=fit, reverse=True)), len(listed) - len(urls))


def _sifted(hrefs: list[str], most: int, question: Question, scope: Scope) -> list[str]:
    """The `most` that seem to fit best, in their order. To parse them all would take seconds."""
    if len(hrefs) <= most:
        return hrefs
    scores = question.rough_scores([fold(unquote(href[-300:])) for href in hrefs])
    ranks = [
        (score + 1) * scope.rough_prior(href) for score, href in zip(scores, hrefs, strict=True)
    ]
    return [hrefs[at] for at in sorted(nlargest(most, range(len(hrefs)), key=ranks.__getitem__))]
