"""The line that gives a price or a rating which a page states for machines, but does not show.

No visitor checks that data, and it may be stale. So the line is marked, it never stands in for a
visible figure, and it holds no words of the site's: only numbers and values from fixed lists.
"""

import re
from itertools import islice
from typing import Any

from webstages.policies.patterns import regex
from webstages.stages.convert.html.content.cleanup import replaced
from webstages.stages.convert.html.content.page_stats import title_heading
from webstages.stages.convert.html.content.phrases import MONEY, RATING
from webstages.stages.convert.html.content.rescue import NEAR_CHARS
from webstages.stages.convert.html.engines.element import Element, parent_tag
from webstages.stages.convert.html.read.bounded_dom import short_text
from webstages.stages.convert.html.read.tree import Node, leaves, new_block, text_of
from webstages.stages.convert.html.read.vocabulary import HEADINGS
from webstages.stages.convert.html.structured_data import Thing, listed
from webstages.stages.convert.html.values import HtmlBlocks, ParsedHtml

_CURRENCIES = frozenset(
    """AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP
    BYN BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL
    GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF
    KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR
    MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG
    SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS
    VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG""".split()
)
_AVAILABILITY = """BackOrder Discontinued InStock InStoreOnly LimitedAvailability MadeToOrder
    OnlineOnly OutOfStock PreOrder PreSale Reserved SoldOut""".split()
_NUMBER = regex(r"[0-9]{1,12}(?:[.,][0-9]{1,3}){0,4}")
_NOT_ITEMS = regex("Organization|Corporation|WebSite|Brand|Store")
_NOT_ITS_PRICE = regex(r"(?i)shipping|deliver|orders|save|\boff\b|versand|liefer|livraison")
_PROPERTIES = regex("name|offers|availability|[Pp]rice|[Rr]ating|reviewCount")
_VOTES = regex("[0-9] from [0-9]{1,9} (?:vote|rating|review)")
_MICRODATA = regex(rb"""itemprop=["']?(?:price|lowPrice|ratingValue)\b""")
_MAX_PROPERTIES, _MAX_DEPTH, _MAX_OFFERS, _MAX_BLOCKS = 500, 30, 100, 2000
_LINE_CHARS = 200


def with_stated_facts(blocks: HtmlBlocks) -> Node:
    """The page's tree, with that line under its title if there is anything to say."""
    parsed, tree = blocks.parsed, blocks.tree
    items = [*filter(_is_item, parsed.structured_data.things)] or [
        *filter(_is_item, _microdata(parsed))
    ]
    if not items or parsed.cut is not None:
        return tree
    parts = list(islice(leaves(tree), _MAX_BLOCKS))
    title = title_heading([part for part in parts if part.tag in HEADINGS], blocks.title)
    item = _main_item(items, f"{blocks.title} {text_of([title]) if title else ''}".casefold())
    at = title.end if title else 0
    near = [part for part in parts if -_LINE_CHARS < part.start - at < NEAR_CHARS]
    shown = text_of([part for part in parts if part.end - part.start < _LINE_CHARS])
    facts = "; ".join(filter(None, (_price(item, near, shown), _rating(item, near, shown))))
    if not facts:
        return tree
    line = new_block("p", [f"From the page's structured data: {facts}."], at, at)
    if title:
        return replaced(tree, {title: [title, line]})
    return new_block("div", [line, tree], 0, tree.end, is_leaf=False)


def _is_item(thing: Thing) -> bool:
    has_figures = any(map(thing.get, ("offers", "aggregateRating", "hasVariant")))
    return has_figures and not _NOT_ITEMS.search(" ".join(map(_text, listed(thing.get("@type")))))


def _main_item(items: list[Thing], title: str) -> Thing:
    """The one item that the title names, from all that is said of it. Empty if in doubt."""
    named: dict[str, Thing] = {}
    for item in items:
        words = re.findall(r"\w+", name := _text(item.get("name")).casefold())
        if 3 * sum(word in title for word in words) >= 2 * len(words) > 0 or (
            len(items) == 1 and not name
        ):
            named[name] = item | named.get(name, {})
    return next(iter(named.values())) if len(named) == 1 else {}


def _price(item: Thing, near: list[Node], shown: str) -> str:
    """Such as `price 12.50 EUR, InStock`. Empty if a price is shown."""
    offers = [o for each in (item, *_objects(item, "hasVariant")) for o in _objects(each, "offers")]
    states = {_text(offer.get("availability")).rpartition("/")[2].lower() for offer in offers}
    offers = [next(iter(_objects(offer, "priceSpecification")), {}) | offer for offer in offers]
    texts = (_number(o.get(key)) for o in offers for key in ("price", "lowPrice", "highPrice"))
    amounts = sorted({_value(text): text for text in texts if text}.items())
    currencies = {_text(offer.get("priceCurrency")).upper() for offer in offers} - {""}
    lines = [text_of([part]) for part in near if 2 * part.links <= part.end - part.start]
    is_priced = any(MONEY.search(line) and not _NOT_ITS_PRICE.search(line) for line in lines)
    if not amounts or len(currencies) > 1 or is_priced:
        return ""
    (value, low), (_, high) = amounts[0], amounts[-1]
    # A small whole number may be anything, unless it starts a line or stands by a currency.
    marked = " | ".join([*(line.strip()[:8] for line in lines), *MONEY.findall(shown)])
    if _is_shown(value, shown if value % 1 or value >= 100 else marked):
        return ""
    price = " ".join(
        ["price", low if low == high else f"{low} to {high}", *currencies & _CURRENCIES]
    )
    return ", ".join([price, *(state for state in _AVAILABILITY if states == {state.lower()})])


def _rating(item: Thing, near: list[Node], shown: str) -> str:
    """Such as `rating 4.5 of 5 (votes: 31)`. Empty if a rating is shown."""
    rating = next(iter(_objects(item, "aggregateRating")), {})
    best, votes, reviews = map(
        _number, map(rating.get, ("bestRating", "ratingCount", "reviewCount"))
    )
    value = round(_value(_number(rating.get("ratingValue")) or "0"), 2)
    if (
        not 0 < value <= _value(best or "100")
        or RATING.search(text_of(near))
        or _VOTES.search(shown)
    ):
        return ""
    if any(_is_shown(each, shown) for each in (value, round(value, 1)) if each % 1):
        return ""
    count = f" (votes: {votes})" if votes else f" (reviews: {reviews})" if reviews else ""
    return f"rating {value:g}" + (f" of {best}" if best else "") + count


def _is_shown(value: float, text: str) -> bool:
    whole, _, cents = f"{value:.2f}".partition(".")
    tail = f"[.,]{cents.rstrip('0')}0?" if cents != "00" else "(?:[.,]00|(?![.,][0-9]))"
    return bool(re.search(rf"(?<![0-9.,]){'[., ]?'.join(whole)}{tail}(?![0-9])", text))


def _objects(thing: Thing, key: str) -> list[Thing]:
    return [each for each in listed(thing.get(key))[:_MAX_OFFERS] if isinstance(each, dict)]


def _text(value: Any) -> str:
    return str(value)[:300].strip() if type(value) in (str, int, float) else ""


def _number(value: Any) -> str:
    """A number above zero as it was written, apart from surplus decimals. Else empty."""
    if re.fullmatch(r"[0-9]{1,12}\.[0-9]{4,}", text := _text(value)):
        text = f"{float(text):.2f}"
    return text if _NUMBER.fullmatch(text) and _value(text) else ""


def _value(number: str) -> float:
    """The last mark is the decimal one, unless three digits follow a comma or a second mark."""
    *groups, last = re.split("[.,]", number)
    is_whole = not groups or (len(last) == 3 and (len(groups) > 1 or "," in number))
    return float("".join(groups) + ("" if is_whole else ".") + last)


def _microdata(parsed: ParsedHtml) -> list[Thing]:
    """The items that are no part of another, with the few properties that matter here."""
    if not _MICRODATA.search(parsed.body.data):
        return []
    scopes: dict[Any, Thing] = {}
    marked = parsed.engine.having(parsed.root, frozenset(("itemprop",)))
    wanted = (element for element in marked if _PROPERTIES.search(element.attr("itemprop") or ""))
    for element in islice(wanted, _MAX_PROPERTIES):
        if (owner := _scope_of(element)) is not None:
            thing = scopes.setdefault(owner, {})
            thing["@type"], key = owner.attr("itemtype"), element.attr("itemprop") or ""
            if element.attr("itemscope") is not None:
                thing[key] = [*listed(thing.get(key)), scopes.setdefault(element, {})]
            elif key not in thing:
                thing[key] = element.attr("content") or element.attr("href") or short_text(element)
    return [thing for e, thing in scopes.items() if e.attr("itemprop") in (None, "mainEntity")]


def _scope_of(element: Element) -> Element | None:
    for _ in range(_MAX_DEPTH):
        if not parent_tag(element):
            break
        parent: Element = element.parent
        if parent.attr("itemscope") is not None:
            return parent
        element = parent
    return None
