"""The walk: rounds of loads, each chosen from all that the rounds before it found.

Everything is decided between rounds, from replies in a fixed order, so the result does not depend
on which load finishes first.
"""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import Any

from returns.result import Failure, Success

from webstages.pipeline import Compute, Gather, Program
from webstages.pipeline.halting import Halt
from webstages.policies import Code, Problem, Steps
from webstages.policies.message import Topic, topic_of
from webstages.stages.convert.decoding import decode_text
from webstages.stages.convert.gzip_file import unpacked
from webstages.stages.effects import Load, Response, unrepeated
from webstages.stages.page import Page
from webstages.stages.site.discovery import (
    Priority,
    Source,
    possible_sources,
    read_sitemap,
)
from webstages.stages.site.frontier import Frontier
from webstages.stages.site.links import Scope, page_key, page_mentions
from webstages.stages.site.question import Question
from webstages.stages.site.request_budget import Counted, load_file, within_budget
from webstages.stages.values import Loaded

LANE = "site.walk"
AT_ONCE = 4
_WIDTH = 3
_ROUND_SHARE = 0.6  # Of the time left, so that a page that hangs does not end the walk.
_TRIES_A_REQUEST = 8  # A page that a rule refuses costs no request.
_LISTED_SITEMAPS, _NAMED_SITEMAPS = 3, 200
_FOR_PAGES = 0.25  # The share of the requests that further sitemaps leave.


class End(Enum):
    """Why a walk ended."""

    EXHAUSTED = auto()
    REQUESTS = auto()
    TIME = auto()
    RATE_LIMIT = auto()


class Walk:
    """One walk. Whenever it stops, `pages` has all that it read."""

    def __init__(self, start: Loaded, requests: int) -> None:
        self.pages = {page_key(str(start.page.url)): start.page}
        self.end = End.TIME
        self.failed = 0
        self.refused = 0
        self.unread = 0
        self._start = start
        # What the cache saves is not spent, so that a repeat takes the same way, and asks for less.
        self._left = requests - max(start.requests, 2)
        self._tries = requests * _TRIES_A_REQUEST
        self._for_pages = round(requests * _FOR_PAGES)
        self._sources: list[Source] = []
        self._known_sources: set[str] = set()
        self._lost_sitemaps = 0
        self._has_index = False
        self._has_listing = False
        self._timed_out_rounds = 0

    @property
    def unread_sitemaps(self) -> int:
        """How many of the site's sitemaps were not read to the end, if it has no search index."""
        waiting = sum(one.is_named_sitemap for one in self._sources)
        return 0 if self._has_index else self._lost_sitemaps + waiting

    def run(self, sitemaps: Program[tuple[str, ...]]) -> Program[None]:
        """Walk until there is a reason to end. `sitemaps` gives those that robots.txt names."""
        try:
            named, requests = yield from within_budget(_succeeding(sitemaps), max(self._left, 0))
            self._left -= requests
            yield from _computing(partial(self._begin, named.value_or(())))
            while (end := (yield from self._round())) is None:
                pass
            self.end = end
        except Halt:
            self.end = End.TIME

    def _begin(self, sitemaps: tuple[str, ...]) -> None:
        page = self._start.page
        self._question = Question(self._start.request.prompt)
        self._scope = Scope(page.url, self._question)
        self._frontier = Frontier(self._question, self._scope)
        linked = (link.url for link in page.document.resources if link.text == "sitemap")
        named = list(dict.fromkeys((*sitemaps, *linked)))[:_NAMED_SITEMAPS]
        on_host = [url for url in named if self._scope.resolve(url, str(page.url))]
        self._lost_sitemaps = len(named) - len(on_host)
        for source in possible_sources(page, self._scope, on_host):
            self._add_source(source)
        self._frontier.close(str(page.url))
        self._frontier.add_prose(page.document.markdown)
        self._frontier.add(page_mentions(page, self._scope))
        self.unread = self._frontier.unread

    def _add_source(self, source: Source) -> None:
        if source.url not in self._known_sources:
            self._known_sources.add(source.url)
            self._sources.append(source)

    def _round(self) -> Program[End | None]:
        if self._left <= 0 or self._tries <= 0:
            return End.REQUESTS
        chosen: list[Source] = yield from _computing(self._choose)
        if not chosen:
            return End.EXHAUSTED
        # Each load has its own share, so that none can take what another was about to.
        share, spare = divmod(self._left, len(chosen))
        loads = [within_budget(_load(one), share + (at < spare)) for at, one in enumerate(chosen)]
        replies: list[Counted[Any]] = yield from Gather(
            loads, limit=AT_ONCE, time_share=_ROUND_SHARE
        )
        found = [
            (one, got)
            for one, counted in zip(chosen, replies, strict=True)
            if (got := self._account(one, counted)) is not None
        ]
        problems = [
            counted.outcome.failure() for counted in replies if isinstance(counted.outcome, Failure)
        ]
        if any(one.status == 429 or (one.status == 403 and one.retryable) for one in problems):
            return End.RATE_LIMIT
        timed_out = sum(problem.code == Code.TIMEOUT for problem in problems) == len(chosen)
        self._timed_out_rounds = self._timed_out_rounds + 1 if timed_out else 0
        if self._timed_out_rounds == 2:
            return End.TIME
        if self._left > 0:
            yield from _computing(partial(self._learn, found))
        else:  # No request is left for what these pages name.
            self.unread = self._frontier.unread
        return None

    def _choose(self) -> list[Source]:
        room = min(self._left, AT_ONCE)
        if sources := self._next_sources(room):
            return sources
        return [Source(url, Priority.LINKED) for url in self._frontier.take(min(room, _WIDTH))]

    def _next_sources(self, room: int) -> list[Source]:
        """Up to `room` lists of pages, of the first priority that is worth a request."""
        frontier = self._frontier
        spare = self._left - self._for_pages
        is_named = any(one.priority == Priority.FURTHER for one in self._sources)
        worth = {
            Priority.SEARCH_INDEX: True,
            Priority.LISTED: True,
            Priority.LIKELY: not frontier.has_index,
            Priority.USUAL: not (self._has_listing or frontier.has_contents),
            Priority.FURTHER: is_named and spare > 0 and not frontier.has_lead,
            Priority.REMOTE: not frontier.unread,
        }
        # A list is of use only if a request is left for a page that it names.
        room = min(room, self._left // 2)
        for priority, is_worth in worth.items():
            sources = [
                one
                for one in self._sources
                if one.priority == priority or (priority == Priority.REMOTE)
            ][:room]
            if is_worth and sources:
                self._sources = [one for one in self._sources if one not in sources]
                return sources
        return []

    def _account(self, one: Source, counted: Counted[Page | Response]) -> Page | Response | None:
        """Count a load's requests and failure, and return what it gave if that is new."""
        self._tries -= 1
        if isinstance(counted.outcome, Failure):
            problem: Problem = counted.outcome.failure()
            self._left -= counted.requests
            is_there = one.is_named_sitemap or problem.code == Code.TOO_LARGE
            self._lost_sitemaps += one.read is read_sitemap and is_there
            if (
                one.priority == Priority.LINKED
                and topic_of(problem.message) != Topic.REQUESTS_SPENT
            ):
                self.refused += problem.code == Code.BLOCKED_BY_POLICY
                self.failed += problem.code != Code.BLOCKED_BY_POLICY
            return None
        self._left -= max(counted.requests, 1)
        got = counted.outcome.unwrap()
        if isinstance(got, Page):
            key = page_key(str(got.url))
            if key in self.pages:
                return None
            self.pages[key] = got
        return got

    def _learn(self, found: list[tuple[Source, Page | Response]]) -> None:
        """Add to the frontier what these pages and lists name."""
        frontier = self._frontier
        for one, got in found:
            known = frontier.unread
            if isinstance(got, Page):
                frontier.close(str(got.url))
                frontier.add_prose(got.document.markdown)
                frontier.add(page_mentions(got, self._scope), one.url)
            elif one.read:
                text = decode_text(unpacked(got.reply.body)[0], "utf-8")
                listing = one.read(
                    text, str(got.url), self._start.page, self._question, self._scope
                )
                frontier.add_scores(listing.scores)
                frontier.add(listing.mentions)
                self._has_index = frontier.has_index
                self._lost_sitemaps += listing.unread
                for at, url in enumerate(listing.sitemaps):
                    is_first = at < _LISTED_SITEMAPS and one.priority != Priority.LISTED
                    priority = Priority.LISTED if is_first else Priority.FURTHER
                    self._add_source(Source(url, priority, read_sitemap, is_named_sitemap=True))
            self._has_listing |= one.priority != Priority.LINKED and frontier.unread > known
        self.unread = frontier.unread


def _load(one: Source) -> Steps[Any]:
    page = iter(Load(one.url))
    page = page if one.priority == Priority.LINKED else unrepeated(page)
    return (yield from load_file(one.url) if one.read else page)


def _computing(work: Callable[[], Any]) -> Compute:
    return Compute(work, LANE)


def _succeeding(sitemaps: Program[tuple[str, ...]]) -> Steps[tuple[str, ...]]:
    return Success((yield from sitemaps))
