"""Text for screen readers. No visitor sees it, so it comes out only where it is short, and says
what the page shows by other means: by an icon, by the setting of a number, by a price's style."""

import re

from webstages.stages.convert.html.engines.element import Element
from webstages.stages.convert.html.read import rules
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.lookout import Lookout
from webstages.stages.convert.html.read.rule import Visit
from webstages.stages.convert.html.read.word_spacing import edge

_MAX_CHARS = 40
_PRICE = re.compile(r"[$€£¥₹] ?[0-9]|[0-9] ?(?:[$€£¥₹]|[A-Z]{3}\b|kr|zł)")
_ICON_TAGS = ("i", "img", "span", "svg")


def read_spoken(page: Builder, visit: Visit) -> bool:
    look, element, out = page.look, visit.element, visit.out
    text = look.text(element, _MAX_CHARS)
    if len(text) > _MAX_CHARS or visit.tag in rules.HEADINGS:
        return True
    before, after = (_neighbour(look, element, side) for side in (-1, 1))
    if text and after and _is_spoken_as(look, after, text):
        page.move(after)
        out += " ", page.words(text), " "
    elif text and before and _is_spoken_as(look, before, text):
        out.append(page.words(f" ({text}) "))
    elif text and (_labels_price(look, element, after) or _names_icon(page, before or after)):
        out += " ", page.words(text), " "
    elif out and edge(out[-1], -1)[-1:].isdigit():  # As between a whole number and its fraction.
        following = look.text_beside(element, 1) or (look.text(after, 1) if after else "")
        out += " " * following[:1].isdigit()
    return True


def _neighbour(look: Lookout, element: Element, side: int) -> Element | None:
    beside = [] if look.text_beside(element, side).strip() else look.beside(element, side)
    return beside[0] if beside else None


def _is_spoken_as(look: Lookout, drawn: Element, text: str) -> bool:
    """Whether the two are one number, or one is the meaning of the other's stars."""
    if drawn.attr("aria-hidden") != "true":
        return False
    shown = look.text(drawn, _MAX_CHARS)
    digits, spoken = (re.sub("[^0-9]", "", part) for part in (shown, text))
    if not digits:
        return bool(spoken) and not shown.strip("★☆⭐✩✭ ") and bool(shown)
    return shown != text and spoken in (digits, f"{digits}00")


def _labels_price(look: Lookout, element: Element, after: Element | None) -> bool:
    following = look.text(after, _MAX_CHARS) if after else look.text_beside(element, 1)
    return _PRICE.search(following.lstrip(), 0, 16) is not None


def _names_icon(page: Builder, icon: Element | None) -> bool:
    if icon is None or icon.tag not in _ICON_TAGS or page.is_in_control() or page.is_in_heading():
        return False
    is_listed = any(block.tag in ("dd", "li", "p") for block in page.open[-2:])
    is_drawn = icon.tag != "span" or icon.attr("aria-hidden") == "true"
    return is_drawn and not page.look.text(icon, 1) and (is_listed or page.is_in_cell())
