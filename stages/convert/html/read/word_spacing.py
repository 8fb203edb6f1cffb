"""Where two pieces of text touch in the source, whether the page shows them apart."""

import re
from typing import Any

from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read.bounded_dom import BoundedDom
from webstages.stages.convert.html.read.tree import Node

_RUN_TOGETHER = re.compile(r"[a-z0-9%:][A-Z0-9$€£]|[^\W\d][0-9$€£]")
_OWN_BOX = re.compile(r"(?<![\w-])(?:badge|chip|pill|tag|label|btn|float-\w++|pull-\w++)(?!\w)")
_SPACED = {
    -1: re.compile(
        r"(?<![\w-])[mp][xls]?-[1-9]|(?:margin|padding)(?:-left|-inline)?: ?(?:0 )?0?\.?[1-9]"
    ),
    1: re.compile(
        r"(?<![\w-])[mp][xre]?-[1-9]|(?:margin|padding)(?:-right|-inline)?: ?(?:0 )?0?\.?[1-9]"
    ),
}
_BOX_STYLE = re.compile(r"display: ?inline-(?:block|flex|grid)|float: ?[lr]|position: ?absolute")
_SPREADING = re.compile(
    r"(?<![\w-])(?:(?:d-|inline-)?(?:flex|grid)(?![\w-])|gap-|space-[xy]-|[hv]stack)"
    r"|display: ?(?:inline-)?(?:flex|grid)"
)
_CENTS = re.compile(r"(?<!per)(?<!re)(?<!ac)cents?(?![a-z])|decimal|fraction|pence")
_EMPHASIS = ("b", "em", "i", "strong")
_TEXT_RUNS = (*_EMPHASIS, "font", "mark", "u")
_SPLIT_NUMBER = re.compile(r"(?<![0-9.,:/$€£-])(?![0-9|]{6})[0-9]++\|[0-9]++(?![:/]|[.,][0-9])")


def edge(item: Node | str, side: int) -> str:
    """The first (0) or last (-1) piece of text in an item."""
    while not isinstance(item, str):
        item = item.children[side] if item.children else ""
    return item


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
    if not right or not (right[0].isalnum() or right[0] in "$€£"):
        return
    if getattr(after, "tag", "") in ("sub", "sup") or not (left[-1].isalnum() or left[-1] in "%:"):
        return
    # Single letters in boxes of their own are an animated word, or a drop capital.
    pair, are_words = left[-1] + right[0], len(left) > 1 and len(right) > 1
    if pair.isdigit():
        if gap := _between_digits(dom, first, second, left, right):
            out.insert(joint, gap)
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


def _between_digits(
    dom: BoundedDom, first: Element | None, second: Element | None, left: str, right: str
) -> str:
    """What goes between digits that meet: a space, unless there is reason to see one number."""
    if second and re.fullmatch(r"\d\d\s*+", right) and _CENTS.search(_marks(dom, second)):
        return "."
    sides = list(filter(None, (first, second)))
    if all(map(_is_text_run, sides)):  # Emphasis shows its edge. Editors split years anywhere.
        is_one = all(side.tag in _EMPHASIS for side in sides) and len(sides) == 1
        is_one = is_one or _SPLIT_NUMBER.search(f"{left[-6:]}|{right[:6]}") is not None
    else:  # A counter, with each digit in a box of its own.
        is_one = len(left) == len(right) == 1 and len(sides) == 2
        is_one = is_one and _marks(dom, sides[0]) == _marks(dom, sides[1]) and sides[0].tag != "a"
    return "" if is_one and not _is_apart(dom, first, second) else " "


def _is_text_run(element: Element) -> bool:
    """Whether it only gives some text a font, as word processors' markup does."""
    is_styled = element.tag == "span" and bool(element.attr("style") or element.attr("lang"))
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
