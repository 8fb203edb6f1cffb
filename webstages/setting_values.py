"""Readers for settings as people type and store them.

Each returns the clean value, or raises `ValueError` with what it accepts. None repeats the value,
which may be a secret that was put in the wrong place.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_network
from urllib.parse import urlsplit

from webstages.policies import Secret
from webstages.policies.address import Network
from webstages.policies.domains import parse_domains
from webstages.policies.url import browser_href

_MAX_SECONDS = 86_400
_SWITCHES = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


def choice(*options: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        if isinstance(value, str) and value.strip().lower() in options:
            return value.strip().lower()
        raise ValueError(f"one of: {', '.join(options)}")

    return read


def whole_number(low: int, high: int) -> Callable[[object], int]:
    def read(value: object) -> int:
        number = _number(value)
        if number is not None and low <= number <= high and number.is_integer():
            return int(number)
        raise ValueError(f"a whole number from {low} to {high}")

    return read


def seconds(value: object) -> float:
    number = _number(value)
    if number is not None and 0 < number <= _MAX_SECONDS:
        return number
    raise ValueError(f"a number of seconds, above 0 and at most {_MAX_SECONDS}")


def _number(value: object) -> float | None:
    with suppress(ValueError, OverflowError):
        if isinstance(value, str | int | float) and not isinstance(value, bool):
            return float(value)
    return None


def switch(value: object) -> bool:
    if (word := str(value).strip().lower()) in _SWITCHES:
        return _SWITCHES[word]
    raise ValueError("true or false")


def header_text(value: object) -> str:
    if isinstance(value, str) and re.fullmatch(r"[ -~]+", value.strip()):
        return value.strip()
    raise ValueError("one line of printable ASCII text")


def key(value: object) -> Secret:
    return Secret(header_text(_revealed(value)))


def endpoint(value: object) -> str:
    href = _web_url(value, ("http", "https"))
    if href is None or "@" in urlsplit(href).netloc:
        raise ValueError("an http:// or https:// URL without a user name or password")
    return href.partition("#")[0]


def proxy_url(value: object) -> Secret:
    href = _web_url(_revealed(value), ("http",))
    if href is None:
        raise ValueError("an HTTP proxy's URL, like http://proxy.example:3128")
    return Secret(href)


def redis_url(value: object) -> Secret:
    url = _revealed(value)
    scheme, _, rest = url.strip().partition("://") if isinstance(url, str) else ("", "", "")
    is_socket = scheme.lower() == "unix" and rest
    if is_socket or (scheme.lower() in ("redis", "rediss") and browser_href(f"redis://{rest}")):
        return Secret(f"{scheme.lower()}://{rest}")
    raise ValueError("a redis://, rediss:// or unix:// URL")


def _web_url(value: object, schemes: tuple[str, ...]) -> str | None:
    href = browser_href(value.strip()) if isinstance(value, str) else None
    return href if href and href.partition(":")[0] in schemes else None


def _revealed(value: object) -> object:
    return value.reveal() if isinstance(value, Secret) else value


def networks(value: object) -> tuple[Network, ...]:
    with suppress(ValueError):
        return tuple(ip_network(str(entry).strip()) for entry in entries(value))
    raise ValueError("a list of CIDR blocks with no host bits set, like 10.0.0.0/8")


def hosts(value: object) -> tuple[str, ...]:
    parsed = parse_domains(entries(value)).value_or(None)
    if parsed is None:
        raise ValueError("a list of host names, with no scheme, path, port or wildcard")
    return parsed


def entries(value: object) -> list[object]:
    """A list, or text with commas between the entries."""
    if isinstance(value, str):
        return [entry for entry in value.split(",") if entry.strip()]
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]
