"""`Web` joins settings, pipelines and handlers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Self

from returns.result import Failure

from webstages import stages
from webstages.batch import afetch_all, fetch_all
from webstages.handlers.call import Call
from webstages.handlers.clock import Clock
from webstages.handlers.host_model import Summarizer
from webstages.handlers.memory_cache import Cache
from webstages.handlers.services import Getter, Resolver, Sender, Services
from webstages.pipeline import Event, Pipeline, Tracer, arun, run
from webstages.policies import Outcome, Steps
from webstages.settings import Settings
from webstages.stages.fetch.values import Answer, FetchRequest, fetch_request
from webstages.stages.search.values import Results, SearchRequest
from webstages.tools import Tool, fetch_tool, search_tool


class Web:
    """Safe to share between threads and tasks. Closing it drops its connections and its cache.

    `resolve`, `get`, `send`, `cache` and `clock` replace the built-in handlers, and `handlers`
    adds ones for effects of your own.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        summarize: Summarizer | None = None,
        fetch_pipeline: Pipeline[FetchRequest, Answer] | None = None,
        search_pipeline: Pipeline[SearchRequest, Results] | None = None,
        on_event: Callable[[Event], object] | None = None,
        resolve: Resolver | None = None,
        get: Getter | None = None,
        send: Sender | None = None,
        cache: Cache | None = None,
        clock: Clock | None = None,
        handlers: Mapping[type, Callable[[Any], Any]] | None = None,
    ) -> None:
        settings = Settings.from_env() if settings is None else settings
        self._fetch: Pipeline[FetchRequest, Answer] = Pipeline(
            fetch_pipeline or stages.fetch_pipeline(settings), takes=FetchRequest, gives=Answer
        )
        self._search: Pipeline[SearchRequest, Results] = Pipeline(
            search_pipeline or stages.search_pipeline(settings), takes=SearchRequest, gives=Results
        )
        self._on_event = on_event
        self._services = Services(
            settings,
            summarize=summarize,
            resolve=resolve,
            get=get,
            send=send,
            cache=cache,
            clock=clock,
            custom=handlers or {},
        )

    @property
    def settings(self) -> Settings:
        return self._services.settings

    def fetch(
        self, url: str, prompt: str, mode: str = "auto", offset: int = 0, *, fresh: bool = False
    ) -> Outcome[Answer]:
        """Read a public page. `fresh` passes by the cache, and renews it."""
        with Call(self._services, fresh) as call:
            return run(self._fetching(url, prompt, mode, offset), call.handlers(), self._tracer())

    async def afetch(
        self, url: str, prompt: str, mode: str = "auto", offset: int = 0, *, fresh: bool = False
    ) -> Outcome[Answer]:
        with Call(self._services, fresh) as call:
            steps = self._fetching(url, prompt, mode, offset)
            return await arun(steps, call.async_handlers(), self._tracer())

    def fetch_many(
        self,
        urls: Iterable[str],
        prompt: str,
        mode: str = "auto",
        *,
        concurrency: int = 8,
        per_host: int = 2,
        fresh: bool = False,
    ) -> list[Outcome[Answer]]:
        """One outcome for each URL, in order."""
        fetch = partial(self.fetch, prompt=prompt, mode=mode, fresh=fresh)
        return fetch_all(fetch, _listed(urls), concurrency, per_host)

    async def afetch_many(
        self,
        urls: Iterable[str],
        prompt: str,
        mode: str = "auto",
        *,
        concurrency: int = 8,
        per_host: int = 2,
        fresh: bool = False,
    ) -> list[Outcome[Answer]]:
        fetch = partial(self.afetch, prompt=prompt, mode=mode, fresh=fresh)
        return await afetch_all(fetch, _listed(urls), concurrency, per_host)

    def search(
        self, query: str, allowed_domains: Sequence[str] = (), blocked_domains: Sequence[str] = ()
    ) -> Outcome[Results]:
        steps = self._search(SearchRequest(query, allowed_domains, blocked_domains))
        with Call(self._services) as call:
            return run(steps, call.handlers(), self._tracer())

    async def asearch(
        self, query: str, allowed_domains: Sequence[str] = (), blocked_domains: Sequence[str] = ()
    ) -> Outcome[Results]:
        steps = self._search(SearchRequest(query, allowed_domains, blocked_domains))
        with Call(self._services) as call:
            return await arun(steps, call.async_handlers(), self._tracer())

    def tools(self) -> tuple[Tool, Tool]:
        """WebFetch and WebSearch, for any framework."""
        has_model = self._services.model is not None
        return (
            fetch_tool(self.fetch, self.afetch, self.settings, has_model),
            search_tool(self.search, self.asearch, self.settings),
        )

    def close(self) -> None:
        self._services.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def _fetching(self, url: str, prompt: str, mode: str, offset: int) -> Steps[Answer]:
        request = fetch_request(url, prompt, mode, offset, self._services.model is not None)
        if isinstance(request, Failure):
            return Failure(request.failure())
        return (yield from self._fetch(request.unwrap()))

    def _tracer(self) -> Tracer | None:
        return Tracer(self._on_event, self._services.clock.now) if self._on_event else None


def _listed(urls: Iterable[str]) -> list[str]:
    return [urls] if isinstance(urls, str) else list(urls)
