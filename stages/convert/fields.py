"""A document's title, metadata and links, checked and bounded, for every format."""

from collections.abc import Iterable, Sequence

from webstages.policies import clamp
from webstages.policies.dates import parse_date
from webstages.policies.limits import MAX_TITLE_CHARS
from webstages.policies.patterns import regex
from webstages.policies.text import one_line
from webstages.stages.page import Link, Metadata

MAX_LINKS = 20_000
MAX_LINK_CHARS = 2_000_000
MAX_AUTHOR_CHARS = 200
MAX_DESCRIPTION_CHARS = 500
# Language, script and region only: the other subtags of BCP 47 have room for a site's own words.
_LANGUAGE = regex(
    r"([a-z]{2,3})(?:[-_](latn|cyrl|arab|han[st]|deva|grek|hebr|jpan|kore|guru|mong))?"
    r"(?:[-_]([a-z]{2}|[0-9]{3}))?(?:[-_.@]|\Z)"
)
_PLACEHOLDERS = frozenset(
    "anonymous,unknown,untitled,unspecified,none,user,admin,administrator,owner,author,openpyxl,"
    "python-docx,apache poi,microsoft office user,powerpoint presentation,word document".split(",")
)
_NO_LANGUAGE = ("und", "zxx", "mul", "mis", "all", "any")


def checked_metadata(
    *,
    author: str | None = None,
    published: str | None = None,
    modified: str | None = None,
    language: str | None = None,
    description: str | None = None,
) -> Metadata:
    """Dates that exist, a language tag, and one short line for each of the rest."""
    return Metadata(
        author=short_line(author, MAX_AUTHOR_CHARS) or None,
        published=parse_date(published),
        modified=parse_date(modified),
        language=language_tag(language),
        description=short_line(description, MAX_DESCRIPTION_CHARS) or None,
    )


def is_placeholder(text: str) -> bool:
    """Whether a title or an author is what a program fills in when it is given none."""
    return text.strip("() ").lower() in _PLACEHOLDERS


def short_line(text: str | None, limit: int = MAX_TITLE_CHARS) -> str:
    """One printable line of at most `limit` characters."""
    return clamp(one_line((text or "").strip()[: 20 * limit]), limit)


def language_tag(text: str | None) -> str | None:
    """`en_us` as `en-US`. None for anything that is not one language's tag."""
    found = _LANGUAGE.match((text or "").strip()[:40].lower())
    if found is None or found[1] in _NO_LANGUAGE:
        return None
    language, script, region = found.groups("")
    return "-".join(filter(None, (language, script.title(), region.upper())))


def within_limits(links: Iterable[Link]) -> tuple[Link, ...]:
    """The links without repeats, and no more of them than a `Document` keeps."""
    kept: dict[str, Link] = {}
    chars = 0
    for link in links:
        known = kept.get(link.url)
        if known is None or (link.text and not known.text):
            kept[link.url] = link
            chars += len(link.text) + (0 if known else len(link.url))
            if len(kept) >= MAX_LINKS or chars >= MAX_LINK_CHARS:
                break
    return tuple(kept.values())


def is_full(links: Sequence[Link]) -> bool:
    """Whether `within_limits` cut the list."""
    chars = sum(len(link.url) + len(link.text) for link in links)
    return len(links) >= MAX_LINKS or chars >= MAX_LINK_CHARS
