"""Where the same content stands in a form that is better to read."""

import re
from collections.abc import Iterator

from webstages.policies.message import Message, Topic, offered_url
from webstages.policies.patterns import regex
from webstages.policies.redirect import MAX_SHOWN_URL_CHARS
from webstages.policies.url import browser_href
from webstages.stages.values import Loaded

_FILE = "The file itself, with its exact lines, is at"
_PACKAGE = "The package's data is JSON at"
_WITHHELD = " a URL that the page names, which is not shown here."
_NAME = r"[\w.@%+~-]++"
_NPM = rf"\Anpmjs\.com/package/((?:@{_NAME}/)?{_NAME})"
_RELEASE = rf"({_NAME}(?:/{_NAME})?)"  # A package, with or without a version.
# A URL without its scheme, `www.` and query, and the better URL.
_FILES = {
    regex(rf"\Agithub\.com/({_NAME}/{_NAME})/blob/(.+)"): r"raw.githubusercontent.com/\1/\2",
    regex(rf"\Agist\.github\.com/({_NAME}/\w++)"): r"gist.githubusercontent.com/\1/raw",
    regex(r"\A((?:[^/]++/){3,12}?)-/blob/(.+)"): r"\1-/raw/\2",
}
_PACKAGES = {
    regex(rf"\Apypi\.org/project/{_RELEASE}"): r"pypi.org/pypi/\1/json",
    regex(rf"{_NPM}/v/({_NAME})"): r"registry.npmjs.org/\1/\2",
    regex(_NPM): r"registry.npmjs.org/\1/latest",
    regex(rf"\Acrates\.io/crates/{_RELEASE}"): r"crates.io/api/v1/crates/\1",
    regex(rf"\Arubygems\.org/gems/({_NAME})"): r"rubygems.org/api/v1/gems/\1.json",
}
# By the role of one of the page's resources.
_BY_ROLE = {
    "openapi": "The OpenAPI file behind this page is at",
    "openapi-settings": "The URL of the OpenAPI file behind this page stands in",
    "docsify": "This docsify page's Markdown is at",
    "markdown": "This page is also Markdown, at",
}


def better_form(url: str) -> tuple[str, ...]:
    """A note on a better URL, or none. It goes by the URL alone, so it serves failures too."""
    address, _, fragment = url.partition("#")
    address = re.sub(r"^https?://(?:www\.)?", "", address.partition("?")[0]).rstrip("/")
    lines = f"#{fragment}" if re.fullmatch(r"L[0-9][0-9LC-]{0,30}", fragment) else ""
    if len(address) <= MAX_SHOWN_URL_CHARS:
        for pattern, better in (*_FILES.items(), *_PACKAGES.items()):
            if found := pattern.fullmatch(address):
                words = _FILE if pattern in _FILES else _PACKAGE
                return _note(words, f"https://{found.expand(better)}{lines}")
    return ()


def better_forms(loaded: Loaded, may_quote: bool) -> tuple[str, ...]:
    """A note on a better URL, by the page's own URL or else by one that the page names.

    The latter is the page's own words, and so is shown only with `may_quote`.
    """
    by_url = better_form(f"{loaded.page.url}#{loaded.fragment}")
    return by_url or next(_named_forms(loaded, may_quote), ())


def _named_forms(loaded: Loaded, may_quote: bool) -> Iterator[tuple[str, ...]]:
    own = str(loaded.page.url.without_fragment())
    for resource in loaded.page.document.resources:
        url, is_page_s_choice = resource.url, True
        if resource.text == "docsify":
            url = _docsify_file(url, loaded.request.url.strip().partition("#")[2])
            is_page_s_choice = resource.url != browser_href("README.md", own)
        if resource.text in _BY_ROLE and url != own:
            words = _BY_ROLE[resource.text]
            withheld = (Message(Topic.BETTER_FORM, words, _WITHHELD),)
            yield (_note(words, url) if may_quote or not is_page_s_choice else ()) or withheld


def _docsify_file(home: str, route: str) -> str:
    path = route.partition("?")[0].lstrip("!").lstrip("/") if route[:1] in ("/", "!") else ""
    name = f"{path}README" if path.endswith("/") else path.removesuffix(".md")
    return (path and browser_href(f"./{name}.md", home)) or home


def _note(words: str, url: str) -> tuple[str, ...]:
    note = Message(Topic.BETTER_FORM, f"{words} ", offered_url(url))
    return (note,) if len(url) <= MAX_SHOWN_URL_CHARS else ()
