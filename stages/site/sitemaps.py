"""Sitemaps: XML lists of pages or of further sitemaps, or one URL a line, perhaps gzipped."""

import re
import zlib
from itertools import islice

from webstages.policies.limits import MAX_RESPONSE_BYTES
from webstages.stages.page import Page
from webstages.stages.site.mentions import Mention
from webstages.stages.site.question import Question
from webstages.stages.site.scope import Scope
from webstages.stages.site.search_indexes import Listing

MAX_URLS = 50_000  # The protocol's own limit.
# No XML parser: a map that was cut at the size limit is still of use, and entities cannot expand.
_LOCATION = re.compile(
    r"<(?:\w{1,20}:)?loc>\s{0,200}+(?:<!\[CDATA\[)?\s{0,200}+([^<>\s\]]{1,2048}+)"
)
_LINE = re.compile(r"^(https?://\S{1,2048}+)", re.MULTILINE)
_INDEX = re.compile(r"<(?:\w{1,20}:)?sitemapindex\b")


def unpacked(body: bytes) -> bytes:
    """The body or, if it is a gzip file, as much of its content as a response may have."""
    if not body.startswith(b"\x1f\x8b"):
        return body
    try:
        return zlib.decompressobj(wbits=31).decompress(body, MAX_RESPONSE_BYTES)
    except zlib.error:
        return b""


def read_sitemap(text: str, url: str, start: Page, question: Question, scope: Scope) -> Listing:
    """A sitemap has no titles, so the words of each URL are all that speaks for it."""
    is_index = _INDEX.search(text)
    resolve = scope.resolve if is_index else scope.page
    urls = []
    for found in islice((_LOCATION if "<" in text else _LINE).finditer(text), MAX_URLS):
        if listed := resolve(found[1].replace("&amp;", "&").replace("&apos;", "'"), url):
            urls.append(listed)
    if not is_index:
        return Listing(list(map(Mention, urls)), {})
    folder = set(re.findall(r"\w{2,}", scope.folder.removeprefix(scope.root)))

    def promise(url: str) -> float:
        words = url.removeprefix(scope.root)
        shared = folder.intersection(re.findall(r"[^\W_]{2,}", words))
        return sum(question.strengths(words).values()) + len(shared) + scope.liking(url)

    return Listing([], {}, tuple(sorted(urls, key=promise, reverse=True)))
