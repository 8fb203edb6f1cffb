"""Which provider the settings name."""

from attrs import field, frozen
from returns.result import Failure, Success

from webstages.policies import Code, Outcome, Problem, Secret
from webstages.stages import options
from webstages.stages.search.brave import Brave
from webstages.stages.search.provider import Provider
from webstages.stages.search.searxng import SearXNG
from webstages.stages.search.serper import Serper
from webstages.stages.search.tavily import Tavily

PROVIDERS = ("tavily", "serper", "brave", "searxng")
_INSTEAD = (
    'Use WebFetch with a known URL instead: its mode="site" searches a whole site from any page.'
)


@frozen(kw_only=True, slots=False, field_transformer=options.as_settings)
class SearchOptions:
    """The settings of the search pipeline."""

    provider: str = field(
        default="auto", converter=options.word, validator=options.one_of("auto", *PROVIDERS)
    )
    tavily_api_key: Secret | None = field(default=None, converter=options.key)
    serper_api_key: Secret | None = field(default=None, converter=options.key)
    brave_api_key: Secret | None = field(default=None, converter=options.key)
    tavily_url: str = field(default="https://api.tavily.com/search", converter=options.endpoint)
    serper_url: str = field(default="https://google.serper.dev/search", converter=options.endpoint)
    brave_url: str = field(
        default="https://api.search.brave.com/res/v1/web/search", converter=options.endpoint
    )
    searxng_url: str | None = field(default=None, converter=options.endpoint)
    tavily_keyless: bool = field(default=False, converter=options.switch)
    max_results: int = field(default=5, converter=options.whole, validator=options.between(1, 10))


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
