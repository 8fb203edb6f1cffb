"""RSS, RDF and Atom as a list of entries. Each has its own names for the same fields."""

import re
from base64 import b64decode
from collections.abc import Iterator
from functools import partial
from itertools import islice

from returns.result import Success

from webstages.pipeline import Stage, checkpoint
from webstages.policies import Outcome, clamp
from webstages.policies.budget import Budget
from webstages.policies.limits import MAX_URL_CHARS
from webstages.policies.message import Message, Topic
from webstages.policies.text import one_line
from webstages.stages.convert.body import Body, file_format
from webstages.stages.convert.decoding import decode_xml, unescaped
from webstages.stages.convert.detect import Format, detect_format
from webstages.stages.convert.fields import (
    MAX_AUTHOR_CHARS,
    checked_metadata,
    short_line,
    within_limits,
)
from webstages.stages.convert.html.engines import as_html, load_engine
from webstages.stages.convert.html.engines.element import Engine
from webstages.stages.convert.html.steps import plain_text
from webstages.stages.convert.loose_xml import XmlElement, read_tags
from webstages.stages.convert.options import ConvertOptions
from webstages.stages.markdown.targets import Links
from webstages.stages.markdown.write import escape, escape_line_start, heading, link
from webstages.stages.page import Document, Link, Metadata

MAX_TAGS = 40_000
MAX_SUMMARY_CHARS = 1000
_ENTRIES = ("item", "entry")
_ROOT = re.compile(r"(?i)<(?:rss|rdf:rdf|(?:\w{1,20}+:)?feed)[\s>]")
_OWN_PREFIX = re.compile(r"(?i)<(\w{1,20}+:)?(?:feed|channel)[\s>]")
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


def feed_format(options: ConvertOptions) -> Stage:
    """The stage `convert.feed`."""
    return file_format("convert.feed", _is_feed, partial(_read_feed, options))


def _is_feed(body: Body) -> bool:
    return detect_format(body) == Format.FEED


def _read_feed(options: ConvertOptions, body: Body) -> Outcome[Document]:
    xml = decode_xml(body.data, body.charset)
    start = _ROOT.search(xml)
    notes: list[str] = []
    # The prolog goes, since its entity declarations could unfold to gigabytes.
    source = _within_limit(xml[start.start() :], notes) if start else ""
    prefix = (found[1] or "").lower() if (found := _OWN_PREFIX.search(source)) else ""
    root = next(iter(read_tags(source, _ENTRIES, prefix).children), None)
    entries = list(_entries(root)) if root else []
    if not (root and entries):
        note = "No entries could be read from the feed, so this is its XML."
        return Success(Document(xml, notes=(Message(Topic.INCOMPLETE, note),), is_plain_text=True))
    if not (notes or _is_well_formed(source)):
        notes.append("The feed is not well-formed, so entries may be missing.")
    return Success(_Writer(options, body.url, root).document(entries, notes))


def _within_limit(xml: str, notes: list[str]) -> str:
    """Each summary is parsed as HTML, and feeds put their newest entries first."""
    marks = islice(re.finditer("[<&=]", xml), MAX_TAGS, None)
    end = next((mark.start() for mark in marks), None)
    if end is None:
        return xml
    notes.append(f"Later entries are left out: the limit is {MAX_TAGS:,} tags and entities.")
    last_entry = max(xml.rfind(tag, 0, end) for tag in ("</item>", "</entry>"))
    return xml[: xml.find(">", last_entry) + 1] if last_entry > 0 else ""


def _entries(root: XmlElement) -> Iterator[XmlElement]:
    """At any depth, since a field that is left open takes in what follows it."""
    pending = [root]
    while pending:
        tag = pending.pop()
        if tag.name in _ENTRIES:
            yield tag
        else:
            pending += reversed(tag.children)


def _is_well_formed(xml: str) -> bool:
    from xml.parsers.expat import ExpatError, ParserCreate

    try:
        ParserCreate().Parse(xml, True)
    except ExpatError:
        return False
    return True


class _Writer:
    def __init__(self, options: ConvertOptions, url: str, root: XmlElement) -> None:
        self._channel = next(root.named("channel"), root)
        self._language = root.attributes.get("xml:lang")
        self._link_urls = options.link_urls
        self._prose = partial(prose_of, load_engine(options.converter), is_atom=root.name == "feed")
        self._budget = Budget()
        self._links = Links(url, root.attributes.get("xml:base"), self._budget)
        self._found: list[Link] = []

    def document(self, entries: list[XmlElement], notes: list[str]) -> Document:
        title = self._prose(self._channel, TITLE)
        subtitle = self._prose(self._channel, SUBTITLE)
        items = [list(self._entry(entry)) for entry in entries]
        if any(line.endswith("…") for item in items for line in item):
            notes.append(
                f"Entries are cut to {MAX_SUMMARY_CHARS:,} characters: follow their links."
            )
        head = [title and heading(1, escape(title)), _paragraph(subtitle)]
        following = (tag.attributes["href"] for tag in related(self._channel, "next"))
        next_url = self._links.absolute(next(following, None))
        return Document(
            "\n\n".join(filter(None, [*head, *map("\n".join, items)])),
            short_line(title),
            tuple(Message(Topic.INCOMPLETE, note) for note in notes),
            metadata=self._metadata(subtitle),
            links=within_limits(self._found),
            next_url=next_url if next_url and next_url.startswith("http") else None,
        )

    def _metadata(self, subtitle: str) -> Metadata:
        return checked_metadata(
            author=author_of(self._channel),
            published=value_of(self._channel, *PUBLISHED),
            modified=value_of(self._channel, *MODIFIED),
            language=value_of(self._channel, "language", "dc:language") or self._language,
            description=subtitle,
        )

    def _entry(self, entry: XmlElement) -> Iterator[str]:
        checkpoint()
        links = self._links
        if base := links.absolute(entry.attributes.get("xml:base")):
            links = Links(base, None, self._budget)
        title = self._prose(entry, TITLE) or "(untitled)"
        yield f"- {link(escape(title), self._shown(links.absolute(link_of(entry)), title))}"
        date = short_line(value_of(entry, *PUBLISHED, *MODIFIED))
        byline = ", ".join(filter(None, (date, author_of(entry))))
        for text in (byline, clamp(self._prose(entry, SUMMARY), MAX_SUMMARY_CHARS)):
            if text:
                yield f"  {_paragraph(text)}"
        for file in files_of(entry):
            if target := self._shown(links.absolute(file), f"Attachment: {title}"):
                yield f"  {link('Attachment', target)}"

    def _shown(self, target: str | None, words: str) -> str | None:
        """A link's target as the text has it. `Document.links` has it either way."""
        if target:
            self._found.append(Link(target, short_line(words, 200)))
        return target if self._link_urls else None


def _paragraph(text: str) -> str:
    return escape_line_start(escape(text))


def value_of(holder: XmlElement, *names: str) -> str:
    """The first of some short fields that is filled."""
    values = (tag.content(MAX_URL_CHARS).strip() for tag in holder.named(*names))
    return next(filter(None, values), "")


def prose_of(engine: Engine, holder: XmlElement, names: tuple[str, ...], is_atom: bool) -> str:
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


def _decoded(tag: XmlElement, text: str) -> str:
    """Atom may hold its text in Base64. Feeds that say Latin-1 mostly mean Windows-1252."""
    kind = tag.attributes.get("type", "text").lower()
    is_binary = "/" in kind and not kind.startswith("text/") and not kind.endswith("xml")
    if is_binary or tag.attributes.get("mode") == "base64":
        try:
            return b64decode(text + "==").decode()
        except ValueError:
            return ""
    return re.sub("[\x80-\x9f]", lambda code: unescaped(f"&#{ord(code[0])};"), text)


def _is_html(tag: XmlElement, text: str, is_atom: bool) -> bool:
    """RSS does not say which a title is: `Vec<T>` is text, and `<b>New</b>` is not."""
    if kind := tag.attributes.get("type", "").lower():
        return "html" in kind or not kind.startswith("text")
    if is_atom and ":" not in tag.name:
        return bool(tag.children)
    return tag.name not in TITLE or re.search(r"</\w", text) is not None


def author_of(holder: XmlElement) -> str:
    """All who are named in the best field that is filled."""
    for field in _AUTHORS:
        if names := dict.fromkeys(filter(None, map(_person, holder.named(field)))):
            return short_line(", ".join(names), MAX_AUTHOR_CHARS)
    return ""


def _person(tag: XmlElement) -> str:
    name, email = value_of(tag, "name", "atom:name"), value_of(tag, "email", "atom:email")
    if name or email:
        return f"{name} ({email})" if name and email else name or email
    return "" if any(tag.named("name", "uri", "url")) else tag.content(MAX_AUTHOR_CHARS).strip()


def link_of(entry: XmlElement) -> str | None:
    """The entry's page. An id that is an address stands in for it."""
    pages = related(entry, "alternate")
    pages.sort(key=lambda tag: tag.attributes.get("type", "text/html") not in _PAGE_TYPES)
    ids = (tag for tag in entry.named("guid", "id") if _is_permalink(tag))
    return (
        value_of(entry, "link")
        or next((tag.attributes["href"] for tag in pages), None)
        or next((tag.content(MAX_URL_CHARS).strip() for tag in ids), None)
    )


def _is_permalink(tag: XmlElement) -> bool:
    is_denied = tag.attributes.get("ispermalink", "").lower() == "false"
    return not is_denied and tag.content(200).lstrip().lower().startswith(("http", "/"))


def related(holder: XmlElement, relation: str) -> list[XmlElement]:
    """Atom's links of one kind. RSS borrows them."""
    links = (tag for tag in holder.children if tag.name.rpartition(":")[2] == "link")
    return [
        tag
        for tag in links
        if "href" in tag.attributes and tag.attributes.get("rel", "alternate").lower() == relation
    ]


def files_of(entry: XmlElement) -> list[str]:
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


def _kind(tag: XmlElement) -> str:
    return tag.attributes.get("medium") or tag.attributes.get("type", "")
