"""The indexes that Sphinx and MkDocs write for their own search boxes."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from webstages.pipeline import checkpoint
from webstages.stages.page import Page
from webstages.stages.reading.ranking import fold
from webstages.stages.site.mentions import MAX_MENTIONS, Mention
from webstages.stages.site.question import Question
from webstages.stages.site.scope import Scope
from webstages.stages.site.scoring import text_scores

_MAX_CONTAINERS = 500_000  # An empty list is 3 bytes of JSON and 64 of memory.
_BARE_KEY = re.compile(r'("(?:[^"\\]|\\.)*+"?)|(?<=[{,])(\w++)(?=:)', re.DOTALL)
_TAG = re.compile(r"<[^<>]*+>")
_SYNONYM, _B, _TITLE = 0.4, 0.5, 1.5


class Listing(NamedTuple):
    """What a map says."""

    mentions: list[Mention]
    scores: dict[str, float]
    """How well each page's whole text fits the prompt, where the map can tell."""
    maps: tuple[str, ...] = ()
    """Further sitemaps."""


def read_sphinx(text: str, url: str, start: Page, question: Question, scope: Scope) -> Listing:
    """`searchindex.js` lists the pages that hold each stem, and every title and object."""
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
    """`search/search_index.json` has the text of each section."""
    mentions, texts = [], []
    for entry in _of(list, _parsed(text), "docs")[:MAX_MENTIONS]:
        checkpoint()
        root = url.removesuffix("search/search_index.json")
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
    """A site may put anything anywhere. What has the wrong type counts as empty."""
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()


def _has_html_suffix(names: list[str], url: str, start: Page) -> bool:
    """The index does not say whether pages are `name.html` or `name/`, but links do."""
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
    """BM25 without counts. A page's length is the number of its different stems."""
    terms, titles = _of(dict, index, "terms"), _of(dict, index, "titleterms")
    held = chain.from_iterable(v if type(v) is list else (v,) for v in terms.values())
    lengths = Counter([page for page in held if type(page) is int])
    average = max(lengths.total() / max(count, 1), 1)
    scores = [0.0] * count
    for term, stem in enumerate(question.stems):
        own = _spellings(stem, question.words[term], terms)
        gains = {
            page: _SYNONYM for other in question.related[term] for page in _pages(terms, other)
        }
        holding = {page for spelling in own for page in _pages(terms, spelling)}
        titled = {page for spelling in own for page in _pages(titles, spelling)}
        rarity = math.log(1 + count / (1 + len(holding | titled)))
        if gains:
            shared = (
                math.log(1 + count / (1 + len(gains.keys() | holding))) / rarity if count else 0
            )
            gains = dict.fromkeys(gains, _SYNONYM * min(shared, 1))
        gains |= dict.fromkeys(holding, 1.0) | dict.fromkeys(titled, _TITLE)
        for page, gain in gains.items():
            if 0 <= page < count:
                damping = 1 + _B * (lengths[page] / average) ** 0.5
                scores[page] += question.weights[term] * rarity * gain / damping
    return scores


def _spellings(stem: str, word: str, terms: dict[str, object]) -> set[str]:
    """Old versions and other languages stem otherwise, nearly always to a start of the word."""
    starts = (word[:size] for size in range(min(len(word), 40), max(len(word) - 4, 3), -1))
    old = stem[:-1] + "i" if stem.endswith("y") else stem
    return {stem, old, word if stem in terms else next(filter(terms.__contains__, starts), word)}


def _pages(table: dict[str, object], stem: str) -> list[int]:
    checkpoint()
    pages = table.get(stem)
    return [page for page in (pages if isinstance(pages, list) else [pages]) if type(page) is int]
