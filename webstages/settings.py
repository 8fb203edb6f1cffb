"""Settings: immutable, checked when built, and read from code, the environment or a store."""

import os
import re
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Self

from attrs import field, fields, fields_dict, frozen

from webstages.policies import Secret
from webstages.stages import options
from webstages.stages.fetch.default import FetchOptions
from webstages.stages.page import opens_old_pickles
from webstages.stages.search.default import SearchOptions

_VENDOR_VARIABLES = ("TAVILY_API_KEY", "SERPER_API_KEY", "BRAVE_API_KEY")
_OTHER_VARIABLES = ["WEBSTAGES_MCP_TOKEN"]
_NEAR_MISS = 0.84


def _path(value: str | os.PathLike[str] | None) -> str:
    if isinstance(value, str | os.PathLike) and "\0" not in os.fspath(value):
        return os.path.expanduser(os.fspath(value).strip())
    raise ValueError("the path of a program")


@opens_old_pickles
@frozen(kw_only=True, field_transformer=options.as_settings)
class Settings(FetchOptions, SearchOptions):
    """The manual's page on tools and settings says what each one means."""

    # Only handlers read these. The rest are declared beside the stages that read them.
    timeout: float = field(default=30.0, converter=options.seconds)
    cache_url: Secret | None = field(default=None, converter=options.cache_url)
    python_executable: str | None = field(default=None, converter=_path)
    browser_path: str | None = field(default=None, converter=_path)
    browser_sandbox: bool = field(default=True, converter=options.switch)
    llm_url: str | None = field(default=None, converter=options.endpoint)
    llm_api: str = field(
        default="openai", converter=options.word, validator=options.one_of("openai", "anthropic")
    )
    llm_model: str | None = field(default=None, converter=options.header_text)
    llm_api_key: Secret | None = field(default=None, converter=options.key)
    llm_timeout: float = field(default=60.0, converter=options.seconds)
    llm_max_tokens: int = field(
        default=4096, converter=options.whole, validator=options.between(1, 100_000)
    )

    def __attrs_post_init__(self) -> None:
        if self.proxy_by_name and not self.proxy:
            raise ValueError("The setting proxy_by_name needs proxy, which is then the guard.")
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
            found["docs_hosts"] = options.entries(found["docs_hosts"])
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


# Every setting is an attribute of the class, as the slots of its own fields are.
for _setting in fields(Settings):
    if not hasattr(Settings, _setting.name):
        setattr(Settings, _setting.name, _setting)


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
