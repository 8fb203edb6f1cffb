"""Settings: immutable, checked when built, and read from code, the environment or a store."""

import os
import re
import warnings
from collections.abc import Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self

from attrs import Factory, field, fields, fields_dict, frozen

from webstages import policies
from webstages import setting_values as values
from webstages.policies import Secret
from webstages.policies.address import Network
from webstages.policies.hosts import parse_docs_hosts
from webstages.policies.limits import MAX_MARKDOWN_CHARS
from webstages.stages.convert.html.engines import CONVERTERS
from webstages.stages.fetch.load import convert_options
from webstages.stages.options import FetchOptions
from webstages.stages.search.choice import PROVIDERS, SearchOptions
from webstages.version import VERSION

_VENDOR_VARIABLES = ("TAVILY_API_KEY", "SERPER_API_KEY", "BRAVE_API_KEY")
_OTHER_VARIABLES = ["WEBSTAGES_MCP_TOKEN"]
_NEAR_MISS = 0.84
_SECRET_READERS = (values.key, values.proxy_url, values.redis_url)
_CHARS = values.between(1, MAX_MARKDOWN_CHARS)


def _with_readers(_: type, settings: list[Any]) -> list[Any]:
    """Each setting names its converter in its own line, where type checkers see what it takes.
    This adds what they share: None and blank text are the default, and errors name the setting."""
    return [
        setting
        if isinstance(setting.default, Factory)  # type: ignore[arg-type]
        else setting.evolve(
            converter=partial(_read, setting),
            validator=None,
            metadata={"secret": setting.converter in _SECRET_READERS},
        )
        for setting in settings
    ]


def _read(setting: Any, value: object) -> object:
    if value is None or value is setting.default or (isinstance(value, str) and not value.strip()):
        return setting.default
    try:
        value = setting.converter(value)
        if setting.validator:
            setting.validator(None, setting, value)
    except ValueError as accepted:
        raise ValueError(f"The setting {setting.name} must be {accepted}.") from None
    return value


@cache
def _default_docs_hosts() -> tuple[str, ...]:
    return tuple(Path(policies.__file__).with_name("docs-hosts.txt").read_text("utf-8").split())


def _docs_hosts(value: Iterable[str] | None) -> tuple[str, ...]:
    defaults = _default_docs_hosts()
    return defaults if value is defaults else parse_docs_hosts(value)


if TYPE_CHECKING:
    # pyright matches no field that has a converter to a protocol, so the protocols are named.
    class _StageOptions(FetchOptions, SearchOptions, Protocol): ...
else:
    _StageOptions = object


@frozen(kw_only=True, field_transformer=_with_readers)
class Settings(_StageOptions):
    """The manual's page on tools and settings says what each one means."""

    provider: str = field(
        default="auto", converter=values.word, validator=values.one_of("auto", *PROVIDERS)
    )
    tavily_api_key: Secret | None = field(default=None, converter=values.key)
    serper_api_key: Secret | None = field(default=None, converter=values.key)
    brave_api_key: Secret | None = field(default=None, converter=values.key)
    tavily_url: str = field(default="https://api.tavily.com/search", converter=values.endpoint)
    serper_url: str = field(default="https://google.serper.dev/search", converter=values.endpoint)
    brave_url: str = field(
        default="https://api.search.brave.com/res/v1/web/search", converter=values.endpoint
    )
    searxng_url: str | None = field(default=None, converter=values.endpoint)
    tavily_keyless: bool = field(default=False, converter=values.switch)
    max_results: int = field(default=5, converter=values.whole, validator=values.between(1, 10))

    docs_hosts: tuple[str, ...] = field(factory=_default_docs_hosts, converter=_docs_hosts)
    allow_networks: tuple[Network, ...] = field(default=(), converter=values.networks)
    allow_hosts: tuple[str, ...] = field(default=(), converter=values.hosts)
    block_hosts: tuple[str, ...] = field(default=(), converter=values.hosts)
    robots: bool = field(default=False, converter=values.switch)
    audit_log: bool = field(default=False, converter=values.switch)

    timeout: float = field(default=30.0, converter=values.seconds)
    user_agent: str = field(default=f"webstages/{VERSION}", converter=values.header_text)
    proxy: Secret | None = field(default=None, converter=values.proxy_url)
    cache_url: Secret | None = field(default=None, converter=values.redis_url)
    cache_namespace: str | None = field(default=None, converter=values.name)
    python_executable: str | None = field(default=None, converter=values.path)

    converter: str = field(
        default="fast", converter=values.word, validator=values.one_of(*CONVERTERS)
    )
    main_content: bool = field(default=True, converter=values.switch)
    keep_selector: str | None = field(default=None, converter=values.selector)
    drop_selector: str | None = field(default=None, converter=values.selector)
    link_urls: bool = field(default=True, converter=values.switch)
    site_requests: int = field(default=16, converter=values.whole, validator=values.between(1, 200))
    page_chars: int = field(default=MAX_MARKDOWN_CHARS, converter=values.whole, validator=_CHARS)
    excerpt_chars: int = field(default=8000, converter=values.whole, validator=_CHARS)

    browser: str = field(
        default="off", converter=values.word, validator=values.one_of("off", "auto", "always")
    )
    browser_path: str | None = field(default=None, converter=values.path)
    browser_sandbox: bool = field(default=True, converter=values.switch)

    allow_verbatim: bool = field(default=False, converter=values.switch)
    on_summary_failure: str = field(
        default="fail", converter=values.word, validator=values.one_of("fail", "excerpts")
    )
    llm_url: str | None = field(default=None, converter=values.endpoint)
    llm_api: str = field(
        default="openai", converter=values.word, validator=values.one_of("openai", "anthropic")
    )
    llm_model: str | None = field(default=None, converter=values.header_text)
    llm_api_key: Secret | None = field(default=None, converter=values.key)
    llm_timeout: float = field(default=60.0, converter=values.seconds)
    llm_input_chars: int = field(
        default=MAX_MARKDOWN_CHARS, converter=values.whole, validator=_CHARS
    )
    llm_max_tokens: int = field(
        default=4096, converter=values.whole, validator=values.between(1, 100_000)
    )

    def __attrs_post_init__(self) -> None:
        # Without this, a host that believes it has a model would get pages' raw text.
        if self.llm_model and not self.llm_url:
            raise ValueError(
                "The setting llm_model needs llm_url, such as https://api.openai.com/v1, "
                "https://api.anthropic.com/v1 or http://localhost:11434/v1."
            )

    @classmethod
    def from_env(cls, environ: Mapping[str, str] | None = None) -> Self:
        """From `WEBSTAGES_<NAME>` and the vendors' own key variables. An empty value is unset."""
        environ = os.environ if environ is None else environ
        variables = [(name.lower(), name) for name in _VENDOR_VARIABLES]
        variables += [(name, f"WEBSTAGES_{name.upper()}") for name in fields_dict(cls)]
        found: dict[str, Any] = {
            name: environ[variable]
            for name, variable in variables
            if environ.get(variable, "").strip()
        }
        known = [variable for _, variable in variables] + _OTHER_VARIABLES
        for variable in environ:
            if variable.upper().startswith("WEBSTAGES_") and variable not in known:
                _warn_of_unknown(variable, _nearest(variable.upper(), known, 0))
        if "docs_hosts" in found:
            found["docs_hosts"] = values.entries(found["docs_hosts"])
        return cls(**found)

    @classmethod
    def from_mapping(cls, stored: Mapping[str, Any]) -> Self:
        """From camelCase or snake_case keys. Others are passed over; a near miss warns."""
        names = {_letters(name): name for name in fields_dict(cls)}
        for key in stored:
            if _letters(key) not in names and (near := _nearest(_letters(key), names, _NEAR_MISS)):
                _warn_of_unknown(str(key), names[near])
        return cls(**{names[_letters(k)]: v for k, v in stored.items() if _letters(k) in names})

    def describe(self) -> dict[str, object]:
        """Every setting as a JSON value. A secret shows only as `set` or `not set`."""
        return {
            setting.name: _shown(getattr(self, setting.name), setting.metadata.get("secret", False))
            for setting in fields(type(self))
        }

    @property
    def secrets(self) -> list[Secret]:
        held = (getattr(self, name) for name in fields_dict(type(self)))
        return [value for value in held if isinstance(value, Secret)]

    @property
    def cache_scope(self) -> str:
        """The settings that change what a URL may reach, or what it converts to."""
        proxy = self.proxy and self.proxy.reveal().rpartition("@")[2]
        networks = sorted(map(str, self.allow_networks))
        reach = (self.cache_namespace, networks, proxy, self.user_agent, self.browser)
        return repr((VERSION, *reach, convert_options(self)))


def _nearest(name: str, known: Iterable[str], likeness: float) -> str:
    from difflib import get_close_matches

    return "".join(get_close_matches(name, list(known), 1, likeness))


def _warn_of_unknown(name: str, nearest: str) -> None:
    warnings.warn(f"{name!a} is no setting, and is ignored. Did you mean {nearest}?", stacklevel=3)


def _letters(name: object) -> str:
    return re.sub(r"[\s_-]", "", str(name)).lower()


def _shown(value: object, is_secret: bool) -> object:
    if is_secret:
        return "set" if value else "not set"
    return list(map(str, value)) if isinstance(value, tuple) else value
