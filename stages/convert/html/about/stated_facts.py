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
from webstages.stages.convert.html.content.phrases import RATING
from webstages.stages.convert.html.content.rescue import NEAR_CHARS
from webstages.stages.convert.html.engines.element import Element, parent_tag
from webstages.stages.convert.html.read.bounded_dom import short_text
from webstages.stages.convert.html.read.money import (
    CURRENCY_CODES,
    MONEY,
    NUMBER,
    is_price,
    value_of,
)
from webstages.stages.convert.html.read.tree import Node, leaves, new_block, text_of
from webstages.stages.convert.html.read.vocabulary import HEADINGS
from webstages.stages.convert.html.structured_data import Thing, listed
from webstages.stages.convert.html.values import HtmlBlocks, ParsedHtml

_AVAILABILITY = """BackOrder Discontinued InStock InStoreOnly LimitedAvailability MadeToOrder
    OnlineOnly OutOfStock PreOrder PreSale Reserved SoldOut""".split()
_NOT_ITEMS = regex("Organization|Corporation|WebSite|Brand|Store|Offer")
_OTHER_SUM = regex(
    r"(?i)(?:shipping|deliver|orders|\bover\b|save|versand|liefer|livraison)\D{0,30}[\d.,]++"
    r"|(?<![\d.,])[\d.,]++\W{0,3}(?:off\b|shipping|versand)"
)
_PRICE_KEYS = ("price", "lowPrice", "highPrice")
_FORMER = regex("ListPrice|Strikethrough|SRP")
_PROPERTIES = regex("name|offers|availability|[Pp]rice|[Rr]ating|reviewCount")
_VOTES = regex("[0-9] from [0-9]{1,9} (?:vote|rating|review)")
_MICRODATA = regex(rb"""=["']?(?:price|lowPrice|ratingValue)["'\s>]""")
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
    # A sum under a later heading is likely another item's. A subtitle stands closer.
    later = (part.start for part in near if part.tag in HEADINGS and part.start > at + _LINE_CHARS)
    end = next(later, at + NEAR_CHARS)
    price = _price(_offers(item, parsed), [part for part in near if part.start < end], shown)
    facts = "; ".join(filter(None, (price, _rating(item, near, shown))))
    if not facts:
        return tree
    line = new_block("p", [f"From the page's structured data: {facts}."], at, at)
    if title:
        return replaced(tree, {title: [title, line]})
    return new_block("div", [line, tree], 0, tree.end, is_leaf=False)


def _is_item(thing: Thing) -> bool:
    has_figures = any(map(thing.get, ("offers", "price", "aggregateRating", "hasVariant")))
    return has_figures and not _NOT_ITEMS.search(" ".join(map(_text, listed(thing.get("@type")))))


def _main_item(items: list[Thing], title: str) -> Thing:
    """The one item that the title names, from all that is said of it. Empty if in doubt."""
    named: dict[str, Thing] = {}
    for item in items:
        words = re.findall(r"\w+", name := _text(item.get("name")).casefold())
        lacking = [word for word in words if word not in title]
        # A number tells one model or size from another.
        is_named = 3 * len(lacking) <= len(words) and all(map(str.isalpha, lacking))
        if is_named and (words or len(items) == 1):
            named[name] = item | named.get(name, {})
    return next(iter(named.values())) if len(named) == 1 else {}


def _offers(item: Thing, parsed: ParsedHtml) -> list[Thing]:
    """Its own offers and its variants', each with the price that is asked today."""
    by_id = {_text(thing.get("@id")) or None: thing for thing in parsed.structured_data.things}
    offers = [o for each in (item, *_objects(item, "hasVariant")) for o in _objects(each, "offers")]
    offers = [o for each in offers[:_MAX_OFFERS] for o in _objects(each, "offers") or [each]]
    found = []
    for offer in offers or [item]:
        offer = by_id.get(_text(offer.get("@id")), {}) | offer
        parts = _objects(offer, "priceSpecification")
        current = (part for part in parts if not _FORMER.search(_text(part.get("priceType"))))
        found.append(next(current, {}) | offer)
    return found


def _price(offers: list[Thing], near: list[Node], shown: str) -> str:
    """Such as `price 12.50 EUR, InStock`. Empty if a price is shown."""
    addresses = (_text(offer.get("availability")).lower().rstrip("/") for offer in offers)
    states = {re.split("[/:]", address)[-1] for address in addresses}
    texts = (_number(o.get(key)) for o in offers for key in _PRICE_KEYS)
    amounts = sorted({value_of(text): text for text in texts if text}.items())
    currencies = {_text(offer.get("priceCurrency")).upper() for offer in offers} - {""}
    lines = {part: text_of([part]) for part in near if 2 * part.links <= part.end - part.start}
    is_priced = any(is_price(_OTHER_SUM.sub("", text), part.names) for part, text in lines.items())
    if not amounts or len(currencies) > 1 or is_priced:
        return ""
    (value, low), (_, high) = amounts[0], amounts[-1]
    # A small whole number may be anything, unless it starts a line or stands by a currency.
    marked = " | ".join([*(line.strip()[:8] for line in lines.values()), *MONEY.findall(shown)])
    if _is_shown(value, shown if value % 1 or value >= 100 else marked):
        return ""
    keys = {key for key in _PRICE_KEYS if any(o.get(key) for o in offers)}
    bound = "from " if keys == {"lowPrice"} else "up to " if keys == {"highPrice"} else ""
    amount = bound + (low if low == high else f"{low} to {high}")
    price = " ".join(["price", amount, *currencies & CURRENCY_CODES])
    return ", ".join([price, *(state for state in _AVAILABILITY if states == {state.lower()})])


def _rating(item: Thing, near: list[Node], shown: str) -> str:
    """Such as `rating 4.5 of 5 (votes: 31)`. Empty if a rating is shown."""
    rating = next(iter(_objects(item, "aggregateRating")), {})
    best, votes, reviews = map(
        _number, map(rating.get, ("bestRating", "ratingCount", "reviewCount"))
    )
    value = round(value_of(_number(rating.get("ratingValue")) or "0"), 2)
    is_shown = RATING.search(text_of(near)) or _VOTES.search(shown)
    if is_shown or not 0 < value <= value_of(best or "100"):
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
    """A number above zero as it was written, apart from the noise of floats. Else empty."""
    if re.fullmatch(r"[0-9]{1,12}\.(?:0|[0-9]{4,})", text := _text(value)):
        text = f"{float(text):.4f}".rstrip("0").rstrip(".")
    return text if NUMBER.fullmatch(text) and value_of(text) else ""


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
                given = filter(None, map(element.attr, ("content", "href", "value")))
                thing[key] = next(given, None) or short_text(element)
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
