"""When a hit was published. No clock is read: "2 hours ago" counts from the reply's `Date`."""

import re

from webstages.policies.dates import parse_date

# "2 weeks ago" and longer name no one day, and a date would claim that they do.
_SECONDS = {"sec": 1, "min": 60, "hour": 3600, "day": 86_400}
_AGO = r"(\d{1,4}|an?) (sec|min|hour|day)(?:ond|ute)?s? ago"


def published_date(text: str, replied_at: str) -> str | None:
    """As `YYYY-MM-DD`. `replied_at` is the reply's `Date` header, or empty."""
    ago = re.fullmatch(_AGO, text.strip().lower(), re.ASCII)
    if ago is None:
        return parse_date(text)
    from email.utils import formatdate, mktime_tz, parsedate_tz  # Slow to import.

    seconds = (int(ago[1]) if ago[1].isdigit() else 1) * _SECONDS[ago[2]]
    try:
        now = parsedate_tz(replied_at)
        return now and parse_date(formatdate(mktime_tz(now) - seconds, usegmt=True))
    except (ValueError, OverflowError, OSError):
        return None
