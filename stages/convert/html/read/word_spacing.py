"""Where two pieces of text touch in the source, whether the page shows them apart."""

import re
from typing import Any

from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read.bounded_dom import BoundedDom
from webstages.stages.convert.html.read.tree import Node

_RUN_TOGETHER = re.compile(r"[a-z0-9%:][A-Z0-9$€£]|[A-Z][0-9$€£]")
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
_CENTS = re.compile(r"cents?(?![a-z])|decimal|fraction|pence")
_SMALL_PART = re.compile(r"(?<![a-z])(?:num|numerator|frac|small|text-xs|text-sm|unit)|font-size")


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
    pair, are_words = left[-1] + right[0], len(left) > 1 and len(right) > 1
    if pair.isdigit() and any(part and part.tag == "a" for part in (first, second)):
        out.insert(joint, " ")  # Such as a footnote's mark. Without its target, it would fuse.
    elif second and pair.isdigit() and (gap := _between_digits(dom, second, right)):
        out.insert(joint, gap)
    elif (first and second and are_words and _are_two(second, pair, before, after)) or _is_apart(
        dom, first, second, are_words or pair.isdigit()
    ):
        out.insert(joint, " ")


def _are_two(second: Element, pair: str, before: Any, after: Any) -> bool:
    """Whether neighbours are probably styled apart, like `<span>$19</span><span>99</span>`."""
    if getattr(before, "tag", "") == getattr(after, "tag", "") == "a" and pair.isalnum():
        return True
    is_named = second.tag != "span" or second.attr("class") or second.attr("id")
    is_markup = second.tag in ("b", "em", "font", "i", "strong", "u") and not second.attr("class")
    return bool(is_named and not is_markup and _RUN_TOGETHER.match(pair))


def _between_digits(dom: BoundedDom, second: Element, right: str) -> str:
    marks = _marks(dom, second)
    if _CENTS.search(marks) and len(right.strip()) == 2 and right.strip().isdigit():
        return "."
    is_fraction = "⁄" in right or dom.text_beside(second, 1).startswith("⁄") or "/" in right[:3]
    is_small = second.tag == "small" or _SMALL_PART.search(marks) or _CENTS.search(marks)
    before = dom.beside(second, -1)
    is_alike = before and _marks(dom, before[0]) == marks and not dom.text_beside(second, -1)
    return " " if (is_small or is_fraction) and not is_alike else ""


def _is_apart(
    dom: BoundedDom, first: Element | None, second: Element | None, is_whole: bool
) -> bool:
    """Whether classes or styles put a gap between two words. Single letters in boxes of their own
    get none: they are an animated word, or a drop capital."""
    for element, side in ((first, 1), (second, -1)):
        if element and is_whole:
            marks = _marks(dom, element)
            if _SPACED[side].search(marks) or _OWN_BOX.search(marks) or _BOX_STYLE.search(marks):
                return True
    known = first or second
    parent = dom.parent(known) if known and is_whole else None
    return parent is not None and _SPREADING.search(_marks(dom, parent)) is not None


def _marks(dom: BoundedDom, element: Element) -> str:
    dom.spend(4)
    return f"{dom.value(element, 'class')} {dom.value(element, 'style')}"
