"""Numbers stay as the page shows them: a former price is struck, and a fraction is one."""

from webstages.policies.patterns import regex
from webstages.stages.convert.html.engines.element import contains
from webstages.stages.convert.html.read.builder import Builder
from webstages.stages.convert.html.read.inline_markup import edge, mark_up
from webstages.stages.convert.html.read.money import (
    CURRENCY,
    NUMBER,
    decimal_mark,
    is_price,
    value_of,
)
from webstages.stages.convert.html.read.rules import Rule, Visit, hint
from webstages.stages.convert.html.read.visibility import classes_of, is_concealed
from webstages.stages.convert.html.read.vocabulary import RAISED_CLASSES
from webstages.stages.convert.html.rules.styles import SHIFTED

_USUAL = regex(r"regular|list|retail|rrp|msrp|base|normal")
_REDUCED = regex(r"sale|special|current|now|final|new|discount|reduced")
_PRICE_CHARS = 40
_WORD_START = regex(r"(?<=[a-z])(?=[A-Z])")
_CENTS = regex(rf"(?P<before>{CURRENCY})?[.,]?(?P<digits>[0-9]{{2}})(?: ?(?P<after>{CURRENCY}))?")
_WHOLE = regex(
    rf"(?P<before>{CURRENCY})?\s?(?<![0-9.,])(?P<digits>[0-9]{{1,3}}(?:[.,'’][0-9]{{3}})++|[0-9]++)"
    rf"(?P<mark>[.,]| ?(?P<after>{CURRENCY}))?\Z"
)
_BARE_FIGURE = regex(r"[0-9.,]++|[-−][0-9]{1,2} ?%")
_POWERS_OF_TEN = ("12", "15", "18")  # As in "$10^12".
_STARTS_WITH_CURRENCY = regex(rf"\s*+(?:{CURRENCY})")
_IS_FORMER = regex(
    r"(?<![a-z])(?:old|was|former|previous|compare|original|before|strike|struck|crossed)"
)


def _former_price(page: Builder, visit: Visit) -> bool:
    dom, element = page.dom, visit.element
    names = [name for name in classes_of(element)[:20] if "price" in name.lower()]
    names += [name for name in classes_of(element)[:20] if name in ("old", "was")]
    words = _WORD_START.sub("-", " ".join(names)[:400]).lower()
    text = dom.text(element, _PRICE_CHARS)
    numbers = _numbers(text)
    if len(text) > _PRICE_CHARS or len(numbers) != 1:
        return False
    if any(part.tag in ("del", "s", "strike") for part in dom.within(element, 4)):
        return False
    # A shop gives its only price the same names, so a lower one must stand beside it.
    for other in (*dom.beside(element, 1, 2), *dom.beside(element, -1, 2)):
        shown = dom.text(other, _PRICE_CHARS)
        is_sum = is_price(shown, dom.value(other, "class")) or _BARE_FIGURE.fullmatch(shown)
        others = _numbers(shown) if is_sum else []
        if not others or others[-1] >= numbers[0] or is_concealed(other):
            continue
        is_reduced = _USUAL.search(words) and _REDUCED.search(dom.value(other, "class"))
        if _IS_FORMER.search(words) or (is_reduced and len(others) == 1):
            mark_up(page, visit, "del")
            break
    return False


def _numbers(text: str) -> list[float]:
    """The sums in a text. A shown price has no three decimals, so `1.200` is a whole number."""
    return [value_of(number.replace(".", ",")) for number in NUMBER.findall(text)]


def _fraction(page: Builder, visit: Visit) -> bool:
    """Read `1<sup>1</sup>/<sub>2</sub>` as a fraction, and not as a power."""
    dom, element = page.dom, visit.element
    if dom.text_beside(element, 1).strip() not in ("/", "⁄"):
        return False
    for below in dom.beside(element, 1):
        if below.tag == "sub":
            visit.tag = "span"
            visit.out.append(" ")
            page.read_as(below, "span")
    return False


def _cents(page: Builder, visit: Visit) -> bool:
    """Read `$24<sup>95</sup>` and `24<sup>95</sup> kr` as cents, and not as a power."""
    dom, element = page.dom, visit.element
    text = dom.text(element, 8)
    if not text or len(text) > 8 or contains(element, "a") or visit.tag == "a":
        return False
    if _STARTS_WITH_CURRENCY.fullmatch(text):  # Raised too, and no power either.
        visit.out.append(page.words(text))
        return True
    before = "".join([edge(item, -1)[-20:] for item in visit.out[-4:]])
    cents, whole = _CENTS.fullmatch(text), _WHOLE.search(before.rstrip())
    if not (cents and whole):
        return False
    after = dom.text_beside(element, 1).strip() or "".join(map(dom.text, dom.beside(element, 1)))
    currencies = (*whole.group("before", "after"), *cents.group("before", "after"))
    has_currency = any(currencies) or _STARTS_WITH_CURRENCY.match(after)
    is_in_price = "price" in f"{dom.names(element)} {dom.names(dom.parent(element))}"
    is_power = whole["digits"] == "10" and cents["digits"] in _POWERS_OF_TEN
    if not (is_in_price or (has_currency and not is_power)):
        return False
    while type(visit.out[-1]) is str and visit.out[-1].isspace():
        visit.out.pop()
    if type(visit.out[-1]) is str:
        visit.out[-1] = visit.out[-1].rstrip()
    point = "" if whole["mark"] or not text[0].isdigit() else decimal_mark(whole["digits"])
    visit.out.append(page.words(point + text))
    return True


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
CENTS = Rule("cents", _cents, tags=("sup",), classes=RAISED_CLASSES, style_hint=SHIFTED)
