"""A PDF's title and metadata. Programs fill these in unasked, so much of it says nothing."""

import re

from webstages.stages.convert.fields import checked_metadata, short_line
from webstages.stages.page import Metadata

_DATE = re.compile(r"(?:D:)?([0-9]{4})([0-9]{2})([0-9]{2})")
_FIRST_YEAR = "1993"  # There was no PDF before, so an earlier date is a clock that was never set.
_NO_NAMES = frozenset(
    "anonymous (anonymous) unknown untitled unspecified (unspecified) user admin administrator "
    "owner author none".split()
)
_FILE_ENDINGS = (".doc", ".docx", ".dvi", ".indd", ".qxd", ".pdf", ".tex", ".html", ".rtf", ".odt")


def pdf_title(about: dict[str, str], first_heading: str) -> str:
    """The stated title, unless it is a file's name and the first page shows a better one."""
    stated = _stated(about, "Title")
    is_file = stated.lower().endswith(_FILE_ENDINGS) or stated.startswith("Microsoft Word - ")
    return short_line((first_heading or stated) if is_file or not stated else stated)


def pdf_metadata(about: dict[str, str]) -> Metadata:
    return checked_metadata(
        author=_stated(about, "Author"),
        published=_date(about.get("CreationDate", "")),
        modified=_date(about.get("ModDate", "")),
        language=about.get("Lang"),
        description=_stated(about, "Subject"),
    )


def _stated(about: dict[str, str], name: str) -> str:
    text = short_line(about.get(name), 1000)
    return "" if text.lower() in _NO_NAMES else text


def _date(text: str) -> str | None:
    """A date may stop after its year or month, and is then none. Others are in words."""
    found = _DATE.match(text.strip())
    if found is None:
        return text
    return "-".join(found.groups()) if found[1] >= _FIRST_YEAR else None
