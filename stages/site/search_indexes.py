"""The indexes that Sphinx, MkDocs and Zensical write for their own search boxes."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.stages.page import Page
from webstages.stages.reading.ranking import fold
from webstages.stages.site.links import MAX_MENTIONS, Mention, Scope
from webstages.stages.site.question import Question, text_scores
from webstages.stages.words.bm25 import Bm25, idf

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
    root = url.removesuffix("search/search_index.json")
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
