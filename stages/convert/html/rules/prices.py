"""Numbers stay as the page shows them: a former price is struck, and a fraction is one."""

import re

from webstages.stages.convert.html.engines.element import Element, contains
from webstages.stages.convert.html.read.bounded_dom import BoundedDom
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.inline_markup import mark_up
from webstages.stages.convert.html.read.rules import Rule, Visit, hint
from webstages.stages.convert.html.read.visibility import classes_of, is_concealed

_FORMER = r"(?<![a-z])(?:old|was|former|previous|compare|original|before|strike|struck|crossed)"
_USUAL = re.compile(r"regular|list|retail|rrp|msrp|base|normal")
_REDUCED = re.compile(r"sale|special|current|now|final|new|discount|reduced")
_PRICE_CHARS = 40
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WHOLE = re.compile(r"[$€£] ?[0-9]{1,6}(?:,[0-9]{3})?")
_IS_FORMER = re.compile(_FORMER)


def _former_price(page: Builder, visit: Visit) -> bool:
    dom, element = page.dom, visit.element
    names = [name for name in classes_of(element)[:20] if "price" in name.lower()]
    names += [name for name in classes_of(element)[:20] if name in ("old", "was")]
    words = _WORD_START.sub("-", " ".join(names)[:400]).lower()
    text = dom.text(element, _PRICE_CHARS)
    numbers = _numbers(text)
    if len(text) > _PRICE_CHARS or len(numbers) != 1 or _has_own_mark(dom, element):
        return False
    # A shop gives its only price the same names, so another price must stand beside it.
    for other in (*dom.beside(element, 1, 2), *dom.beside(element, -1, 2)):
        others = _numbers(dom.text(other, _PRICE_CHARS))
        if not others or others == numbers or is_concealed(other, classes_of(other)):
            continue
        is_reduced = _USUAL.search(words) and _REDUCED.search(dom.value(other, "class"))
        if _IS_FORMER.search(words) or (is_reduced and len(others) == 1):
            mark_up(page, visit, "del")
            break
    return False


def _numbers(text: str) -> list[str]:
    return re.findall("[0-9][0-9.,]*+", text)


def _has_own_mark(dom: BoundedDom, element: Element) -> bool:
    return any(part.tag in ("del", "s", "strike") for part in dom.within(element, 4))


def _fraction(page: Builder, visit: Visit) -> bool:
    """Read `1<sup>1</sup>/<sub>2</sub>` as a fraction, and not as a power."""
    dom, element = page.dom, visit.element
    if dom.text_beside(element, 1).strip() not in ("/", "⁄"):
        return False
    for below in dom.beside(element, 1):
        if below.tag == "sub":
            visit.tag = "span"
            visit.out.append(" ")
            page.call_for(DENOMINATOR.name, below)
    return False


def _cents(page: Builder, visit: Visit) -> bool:
    """Read `$24<sup>95</sup>` in a price as cents, and not as a power."""
    dom, element = page.dom, visit.element
    box = dom.parent(element)
    if box is None or "price" not in f"{visit.names[:200].lower()} {dom.names(box)}":
        return False
    cents = dom.text(element, 2)
    is_price = len(cents) == 2 and cents.isdigit() and _WHOLE.fullmatch(dom.text(box, 20)[:-2])
    if is_price and not contains(element, "a") and dom.text(box, 20).endswith(cents):
        visit.out.append(page.words(f".{cents}"))
        return True
    return False


def _denominator(page: Builder, visit: Visit) -> bool:
    visit.tag = "span"
    return False


FORMER_PRICE = Rule(
    "former price",
    _former_price,
    class_hint=hint(
        "price",
        "old|was|former|previous|compare|original|before|strike|struck|crossed|regular|list|retail"
        "|rrp|msrp",
    ),
)
FRACTION = Rule("fraction", _fraction, tags=("sup",))
CENTS = Rule("cents", _cents, tags=("sup",))
DENOMINATOR = Rule("denominator", _denominator, is_optional=False)
