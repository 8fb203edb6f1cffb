"""The URLs that one conversation has been given, and the calls that check and add to them.

URLs are learnt from the loaded page, and from the parts of a message that are marked as URLs.
An answer's own text is never read for them, since it may repeat what the agent wrote.
"""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from itertools import chain

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Compute, Program, checkpoint, intercept
from webstages.pipeline.halting import Halt
from webstages.policies import Code, Outcome, Problem, Steps, Url, normalize_url
from webstages.policies.budget import Budget
from webstages.policies.known_urls import check_known, urls_in
from webstages.policies.message import Role, offered_urls, parts_of
from webstages.policies.url import browser_href
from webstages.stages.effects import Load, audit_line, is_audited
from webstages.stages.fetch.better_forms import better_form
from webstages.stages.fetch.cache import sends_fragment
from webstages.stages.fetch.rules import Fetch
from webstages.stages.fetch.variants import observed
from webstages.stages.markdown.inline import links
from webstages.stages.markdown.targets import Links
from webstages.stages.page import Page
from webstages.stages.search.values import Results
from webstages.stages.values import Answer, FetchRequest, Loaded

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
        for url in chain([text] * is_one_url, urls_in(text, is_typed=True)):
            self._keep(self._added, url)

    def __contains__(self, url: object) -> bool:
        digest = normalize_url(str(url)).map(_digest).value_or(None)
        with self._lock:
            return digest in self._added or digest in self._learnt

    def _learn(self, urls: Iterable[str]) -> None:
        met: set[str] = set()
        for url in urls:
            checkpoint()
            if url not in met:
                self._keep(self._learnt, url)
                met.add(url)
            if len(met) >= _MAX_OF_A_CALL:
                break

    def _keep(self, store: OrderedDict[bytes, None], text: str) -> None:
        if url := normalize_url(text).value_or(None):
            with self._lock:
                for digest in map(_digest, (url, url.without_fragment())):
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
    # What parsing drops, as in `/secret/..`, is the agent's own words, so no stage is given it.
    request = evolve(request, url=browser_href(request.url.strip()) or str(url))
    outcome = yield from observed(fetch(request), seen)
    # So is a free fragment, and nothing that is made from it may be learnt.
    known._learn(_of_outcome(outcome, has_own_fragment=url not in known))
    yield from _learn_on_a_worker(known, chain(*map(_of_loaded, seen)))
    return outcome


def search_known(known: KnownUrls, search: Steps[Results]) -> Steps[Results]:
    """Search, and learn the URLs of the hits and those in the hits' pages that were read."""
    read: dict[str, Page | None] = {}

    def record(load: Load) -> Steps[Page]:
        loaded = yield from load
        read[load.url] = loaded.value_or(None)
        return loaded

    outcome = yield from intercept(search, Load, record)
    if results := outcome.value_or(None):
        hits = [hit.url for hit in results.hits]
        known._learn(chain(hits, *map(offered_urls, results.notes)))
        known._learn(passage.url for passage in results.passages)
        # Only the hits' pages: a user's stage may load a URL that it made from the query.
        if pages := list(filter(None, map(read.get, hits))):
            yield from _learn_on_a_worker(known, chain(*map(_of_page, pages)))
    return outcome


def _learn_on_a_worker(known: KnownUrls, urls: Iterable[str]) -> Program[None]:
    """Learn as many as the call has time for. Its outcome stands either way."""
    with suppress(Halt):
        yield from Compute(partial(known._learn, urls), "known_urls")


def _of_outcome(outcome: Outcome[Answer], has_own_fragment: bool) -> Iterator[str]:
    told = outcome.unwrap() if isinstance(outcome, Success) else outcome.failure()
    address = (told.url or "").partition("#")[0]
    yield from (address, *(url for note in better_form(address) for url in offered_urls(note)))
    if isinstance(told, Problem):
        offered = offered_urls(told.message)
        yield from (url.partition("#")[0] if has_own_fragment else url for url in offered)
        if told.code == Code.HTTP_STATUS:  # Other servers, such as a model's, may quote the prompt.
            quotes = (part.text for part in parts_of(told.message) if part.role == Role.QUOTE)
            yield from urls_in(" ".join(quotes))
    else:
        yield from (told.next_url or "", *(passage.url for passage in told.passages))
        yield from () if has_own_fragment else chain(*map(offered_urls, told.notes))


def _of_loaded(loaded: Loaded) -> Iterator[str]:
    for passage in loaded.findings.passages if loaded.findings else ():
        yield from (passage.url, *_of_text(passage.text, passage.url))
    yield from _of_page(loaded.page)


def _of_page(page: Page) -> Iterator[str]:
    document = page.document
    yield from chain(*map(offered_urls, document.notes))
    yield from (link.url for link in (*document.resources, *document.links))
    yield from urls_in(f"{document.title} {document.metadata.description}")
    for text in (document.markdown, document.left_out):
        yield from _of_text(text, str(page.url))


def _of_text(markdown: str, page_url: str) -> Iterator[str]:
    """The target of each link and picture, absolute as a tool shows it, and each URL spelt out."""
    resolver = Links(page_url, None, Budget())
    for link in links(markdown):
        yield from (resolver.absolute(one.target) or "" for one in (link, *links(link.text)))
    yield from urls_in(markdown)
