"""A site's lists of its pages: where they may be, and what each says.

They are llms.txt, sitemaps, and the indexes that Sphinx, MkDocs and Zensical write for their own
search boxes.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum, auto
from heapq import nlargest
from itertools import chain, islice
from typing import Any, NamedTuple
from urllib.parse import unquote

from webstages.pipeline import checkpoint
from webstages.policies.limits import MAX_RESPONSE_BYTES
from webstages.policies.patterns import regex
from webstages.stages.convert.decoding import unescaped
from webstages.stages.page import Page
from webstages.stages.reading.ranking import fold
from webstages.stages.site.links import MAX_MENTIONS, Mention, Scope
from webstages.stages.site.question import Question, text_scores
from webstages.stages.words.bm25 import Bm25, idf
from webstages.stages.words.fold import fold as fold_plain

_SPHINX, _MKDOCS, _ZENSICAL = "searchindex.js", "search/search_index.json", "search.json"
_BUNDLE = regex(r"/assets/javascripts/bundle[\w.]{0,30}\.js")  # Material's, and Zensical's.
# A file that a generator puts at a fixed place under the manual's root gives that root away.
_GENERATOR_FILES = (
    (regex(r"/_static/(?:documentation_options|doctools)\.js"), _SPHINX),
    (regex(r"/genindex(?:\.html|/)$"), _SPHINX),
    (regex(r"/search/main\.js"), _MKDOCS),
    (_BUNDLE, _MKDOCS),
    (_BUNDLE, _ZENSICAL),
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
_MAX_CONTAINERS = 500_000  # An empty list is 3 bytes of JSON and 64 of memory.
_BARE_KEY = regex(r'("(?:[^"\\]|\\.)*+"?)|(?<=[{,])(\w++)(?=:)', re.DOTALL)
_TAG = regex(r"<[^<>]*+>")
_SYNONYM, _TITLE = 0.4, 1.5  # A synonym, and a term in a title, against a term in the text.
_BM25 = Bm25(k1=0.6, b=0.4)


class Listing(NamedTuple):
    """What a search index or a sitemap says of the pages."""

    mentions: list[Mention]
    scores: dict[str, float]
    """How well each page's whole text fits the prompt, where the source can tell."""
    sitemaps: tuple[str, ...] = ()
    """Further sitemaps."""
    unread: int = 0
    """How many sitemaps it leaves unread: those that it names beyond these, or its own end."""


Reader = Callable[[str, str, Page, Question, Scope], Listing]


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
    readers = {_SPHINX: read_sphinx, _MKDOCS: read_mkdocs, _ZENSICAL: read_mkdocs}
    indexes = [
        Source(f"{url[: found.start()]}/{name}", Priority.SEARCH_INDEX, readers[name])
        for sign, name in _GENERATOR_FILES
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
    scores = question.rough_scores([fold_plain(unquote(href[-300:])) for href in hrefs])
    ranks = [
        (score + 1) * scope.rough_prior(href) for score, href in zip(scores, hrefs, strict=True)
    ]
    return [hrefs[at] for at in sorted(nlargest(most, range(len(hrefs)), key=ranks.__getitem__))]


def read_sphinx(text: str, url: str, start: Page, question: Question, scope: Scope) -> Listing:
    """Read `searchindex.js`: the pages that hold each stem, and every title and object."""
    index = _parsed(text[text.find("(") + 1 : text.rfind(")")])
    names = [str(name) for name in _of(list, index, "docnames")[:MAX_MENTIONS]]
    has_suffix = _has_html_suffix(names, url, start)
    urls = {}
    for number, name in enumerate(names):
        checkpoint()
        path = (
            f"{name}.html" if has_suffix else f"/{name}/".removesuffix("/index/").rstrip("/") + "/"
        )
        if page := scope.page("./" + path.lstrip("/"), url):
            urls[number] = page
    mentions = [
        Mention(urls[number], label[:200])
        for number, label in islice(_sphinx_labels(index), 4 * MAX_MENTIONS)
        if type(number) is int and number in urls
    ]
    scores = _sphinx_scores(index, len(names), question)
    return Listing(mentions, {urls[page]: scores[page] for page in urls})


def read_mkdocs(text: str, url: str, start: Page, question: Question, scope: Scope) -> Listing:
    """Read `search/search_index.json`, or Zensical's `search.json`: the text of each section."""
    mentions, texts, index = [], [], _parsed(text)
    root = url.removesuffix(_MKDOCS)
    for entry in (_of(list, index, "docs") or _of(list, index, "items"))[:MAX_MENTIONS]:
        checkpoint()
        if page := scope.page(_of(str, entry, "location"), root):
            mentions.append(Mention(page, _TAG.sub(" ", _of(str, entry, "title")[:200])))
            texts.append(fold(_TAG.sub(" ", _of(str, entry, "text")[:100_000])))
    scores: dict[str, float] = {}
    titles = [(mention.label,) for mention in mentions]
    for mention, score in zip(mentions, text_scores(question, texts, titles), strict=True):
        scores[mention.url] = max(score, scores.get(mention.url, 0.0))
    return Listing(mentions, scores)


def _parsed(text: str) -> object:
    if text.count("[") + text.count("{") > _MAX_CONTAINERS:
        return None
    if not text.lstrip().startswith(('{"', "{\n", "{ ", "{\r")):  # Sphinx before 5 left keys bare.
        text = _BARE_KEY.sub(_quoted, text)
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _quoted(found: re.Match[str]) -> str:
    checkpoint()
    return found[1] or f'"{found[2]}"'


def _of(kind: type, holder: object, key: str) -> Any:
    """`holder[key]` if it is of this kind, and else an empty one: a site may send anything."""
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()


def _has_html_suffix(names: list[str], url: str, start: Page) -> bool:
    """Whether pages are `name.html` and not `name/`. Only the start page's links tell."""
    root = url.rpartition("/")[0] + "/"
    linked = {link.url.partition("#")[0].removeprefix(root) for link in start.document.links}
    files = sum(f"{name}.html" in linked for name in names)
    return files >= sum(f"{name}/" in linked for name in names)


def _sphinx_labels(index: object) -> Iterator[tuple[object, str]]:
    yield from enumerate(_TAG.sub("", str(title)) for title in _of(list, index, "titles"))
    for table in ("alltitles", "indexentries"):
        checkpoint()
        for label, places in _of(dict, index, table).items():
            for place in places if isinstance(places, list) else ():
                if isinstance(place, list) and place:
                    yield place[0], label


def _sphinx_scores(index: object, count: int, question: Question) -> list[float]:
    """Each page's BM25 score. The index has no counts, so a page holds each of its stems once."""
    terms, titles = _of(dict, index, "terms"), _of(dict, index, "titleterms")
    held = chain.from_iterable(v if type(v) is list else (v,) for v in terms.values())
    lengths = Counter([page for page in held if type(page) is int])
    average = max(lengths.total() / max(count, 1), 1)
    scores = [0.0] * count
    for term, stem in enumerate(question.stems):
        own = _spellings(stem, question.words[term], terms)
        similar = {page for other in question.related[term] for page in _pages(terms, other)}
        holding = {page for spelling in own for page in _pages(terms, spelling)}
        titled = {page for spelling in own for page in _pages(titles, spelling)}
        rarity = idf(count, len(holding | titled))
        shared = idf(count, len(similar | holding)) / rarity  # A common synonym says little.
        gains = dict.fromkeys(similar, _SYNONYM * min(shared, 1))
        gains |= dict.fromkeys(holding, 1.0) | dict.fromkeys(titled, _TITLE)
        for page, gain in gains.items():
            if 0 <= page < count:
                once = _BM25.saturated(1 / _BM25.length_norm(lengths[page], average))
                scores[page] += question.weights[term] * rarity * gain * once
    return scores


def _spellings(stem: str, word: str, terms: dict[str, object]) -> set[str]:
    """The keys under which the index may hold a word.

    Old versions and other languages stem otherwise, nearly always to a start of the word.
    """
    starts = (word[:size] for size in range(min(len(word), 40), max(len(word) - 4, 3), -1))
    old = stem[:-1] + "i" if stem.endswith("y") else stem
    return {stem, old, word if stem in terms else next(filter(terms.__contains__, starts), word)}


def _pages(table: dict[str, object], stem: str) -> list[int]:
    checkpoint()
    pages = table.get(stem)
    return [page for page in (pages if isinstance(pages, list) else [pages]) if type(page) is int]
