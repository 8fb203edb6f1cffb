"""Dates as sites and services write them. An ambiguous or impossible one is no date."""

import re

from webstages.policies.months import month_number

_DAYS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_YEAR = r"(?P<year>\d{4})(?!\d)"
_NAME = r"(?<![^\W\d])(?P<month>[^\W\d_]{3,12}+)\.?"
_DAY = r"(?P<day>\d\d?+)(?:st|nd|rd|th|er|\.?[º°])?"
# As text, these are compiled when first used, which keeps `import webstages` quick.
_FORMS = (
    rf"(?<!\d){_YEAR}(?P<sign>[-/]|\. ?)(?P<month>\d\d?)(?P=sign)(?P<day>\d\d?)(?!\d)",
    rf"(?<![\d:]){_DAY}[-./ ]{{0,2}}(?:of |de |d')?{_NAME}(?:,? ?|[-/]| del? ){_YEAR}",
    rf"{_NAME}[-/ ]?{_DAY}(?:, ?|[-/ ]| [\d:]{{8}} (?:[a-z]{{3,4}} |[-+]\d{{4}} )?){_YEAR}",
    rf"(?<![\d.])(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
    rf"(?<![\d/-])(?P<first>\d\d?)(?P<sign>[-/])(?P<second>\d\d?)(?P=sign){_YEAR}",
    rf"(?<!\d){_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일]",
    rf"(?<!\d){_YEAR}(?:\.? |-){_NAME}[- ](?P<day>\d\d?)(?![\d:])",
    rf"(?<!\d)(?P<day>\d\d?) tháng (?P<month>\d\d?),? (?:năm )?{_YEAR}",
    r"\A(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:\Z|t\d)",
)
# Where 01/02 is always the first of February. American templates are common in English.
_DAY_FIRST = "ca cs da de el es fi fr id it nb nl no pl pt ro ru sk tr uk vi".split()
_MAX_CHARS = 200


def parse_date(text: object, language: str | None = None) -> str | None:
    """The first date in a short text, as `YYYY-MM-DD`. A language tag can settle `01/02/2024`."""
    words = " ".join(text[:_MAX_CHARS].lower().split()) if isinstance(text, str) else ""
    if re.search(r"\d{4}", words) is None:
        return None
    code = (language or "").partition("-")[0]
    matches = (found for form in _FORMS for found in re.finditer(form, words))
    for found in [start] if (start := re.match(_FORMS[0], words)) else sorted(matches, key=_place):
        if "first" in found.re.groupindex:
            return _either_way(found, code in _DAY_FIRST)
        name = found["month"]
        if month := int(name) if name.isdecimal() else month_number(name, code):
            return written_date(int(found["year"]), month, int(found["day"]))
    return None


def _place(found: re.Match[str]) -> int:
    return found.start()


def _either_way(found: re.Match[str], is_day_first: bool) -> str | None:
    year, first, second = (int(found[name]) for name in ("year", "first", "second"))
    day_first, month_first = written_date(year, second, first), written_date(year, first, second)
    if day_first and month_first and first != second:
        return day_first if is_day_first else None
    return day_first or month_first


def written_date(year: int, month: int, day: int) -> str | None:
    """As `YYYY-MM-DD`, if there is such a day."""
    is_leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    exists = 1 <= month <= 12 and 1 <= day <= _DAYS[month - 1] - (month == 2 and not is_leap)
    return f"{year:04}-{month:02}-{day:02}" if exists and 1000 <= year <= 9999 else None


def date_of_day(day: int) -> tuple[int, int, int]:
    """The year, month and day that lie so many days after 1970-01-01."""
    era, day_of_era = divmod(day + 719_468, 146_097)  # Cycles of 400 years, from a 1 March.
    year = (day_of_era - day_of_era // 1460 + day_of_era // 36_524 - day_of_era // 146_096) // 365
    day_of_year = day_of_era - (365 * year + year // 4 - year // 100)
    from_march = (5 * day_of_year + 2) // 153
    month = (from_march + 2) % 12 + 1
    return era * 400 + year + (month <= 2), month, day_of_year - (153 * from_march + 2) // 5 + 1
