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
from webstages.stages.convert.decoding import decode_text
from webstages.stages.effects import Load, Response
from webstages.stages.page import Page
from webstages.stages.site.discovery import Map, Odds, possible_maps
from webstages.stages.site.frontier import Leads
from webstages.stages.site.mentions import page_mentions
from webstages.stages.site.question import Question
from webstages.stages.site.request_budget import SPENT, Paid, load_file, within_allowance
from webstages.stages.site.scope import Scope, page_key
from webstages.stages.site.sitemaps import read_sitemap, unpacked
from webstages.stages.values import Loaded

LANE = "site.walk"
AT_ONCE = 4
_WIDTH = 3
_ROUND_SHARE = 0.6  # Of the time left, so that a page that hangs does not end the walk.
_TRIES_A_REQUEST = 8  # A page that a rule refuses costs no request.
_LISTED_SITEMAPS = 3


class End(Enum):
    """Why a walk ended."""

    NO_LEADS = auto()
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
        self._maps: list[Map] = []
        self._has_map = False
        self._silent_rounds = 0

    def run(self, sitemaps: Program[tuple[str, ...]]) -> Program[None]:
        """`sitemaps` gives those that robots.txt names."""
        try:
            named, requests = yield from within_allowance(_succeeding(sitemaps), max(self._left, 0))
            self._left -= requests
            yield from _apart(partial(self._begin, named.value_or(())))
            while (end := (yield from self._round())) is None:
                pass
            self.end = end
        except Halt:
            self.end = End.TIME

    def _begin(self, sitemaps: tuple[str, ...]) -> None:
        page = self._start.page
        self._question = Question(self._start.request.prompt)
        self._scope = Scope(page.url, self._question)
        self._leads = Leads(self._question, self._scope)
        self._maps = possible_maps(page, self._scope, sitemaps)
        self._leads.close(str(page.url))
        self._leads.add_prose(page.document.markdown)
        self._leads.add(page_mentions(page, self._scope))
        self.unread = self._leads.unread

    def _round(self) -> Program[End | None]:
        if self._left <= 0 or self._tries <= 0:
            return End.REQUESTS
        chosen: list[Map] = yield from _apart(self._choose)
        if not chosen:
            return End.NO_LEADS
        # Each load has its own share, so that none can take what another was about to.
        share, spare = divmod(self._left, len(chosen))
        loads = [
            within_allowance(_load(one), share + (at < spare)) for at, one in enumerate(chosen)
        ]
        replies: list[Paid[Any]] = yield from Gather(loads, limit=AT_ONCE, time_share=_ROUND_SHARE)
        found = [
            (one, got)
            for one, paid in zip(chosen, replies, strict=True)
            if (got := self._account(one, paid)) is not None
        ]
        problems = [paid.outcome.failure() for paid in replies if isinstance(paid.outcome, Failure)]
        if any(problem.status == 429 for problem in problems):
            return End.RATE_LIMIT
        is_silent = sum(problem.code == Code.TIMEOUT for problem in problems) == len(chosen)
        self._silent_rounds = self._silent_rounds + 1 if is_silent else 0
        if self._silent_rounds == 2:
            return End.TIME
        if self._left > 0:
            yield from _apart(partial(self._learn, found))
        else:  # No request is left for what these pages name.
            self.unread = self._leads.unread
        return None

    def _choose(self) -> list[Map]:
        room = min(self._left, AT_ONCE)
        if maps := self._next_maps(room):
            return maps
        return [Map(url, Odds.LINKED) for url in self._leads.take(min(room, _WIDTH))]

    def _next_maps(self, room: int) -> list[Map]:
        leads = self._leads
        worth = {
            Odds.SEARCH_INDEX: True,
            Odds.LISTED: True,
            Odds.LIKELY: not leads.has_index,
            Odds.USUAL: not (self._has_map or leads.has_contents),
            Odds.REMOTE: not leads.unread,
        }
        # A map is of use only if a request is left for a page that it names.
        room = min(room, self._left // 2)
        for odds, is_worth in worth.items():
            maps = [one for one in self._maps if one.odds == odds or (odds == Odds.REMOTE)][:room]
            if is_worth and maps:
                self._maps = [one for one in self._maps if one not in maps]
                return maps
        return []

    def _account(self, one: Map, paid: Paid[Page | Response]) -> Page | Response | None:
        self._tries -= 1
        if isinstance(paid.outcome, Failure):
            problem: Problem = paid.outcome.failure()
            self._left -= paid.requests
            if one.odds == Odds.LINKED and problem.message != SPENT.message:
                self.refused += problem.code == Code.BLOCKED_BY_POLICY
                self.failed += problem.code != Code.BLOCKED_BY_POLICY
            return None
        self._left -= max(paid.requests, 1)
        got = paid.outcome.unwrap()
        if isinstance(got, Page):
            key = page_key(str(got.url))
            if key in self.pages:
                return None
            self.pages[key] = got
        return got

    def _learn(self, found: list[tuple[Map, Page | Response]]) -> None:
        leads = self._leads
        for one, got in found:
            known = leads.unread
            if isinstance(got, Page):
                leads.close(str(got.url))
                leads.add_prose(got.document.markdown)
                leads.add(page_mentions(got, self._scope), one.url)
            elif one.read:
                text = decode_text(unpacked(got.reply.body), "utf-8")
                listing = one.read(
                    text, str(got.url), self._start.page, self._question, self._scope
                )
                leads.add_scores(listing.scores)
                leads.add(listing.mentions)
                if one.odds != Odds.LISTED:
                    listed = listing.maps[:_LISTED_SITEMAPS]
                    self._maps += [Map(url, Odds.LISTED, read_sitemap) for url in listed]
            self._has_map |= one.odds != Odds.LINKED and leads.unread > known
        self.unread = leads.unread


def _load(one: Map) -> Steps[Any]:
    return (yield from load_file(one.url) if one.read else Load(one.url))


def _apart(work: Callable[[], Any]) -> Compute:
    return Compute(work, LANE)


def _succeeding(sitemaps: Program[tuple[str, ...]]) -> Steps[tuple[str, ...]]:
    return Success((yield from sitemaps))
