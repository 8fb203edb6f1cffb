"""Links, emphasis, and what is struck, raised or lowered; and the spaces between elements."""

import re
from typing import Any

from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import vocabulary
from webstages.stages.convert.html.read.accessible_names import stand_in
from webstages.stages.convert.html.read.bounded_dom import BoundedDom
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.money import CURRENCY, decimal_mark
from webstages.stages.convert.html.read.rules import Visit
from webstages.stages.convert.html.read.tree import (
    Node,
    as_blocks,
    push_link_inside,
    push_markup_inside,
    text_of,
)
from webstages.stages.convert.html.read.visibility import is_concealed

_FILE = regex(r"(?i)\.(?:csv|docx?|epub|gz|json|mp3|pdf|pptx?|txt|xlsx?|xz|zip)(?:\?|$)")
_PERMALINK_CHARS = 80
_SCRIPTS = ("sub", "sup")
_MAX_SCRIPT_DEPTH = 4
_RUN_TOGETHER = regex(r"[a-z0-9%:][A-Z0-9$€£]|[^\W\d][0-9$€£]")
_OWN_BOX = regex(r"(?<![\w-])(?:badge|chip|pill|tag|label|btn|float-\w++|pull-\w++)(?!\w)")
_SPACED = {
    -1: regex(
        r"(?<![\w-])[mp][xls]?-[1-9]|(?:margin|padding)(?:-left|-inline)?: ?(?:0 )?0?\.?[1-9]"
    ),
    1: regex(
        r"(?<![\w-])[mp][xre]?-[1-9]|(?:margin|padding)(?:-right|-inline)?: ?(?:0 )?0?\.?[1-9]"
    ),
}
_BOX_STYLE = regex(r"display: ?inline-(?:block|flex|grid)|float: ?[lr]|position: ?absolute")
_SPREADING = regex(
    r"(?<![\w-])(?:(?:d-|inline-)?(?:flex|grid)(?![\w-])|gap-|space-[xy]-|[hv]stack)"
    r"|display: ?(?:inline-)?(?:flex|grid)"
)
_CENTS = regex(r"(?<!per)(?<!re)(?<!ac)cents?(?![a-z])|decimal|fraction|pence")
_EMPHASIS = ("b", "em", "i", "strong")
_TEXT_RUNS = (*_EMPHASIS, "font", "mark", "u")
_LOOK = regex(r"(?<![\w-])(?:font-size|color|vertical-align) ?: ?([^;]++)")
_COUNTER = regex(r"digit|char(?![a-z])|letter|counter|odometer")
_REST_OF_NUMBER = regex(rf"[0-9]{{1,3}}+(?:[.,][0-9]++)*+\s*+(?:\Z|[^\w\s]|{CURRENCY})")
_AMOUNT_AND_WORD = regex(r"[\d\s.,/⁄¼-¾⅐-⅞]{1,12}\|[A-Za-zÀ-ž]{3}")
_SPLIT_NUMBER = regex(r"(?<![0-9.,:/$€£-])(?![0-9|]{6})[0-9]++\|[0-9]++(?![:/]|[.,][0-9])")


def read_marked(page: Builder, element: Element, markup: str, names: str, out: list[Any]) -> None:
    page.count_mark()
    href = element.attr("href") if markup == "a" else None
    start, links, blocks, images = page.chars, page.link_chars, page.blocks, len(page.images)
    content: list[Any] = []
    held = _level(page, markup) if markup in _SCRIPTS else markup
    page.markup.add(held)
    page.read_into(element, content)
    page.markup.discard(held)
    if href is not None:
        if page.chars == start and len(page.images) == images and page.blocks == blocks:
            _name_icon_link(page, element, href, content)
        page.link_chars = links + page.chars - start
        if "#" in href and page.chars - start < _PERMALINK_CHARS and _is_permalink(page, content):
            return
    if markup == "a" and href is None:
        page.anchors.setdefault(element.attr("name") or "", start)
        out += content
    elif page.blocks != blocks:
        content = as_blocks(content, start, page.chars)
        if href is not None:
            push_link_inside(content, href)
        elif markup == "del":
            push_markup_inside(content, markup)
        out += content
    elif href is None and page.chars == start:
        out += content
    elif href is None and _continues(page, element, out, markup, content):
        return
    elif content:
        out.append(node := Node(markup, content, href))
        node.start, node.end = start, page.chars
        node.links, node.names = page.link_chars - links, names


def _level(page: Builder, script: str) -> str:
    """The name of the next free level of `sub` or `sup`, since an exponent may have one too."""
    levels = (f"{script}{depth}" for depth in range(_MAX_SCRIPT_DEPTH))
    return next((level for level in levels if level not in page.markup), script)


def _continues(
    page: Builder, element: Element, out: list[Any], markup: str, content: list[Any]
) -> bool:
    """Add the content to the last markup if that is alike, since editors split one bold word into
    several elements. Two numbers, such as struck prices, get a space between them."""
    if not out or type(out[-1]) is not Node or out[-1].tag != markup:
        return False
    joined = out[-1].children
    left, right = edge(out[-1], -1), edge(content[0], 0) if content else ""
    if left[-1:].isdigit() and len(left) > 1 and len(right) > 1:
        joined += " " * (right[0].isdigit() or right[0] in "$€£")
    joint = len(joined)
    joined += content
    if 0 < joint < len(joined):
        part_words(page.dom, joined, joint, next(iter(page.dom.beside(element, -1)), None), element)
    return True


def _name_icon_link(page: Builder, link: Element, href: str, content: list[Any]) -> None:
    """Give a link without text its name. One that repeats is a control of each post, and goes."""
    if not href or href.startswith(("#", "javascript:")) or page.is_in_heading():
        return
    is_in_cell = page.is_in_cell()
    if page.skip_navigation and not is_in_cell and _is_machinery(page, link, href):
        return
    name = stand_in(page.dom, link, guesses=is_in_cell)
    is_file = link.attr("download") is not None or _FILE.search(href[-200:]) is not None
    is_alone = is_in_cell and not page.dom.beside(link, 1) and not page.dom.beside(link, -1)
    if not name and len(link) and (is_alone or link.attr("download") is not None):
        name = "link"
    if not name:
        return
    if not (is_file or (is_in_cell and _is_under_headers(page))):
        first = page.icon_links.setdefault(name, content)
        if first is not content:
            first.clear()
            return
    content += " ", page.words(name), " "


def _is_under_headers(page: Builder) -> bool:
    tables = (block for block in reversed(page.open[-5:]) if block.tag == "table")
    table = next(tables, None)
    return table is None or any(p.tag in ("th", "thead") for p in page.dom.within(table, 12))


def _is_machinery(page: Builder, link: Element, href: str) -> bool:
    """Whether a link without text is only a control: a button for sharing, or the picture of a
    card, whose heading has the same link."""
    around = f"{link.attr('class')} {page.dom.names(page.open[-1] if page.open else None)}"
    return (
        "#" in href
        or link.attr("aria-hidden") == "true"
        or link.attr("tabindex") == "-1"
        or vocabulary.MACHINERY.search(f"{href[:60]} {around[:600]}".lower()) is not None
        or vocabulary.SOCIAL_HOSTS.search(href, 0, 40) is not None
        or all(part.tag not in ("i", "svg", "span") for part in page.dom.children(link, 2))
    )


def _is_permalink(page: Builder, content: list[Any]) -> bool:
    text = (
        content[0] if len(content) == 1 and type(content[0]) is str else text_of(content)
    ).strip()
    if text in vocabulary.PERMALINK_SIGNS or (
        page.skip_navigation and vocabulary.SKIP_LINK.match(text)
    ):
        return True
    return page.is_in_heading() and vocabulary.PERMALINK_WORDS.fullmatch(text) is not None


def mark_up(page: Builder, visit: Visit, markup: str) -> None:
    """Have an element read as if it stood in a `del`, `sup` or `sub`."""
    if markup in page.markup or vocabulary.INLINE_TAGS.get(visit.tag) == markup:
        return
    out, joint, start, blocks = visit.out, len(visit.out), page.chars, page.blocks
    page.count_mark()
    page.markup.add(markup)

    def wrap() -> None:
        page.markup.discard(markup)
        if page.chars == start or len(out) == joint:
            return
        if page.blocks == blocks:
            content = out[joint:]
            del out[joint:]
            if not _continues(page, visit.element, out, markup, content):
                out.append(node := Node(markup, content))
                node.start, node.end = start, page.chars
        elif markup == "del":
            out[joint:] = as_blocks(out[joint:], start, page.chars)
            push_markup_inside(out[joint:], markup)

    visit.then(wrap)


def hold(page: Builder, visit: Visit, name: str) -> None:
    """Keep a name in `page.markup` while the element is read."""
    if name not in page.markup:
        page.markup.add(name)
        visit.then(lambda: page.markup.discard(name))


def edge(item: Node | str, side: int) -> str:
    """The first (0) or last (-1) piece of text in an item."""
    while not isinstance(item, str):
        item = item.children[side] if item.children else ""
    return item


def parts_digits(drawn: Element, before: Node | str) -> bool:
    """Whether an element without text, such as an icon, is shown right after a digit."""
    return before != " " and edge(before, -1)[-1:].isdigit() and not is_concealed(drawn)


def part_words(
    dom: BoundedDom, out: list[Any], joint: int, first: Element | None, second: Element | None
) -> None:
    """Insert a space at `out[joint]` if the page shows the two sides apart. `first` and `second`
    are the elements that they came from, or None for bare text."""
    before, after = out[joint - 1], out[joint]
    left = before if type(before) is str else edge(before, -1)
    if not left or left[-1].isspace() or getattr(before, "tag", "") in ("sub", "sup"):
        return
    right = after if type(after) is str else edge(after, 0)
    if not right or getattr(after, "tag", "") in ("sub", "sup"):
        return
    if not ((left[-1].isalnum() or left[-1] in "%:") and (right[0].isalnum() or right[0] in "$€£")):
        if second and _are_two_numbers(second, left, right):
            out.insert(joint, " ")
        return
    # Single letters in boxes of their own are an animated word, or a drop capital.
    pair, are_words = left[-1] + right[0], len(left) > 1 and len(right) > 1
    if pair.isdigit():
        if gap := _between_digits(dom, first, second, left, right):
            out.insert(joint, gap)
    elif left[-1].isnumeric() and _AMOUNT_AND_WORD.match(f"{left[-12:]}|{right[:3]}"):
        if not all(map(_is_text_run, filter(None, (first, second)))):
            out.insert(joint, " ")
    elif (first and second and are_words and _are_two(second, pair, before, after)) or (
        are_words and _is_apart(dom, first, second)
    ):
        out.insert(joint, " ")


def _are_two(second: Element, pair: str, before: Any, after: Any) -> bool:
    """Whether neighbours are probably styled apart, like `<span>Sale</span><span>$19</span>`."""
    if getattr(before, "tag", "") == getattr(after, "tag", "") == "a" and pair.isalnum():
        return True
    is_named = second.tag != "span" or second.attr("class") or second.attr("id")
    is_markup = second.tag in _TEXT_RUNS and not second.attr("class")
    return bool(is_named and not is_markup and _RUN_TOGETHER.match(pair))


def _are_two_numbers(second: Element, left: str, right: str) -> bool:
    """Whether a sign at an element's edge would make one number of two, as in `$20` and `-15%`,
    or `1.` and `200 g`. It does join `27.` and `99`."""
    if left[-1].isdigit():
        is_two = right[0] in "-−+" and right[1:2].isdigit() and "%" in right[:6]
    else:
        is_two = left[-1] in ".," and left[-2:-1].isdigit() and right[0].isdigit()
        is_two = is_two and not _REST_OF_NUMBER.match(right)
    return is_two and bool(second.attr("class"))


def _between_digits(
    dom: BoundedDom, first: Element | None, second: Element | None, left: str, right: str
) -> str:
    """What goes between digits that meet: a space, unless there is reason to see one number."""
    if second and re.fullmatch(r"\d\d\s*+", right) and _CENTS.search(_marks(dom, second)):
        return decimal_mark(left)
    sides = list(filter(None, (first, second)))
    if not all(map(_is_text_run, sides)):  # A counter has each digit in a box of its own.
        marks = {_marks(dom, side) for side in sides if side.tag == "span"}
        is_boxed = len(left) == len(right) == 1 and len(sides) == 2 and len(marks) == 1
        if is_boxed and any(map(_COUNTER.search, marks)):
            return ""
        is_one = is_boxed and marks == {" "}
    elif len(sides) == 1 and sides[0].tag in _EMPHASIS and len(left if first else right) == 1:
        is_one = True  # One digit of a number is stressed.
    else:  # Editors split years anywhere, but do not change their size or colour there.
        is_alike = _look(dom, first) == _look(dom, second)
        is_one = is_alike and _SPLIT_NUMBER.search(f"{left[-6:]}|{right[:6]}") is not None
    return "" if is_one and not _is_apart(dom, first, second) else " "


def _look(dom: BoundedDom, run: Element | None) -> list[str]:
    """What sets a run of text off from bare text."""
    if run is None:
        return []
    given = (dom.value(run, "size"), dom.value(run, "color"), vocabulary.INLINE_TAGS.get(run.tag))
    return [*filter(None, given), *_LOOK.findall(dom.value(run, "style"))]


def _is_text_run(element: Element) -> bool:
    """Whether it only gives some text a font, as word processors' markup does."""
    style = element.attr("style") or element.attr("lang")
    is_styled = element.tag == "span" and bool(style and "line-through" not in style)
    return (is_styled or element.tag in _TEXT_RUNS) and not element.attr("class")


def _is_apart(dom: BoundedDom, first: Element | None, second: Element | None) -> bool:
    """Whether classes or styles put a gap between two neighbours."""
    for element, side in ((first, 1), (second, -1)):
        if element:
            marks = _marks(dom, element)
            if _SPACED[side].search(marks) or _OWN_BOX.search(marks) or _BOX_STYLE.search(marks):
                return True
    known = first or second
    parent = dom.parent(known) if known else None
    return parent is not None and _SPREADING.search(_marks(dom, parent)) is not None


def _marks(dom: BoundedDom, element: Element) -> str:
    dom.spend(4)
    return f"{dom.value(element, 'class')} {dom.value(element, 'style')}"
