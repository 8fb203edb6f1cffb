"""A URL is parsed once, as a browser parses it, and is HTTPS from then on.

Messages never repeat the input, since a URL that fails to parse may still hold a password.
"""

import re

from attrs import evolve, field, frozen
from attrs.validators import ge, le, matches_re
from returns.result import Failure, Success

from webstages.policies.limits import MAX_URL_CHARS
from webstages.policies.patterns import regex
from webstages.policies.problem import Code, Outcome, Problem

HTTPS_PORT = 443
_HOST = r"\[[0-9a-f:]+\]|[a-z0-9!\"$&'()*+,\-.;=_`{}~]+"
_LONGEST_ODD_HOST = 300
_AUTHORITY = regex(r"(?i)[\0- ]*+(?:(?:https?|wss?|ftp|file):[/\\]*+|[/\\]{2,}+)([^/\\?#]*+)")
_ESCAPED_LETTER = regex(r"(?i)%(3[0-9]|[46][1-9a-f]|[57][0-9a])")
_OPENING, _CLOSING = "\"'`<(*“‘«„", "\"'`>)]}*.,;:!?”’»“…。，、）"
_WRAPPED = regex(r"(?i)(?:(?:url|link|source|view-source):)?+\W*+(https?://\S++)\W*+")
_PARTS = regex(r"https://(?:([^/]*)@)?(\[[^/]*\]|[^/:]*)(?::(\d+))?(/[^#]*)(?:#(.*))?")


def bare_host(host: str) -> str:
    return host.rstrip(".")


def _plain_path(path: str) -> str:
    return _ESCAPED_LETTER.sub(lambda escape: chr(int(escape[1], 16)), path.lstrip("/"))


@frozen
class Url:
    """An HTTPS URL. It has no field for credentials, and `path` includes the query.

    A final dot on the host, an escaped letter and a doubled first slash are sent as they were
    given, but make no difference to `==`.
    """

    host: str = field(validator=matches_re(_HOST), eq=bare_host)
    port: int = field(default=HTTPS_PORT, validator=[ge(0), le(65535)])
    path: str = field(default="/", validator=matches_re(r'/[!"$-~]*'), eq=_plain_path)
    fragment: str | None = None

    def __str__(self) -> str:
        port = "" if self.port == HTTPS_PORT else f":{self.port}"
        fragment = "" if self.fragment is None else f"#{self.fragment}"
        return f"https://{self.host}{port}{self.path}{fragment}"

    @property
    def canonical_host(self) -> str:
        """The host to write rules on: without the final dot, which names the same server."""
        return bare_host(self.host)

    @property
    def canonical_path(self) -> str:
        """The path to write rules on, as a lenient server reads it: decoded, and without the query,
        `;parameters`, repeated slashes or dot segments. Its letter case is kept."""
        from urllib.parse import unquote

        segments: list[str] = []
        for segment in re.split(r"[/\\]", unquote(self.path.partition("?")[0])):
            name = segment.partition(";")[0]
            if name == "..":
                del segments[-1:]
            elif name not in ("", "."):
                segments.append(name)
        is_folder = bool(segments) and name in ("", ".", "..")
        return "/" + "/".join(segments) + "/" * is_folder

    def without_fragment(self) -> "Url":
        return self if self.fragment is None else evolve(self, fragment=None)


@frozen
class ParsedUrl:
    """A URL as it was typed, before the rule on credentials."""

    url: Url
    has_credentials: bool


def normalize_url(text: str) -> Outcome[Url]:
    """The HTTPS form of an http(s) URL that carries no credentials."""
    return parse_url(text).bind(credentials)


def parse_url(text: str) -> Outcome[ParsedUrl]:
    """Parse as a browser does, and upgrade to HTTPS."""
    if not isinstance(text, str):
        return _invalid("The URL must be text, such as https://example.com/page.")
    text = text.strip()
    href = text if len(text) > MAX_URL_CHARS else _https_form(text)
    if href is None:
        return _invalid(_advice(text))
    if len(href) > MAX_URL_CHARS:
        return _invalid(f"The URL has over {MAX_URL_CHARS:,} characters. Use a shorter one.")
    return Success(_split(href))


def credentials(parsed: ParsedUrl) -> Outcome[Url]:
    """Refuse a URL that carries a user name or a password."""
    if parsed.has_credentials:
        message = "The URL carries a user name or password. Remove it: only public pages are read."
        return Failure(Problem(Code.CREDENTIALS_IN_URL, message))
    return Success(parsed.url)


def browser_href(text: str, base: str | None = None) -> str | None:
    """The URL as a browser would write it, or None if it is invalid."""
    import ada_url  # Loaded on first use, to keep `import webstages` quick.

    if len(text) > _LONGEST_ODD_HOST and _has_costly_host(text):
        return None
    try:
        return ada_url.normalize_url(text) if base is None else ada_url.join_url(base, text)
    except ValueError:
        return None


def _has_costly_host(text: str) -> bool:
    """Unicode normalisation takes quadratic time, and DNS holds no name of such a length."""
    authority = _AUTHORITY.match(re.sub(r"[\t\n\r]", "", text))
    host = authority[1].rpartition("@")[2] if authority else ""
    is_plain = host.isascii() and "%" not in host and "xn--" not in host.lower()
    return len(host) > _LONGEST_ODD_HOST and not is_plain


def _https_form(text: str) -> str | None:
    href = browser_href(text)
    if href is None or href.startswith("https:"):
        return href
    # Port 80 is already gone, and parsing again removes 443.
    return browser_href("https" + href.removeprefix("http")) if href.startswith("http:") else None


def _split(href: str) -> ParsedUrl:
    user, host, port, path, fragment = _PARTS.findall(href)[0]
    url = Url(host, int(port or HTTPS_PORT), path, fragment if "#" in href else None)
    return ParsedUrl(url, bool(user))


def without_punctuation(url: str) -> str:
    """The URL less the signs at its end that belong to a sentence: stops, quotes and brackets."""
    bare = url.rstrip(_CLOSING)
    unclosed = sum(map(bare.count, "([")) - sum(map(bare.count, ")]"))
    return bare + "".join([sign for sign in url[len(bare) :] if sign in ")]"][: max(unclosed, 0)])


def _advice(text: str) -> str:
    if wrapped := _WRAPPED.fullmatch(text.rpartition("](")[2]):
        text, cause = wrapped[1], "The URL has other characters around it."
    elif re.match(r"[\w+-]+:(?!\d+(?:[/?#]|$))|/[^/]", text := text.lstrip(_OPENING)):
        text, cause = "", ""
    else:
        text, cause = f"https://{text}", "The URL has no scheme."
    guess = _https_form(without_punctuation(text))
    if guess is None:
        return "This is not a valid http:// or https:// URL. Give one like https://example.com/."
    # Not an offered URL: the caller wrote it, and must not make a URL known by doing so.
    return f"{cause} Did you mean {_split(guess).url} ?"


def _invalid(message: str) -> Outcome[ParsedUrl]:
    return Failure(Problem(Code.INVALID_URL, message))
