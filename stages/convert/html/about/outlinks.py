"""The pages that a page links to, and the files that it names without a link."""

import re
from collections.abc import Iterator
from itertools import islice

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.policies.text import printable
from webstages.stages.convert.fields import within_limits
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.values import ParsedHtml
from webstages.stages.markdown.targets import Links
from webstages.stages.page import Link

_MAX_TEXT_CHARS = 200
_MAX_READ_CHARS = 20_000_000
_NOT_A_PAGE = ("mailto:", "tel:", "ftp:")
_HIDING = regex(r"(?i)display ?: ?none|visibility ?: ?hidden")
_LINK_TAGS = ("a", "area")
_MAY_HIDE = "[hidden], [style*=none i], [style*=hidden i], template"
_MAX_HIDDEN_BOXES = 300
_MENU_DEPTH = 8
_MENUS = ("nav", "header", "footer", "li")
_NAMING = ("role", "id", "class", "hidden")
_OPENING = regex(r"menu|nav|drop|tab|toc|sidebar|panel|accordion|collaps|until-found")

_MAX_RESOURCES = 50
_MAX_NAMING_ELEMENTS = 500
_RELATIONS = frozenset(("contents", "describedby", "index", "search", "sitemap", "up"))
_API_VIEWERS = {"redoc": "spec-url", "rapi-doc": "spec-url", "elements-api": "apidescriptionurl"}
_SCRIPT_CHARS = 20_000
_SLIGHT_BYTES = 50_000
_STRING = r"""\s{0,20}+["'`]([^"'`\s]{1,2000}+)["'`]"""
_SWAGGER_URL = regex(rf"""\burl["']?\s?:{_STRING}""")
_REDOC_URL = regex(rf"Redoc\.init\({_STRING}")
_DOCSIFY_BASE = regex(rf"""basePath["']?\s?:{_STRING}""")
_DOCSIFY_HOME = regex(rf"""homepage["']?\s?:{_STRING}""")


def page_links(parsed: ParsedHtml, links: Links) -> tuple[Link, ...]:
    """Each other page that it leads to, once, under the first name that it has."""
    names: dict[str, str] = {}
    unseen = _unseen_links(parsed.root)
    read = 0
    for element in parsed.root.iter_elements(_LINK_TAGS):
        href = element.attr("href")
        if not href or href[0] == "#" or names.get(href) or (unseen and element in unseen):
            continue
        checkpoint()
        # Links can nest, and each then holds all the text of those inside it.
        text = element.text if read < _MAX_READ_CHARS else ""
        read += len(text)
        if not text or text.isspace():
            text = _label(element)
        text = " ".join(text[: 10 * _MAX_TEXT_CHARS].split())[:_MAX_TEXT_CHARS]
        names[href] = text if text.isprintable() else printable(text)
    urls = ((links.absolute(href), text) for href, text in names.items())
    return within_limits(
        Link(url, text) for url, text in urls if url and not url.startswith(_NOT_A_PAGE)
    )


def _unseen_links(root: Element) -> set[Element]:
    """The links that are hidden for good, unlike those of a menu that opens at a click."""
    # The fast engine can pick the suspects itself, in a fraction of the time.
    select = getattr(root, "select", None)
    suspects = select(_MAY_HIDE) if select else root.iter_elements(None)  # type: ignore[arg-type]
    unseen: set[Element] = set()
    for box in islice(filter(_is_hidden, suspects), _MAX_HIDDEN_BOXES):
        checkpoint()
        first = box if box.tag in _LINK_TAGS else next(box.iter_elements(_LINK_TAGS), None)
        if first is not None and first not in unseen and not _opens(box):
            unseen.update((first, *box.iter_elements(_LINK_TAGS)))
    return unseen


def _is_hidden(element: Element) -> bool:
    if element.attr("hidden") is not None or element.tag == "template":
        return True
    return _HIDING.search(element.attr("style") or "") is not None


def _opens(box: Element) -> bool:
    """Whether it is part of a menu or a set of panels, or is the whole page, awaiting a script."""
    if box.tag in ("template", *_LINK_TAGS):
        return False
    near = [box]
    while len(near) < _MENU_DEPTH and hasattr(near[-1].parent, "tag"):
        near.append(near[-1].parent)
    if box.tag in ("html", "body") or any(element.tag in _MENUS for element in near):
        return True
    named = (element for element in near[:2] if element.tag != "body")
    names = " ".join((element.attr(name) or "")[:200] for element in named for name in _NAMING)
    return _OPENING.search(names.lower()) is not None


def _label(element: Element) -> str:
    own = element.attr("aria-label") or element.attr("alt")
    pictures = islice(element.iter_elements(("img", "svg")), 3)
    inner = (picture.attr("alt") or picture.attr("aria-label") for picture in pictures)
    return own or next(filter(None, inner), None) or element.attr("title") or ""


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
