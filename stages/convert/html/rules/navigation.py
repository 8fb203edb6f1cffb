"""Menus are skipped unread. They are most of a page's elements, so that saves much time."""

from itertools import islice

from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element, contains
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.inline_markup import hold
from webstages.stages.convert.html.read.rules import Rule, Visit, hint
from webstages.stages.convert.html.read.tree import OWN_INDEX

_OUTER_DEPTH = 4
_MAX_SWALLOWED = 8  # Searching nested ones without end would take quadratic time.
_ASIDE = regex(r"crumb|pagina|pager|toc|side|related|prev|next|share|social|menu|foot")
_DESCRIPTION_CHARS = 30
_BOX_TAGS = ("aside", "div", "footer", "header", "section", "ul")
_LEAST_LINKS, _MOST_LINKS, _LINKED_SHARE = 8, 2000, 0.7
_LEVELS = ("box", "inner box", "innermost box")


def _menu(page: Builder, visit: Visit) -> bool:
    if visit.tag == "a" or not page.skip_navigation:
        return False
    if _is_index(page, visit):
        visit.tag, visit.names = "div", OWN_INDEX
        return False
    return _skip(page, visit.element)


def _skip(page: Builder, element: Element) -> bool:
    if page.swallowed > _MAX_SWALLOWED:
        return False
    if contains(element, "main", "h1", "pre"):  # Such as one that was never closed.
        page.swallowed += 1
        return False
    page.skip_menu(element)
    return True


def _is_index(page: Builder, visit: Visit) -> bool:
    """Whether a menu is the page's own index: in its text, under a heading or with descriptions."""
    dom, element = page.dom, visit.element
    if not page.has_title or not page.open or element.attr("role") not in (None, "navigation"):
        return False
    around = page.open[-_OUTER_DEPTH:]
    tags = {block.tag for block in around} | {dom.value(block, "role") for block in around}
    if tags.isdisjoint(("article", "main")) or not tags.isdisjoint(("aside", "footer", "header")):
        return False
    if _ASIDE.search(f"{dom.names(element)} {dom.value(element, 'aria-label')}"):
        return False
    parts = list(dom.within(element, 12))
    link = next((part for part in parts if part.tag == "a"), None)
    if link is None or (link.attr("href") or "#").startswith("#") or link.attr("rel"):
        return False
    for before in dom.beside(element, -1):
        if before.tag in vocabulary.HEADINGS or (
            before.tag == "p" and dom.text(before).endswith(":")
        ):
            return True
    return any(part.tag == "p" and dom.text(part)[_DESCRIPTION_CHARS:] for part in parts)


def _page_edge(page: Builder, visit: Visit) -> bool:
    """Skip a header or footer with a menu, as the site's own, unless a post or section holds it."""
    if len(page.open) > _OUTER_DEPTH or any(e.tag in vocabulary.SECTION_TAGS for e in page.open):
        return False
    element = visit.element
    return page.skip_navigation and contains(element, "nav", "ul") and _skip(page, element)


def _link_box(page: Builder, visit: Visit) -> bool:
    """Skip a box outside the text that is named as a menu or footer, and is mostly links."""
    element = visit.element
    if not page.skip_navigation or visit.tag not in _BOX_TAGS:
        return False
    if any(block.tag in vocabulary.SECTION_TAGS for block in page.open):
        return False
    level = next((level for level in _LEVELS if level not in page.markup), None)
    if level is None:  # Asking again at every depth would take quadratic time.
        return False
    hold(page, visit, level)
    links = list(islice(element.iter_elements(("a",)), _MOST_LINKS))
    if len(links) < _LEAST_LINKS or contains(element, "main", "article", "h1", "pre", "table"):
        return False
    linked = sum([len(link.text.strip()) for link in links if not contains(link, "a")])
    if linked < _LINKED_SHARE * len("".join(element.text.split())):
        return False
    page.skip_menu(element)
    return True


LINK_BOX = Rule(
    "link box",
    _link_box,
    tags=("footer", "header"),
    class_hint=hint(
        "menu nav footer header", r"(?<![a-z])(?:(?:mega|sub|main)?(?:menu|nav)|footer|header)"
    ),
)
MENU = Rule("menu", _menu, tags=("nav",), roles=vocabulary.NAVIGATION_ROLES)
PAGE_EDGE = Rule("page edge", _page_edge, tags=("footer", "header"))
