"""What a sum of money looks like, and what it is worth."""

import re

from webstages.policies.patterns import regex

CURRENCY_CODES = frozenset(
    """AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP
    BYN BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL
    GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF
    KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR
    MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG
    SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS
    VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG""".split()
)
# The codes that are also words, as in "TOP 10" or "1 CUP", mark no sum.
_CODES = "|".join(sorted(CURRENCY_CODES - set("ALL AMD BOB CUP GEL MOP PEN SOS TOP".split())))
CURRENCY = rf"""(?x:[$¢-¥֏؋৳฿៛₠-₿﷼￥元円원]|(?<![^\W\d])
    (?:(?i:lei|kr|zł|kč|ft|лв|руб|грн|rs|euros?|dollars)|TL|R[Mp]|(?=[A-Z]{{3}})(?:{_CODES}))
    (?![^\W\d]))"""
"""A pattern for the sign, the code or the short name of a currency."""

# Not zero, which an empty basket shows.
_AMOUNT = r"(?![0.,]{1,4}(?![0-9.,]))[0-9][0-9.,]{0,12}(?<=[0-9])"
MONEY = regex(rf"{CURRENCY}\.?\s?{_AMOUNT}|(?<![0-9.,]){_AMOUNT}(?:[.,]-)?\s?{CURRENCY}")
NUMBER = regex(r"[0-9]{1,12}(?:[.,' ][0-9]{3}(?![0-9])){0,4}(?:[.,][0-9]{1,4})?")


def is_price(text: str, names: str) -> bool:
    """Whether a line holds a sum of money, or a number under a class that calls it a price."""
    return bool(MONEY.search(text) or ("price" in names.lower() and NUMBER.search(text)))


def value_of(number: str) -> float:
    """The last mark is the decimal one, unless three digits follow it and it is no lone point."""
    *groups, last = re.split("[.,' ]", number)
    is_whole = not groups or (len(last) == 3 and (len(groups) > 1 or "." not in number))
    return float("".join(groups) + ("" if is_whole else ".") + last)


def decimal_mark(whole: str) -> str:
    """The mark that goes between a whole number and its cents."""
    return "," if "." in whole[-4:] else "."
