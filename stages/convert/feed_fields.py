"""The fields of a feed or an entry, under the names that RSS, RDF and Atom have for them."""

import re
from base64 import b64decode

from webstages.policies.limits import MAX_URL_CHARS
from webstages.policies.text import one_line
from webstages.stages.convert.fields import MAX_AUTHOR_CHARS, short_line
from webstages.stages.convert.html.engines.element import Engine
from webstages.stages.convert.html.engines.xhtml import as_html
from webstages.stages.convert.html.steps import plain_text
from webstages.stages.convert.loose_xml import Tag, unescaped

TITLE = ("title", "dc:title", "media:title")
SUBTITLE = ("description", "subtitle", "tagline", "dc:description", "itunes:subtitle")
SUMMARY = (
    *("description", "summary", "dc:description", "itunes:summary", "media:description"),
    *("content", "content:encoded", "fullitem", "xhtml:body", "body"),
)
PUBLISHED = ("pubdate", "published", "issued", "dcterms:issued", "atom:published")
MODIFIED = ("updated", "modified", "lastbuilddate", "dc:date", "dcterms:modified", "atom:updated")
_AUTHORS = ("dc:creator", "author", "atom:author", "dc:author", "itunes:author", "managingeditor")
_MAX_SOURCE_CHARS = 8000
_MAX_FILES = 5
_PAGE_TYPES = ("text/html", "application/xhtml+xml")


def value_of(holder: Tag, *names: str) -> str:
    """The first of some short fields that is filled."""
    values = (tag.content(MAX_URL_CHARS).strip() for tag in holder.named(*names))
    return next(filter(None, values), "")


def prose_of(engine: Engine, holder: Tag, names: tuple[str, ...], is_atom: bool) -> str:
    """A title or a summary as one line of text, whether it is written as text or as HTML."""
    tags = (tag for owner in (holder, *holder.named("media:group")) for tag in owner.named(*names))
    for tag in tags:
        source = tag.content(_MAX_SOURCE_CHARS)
        if source.strip():
            text = _decoded(tag, source[:_MAX_SOURCE_CHARS])
            if _is_html(tag, text, is_atom) and "<" in text:
                text = plain_text(
                    engine, (as_html(text) if tag.children else text).encode(), "utf-8"
                )
            elif not is_atom or _is_html(tag, text, is_atom):
                text = unescaped(text)
            return one_line(text) + ("…" if len(source) > _MAX_SOURCE_CHARS else "")
    return ""


def _decoded(tag: Tag, text: str) -> str:
    """Atom may hold its text in Base64. Feeds that say Latin-1 mostly mean Windows-1252."""
    kind = tag.attributes.get("type", "text").lower()
    is_binary = "/" in kind and not kind.startswith("text/") and not kind.endswith("xml")
    if is_binary or tag.attributes.get("mode") == "base64":
        try:
            return b64decode(text + "==").decode()
        except ValueError:
            return ""
    return re.sub("[\x80-\x9f]", lambda code: unescaped(f"&#{ord(code[0])};"), text)


def _is_html(tag: Tag, text: str, is_atom: bool) -> bool:
    """RSS does not say which a title is: `Vec<T>` is text, and `<b>New</b>` is not."""
    if kind := tag.attributes.get("type", "").lower():
        return "html" in kind or not kind.startswith("text")
    if is_atom and ":" not in tag.name:
        return bool(tag.children)
    return tag.name not in TITLE or re.search(r"</\w", text) is not None


def author_of(holder: Tag) -> str:
    """All who are named in the best field that is filled."""
    for field in _AUTHORS:
        if names := dict.fromkeys(filter(None, map(_person, holder.named(field)))):
            return short_line(", ".join(names), MAX_AUTHOR_CHARS)
    return ""


def _person(tag: Tag) -> str:
    name, email = value_of(tag, "name", "atom:name"), value_of(tag, "email", "atom:email")
    if name or email:
        return f"{name} ({email})" if name and email else name or email
    return "" if any(tag.named("name", "uri", "url")) else tag.content(MAX_AUTHOR_CHARS).strip()


def link_of(entry: Tag) -> str | None:
    """The entry's page. An id that is an address stands in for it."""
    pages = related(entry, "alternate")
    pages.sort(key=lambda tag: tag.attributes.get("type", "text/html") not in _PAGE_TYPES)
    ids = (tag for tag in entry.named("guid", "id") if _is_permalink(tag))
    return (
        value_of(entry, "link")
        or next((tag.attributes["href"] for tag in pages), None)
        or next((tag.content(MAX_URL_CHARS).strip() for tag in ids), None)
    )


def _is_permalink(tag: Tag) -> bool:
    is_denied = tag.attributes.get("ispermalink", "").lower() == "false"
    return not is_denied and tag.content(200).lstrip().lower().startswith(("http", "/"))


def related(holder: Tag, relation: str) -> list[Tag]:
    """Atom's links of one kind. RSS borrows them."""
    links = (tag for tag in holder.children if tag.name.rpartition(":")[2] == "link")
    return [
        tag
        for tag in links
        if "href" in tag.attributes and tag.attributes.get("rel", "alternate").lower() == relation
    ]


def files_of(entry: Tag) -> list[str]:
    """What an entry carries, such as a podcast's recording."""
    media = (
        tag
        for owner in (entry, *entry.named("media:group"))
        for tag in owner.named("media:content")
    )
    played = (tag for tag in media if _kind(tag).startswith(("audio", "video")))
    tags = [*entry.named("enclosure"), *related(entry, "enclosure"), *played]
    urls = (tag.attributes.get("url") or tag.attributes.get("href") for tag in tags)
    return list(dict.fromkeys(url for url in urls if url))[:_MAX_FILES]


def _kind(tag: Tag) -> str:
    return tag.attributes.get("medium") or tag.attributes.get("type", "")
