"""Which provider the settings name."""

from typing import Protocol

from returns.result import Failure, Success

from webstages.policies import Code, Outcome, Problem, Secret
from webstages.stages.search.brave import Brave
from webstages.stages.search.provider import Provider
from webstages.stages.search.searxng import SearXNG
from webstages.stages.search.serper import Serper
from webstages.stages.search.tavily import Tavily

PROVIDERS = ("tavily", "serper", "brave", "searxng")
_INSTEAD = (
    'Use WebFetch with a known URL instead: its mode="site" searches a whole site from any page.'
)


class SearchOptions(Protocol):
    """The settings that the search stages read. `webstages.Settings` has them all."""

    @property
    def provider(self) -> str: ...
    @property
    def max_results(self) -> int: ...
    @property
    def tavily_api_key(self) -> Secret | None: ...
    @property
    def serper_api_key(self) -> Secret | None: ...
    @property
    def brave_api_key(self) -> Secret | None: ...
    @property
    def tavily_keyless(self) -> bool: ...
    @property
    def tavily_url(self) -> str: ...
    @property
    def serper_url(self) -> str: ...
    @property
    def brave_url(self) -> str: ...
    @property
    def searxng_url(self) -> str | None: ...


def choose_provider(settings: SearchOptions) -> Outcome[Provider]:
    name = settings.provider
    if name in ("auto", "tavily") and settings.tavily_api_key:
        return Success(Tavily(settings.tavily_url, settings.tavily_api_key))
    if name in ("auto", "serper") and settings.serper_api_key:
        return Success(Serper(settings.serper_url, settings.serper_api_key))
    if name in ("auto", "tavily") and settings.tavily_keyless:
        return Success(Tavily(settings.tavily_url, None))
    if name == "brave" and settings.brave_api_key:
        return Success(Brave(settings.brave_url, settings.brave_api_key))
    if name == "searxng" and settings.searxng_url:
        return Success(SearXNG(settings.searxng_url))
    if name in ("auto", "searxng"):
        message = f"Search is not configured: the operator must set {_needed(settings)}. {_INSTEAD}"
        return Failure(Problem(Code.SEARCH_NOT_CONFIGURED, message))
    message = (
        f"The provider {name} has no key: the operator must set {name}_api_key "
        f"({name.upper()}_API_KEY). {_INSTEAD}"
    )
    return Failure(Problem(Code.MISSING_KEY, message))


def _needed(settings: SearchOptions) -> str:
    if settings.provider == "searxng":
        return "searxng_url"
    if settings.brave_api_key or settings.searxng_url:
        name = "brave" if settings.brave_api_key else "searxng"
        return f"provider to {name}, since auto chooses only Tavily or Serper"
    return "TAVILY_API_KEY or SERPER_API_KEY"
