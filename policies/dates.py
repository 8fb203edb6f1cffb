"""Dates as sites and services write them. An ambiguous or impossible one is no date."""

import re
from datetime import date
from string import digits
from unicodedata import normalize

from webstages.policies.months import month_number
from webstages.policies.text import caseless

_YEAR = r"(?P<year>\d{4})(?!\d)"
_NAME = r"(?<![^\W\d])(?P<month>[^\W\d_]{3,12}+)\.?"
_DAY = r"(?P<day>\d\d?+)(?:st|nd|rd|th|er|\.?[º°])?"
# As text, these are compiled when first used, which keeps `import webstages` quick.
_FORMS = (
    rf"(?<!\d){_YEAR}(?P<sign>[-/]|\. ?)(?P<month>\d\d?)(?P=sign)(?P<day>\d\d?)(?!\d)",
    rf"(?<![\d:]){_DAY}[-./ ]{{0,2}}(?:of |de |d['’])?{_NAME}(?:,? ?|[-/]| del? ){_YEAR}",
    rf"{_NAME}[-/ ]?{_DAY}(?:, ?|[-/ ]| [\d:]{{8}} (?:[a-z]{{3,4}} |[-+]\d{{4}} )?){_YEAR}",
    rf"(?<![\d.])(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
    rf"(?<![\d/-])(?P<first>\d\d?)(?P<sign>[-/])(?P<second>\d\d?)(?P=sign){_YEAR}",
    rf"(?<!\d){_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일]",
    rf"(?<!\d){_YEAR}(?:\.? |-){_NAME}[- ](?P<day>\d\d?)(?![\d:])",
    rf"(?<!\d)(?P<day>\d\d?) thang (?P<month>\d\d?),? (?:nam )?{_YEAR}",
    r"\A(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:\Z|t\d)",
)
# Where 01/02 is always the first of February. American templates are common in English.
_DAY_FIRST = "ca cs da de el es fi fr id it nb nl no pl pt ro ru sk tr uk vi".split()
_MAX_CHARS = 200


def parse_date(text: object, language: str | None = None) -> str | None:
    """The first date in a short text, as `YYYY-MM-DD`. A language tag can settle `01/02/2024`."""
    if not isinstance(text, str) or re.search(r"\d{4}", text[:_MAX_CHARS]) is None:
        return None
    if len(text) > _MAX_CHARS:  # A number that the cut splits would make another day.
        text = text[:_MAX_CHARS].rstrip(digits)
    words = normalize("NFC", " ".join(caseless(text).split()))  # Hangul must be whole again.
    code = re.split("[-_]", (language or "").lower())[0]
    matches = (found for form in _FORMS for found in re.finditer(form, words))
    for found in (
        [start] if (start := re.match(_FORMS[0], words)) else sorted(matches, key=re.Match.start)
    ):
        if "first" in found.re.groupindex:
            return _either_way(found, code in _DAY_FIRST)
        name = found["month"]
        if month := int(name) if name.isdecimal() else month_number(name, code):
            return _written(int(found["year"]), month, int(found["day"]))
    return None


def _either_way(found: re.Match[str], is_day_first: bool) -> str | None:
    """Read a date like 01/02/2024. If both orders give a day, only the language can settle it."""
    year, first, second = (int(found[name]) for name in ("year", "first", "second"))
    day_first, month_first = _written(year, second, first), _written(year, first, second)
    if day_first and month_first and first != second:
        return day_first if is_day_first else None
    return day_first or month_first


def _written(year: int, month: int, day: int) -> str | None:
    """The date as `YYYY-MM-DD`, if there is such a day and its year has four digits."""
    try:
        return date(year, month, day).isoformat() if year >= 1000 else None
    except ValueError:
        return None
