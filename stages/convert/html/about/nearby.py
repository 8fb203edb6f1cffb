"""The elements around a page's headline, where its byline stands."""

from collections import deque
from itertools import islice

from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element, parent_tag
from webstages.stages.convert.html.read.bounded_dom import short_text

Named = tuple[Element, str]
"""An element with its classes, `itemprop` and `rel`, in lower case."""

BREAK = " | "
TEXT_TAGS = frozenset(
    "a span div p time li strong b em small abbr address dd td meta h1 h2 h3 h4 h5 h6".split()
)
_MAX_ELEMENTS = 20_000
_BEFORE, _AFTER = 20, 140
_CLOSE_BEFORE, _CLOSE_AFTER = 8, 20
_ELSEWHERE_TAGS = ("nav", "select", "figcaption", "blockquote")
_ELSEWHERE = regex(
    r"(?<![a-z])(?:related|recent|popular|recommend|trending|teaser|testimonial|reviewer|caption"
    r"|(?:photo|image).?credit|event)"
    r"|(?<![a-z_-])(?:comments?(?:[-_ ]|\Z)|(?:sidebar|menu|footer)(?: |\Z))"
)


def nearby(root: Element, title: str) -> list[Named]:
    """The closest first. They end at the first teaser for another page."""
    title = title.lower()
    elements = islice(root.iter_elements(TEXT_TAGS), _MAX_ELEMENTS)
    headline = _headline(root, title)
    before = () if headline is None else deque(iter(elements.__next__, headline), _BEFORE)
    below = list(islice(elements, _AFTER))
    headings = (at for at, element in enumerate(below) if element.tag in ("h2", "h3", "h4"))
    after = iter(below[: next((at for at in headings if _is_teaser(below[at], title)), None)])
    above = [*reversed(before)]
    ordered = (*islice(after, _CLOSE_AFTER), *above[:_CLOSE_BEFORE], *after, *above[_CLOSE_BEFORE:])
    return [(element, names_of(element)) for element in ordered]


def names_of(element: Element) -> str:
    """What a page calls an element."""
    attr = element.attr
    role = attr("itemprop") or attr("rel")
    return (f"{role} {attr('class') or ''}" if role else attr("class") or "")[:200].lower()


def is_elsewhere(element: Element) -> bool:
    """Whether it is part of a menu, a comment or a box about something else."""
    for _ in range(6):
        tag = getattr(element, "tag", "body")
        if tag in ("body", "main", "article"):
            break
        if tag in _ELSEWHERE_TAGS or _ELSEWHERE.search(names_of(element)):
            return True
        element = element.parent
    return False


def _headline(root: Element, title: str) -> Element | None:
    """The heading that the page's title repeats, or else its first `h1`."""
    first = None
    for heading in islice(root.iter_elements(("h1", "h2", "h3", "h4")), 30):
        text = short_text(heading).lower()
        is_leading = title.startswith(text) and heading.tag == "h1"
        if text and text in title and (is_leading or len(text) > 0.45 * len(title)):
            return heading
        if first is None and text and heading.tag == "h1":
            first = heading
    return first


def _is_teaser(element: Element, title: str) -> bool:
    """Whether a heading leads to another page."""
    links = (element.parent,) if parent_tag(element) == "a" else element.iter_elements(("a",))
    href = next((link.attr("href") for link in links), None)
    if not href or "#" in href or "author" in href:
        return False
    text = short_text(element).lower()
    return text.count(" ") > 2 and text not in title
