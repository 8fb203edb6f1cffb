"""A frame, a player or a picture leaves its address."""

from collections.abc import Iterator

from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.accessible_names import short
from webstages.stages.convert.html.read.bounded_dom import BoundedDom
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.rules import Rule, Visit
from webstages.stages.convert.html.read.tree import Node
from webstages.stages.convert.html.rules.formulas import delimited

_LAZY = ("data-src", "data-original", "data-lazy-src", "data-lazy", "data-orig-src", "data-echo")
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_PLACEHOLDER = regex(r"(?i)blank|spacer|placeholder|transparent|pixel|loading|lazy|1x1|empty")
_PICTURE_FILE = regex(r"(?i)\.(?:avif|gif|jpe?g|png|svg|webp)(?:$|\?)")
_CANDIDATE = regex(r"\s*+(\S++)")
_UNSEEN = regex(r"(?<![\w-])(?:width|height)\s*+:\s*+[01](?:px)?\s*+(?:[;!]|$)")
_ADVERT = regex(r"(?<![a-z])ads?(?![a-z])|advert|doubleclick|tagmanager|captcha|/plugins/like")
_KINDS = {"audio": "Audio", "video": "Video", "frame": "Frame"}
_PLAYERS = {"lite-youtube": "https://www.youtube.com/watch?v=", "lite-vimeo": "https://vimeo.com/"}
_LARGE = regex(r"[3-9][0-9]{2}|[0-9]{4}")


def _image(page: Builder, visit: Visit) -> bool:
    """Add an image. One without a description tells a reader nothing, so it must be a figure."""
    element = visit.element
    description = (element.attr("alt") or "").strip()
    if not description:
        if page.is_in_control():
            return True
        description = short(element.attr("aria-label") or element.attr("title"))
        if description or _is_figure(page, element):
            source = _source(page.dom, element)
            if description or source:
                visit.out.append(page.picture(description, source))
        return True
    classes = visit.names.split()
    if not vocabulary.MATH_IMAGE_CLASSES.isdisjoint(classes):
        page.count_mark()
        visit.out.append(page.verbatim(delimited(description, is_display=False), element))
    elif "emoji" in classes:
        visit.out.append(page.words(description))
    else:
        visit.out.append(page.picture(description, _source(page.dom, element)))
    return True


def _is_figure(page: Builder, image: Element) -> bool:
    box = page.open[-1] if page.open else image
    if box.tag == "figure" or image.attr("alt") is not None:
        return box.tag == "figure"
    if width := image.attr("width"):
        return _LARGE.fullmatch(width) is not None
    # It may be all that a heading has under it.
    block = box if box.tag == "p" and not page.dom.text(box, 1) else image
    return any(before.tag in vocabulary.HEADINGS for before in page.dom.beside(block, -1))


def _source(dom: BoundedDom, image: Element) -> str | None:
    for name in _LAZY:
        if (lazy := image.attr(name)) and ("/" in lazy or "." in lazy) and lazy[:5] != "data:":
            return lazy
    source = image.attr("src")
    if source and not source.startswith("data:") and not _PLACEHOLDER.search(source[-30:]):
        return source
    return next(_other_sources(dom, image), source if source and source[:5] != "data:" else None)


def _other_sources(dom: BoundedDom, image: Element) -> Iterator[str]:
    for element in (image, *(e for e in dom.beside(image, -1, 2) if e.tag == "source")):
        for name in _SETS:
            first = _CANDIDATE.match(element.attr(name) or "")
            if first and not first[1].startswith("data:"):
                yield first[1].rstrip(",")
    for name in list(image.attrs)[:20]:
        if name.startswith("data-") and _PICTURE_FILE.search(
            (value := image.attr(name) or "")[:500]
        ):
            yield value
    for fallback in (e for e in dom.beside(image, 1) if e.tag == "noscript"):
        yield from filter(None, (inner.attr("src") for inner in dom.children(fallback, 1)))


def _embedded(page: Builder, visit: Visit) -> bool:
    element, attr = visit.element, visit.element.attr
    source = _embedded_source(page.dom, element)
    if not source or _is_unseen(page, visit, source):
        return True
    name = short(attr("title") or attr("aria-label")) or _KINDS.get(visit.tag, "Embedded content")
    page.count_mark()
    page.images.append(page.chars)
    if visit.tag == "frame":  # It is all that the page has.
        block = page.paragraph(name)
        block.children = [Node("a", [name], source)]
        visit.out.append(block)
    else:
        link = Node("a", [name], source)
        link.start = link.end = page.chars
        visit.out += " ", link, " "
    return True


def _embedded_source(dom: BoundedDom, element: Element) -> str | None:
    if element.tag in _PLAYERS:
        return (video := element.attr("videoid")) and _PLAYERS[element.tag] + video
    inner = [part for part in dom.children(element, 4) if part.tag in ("embed", "source")]
    for part in (element, *inner):
        for name in ("data-src", "data-lazy-src", "src", "data"):
            source = (part.attr(name) or "").strip()
            if source and not source.startswith(("about:", "blob:", "data:", "javascript:")):
                return source
    return None


def _is_unseen(page: Builder, visit: Visit, source: str) -> bool:
    attr = visit.element.attr
    if attr("width") in ("0", "1") or attr("height") in ("0", "1") or attr("aria-hidden") == "true":
        return True
    if _UNSEEN.search(page.dom.value(visit.element, "style")):
        return True
    is_backdrop = (
        attr("autoplay") is not None and attr("loop") is not None and attr("controls") is None
    )
    names = f"{visit.names[:200]} {source[:100]}".lower()
    return page.skip_navigation and (is_backdrop or _ADVERT.search(names) is not None)


IMAGE = Rule("image", _image, tags=("img",))
EMBEDDED = Rule("embedded", _embedded, tags=vocabulary.MEDIA_TAGS)
