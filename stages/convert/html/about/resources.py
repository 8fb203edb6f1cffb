"""The files that a page names without linking to them, each with its role."""

import re
from collections.abc import Iterator
from itertools import islice

from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.values import ParsedHtml
from webstages.stages.markdown.targets import Links
from webstages.stages.page import Link

_MAX_RESOURCES = 50
_MAX_NAMING_ELEMENTS = 500
_RELATIONS = frozenset(("contents", "index", "search", "sitemap", "up"))
_API_VIEWERS = {"redoc": "spec-url", "rapi-doc": "spec-url", "elements-api": "apidescriptionurl"}
_SCRIPT_CHARS = 20_000
_SLIGHT_BYTES = 50_000
_STRING = r"""\s{0,20}+["'`]([^"'`\s]{1,2000}+)["'`]"""
_SWAGGER_URL = re.compile(rf"""\burl["']?\s?:{_STRING}""")
_REDOC_URL = re.compile(rf"Redoc\.init\({_STRING}")
_DOCSIFY_BASE = re.compile(rf"""basePath["']?\s?:{_STRING}""")
_DOCSIFY_HOME = re.compile(rf"""homepage["']?\s?:{_STRING}""")


def page_resources(parsed: ParsedHtml, links: Links) -> tuple[Link, ...]:
    """Its scripts, its manual's maps, and the files that it is drawn from, each with its role."""
    found: dict[str, list[Link]] = {}
    # A page that a script draws from one file is small. Reading a large one's scripts is slow.
    is_slight = parsed.body.size < _SLIGHT_BYTES
    elements = parsed.root.iter_elements(("link", "script", *_API_VIEWERS))
    for element in islice(elements, _MAX_NAMING_ELEMENTS):
        for role, href in _named_by(element, is_slight):
            alike = found.setdefault(role, [])
            url = links.absolute(href) if href and len(alike) < _MAX_RESOURCES else None
            if url and url.startswith("http"):
                alike.append(Link(url, role))
    return tuple(link for alike in found.values() for link in alike)


def _named_by(element: Element, is_slight: bool) -> Iterator[tuple[str, str | None]]:
    if element.tag == "link":
        relations, href = (element.attr("rel") or "")[:200].lower().split(), element.attr("href")
        yield from ((relation, href) for relation in relations if relation in _RELATIONS)
        if "alternate" in relations and "markdown" in (element.attr("type") or "").lower():
            yield "markdown", href
        elif "service-desc" in relations:
            yield "openapi", href
    elif element.tag != "script":
        yield "openapi", element.attr(_API_VIEWERS[element.tag])
    elif source := element.attr("src"):
        yield "script", source
        if "swagger-initializer" in source:
            yield "openapi-settings", source
    elif element.attr("id") == "api-reference":
        yield "openapi", element.attr("data-url")
    elif is_slight and len(code := element.text) < _SCRIPT_CHARS:
        yield from _named_in_code(code)


def _named_in_code(code: str) -> Iterator[tuple[str, str | None]]:
    if "SwaggerUI" in code:
        yield "openapi", _first(_SWAGGER_URL, code)
    elif "Redoc.init" in code:
        yield "openapi", _first(_REDOC_URL, code)
    elif "$docsify" in code:
        base, home = _first(_DOCSIFY_BASE, code) or ".", _first(_DOCSIFY_HOME, code) or "README.md"
        yield "docsify", home if "://" in home else f"{base.rstrip('/')}/{home.lstrip('/')}"


def _first(pattern: re.Pattern[str], code: str) -> str | None:
    found = pattern.search(code)
    return found[1] if found else None
