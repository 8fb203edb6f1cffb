"""Host names as people type them, and the list of documentation hosts."""

import re
from collections.abc import Collection

from webstages.policies.patterns import regex
from webstages.policies.url import bare_host, browser_href

MAX_HOST_CHARS = 253
_MAX_TYPED_CHARS = 4 * MAX_HOST_CHARS  # Accents may be typed apart from their letters.
_LABEL = r"(?!-)[a-z0-9_-]{1,63}(?<!-)"
_HOST_ONLY = regex(rf"https://({_LABEL}(?:\.{_LABEL})*)\.?/")


def parse_host(text: object) -> str | None:
    """The lower-case ASCII form of a host name, or None if the text is anything more or less."""
    if not isinstance(text, str) or len(text.strip()) > _MAX_TYPED_CHARS:
        return None
    if re.search(r"[\s/\\:@?#%]", text := text.strip()):
        return None
    match = _HOST_ONLY.fullmatch(browser_href(f"https://{text}/") or "")
    if match is None or len(match[1]) > MAX_HOST_CHARS:
        return None
    is_respelled_address = re.fullmatch(r"[\d.]+", match[1]) and match[1] != bare_host(text)
    return None if is_respelled_address else match[1]


def parent_domains(host: str) -> list[str]:
    """`a.b.c` gives `b.c` and `c`. Those too long to be a host's name are left out."""
    host = host[-MAX_HOST_CHARS - 1 :]
    return [host[dot.end() :] for dot in re.finditer(r"\.", host)]


def parse_docs_hosts(stored: object) -> tuple[str, ...]:
    """The valid entries of a list. Anything but a list names no host."""
    if not isinstance(stored, list | tuple | set | frozenset):
        return ()
    return tuple(entry for entry in map(_parse_entry, stored) if entry)


def _parse_entry(entry: object) -> str | None:
    if isinstance(entry, str) and entry.strip().startswith("*."):
        host = parse_host(entry.strip().removeprefix("*."))
        return host and f"*.{host}"
    return parse_host(entry)


def is_docs_host(host: str, entries: Collection[str]) -> bool:
    """`entries` are exact names, or `*.name` for its subdomains at any depth."""
    host = bare_host(host.lower())
    return host in entries or any(f"*.{parent}" in entries for parent in parent_domains(host))
