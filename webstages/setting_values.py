"""Readers for settings as people type and store them.

Each returns the clean value, or raises `ValueError` with what it accepts. None repeats the value,
which may be a secret that was put in the wrong place.
"""

import os
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from ipaddress import ip_network
from typing import Any
from urllib.parse import urlsplit

from webstages.policies import Secret
from webstages.policies.address import Network
from webstages.policies.domains import parse_domains
from webstages.policies.url import browser_href
from webstages.stages.convert.html.selectors import selector_fault

Check = Callable[[Any, Any, Any], None]
_MAX_SECONDS = 86_400
_SWITCHES = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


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


def path(value: str | os.PathLike[str] | None) -> str:
    if isinstance(value, str | os.PathLike) and "\0" not in os.fspath(value):
        return os.path.expanduser(os.fspath(value).strip())
    raise ValueError("the path of a program")


def selector(value: str | None) -> str:
    fault = selector_fault(value.strip()) if isinstance(value, str) else "it is not text"
    if fault is None:
        return str(value).strip()
    raise ValueError(f"a CSS selector, like article or .ad, #banner ({fault})")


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


def redis_url(value: str | Secret | None) -> Secret:
    url = _revealed(value)
    scheme, _, rest = url.strip().partition("://") if isinstance(url, str) else ("", "", "")
    is_socket = scheme.lower() == "unix" and rest
    if is_socket or (scheme.lower() in ("redis", "rediss") and browser_href(f"redis://{rest}")):
        return Secret(f"{scheme.lower()}://{rest}")
    raise ValueError("a redis://, rediss:// or unix:// URL")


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
