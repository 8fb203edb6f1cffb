"""The URLs that one conversation has been given, and the calls that check and add to them.

URLs are learnt from the loaded page, and from the parts of a message that are marked as URLs.
An answer's own text is never read for them, since it may repeat what the agent wrote.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from functools import partial
from hashlib import blake2b
from itertools import chain, islice

from returns.result import Failure, Success

from webstages.pipeline import Compute, checkpoint
from webstages.policies import Code, Outcome, Problem, Steps, Url, normalize_url
from webstages.policies.known_urls import check_known, urls_in
from webstages.policies.message import offered_urls
from webstages.stages.effects import audit_line, is_audited
from webstages.stages.fetch.better_forms import better_form
from webstages.stages.fetch.cache import sends_fragment
from webstages.stages.fetch.rules import Fetch
from webstages.stages.fetch.variants import observed
from webstages.stages.markdown.targets import with_fewer_urls
from webstages.stages.search.values import Results
from webstages.stages.values import Answer, FetchRequest, Loaded, Passage

MAX_URLS = 100_000
_MAX_OF_A_CALL = MAX_URLS // 2


class KnownUrls:
    """One conversation's memory of URLs, for `Web.tools(known_urls=...)`. Threads may share it.

    It holds the last 100,000 that the host added and, apart from those, the last 100,000 that the
    tools learnt. So no page can push out what the host added.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._added: OrderedDict[bytes, None] = OrderedDict()
        self._learnt: OrderedDict[bytes, None] = OrderedDict()

    def add(self, text: str) -> None:
        """Allow every URL in a text that the host trusts, such as a message of its user."""
        is_one_url = len(text.split()) == 1
        self._keep(self._added, chain([text] * is_one_url, urls_in(text, is_typed=True)))

    def __contains__(self, url: object) -> bool:
        digest = normalize_url(str(url)).map(_digest).value_or(None)
        with self._lock:
            return digest in self._added or digest in self._learnt

    def _learn(self, urls: Iterable[str]) -> None:
        self._keep(self._learnt, islice(urls, _MAX_OF_A_CALL))

    def _keep(self, store: OrderedDict[bytes, None], urls: Iterable[str]) -> None:
        for text in dict.fromkeys(urls):
            checkpoint()
            if isinstance(parsed := normalize_url(text), Success):
                with self._lock:
                    for digest in map(_digest, (url := parsed.unwrap(), url.without_fragment())):
                        store[digest] = None
                        store.move_to_end(digest)
                    while len(store) > MAX_URLS:
                        store.popitem(last=False)


def _digest(url: Url) -> bytes:
    """A URL in a fixed size, so that long ones take no more memory."""
    return blake2b(str(url).encode(), digest_size=16).digest()


def fetch_known(known: KnownUrls, fetch: Fetch, request: FetchRequest) -> Steps[Answer]:
    """Fetch a URL if it is known, and learn those that its page or its failure gives."""
    checked = normalize_url(request.url).bind(
        lambda url: check_known(url, known, sends_fragment=sends_fragment(fetch, url))
    )
    if isinstance(checked, Failure):
        if is_audited(fetch):
            yield audit_line(request.url, Failure(checked.failure()))
        return Failure(checked.failure())
    url, seen = checked.unwrap(), list[Loaded]()
    outcome = yield from observed(fetch(request), seen)
    # A free fragment is the agent's own words, so nothing that is made from it may be learnt.
    own = None if url in known else url.fragment
    urls = chain(_of_outcome(outcome, own), *map(_of_page, seen))
    yield from Compute(partial(known._learn, urls), "known_urls")
    return outcome


def search_known(known: KnownUrls, search: Steps[Results]) -> Steps[Results]:
    """Search, and learn the URLs of the hits and of the passages that were read."""
    outcome = yield from search
    if isinstance(outcome, Success):
        results = outcome.unwrap()
        offered = (url for note in results.notes for url in offered_urls(note))
        hits = (hit.url for hit in results.hits)
        known._learn(chain(hits, offered, _of_passages(results.passages)))
    return outcome


def _of_outcome(outcome: Outcome[Answer], own_fragment: str | None) -> Iterator[str]:
    told = outcome.unwrap() if isinstance(outcome, Success) else outcome.failure()
    url = (told.url or "").partition("#")[0]
    if isinstance(told, Answer):
        yield from (url, told.next_url or "", *(passage.url for passage in told.passages))
    elif told.code == Code.REDIRECT_ELSEWHERE:
        yield url if own_fragment else told.url or ""
    messages = (told.message,) if isinstance(told, Problem) else told.notes
    for message in better_form(url) + (() if own_fragment else messages):
        yield from offered_urls(message)


def _of_page(loaded: Loaded) -> Iterator[str]:
    document = loaded.page.document
    yield from _of_passages(loaded.findings.passages if loaded.findings else ())
    yield from (url for note in document.notes for url in offered_urls(note))
    yield from (link.url for link in (*document.resources, *document.links))
    yield from urls_in(document.markdown)
    if "![" in document.markdown:  # A tool shows a picture's relative address as a whole URL.
        url = str(loaded.page.url)
        yield from urls_in(with_fewer_urls(document.markdown, url, keeps_images=True))


def _of_passages(passages: Iterable[Passage]) -> Iterator[str]:
    return (url for passage in passages for url in (passage.url, *urls_in(passage.text)))
