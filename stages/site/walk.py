"""The walk: rounds of loads, each chosen from all that the rounds before it found.

Everything is decided between rounds, from replies in a fixed order, so the result does not depend
on which load finishes first.
"""

from enum import StrEnum
from functools import partial
from typing import Any, TypeVar

from returns.result import Failure, Success

from webstages.pipeline import Compute, Gather, Program, intercept
from webstages.pipeline.halting import Halt
from webstages.policies import Code, Outcome, Problem, Steps, next_hop
from webstages.policies.limits import MAX_REDIRECTS
from webstages.policies.message import Message, Topic, topic_of
from webstages.policies.redirect import REDIRECT_STATUSES, quoted_location
from webstages.stages.convert.decoding import decode_text
from webstages.stages.convert.gzip_file import unpacked
from webstages.stages.effects import Get, Load, LoadRaw, Reply, Response, unrepeated
from webstages.stages.page import Page
from webstages.stages.site.discovery import Priority, Source, possible_sources, read_sitemap
from webstages.stages.site.frontier import Frontier
from webstages.stages.site.links import Scope, page_key, page_mentions
from webstages.stages.site.question import Question
from webstages.stages.values import Loaded

_Got = Page | Response
LANE = "site.walk"
AT_ONCE = 4
_WIDTH = 3
_ROUND_SHARE = 0.6  # Of the time left, so that a page that hangs does not end the walk.
_TRIES_A_REQUEST = 8  # A page that a rule refuses costs no request.
_LISTED_SITEMAPS, _NAMED_SITEMAPS = 3, 200
_FOR_PAGES = 0.25  # The share of the requests that further sitemaps leave.
T = TypeVar("T")
_SPENT = "The walk has used all its requests. The operator can raise site_requests."


class End(StrEnum):
    """Why a walk ended, as its note says it."""

    EXHAUSTED = "found no more to follow"
    REQUESTS = "stopped at its limit of requests (site_requests)"
    TIME = "stopped as time ran out (timeout)"
    RATE_LIMIT = "stopped as the site asked for fewer requests (HTTP status 429 or 403)"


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
            yield from Compute(partial(self._begin, named.value_or(())), LANE)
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
        chosen: list[Source] = yield from Compute(self._choose, LANE)
        if not chosen:
            return End.EXHAUSTED
        # Each load has its own share, so that none can take what another was about to.
        share, spare = divmod(self._left, len(chosen))
        loads = [within_budget(_load(one), share + (at < spare)) for at, one in enumerate(chosen)]
        replies = yield from Gather(loads, limit=AT_ONCE, time_share=_ROUND_SHARE)
        found = [
            (one, got)
            for one, (outcome, requests) in zip(chosen, replies, strict=True)
            if (got := self._account(one, outcome, requests)) is not None
        ]
        problems = [outcome.failure() for outcome, _ in replies if isinstance(outcome, Failure)]
        if any(one.status == 429 or (one.status == 403 and one.retryable) for one in problems):
            return End.RATE_LIMIT
        timed_out = sum(problem.code == Code.TIMEOUT for problem in problems) == len(chosen)
        self._timed_out_rounds = self._timed_out_rounds + 1 if timed_out else 0
        if self._timed_out_rounds == 2:
            return End.TIME
        if self._left > 0:
            yield from Compute(partial(self._learn, found), LANE)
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
            sources = [one for one in self._sources if priority in (one.priority, Priority.REMOTE)]
            sources = sources[:room]
            if is_worth and sources:
                self._sources = [one for one in self._sources if one not in sources]
                return sources
        return []

    def _account(self, one: Source, outcome: Outcome[_Got], requests: int) -> _Got | None:
        """Count a load's requests and failure, and return what it gave if that is new."""
        self._tries -= 1
        if isinstance(outcome, Failure):
            problem: Problem = outcome.failure()
            self._left -= requests
            is_there = one.is_named_sitemap or problem.code == Code.TOO_LARGE
            self._lost_sitemaps += one.read is read_sitemap and is_there
            was_tried = topic_of(problem.message) != Topic.REQUESTS_SPENT
            if one.priority == Priority.LINKED and was_tried:
                self.refused += problem.code == Code.BLOCKED_BY_POLICY
                self.failed += problem.code != Code.BLOCKED_BY_POLICY
            return None
        self._left -= max(requests, 1)
        got = outcome.unwrap()
        if isinstance(got, Page):
            key = page_key(str(got.url))
            if key in self.pages:
                return None
            self.pages[key] = got
        return got

    def _learn(self, found: list[tuple[Source, _Got]]) -> None:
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


def _succeeding(sitemaps: Program[tuple[str, ...]]) -> Steps[tuple[str, ...]]:
    return Success((yield from sitemaps))


def within_budget(program: Steps[T], budget: int) -> Program[tuple[Outcome[T], int]]:
    """A program's outcome, and how many requests it made. Those past `budget` are refused.

    A browser's requests do not count, since it has limits of its own.
    """
    unspent = list(range(budget))  # Branches may run on threads, and `pop` is atomic.

    def ask(request: Get) -> Steps[Reply]:
        try:
            if request.purpose != "render":
                unspent.pop()
        except IndexError:
            return Failure(Problem(Code.BLOCKED_BY_POLICY, Message(Topic.REQUESTS_SPENT, _SPENT)))
        return (yield from request)

    try:
        outcome = yield from intercept(program, Get, ask)
    except Halt as halt:
        outcome = Failure(halt.failure)  # type: ignore[arg-type]
    return outcome, budget - len(unspent)


def load_file(url: str) -> Steps[Response]:
    """Load a file unconverted, through redirects. It is not cached, as it would evict pages."""
    for followed in range(MAX_REDIRECTS + 1):
        outcome = yield from LoadRaw(url)
        response = outcome.value_or(None)
        if response is None or response.reply.status == 200:
            break
        status, location = response.reply.status, response.reply.headers.get("location")
        if status not in REDIRECT_STATUSES or location is None:
            message = f"The site answered with HTTP status {status}."
            return Failure(Problem(Code.HTTP_STATUS, message, status=status))
        target = next_hop(response.url, quoted_location(location), followed)
        if isinstance(target, Failure):
            return Failure(target.failure())
        url = str(target.unwrap())
    return outcome
