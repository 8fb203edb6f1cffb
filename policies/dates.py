"""Dates as sites and services write them. An ambiguous or impossible one is no date."""

import re

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_DAYS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_FORMS = [
    r"(?<!\d)(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?!\d)",
    r"\b(?P<day>\d\d?) (?P<month>[a-z]{3,9})\.?,? (?P<year>\d{4})\b",
    r"\b(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})\b",
]
_MAX_CHARS = 200


def parse_date(text: object) -> str | None:
    """The date in a short text, as `YYYY-MM-DD`."""
    words = " ".join(text[:_MAX_CHARS].lower().split()) if isinstance(text, str) else ""
    for form in _FORMS:
        if found := re.search(form, words, re.ASCII):
            name = found["month"]
            month = _MONTHS.index(name[:3]) + 1 if name[:3] in _MONTHS else name
            if str(month).isdigit():
                return written_date(int(found["year"]), int(month), int(found["day"]))
    return None


def written_date(year: int, month: int, day: int) -> str | None:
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
