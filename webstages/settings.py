"""Settings: immutable, checked when built, and read from code, the environment or a store."""

import os
import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Self

from attrs import Converter, field, fields, fields_dict, frozen

from webstages import policies
from webstages import setting_values as values
from webstages.policies import Secret
from webstages.policies.address import Network
from webstages.policies.hosts import parse_docs_hosts
from webstages.policies.limits import MAX_MARKDOWN_CHARS
from webstages.stages.convert import CONVERTERS
from webstages.stages.search.choice import PROVIDERS
from webstages.version import VERSION

_VENDOR_VARIABLES = ("TAVILY_API_KEY", "SERPER_API_KEY", "BRAVE_API_KEY")
_SECRET_READERS = (values.key, values.proxy_url, values.redis_url)
_CHARS = values.whole_number(1, MAX_MARKDOWN_CHARS)


def _setting(read: Callable[[object], object], default: object = None) -> Any:
    """None and blank text stand for the default."""

    def convert(value: object, setting: Any) -> object:
        if value is None or value is default or (isinstance(value, str) and not value.strip()):
            return default
        try:
            return read(value)
        except ValueError as accepted:
            raise ValueError(f"The setting {setting.name} must be {accepted}.") from None

    converter = Converter(convert, takes_field=True)
    return field(default=default, converter=converter, metadata={"secret": read in _SECRET_READERS})


@cache
def _default_docs_hosts() -> tuple[str, ...]:
    return tuple(Path(policies.__file__).with_name("docs-hosts.txt").read_text("utf-8").split())


def _docs_hosts(value: object) -> tuple[str, ...]:
    defaults = _default_docs_hosts()
    return defaults if value is defaults else parse_docs_hosts(value)


@frozen(kw_only=True)
class Settings:
    """The manual's page on tools and settings says what each one means."""

    provider: str = _setting(values.choice("auto", *PROVIDERS), "auto")
    tavily_api_key: Secret | None = _setting(values.key)
    serper_api_key: Secret | None = _setting(values.key)
    brave_api_key: Secret | None = _setting(values.key)
    tavily_url: str = _setting(values.endpoint, "https://api.tavily.com/search")
    serper_url: str = _setting(values.endpoint, "https://google.serper.dev/search")
    brave_url: str = _setting(values.endpoint, "https://api.search.brave.com/res/v1/web/search")
    searxng_url: str | None = _setting(values.endpoint)
    max_results: int = _setting(values.whole_number(1, 10), 5)

    docs_hosts: tuple[str, ...] = field(factory=_default_docs_hosts, converter=_docs_hosts)
    allow_networks: tuple[Network, ...] = _setting(values.networks, ())
    allow_hosts: tuple[str, ...] = _setting(values.hosts, ())
    block_hosts: tuple[str, ...] = _setting(values.hosts, ())
    robots: bool = _setting(values.switch, False)
    audit_log: bool = _setting(values.switch, False)

    timeout: float = _setting(values.seconds, 30.0)
    user_agent: str = _setting(values.header_text, f"webstages/{VERSION}")
    proxy: Secret | None = _setting(values.proxy_url)
    cache_url: Secret | None = _setting(values.redis_url)

    converter: str = _setting(values.choice(*CONVERTERS), "fast")
    main_content: bool = _setting(values.switch, True)
    page_chars: int = _setting(_CHARS, MAX_MARKDOWN_CHARS)
    excerpt_chars: int = _setting(_CHARS, 8000)

    allow_verbatim: bool = _setting(values.switch, False)
    on_summary_failure: str = _setting(values.choice("fail", "excerpts"), "fail")
    llm_url: str | None = _setting(values.endpoint)
    llm_api: str = _setting(values.choice("openai", "anthropic"), "openai")
    llm_model: str | None = _setting(values.header_text)
    llm_api_key: Secret | None = _setting(values.key)
    llm_timeout: float = _setting(values.seconds, 60.0)
    llm_input_chars: int = _setting(_CHARS, MAX_MARKDOWN_CHARS)
    llm_max_tokens: int = _setting(values.whole_number(1, 100_000), 4096)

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
        if "docs_hosts" in found:
            found["docs_hosts"] = values.entries(found["docs_hosts"])
        return cls(**found)

    @classmethod
    def from_mapping(cls, stored: Mapping[str, Any]) -> Self:
        """From camelCase or snake_case keys. Other keys are the host's own, and are passed over."""
        names = {_letters(name): name for name in fields_dict(cls)}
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
        return repr((VERSION, networks, proxy, self.user_agent, self.converter, self.main_content))


def _letters(name: object) -> str:
    return re.sub(r"[\s_-]", "", str(name)).lower()


def _shown(value: object, is_secret: bool) -> object:
    if is_secret:
        return "set" if value else "not set"
    return list(map(str, value)) if isinstance(value, tuple) else value
