"""How a setting is declared, and the readers for its value as people type and store it.

A setting is one field of an option class that stands beside the stages that read it, such as
`ConvertOptions`, and `webstages.Settings` inherits them all. The field gives the default, the
reader as its `converter`, and `metadata=IN_CACHE_KEY` if it changes what a URL loads as. The
environment variable, the stored name, the error message and the cache key follow from that.

A reader returns the clean value, or raises `ValueError` with what it accepts. None repeats the
value, which may be a secret that was put in the wrong place.
"""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from ipaddress import ip_network
from typing import Any, Protocol, TypeVar, cast
from urllib.parse import urlsplit

from attrs import Factory, fields_dict, frozen

from webstages.policies import Secret
from webstages.policies.address import Network
from webstages.policies.domains import parse_domains
from webstages.policies.url import browser_href

T = TypeVar("T")
Check = Callable[[Any, Any, Any], None]
IN_CACHE_KEY = {"cache_key": str}
"""A setting's metadata. The function gives the text that stands for its value in the key."""
_MAX_SECONDS = 86_400
_SWITCHES = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


def as_settings(_: type, settings: list[Any]) -> list[Any]:
    """An option class's `field_transformer`: None and blank text are the default, and an error
    names its setting. Each field names its own reader, so that type checkers see what it takes."""
    return [
        setting
        if setting.inherited or isinstance(setting.default, Factory)  # type: ignore[arg-type]
        else setting.evolve(
            converter=partial(_read, setting),
            validator=None,
            metadata={
                **setting.metadata,
                "secret": setting.converter in (key, proxy_url, cache_url),
            },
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


class OwnOptions(Protocol):
    """A program's own object in place of `Settings`, with the settings as its attributes."""


def with_defaults(given: T | OwnOptions, kind: type[T]) -> T:
    """The options, with defaults for the settings that a program's own object lacks.

    So a new setting does not break an object that was written before it.
    """
    if isinstance(given, kind):
        return given
    if not any(hasattr(given, setting) for setting in fields_dict(cast(Any, kind))):
        raise TypeError(f"Expected Settings, not {type(given).__name__}.")
    return cast(T, _WithDefaults(given, kind()))


@frozen(repr=False, eq=False)
class _WithDefaults:
    _own: object
    _defaults: Any

    def __getattr__(self, name: str) -> object:
        is_missing = name in fields_dict(type(self._defaults)) and not hasattr(self._own, name)
        return getattr(self._defaults if is_missing else self._own, name)


def word(value: str | None) -> str:
    return value.strip().lower() if isinstance(value, str) else ""


def one_of(*options: str) -> Check:
    def check(_: object, __: object, value: str) -> None:
        if value not in options:
            raise ValueError(f"one of: {', '.join(options)}")

    return check


def whole(value: int | str | None) -> int:
    """-1, which no setting allows, for anything but a whole number."""
    number = _number(value)
    return int(number) if number is not None and number.is_integer() else -1


def between(low: int, high: int) -> Check:
    def check(_: object, __: object, value: int) -> None:
        if not low <= value <= high:
            raise ValueError(f"a whole number from {low} to {high}")

    return check


def seconds(value: float | str | None) -> float:
    number = _number(value)
    if number is not None and 0 < number <= _MAX_SECONDS:
        return number
    raise ValueError(f"a number of seconds, above 0 and at most {_MAX_SECONDS}")


def _number(value: object) -> float | None:
    with suppress(ValueError, OverflowError):
        if isinstance(value, str | int | float) and not isinstance(value, bool):
            return float(value)
    return None


def switch(value: bool | str | None) -> bool:
    if (word := str(value).strip().lower()) in _SWITCHES:
        return _SWITCHES[word]
    raise ValueError("true or false")


def header_text(value: str | None) -> str:
    if isinstance(value, str) and re.fullmatch(r"[ -~]+", value.strip()):
        return value.strip()
    raise ValueError("one line of printable ASCII text")


def name(value: str | int | None) -> str:
    if isinstance(value, str | int) and str(value).strip().isprintable():
        return str(value).strip()
    raise ValueError("one line of text")


def key(value: str | Secret | None) -> Secret:
    return Secret(header_text(_revealed(value)))


def endpoint(value: str | None) -> str:
    href = _web_url(value, ("http", "https"))
    if href is None or "@" in urlsplit(href).netloc:
        raise ValueError("an http:// or https:// URL without a user name or password")
    return href.partition("#")[0]


def proxy_url(value: str | Secret | None) -> Secret:
    href = _web_url(_revealed(value), ("http",))
    if href is None:
        raise ValueError("an HTTP proxy's URL, like http://proxy.example:3128")
    return Secret(href)


def cache_url(value: str | Secret | None) -> Secret:
    url = _revealed(value)
    scheme, _, rest = url.strip().partition("://") if isinstance(url, str) else ("", "", "")
    is_socket = scheme.lower() == "unix" and rest
    is_file = scheme.lower() == "sqlite" and re.fullmatch(r"/(?!:memory:)[^\0]*[^\0/\\]", rest)
    if (
        is_socket
        or is_file
        or (scheme.lower() in ("redis", "rediss") and browser_href(f"redis://{rest}"))
    ):
        return Secret(f"{scheme.lower()}://{rest}")
    raise ValueError(
        "a redis://, rediss:// or unix:// URL, or sqlite:/// and a file's path, "
        "like sqlite:///cache.db or sqlite:////var/cache/pages.db"
    )


def _web_url(value: object, schemes: tuple[str, ...]) -> str | None:
    href = browser_href(value.strip()) if isinstance(value, str) else None
    return href if href and href.partition(":")[0] in schemes else None


def _revealed(value: str | Secret | None) -> str | None:
    return value.reveal() if isinstance(value, Secret) else value


def networks(value: Collection[str | Network] | None) -> tuple[Network, ...]:
    with suppress(ValueError):
        return tuple(ip_network(str(entry).strip()) for entry in entries(value))
    raise ValueError("a list of CIDR blocks with no host bits set, like 10.0.0.0/8")


def hosts(value: Collection[str] | None) -> tuple[str, ...]:
    parsed = parse_domains(entries(value)).value_or(None)
    if parsed is None:
        raise ValueError("a list of host names, with no scheme, path, port or wildcard")
    return parsed


def entries(value: object) -> list[object]:
    """A list, or text with commas between the entries."""
    if isinstance(value, str):
        return [entry for entry in value.split(",") if entry.strip()]
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]
