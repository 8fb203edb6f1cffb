"""A page's author, dates, language and description.

What it states for machines comes first, and then what it shows by its headline. A date elsewhere
in the text may be that of anything, so it is never taken.
"""

from collections.abc import Iterable
from itertools import chain, islice

from webstages.policies.dates import parse_date
from webstages.policies.patterns import regex
from webstages.stages.convert.fields import checked_metadata, language_tag
from webstages.stages.convert.html.about.byline import Byline, stated_names
from webstages.stages.convert.html.structured_data import StructuredData
from webstages.stages.convert.html.values import HtmlBlocks
from webstages.stages.page import Metadata

_PUBLISHED = """
    article:published_time og:article:published_time og:published_time article:published
    datepublished
    citation_publication_date citation_date citation_online_date prism.publicationdate
    dcterms.issued dc.date.issued dcterms.created dc.date.created parsely-pub-date sailthru.date
    pubdate publishdate publish-date publish_date published-date published_date
    article.published article_date_original published_time published_at publication_date
    dc.date dcterms.date date
""".split()
_MODIFIED = """
    article:modified_time og:updated_time datemodified dcterms.modified dc.date.modified
""".split()
_AUTHORS = """
    citation_author author article:author dc.creator dcterms.creator parsely-author sailthru.author
    byl
""".split()
_LANGUAGES = ("content-language", "og:locale", "dc.language", "language")
_STATED_DATE = regex(
    rb"""datePublished(?:[\\"':= ]|&quot;|content|datetime){1,30}+(\d{4}-\d\d-\d\d)"""
)
_DATED_PATH = regex(r"/(?:19|20)\d\d/\d\d/\d\d/(?=[^?#])")
_NIGHT_IN_UTC = regex(r"T(?:0[0-6]|2[0-3]):[0-9:.]{2,15}+(?:Z|\+00)")
_PRODUCT = b'schema.org/Product"'
_UNSET = ("1970-01-01", "1969-12-31", "1900-01-01")  # What a zero becomes.


def page_metadata(blocks: HtmlBlocks) -> Metadata:
    """The page's metadata. Each field is None unless the page says it."""
    root, body = blocks.parsed.root, blocks.parsed.body
    stated = blocks.parsed.structured_data
    things = stated.works + stated.pages
    languages = (root.attr("lang"), root.attr("xml:lang"), *stated.meta(*_LANGUAGES))
    language = next(filter(None, map(language_tag, languages)), None)
    # The day on which such a page was set up says nothing of what it lists today.
    is_catalogue = not stated.works and (
        stated.lists_things() or (_PRODUCT in body.data and "article" not in stated.types)
    )
    byline = Byline(root, blocks.title, language)
    stamps = (
        stated.values(stated.works, "datePublished", "dateCreated")
        + stated.meta(*([] if is_catalogue else _PUBLISHED))
        + stated.values([] if is_catalogue else stated.pages, "datePublished")
    )
    published = _first_date(stamps, language)
    modified = _first_date(
        stated.values(things, "dateModified") + stated.meta(*_MODIFIED), language
    )
    if not is_catalogue and published is None:
        shown, changed = byline.dates()
        published, modified = shown or _lone_date(body.data), modified or changed
    if published and stamps and _NIGHT_IN_UTC.search(stamps[0]):
        published = _own_day(published, byline.dates()[0])
    if found := _DATED_PATH.search(body.url):
        day = parse_date(found[0])
        published = _own_day(published, day) if published else day
    descriptions = stated.meta("description", "og:description", "twitter:description")
    return checked_metadata(
        author=None if is_catalogue else _author(stated, byline),
        published=published,
        modified=modified,
        language=language,
        description=next(iter(descriptions or stated.values(things, "description")), None),
    )


def _lone_date(source: bytes) -> str | None:
    """The only `datePublished` in the source, as in JSON-LD that is broken or scripted."""
    if (start := source.find(b"datePublished")) < 0:
        return None
    dates = {found[1].decode() for found in islice(_STATED_DATE.finditer(source, start), 20)}
    is_alone = len(dates) == 1 and b"ratingValue" not in source
    return _first_date(dates, None) if is_alone else None


def _own_day(stated: str, shown: str | None) -> str:
    """`shown` if it is within a day of `stated`, since a time in UTC may fall on another."""
    if shown and shown[:7] == stated[:7] and abs(int(shown[8:10]) - int(stated[8:10])) < 2:
        return shown
    return stated


def _first_date(texts: Iterable[str], language: str | None) -> str | None:
    dates = (parse_date(text, language) for text in texts)
    return next((date for date in dates if date and date not in _UNSET), None)


def _author(stated: StructuredData, byline: Byline) -> str | None:
    """The stated author, or else the shown one. Many sites state only their own name."""
    sites = {name.lower() for name in stated.meta("og:site_name") + stated.organisations()}
    lists = chain(
        map(stated.authors, stated.works[:3]),
        map(stated.meta, _AUTHORS),
        map(stated.authors, stated.pages[:3]),
    )
    site, programs = None, tuple(name.split()[0] for name in stated.meta("generator")[:3])
    for name in filter(None, map(stated_names, filter(None, lists))):
        if "Team" in name and name.startswith(programs):
            continue  # A forum program's makers.
        if name.lower() not in sites:
            return name
        site = site or name
    return byline.author() or site
