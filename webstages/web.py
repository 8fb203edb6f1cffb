"""`Web` joins settings, pipelines and handlers."""

import functools
import logging
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Self, TypeVar

from attrs import evolve
from returns.result import Failure

from webstages.batch import afetch_all, fetch_all
from webstages.handlers.browser import browser_handlers
from webstages.handlers.cache.memory import Cache
from webstages.handlers.call.call import Call
from webstages.handlers.call.services import (
    Getter,
    HostHandler,
    HostOptions,
    Resolver,
    Sender,
    Services,
    Summarizer,
    model_of,
)
from webstages.handlers.call.waiting import Awaiting, Blocking
from webstages.handlers.clock import Clock, Deadline, SystemClock
from webstages.handlers.per_process import PerProcess
from webstages.known_urls import KnownUrls, fetch_known, search_known
from webstages.pipeline import Event, Tracer, arun, intercept, run
from webstages.pipeline.interception import with_reentry
from webstages.pipeline.trace import AroundStage
from webstages.pipelines import Edit, Search, fetch_pipeline_of, search_pipeline_of
from webstages.policies import Problem, Steps
from webstages.policies.problem import Returned, narrowed
from webstages.settings import Settings
from webstages.stages import Page, Provider
from webstages.stages.effects import Load
from webstages.stages.fetch.answer import advising_only, with_picture_advice
from webstages.stages.fetch.cache import forgetting
from webstages.stages.fetch.rules import Fetch
from webstages.stages.fetch.truncate import modes_of
from webstages.stages.fetch.variants import load_page, variant
from webstages.stages.search.read import noting_unread
from webstages.stages.search.values import Results, SearchRequest
from webstages.stages.values import Answer, FetchRequest, Mode, check_request
from webstages.tools import Calls, Tool, fetch_tool, search_tool

T = TypeVar("T")
_log = logging.getLogger("webstages.trace")


class Web:
    """Fetches and searches. Threads, tasks and forked processes may share one.

    `fetch_pipeline` and `search_pipeline` take a function that edits the default. `resolve`, `get`,
    `send`, `cache` and `clock` replace the built-in handlers, and `handlers` adds ones for effects
    of your own.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        summarize: Summarizer | None = None,
        fetch_pipeline: Edit[Fetch] | Fetch | None = None,
        search_pipeline: Edit[Search] | Search | None = None,
        search_provider: Provider | None = None,
        on_event: Callable[[Event], object] | None = None,
        around_stage: AroundStage | None = None,
        resolve: Resolver | None = None,
        get: Getter | None = None,
        send: Sender | None = None,
        cache: Cache | None = None,
        clock: Clock | None = None,
        handlers: Mapping[type, Callable[..., Any]] | None = None,
    ) -> None:
        is_set = settings is not None
        settings = Settings.from_env() if settings is None else settings
        self._fetch = fetch_pipeline_of(settings, fetch_pipeline, is_set)
        self._modes = modes_of(self._fetch)
        self._variant = functools.cache(partial(variant, self._fetch, settings))
        self._search = search_pipeline_of(settings, search_pipeline, search_provider, is_set)
        self._has_own_search = search_provider is not None or search_pipeline is not None
        self._on_event = on_event
        self._around_stage = around_stage
        custom = {**browser_handlers(settings), **(handlers or {})}
        self._given = HostOptions(
            settings=settings,
            model=model_of(settings, summarize),
            resolve=resolve,
            get=get,
            send=send,
            cache=cache,
            clock=clock or SystemClock(),
            custom={kind: HostHandler(handle) for kind, handle in custom.items()},
            has_own_stages=fetch_pipeline is not None,
        )
        self._services = PerProcess(partial(Services, self._given))
        self._services.get()  # A bad cache_url is refused now, and not at the first fetch.

    @property
    def settings(self) -> Settings:
        return self._given.settings

    def fetch(
        self,
        url: str,
        prompt: str,
        mode: str = "auto",
        offset: int = 0,
        *,
        fresh: bool = False,
        max_chars: int | None = None,
        whole_page: bool = False,
    ) -> Returned[Answer]:
        """Read a public page. `fresh` passes by the cache, and `whole_page` keeps menus.

        Passages are found by matching words, so follow a question with a few likely terms.
        """
        return self._run(self._fetching(url, prompt, mode, offset, max_chars, whole_page), fresh)

    async def afetch(
        self,
        url: str,
        prompt: str,
        mode: str = "auto",
        offset: int = 0,
        *,
        fresh: bool = False,
        max_chars: int | None = None,
        whole_page: bool = False,
    ) -> Returned[Answer]:
        """As `fetch`."""
        steps = self._fetching(url, prompt, mode, offset, max_chars, whole_page)
        return await self._arun(steps, fresh)

    def load(self, url: str, *, fresh: bool = False, whole_page: bool = False) -> Returned[Page]:
        """A whole page for a program, under every rule of the pipeline, uncut and with no model."""
        return self._run(self._loading(url, whole_page), fresh)

    async def aload(
        self, url: str, *, fresh: bool = False, whole_page: bool = False
    ) -> Returned[Page]:
        """As `load`."""
        return await self._arun(self._loading(url, whole_page), fresh)

    def fetch_many(
        self,
        urls: Iterable[str],
        prompt: str,
        mode: str = "auto",
        *,
        concurrency: int = 8,
        per_host: int = 2,
        fresh: bool = False,
        max_chars: int | None = None,
        whole_page: bool = False,
    ) -> list[Returned[Answer]]:
        """One outcome for each URL, in order."""
        batch = Deadline(float("inf"), self._given.clock)

        def fetch(url: str) -> Returned[Answer]:
            steps = self._fetching(url, prompt, mode, 0, max_chars, whole_page)
            return self._run(steps, fresh, batch)

        try:
            return fetch_all(fetch, urls, concurrency, per_host)
        finally:  # After an interrupt, this stops the fetches under way.
            batch.cancel()

    async def afetch_many(
        self,
        urls: Iterable[str],
        prompt: str,
        mode: str = "auto",
        *,
        concurrency: int = 8,
        per_host: int = 2,
        fresh: bool = False,
        max_chars: int | None = None,
        whole_page: bool = False,
    ) -> list[Returned[Answer]]:
        """As `fetch_many`."""
        fetch = partial(
            self.afetch,
            prompt=prompt,
            mode=mode,
            fresh=fresh,
            max_chars=max_chars,
            whole_page=whole_page,
        )
        return await afetch_all(fetch, urls, concurrency, per_host)

    def search(
        self,
        query: str,
        allowed_domains: Sequence[str] = (),
        blocked_domains: Sequence[str] = (),
        *,
        recency: str | None = None,
        read: int = 0,
    ) -> Returned[Results]:
        """Search the web. `recency` is `day`, `week`, `month`, `year` or `any`.

        `read`, up to 5, also loads that many hits, for their best passages or a model's answer.
        """
        return self._run(self._searching(query, allowed_domains, blocked_domains, recency, read))

    async def asearch(
        self,
        query: str,
        allowed_domains: Sequence[str] = (),
        blocked_domains: Sequence[str] = (),
        *,
        recency: str | None = None,
        read: int = 0,
    ) -> Returned[Results]:
        """As `search`."""
        steps = self._searching(query, allowed_domains, blocked_domains, recency, read)
        return await self._arun(steps)

    def tools(self, *, known_urls: KnownUrls | None = None) -> tuple[Tool, Tool]:
        """WebFetch and WebSearch, for any framework.

        With `known_urls`, WebFetch takes only the URLs in it, and both tools add those they find.
        """
        settings, modes = self.settings, self._modes
        fetches: Calls = self.fetch, self.afetch
        searches: Calls = self.search, self.asearch
        if known_urls is not None:
            fetches = self._calls(partial(self._fetching, known=known_urls))
            searches = self._calls(partial(self._searching, known=known_urls))
        has_model = self._given.model is not None
        fetch = fetch_tool(fetches, settings, has_model, modes)
        if Mode.IMAGE in modes:
            rest = {name: mode for name, mode in modes.items() if name != Mode.IMAGE}
            fetches = self._calls(partial(self._fetching, known=known_urls, modes=rest))
            fetch = evolve(fetch, text_only=fetch_tool(fetches, settings, has_model, rest))
        return fetch, search_tool(searches, settings, self._has_own_search, modes)

    def close(self) -> None:
        """Drop the connections, the cache and the kept loop, once the calls under way end."""
        if services := self._services.take():
            services.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def _run(
        self, steps: Steps[T], fresh: bool = False, within: Deadline | None = None
    ) -> Returned[T]:
        services, tracer = self._services.get(), self._tracer()
        steps = self._renewing(steps) if fresh else steps
        with Call(services, Blocking(services.loop), tracer, fresh=fresh, within=within) as call:
            return narrowed(run(steps, call.handlers(), tracer))

    async def _arun(self, steps: Steps[T], fresh: bool = False) -> Returned[T]:
        tracer = self._tracer()
        steps = self._renewing(steps) if fresh else steps
        with Call(self._services.get(), Awaiting(), tracer, fresh=fresh) as call:
            return narrowed(await arun(steps, call.handlers(), tracer))

    def _calls(self, start: Callable[..., Steps[Any]]) -> Calls:
        """A sync and an async call that run the steps which `start` makes of their arguments."""
        return (
            lambda fresh=False, **given: self._run(start(**given), fresh),
            lambda fresh=False, **given: self._arun(start(**given), fresh),
        )

    def _fetching(
        self,
        url: str,
        prompt: str,
        mode: str = "auto",
        offset: int = 0,
        max_chars: int | None = None,
        whole_page: bool = False,
        known: KnownUrls | None = None,
        modes: Collection[str] = (),
    ) -> Steps[Answer]:
        asked = FetchRequest(url, prompt, mode, offset, self._given.model is not None, max_chars)
        checked = check_request(asked, modes := modes or self._modes)
        if isinstance(checked, Failure):
            return Failure(checked.failure())
        request = checked.unwrap()
        fetch = self._variant(
            bool(whole_page),
            is_walk=request.mode == Mode.SITE,
            is_image=request.mode == Mode.IMAGE,
            is_observed=known is not None,
        )
        steps = fetch(request) if known is None else fetch_known(known, fetch, request)
        return with_picture_advice(self.settings, modes, request, (yield from steps))

    def _loading(self, url: str, whole_page: bool = False) -> Steps[Page]:
        return load_page(self._variant(bool(whole_page), is_observed=True, reads=False), url)

    def _searching(
        self, *given: Any, known: KnownUrls | None = None, **named: Any
    ) -> Steps[Results]:
        request = evolve(SearchRequest(*given, **named), has_model=self._given.model is not None)
        steps = self._search(request)
        steps = steps if known is None else search_known(known, steps)
        if request.read:  # As in `load`, the rules that stand outside `redirects` hold too.
            steps = intercept(steps, Load, lambda load: self._loading(load.url))
        outcome = yield from with_reentry(steps, self._fetch)
        if isinstance(outcome, Failure) and isinstance(problem := outcome.failure(), Problem):
            return Failure(evolve(problem, message=advising_only(self._modes, problem.message)))
        return outcome.map(partial(noting_unread, self._search)) if request.read else outcome

    def _renewing(self, steps: Steps[T]) -> Steps[T]:
        """The steps, with each URL's older copies dropped, whichever kind of call stored them."""
        kinds = [{}, {"is_walk": True}, *[{"is_image": True}] * (Mode.IMAGE in self._modes)]
        return forgetting(
            steps, [self._variant(whole, **kind) for whole in (False, True) for kind in kinds]
        )

    def _tracer(self) -> Tracer | None:
        if self._on_event is None and self._around_stage is None:
            return None
        return Tracer(
            self._on_event,
            self._given.clock.now,
            around_stage=self._around_stage,
            call_id=os.urandom(8).hex(),
            on_error=_callback_raised,
        )


def _callback_raised(error: Exception) -> None:
    _log.warning("on_event or around_stage raised %s. The call goes on.", type(error).__name__)
