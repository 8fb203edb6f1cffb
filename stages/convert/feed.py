"""RSS, RDF and Atom as a list of entries. Each has its own names for the same fields."""

import re
from base64 import b64decode
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from textwrap import indent

from attrs import evolve, frozen
from returns.result import Success

from webstages.pipeline import Wrapper, alternative, checkpoint, group, stage
from webstages.policies import Outcome
from webstages.policies.budget import Budget
from webstages.policies.dates import parse_date
from webstages.policies.limits import MAX_URL_CHARS
from webstages.policies.message import Message, Topic, argument
from webstages.policies.patterns import regex
from webstages.policies.text import one_line
from webstages.stages.convert.body import Body
from webstages.stages.convert.decoding import decode_xml, has_invalid_bytes, unescaped
from webstages.stages.convert.detect import Format, detect_format, has_html_tags
from webstages.stages.convert.fields import (
    MAX_AUTHOR_CHARS,
    checked_metadata,
    short_line,
    within_limits,
)
from webstages.stages.convert.html.engines import as_html, load_engine
from webstages.stages.convert.html.read.reader import read_page
from webstages.stages.convert.html.rules import built_in_rules
from webstages.stages.convert.html.write.writer import Writer
from webstages.stages.convert.loose_xml import XmlElement, is_well_formed, read_tags
from webstages.stages.convert.options import ConvertOptions
from webstages.stages.convert.text import INVALID_BYTES
from webstages.stages.markdown.inline import plain_text, without_link_targets
from webstages.stages.markdown.scan import fenced_code, last_break
from webstages.stages.markdown.targets import Links, NoTargets
from webstages.stages.markdown.write import escape, escape_line_start, fence, heading, link
from webstages.stages.page import Document, Link, Metadata

MAX_TAGS = 40_000
MAX_CHARS = 3_000_000
MAX_SUMMARY_CHARS = 1000
_ENTRIES = ("item", "entry")
_ROOT = regex(r"(?i)<(?:rss|rdf:rdf|(?:\w{1,20}+:)?feed)[\s>]")
TITLE = ("title", "dc:title", "media:title", "atom:title")
SUBTITLE = ("description", "subtitle", "tagline", "dc:description", "itunes:subtitle")
SUMMARY = (
    *("description", "summary", "dc:description", "itunes:summary", "media:description"),
    *("content", "content:encoded", "fullitem", "xhtml:body", "body"),
    *("atom:summary", "atom:content", "media:text", "itunes:subtitle"),
)
PUBLISHED = ("pubdate", "published", "issued", "dcterms:issued", "atom:published")
MODIFIED = ("updated", "modified", "lastbuilddate", "dc:date", "dcterms:modified", "atom:updated")
_AUTHORS = ("dc:creator", "author", "atom:author", "dc:author", "itunes:author", "managingeditor")
_SHOWN = frozenset((*TITLE, *SUMMARY, *PUBLISHED, *MODIFIED, *_AUTHORS, "link", "guid", "id"))
# Fields that serve a feed reader's own workings.
_ROUTINE = regex(
    r"(?:wfw|slash|thr|feedburner|googleplay|podcast|psc|sy|app|acast|admin|webfeeds|snf):"
    r"|itunes:(?!duration|episode\Z|season)|(?:comments|post-id|dc:language|atom:link)\Z"
)
_BLOCK_START = regex(r"[|>#-]|```|[0-9]{1,9}\. ")
_POINTERS = ("url", "href", "src")
_MAX_FILES = 5
_PAGE_TYPES = ("text/html", "application/xhtml+xml")


@frozen
class Feed:
    """A feed's own title and fields, and for each entry its first lines and its text."""

    head: Document
    entries: tuple[tuple[str, str], ...] = ()


def feed_format(options: ConvertOptions) -> Wrapper:
    """The stages of `convert.feed`. A whole page is read without `feed.shorten`."""
    steps = [stage("feed.read", partial(_read_feed, options))]
    steps += [stage("feed.shorten", _shorten)] if options.main_content else []
    return alternative(_is_feed, group("convert.feed", *steps, stage("feed.write", _write)))


def _is_feed(body: Body) -> bool:
    return detect_format(body) == Format.FEED


def _read_feed(options: ConvertOptions, body: Body) -> Outcome[Feed]:
    xml = decode_xml(body.data, body.charset)
    start = _ROOT.search(xml)
    notes: list[str] = []
    # The prolog goes, since its entity declarations could unfold to gigabytes.
    source = _within_limit(xml[start.start() :], notes) if start else ""
    is_sound = is_well_formed(source)  # Then an entry's data may hold an `item` of its own.
    root = next(iter(read_tags(source, () if is_sound else _ENTRIES).children), None)
    entries = list(_entries(root)) if root else []
    if not (root and entries):
        note = "No entries could be read from the feed, so this is its XML."
        head = Document(xml, notes=(Message(Topic.INCOMPLETE, note),), is_plain_text=True)
        return Success(Feed(head))
    if not (notes or is_sound):
        notes.append("The feed is not well-formed, so entries may be missing.")
    notes += [INVALID_BYTES] if has_invalid_bytes(body.data, source) else []
    return Success(_Reader(options, body.url, root).feed(entries, notes))


def _shorten(feed: Feed) -> Outcome[Feed]:
    entries = tuple((lines, _summary(text)) for lines, text in feed.entries)
    if entries == feed.entries:
        return Success(feed)
    cut = f"Entries are cut to {MAX_SUMMARY_CHARS:,} characters: follow their links, or use "
    notes = (Message(Topic.MAIN_CONTENT, cut, argument("whole_page"), "."), *feed.head.notes)
    return Success(Feed(evolve(feed.head, notes=notes), entries))


def _summary(text: str) -> str:
    """The start of an entry's text. Link targets go first, and no word or code block is split."""
    if len(text) > MAX_SUMMARY_CHARS:
        text = without_link_targets(text).strip()
    if len(text) <= MAX_SUMMARY_CHARS:
        return text
    end = last_break(text, 0, MAX_SUMMARY_CHARS - 1)
    end = next((code.start for code in fenced_code(text) if code.start < end < code.end), end)
    return text[:end].rstrip(" ") + "…"


def _write(feed: Feed) -> Outcome[Document]:
    # A blank line keeps a table or a list that opens the text from joining the lines above it.
    items = (
        lines + ("\n\n" if _BLOCK_START.match(text) else "\n") * bool(text) + indent(text, "  ")
        for lines, text in feed.entries
    )
    markdown = "\n\n".join(filter(None, (feed.head.markdown, *items)))
    return Success(evolve(feed.head, markdown=markdown))


def _within_limit(xml: str, notes: list[str]) -> str:
    """Each summary is parsed as HTML, and feeds put their newest entries first."""
    marks = islice(re.finditer("[<&=]", xml), MAX_TAGS, None)
    end = min(next((mark.start() for mark in marks), MAX_CHARS), MAX_CHARS)
    if end >= len(xml):
        return xml
    limit = f"{MAX_CHARS:,} characters" if end == MAX_CHARS else f"{MAX_TAGS:,} tags and entities"
    notes.append(f"Later entries are left out: the limit is {limit}.")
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


class _Reader:
    def __init__(self, options: ConvertOptions, url: str, root: XmlElement) -> None:
        self._channel = next(root.named("channel"), root)
        self._language = root.attributes.get("xml:lang")
        self._is_atom = root.name == "feed"
        self._link_urls = options.link_urls
        self._engine = load_engine(options.converter)
        self._budget = Budget()
        self._links = self._within(root, Links(url, None, self._budget))
        if self._channel is not root:
            self._links = self._within(self._channel, self._links)
        self._found: list[Link] = []

    def feed(self, entries: list[XmlElement], notes: list[str]) -> Feed:
        title, subtitle = self._line(self._channel, TITLE), self._line(self._channel, SUBTITLE)
        items = tuple(map(self._entry, entries))
        following = (self._target(tag, self._links) for tag in _related(self._channel, "next"))
        next_url = next(following, None)
        # Only extensions, such as a search's total. RSS's own fields tell of the feed's upkeep.
        data = _other_fields([tag for tag in self._channel.children if ":" in tag.name])
        parts = (title and heading(1, title), escape_line_start(subtitle), data)
        head = Document(
            "\n\n".join(filter(None, parts)),
            short_line(plain_text(title)),
            tuple(Message(Topic.INCOMPLETE, note) for note in notes),
            metadata=self._metadata(plain_text(subtitle)),
            links=within_limits(self._found),
            next_url=next_url if next_url and next_url.startswith("http") else None,
        )
        return Feed(head, items)

    def _metadata(self, subtitle: str) -> Metadata:
        return checked_metadata(
            author=_author_of(self._channel),
            published=_value_of(self._channel, *PUBLISHED),
            modified=_value_of(self._channel, *MODIFIED),
            language=_value_of(self._channel, "language", "dc:language") or self._language,
            description=subtitle,
        )

    def _entry(self, entry: XmlElement) -> tuple[str, str]:
        checkpoint()
        links = self._within(entry, self._links)
        title, page = self._line(entry, TITLE) or "(untitled)", _link_of(entry)
        url = self._target(page, links) if page else None
        words = plain_text(title)
        lines = [f"- {link(title, self._shown(url, words))}"]
        if byline := ", ".join(filter(None, (*_dates_of(entry), _author_of(entry)))):
            lines.append(_paragraph(byline))
        for file in _files_of(entry):
            if target := self._shown(links.absolute(file), f"Attachment: {words}"):
                lines.append(link("Attachment", target))
        texts = [self._markdown(tag, links) for tag in _fields(entry, SUMMARY)]
        letters = {text: _letters(text) for text in texts}
        longest = max(letters, key=lambda text: (len(letters[text]), len(text)), default="")
        own = (text for text in letters if not _is_teaser(letters[text], letters[longest]))
        parts = (_other_fields(entry.children), *own, longest)
        return "\n  ".join(lines), "\n\n".join(filter(None, parts))

    def _line(self, holder: XmlElement, names: tuple[str, ...]) -> str:
        """The first of some fields that is filled, as one line of Markdown without links."""
        texts = (self._markdown(tag, NoTargets(self._budget)) for tag in _fields(holder, names))
        text = one_line(next(filter(None, texts), ""))
        return re.sub(r"\A\*\*([^*]++)\*\*\Z", r"\1", text)

    def _markdown(self, tag: XmlElement, links: Links) -> str:
        """A field's text, whether it is written as text, as HTML or as other XML."""
        text = _decoded(tag, tag.content(MAX_CHARS))
        kind, is_html = tag.attributes.get("type", ""), _is_html(tag, text, self._is_atom)
        if kind.endswith("xml") and "html" not in kind:
            return fence(text.strip(), "xml") if text.strip() else ""
        # Children are XHTML, whose tags may have a prefix.
        markup = as_html(re.sub(r"<(/?)\w{1,20}+:", r"<\1", text)) if tag.children else text
        if not (is_html and has_html_tags(markup)):
            text = unescaped(text) if is_html or not self._is_atom else text
            return "\n".join(_paragraph(one_line(line)) for line in text.strip().splitlines())
        root = self._engine.parse(markup.encode(), "utf-8")
        _, tree = read_page(self._engine, root, built_in_rules(), skip_navigation=False)
        is_linked = self._link_urls and not isinstance(links, NoTargets)
        links = self._within(tag, links) if is_linked else NoTargets(self._budget)
        return Writer(self._engine, links, self._budget).write(tree)

    def _within(self, tag: XmlElement, outer: Links) -> Links:
        """How links resolve inside an element, which may have a base of its own."""
        base = outer.absolute(tag.attributes.get("xml:base"))
        return Links(base, None, self._budget) if base else outer

    def _target(self, tag: XmlElement, outer: Links) -> str | None:
        href = tag.attributes.get("href") or tag.content(MAX_URL_CHARS).strip()
        return self._within(tag, outer).absolute(href)

    def _shown(self, target: str | None, words: str) -> str | None:
        """A link's target as the text has it. `Document.links` has it either way."""
        if target:
            self._found.append(Link(target, short_line(words, 200)))
        return target if self._link_urls else None


def _paragraph(text: str) -> str:
    return escape_line_start(escape(text))


def _letters(markdown: str) -> str:
    """The start of a text without its markup, spaces and punctuation. A number keeps its point."""
    signs = r"(?!(?<=\d)[.,]\d)[\W_]"
    return re.sub(signs, "", without_link_targets(markdown[: 8 * MAX_SUMMARY_CHARS]))


def _is_teaser(letters: str, full: str) -> bool:
    """Whether a text starts as the full one does, and adds at most some words, but no number."""
    parts = (letters[:60], *re.findall(r"[\d.,]+", letters[:MAX_SUMMARY_CHARS]))
    return all(part in full for part in parts)


def _dates_of(entry: XmlElement) -> Iterator[str]:
    """When an entry was published and, if that was on another day, when it was last changed."""
    first, last = (short_line(_value_of(entry, *names)) for names in (PUBLISHED, MODIFIED))
    yield first or last
    if first and last and parse_date(first) != parse_date(last):
        yield f"updated {last}"


def _value_of(holder: XmlElement, *names: str) -> str:
    """The first of some short fields that is filled."""
    values = (tag.content(MAX_URL_CHARS).strip() for tag in holder.named(*names))
    return next(filter(None, values), "")


def _fields(holder: XmlElement, names: tuple[str, ...]) -> Iterator[XmlElement]:
    return (tag for owner in (holder, *holder.named("media:group")) for tag in owner.named(*names))


def _other_fields(tags: list[XmlElement]) -> str:
    """Further data, such as a shop's `g:price`, in order, and each field by its name."""
    values: dict[tuple[object, str], list[str]] = {}
    pending: list[tuple[XmlElement, object, str]] = [(tag, None, "") for tag in reversed(tags)]
    while pending:
        tag, parent, path = pending.pop()
        # OData puts a related record inside a link. A `source` describes another feed.
        is_shown = tag.name in _SHOWN and not (tag.name == "link" and tag.children)
        is_source = tag.name == "source" and tag.children
        if _ROUTINE.match(tag.name) or is_source or (is_shown and path in ("", "group")):
            continue
        name = f"{path} {tag.name.rpartition(':')[2]}"[-80:].strip()
        if tag.children and not tag.has_text:
            pending += ((child, tag, name) for child in reversed(tag.children))
        if value := _stated(tag):
            values.setdefault((parent, name), []).append(value)
    return _paragraph("; ".join(f"{name}: {', '.join(said)}" for (_, name), said in values.items()))


def _stated(tag: XmlElement) -> str:
    """A field's text and its attributes, which may hold its unit or its whole value."""
    text = tag.content(MAX_CHARS) if tag.has_text or not tag.children else ""
    if tag.name == "category" or not tag.attributes.keys().isdisjoint(_POINTERS):
        return one_line(text or tag.attributes.get("term", ""))
    pairs = ((name, value) for name, value in tag.attributes.items() if "://" not in value)
    said = ", ".join(f"{name}={value}" for name, value in pairs if not name.startswith("xml"))
    return one_line(f"{text} ({said})" if said else text)


def _decoded(tag: XmlElement, text: str) -> str:
    """Atom may hold its text in Base64. Feeds that say Latin-1 mostly mean Windows-1252."""
    kind = tag.attributes.get("type", "text").lower()
    is_binary = "/" in kind and not kind.startswith("text/") and not kind.endswith("xml")
    is_packed = is_binary or tag.attributes.get("mode") == "base64"
    if is_packed and re.fullmatch(r"[\w+/=\s]*+", text):  # Writers often leave JSON as it is.
        try:
            return b64decode(text + "==").decode()
        except ValueError:
            return ""
    return re.sub("[\x80-\x9f]", lambda code: unescaped(f"&#{ord(code[0])};"), text)


def _is_html(tag: XmlElement, text: str, is_atom: bool) -> bool:
    """RSS does not say which a title is: `Vec<T>` is text, and `<b>New</b>` is not."""
    if kind := tag.attributes.get("type", "").lower():
        return "html" in kind or not kind.startswith("text")
    if (is_atom and ":" not in tag.name) or tag.name.startswith("atom:"):
        return bool(tag.children)
    return tag.name not in TITLE or re.search(r"</\w", text) is not None


def _author_of(holder: XmlElement) -> str:
    """All who are named in the best field that is filled."""
    for field in _AUTHORS:
        if names := dict.fromkeys(filter(None, map(_person, holder.named(field)))):
            return short_line(", ".join(names), MAX_AUTHOR_CHARS)
    return ""


def _person(tag: XmlElement) -> str:
    name, email = _value_of(tag, "name", "atom:name"), _value_of(tag, "email", "atom:email")
    if name or email:
        return f"{name} ({email})" if name and email else name or email
    return "" if any(tag.named("name", "uri", "url")) else tag.content(MAX_AUTHOR_CHARS).strip()


def _link_of(entry: XmlElement) -> XmlElement | None:
    """The field that names the entry's page. An id that is an address stands in for it."""
    pages = _related(entry, "alternate")
    pages.sort(key=lambda tag: tag.attributes.get("type", "text/html") not in _PAGE_TYPES)
    ids = (tag for tag in entry.named("guid", "id") if _is_permalink(tag))
    written = (tag for tag in entry.named("link") if tag.content(MAX_URL_CHARS).strip())
    return next(chain(written, pages, ids), None)


def _is_permalink(tag: XmlElement) -> bool:
    is_denied = tag.attributes.get("ispermalink", "").lower() == "false"
    return not is_denied and tag.content(200).lstrip().lower().startswith(("http", "/"))


def _related(holder: XmlElement, relation: str) -> list[XmlElement]:
    """Atom's links of one kind. RSS borrows them."""
    links = (tag for tag in holder.children if tag.name.rpartition(":")[2] == "link")
    pointing = (tag for tag in links if "href" in tag.attributes)
    return [tag for tag in pointing if tag.attributes.get("rel", "alternate").lower() == relation]


def _files_of(entry: XmlElement) -> list[str]:
    """What an entry carries, such as a podcast's recording."""
    media = _fields(entry, ("media:content",))
    played = (tag for tag in media if _kind(tag).startswith(("audio", "video")))
    tags = [*entry.named("enclosure", "content"), *_related(entry, "enclosure"), *played]
    urls = (tag.attributes.get(name) for tag in tags for name in _POINTERS)
    return list(dict.fromkeys(url for url in urls if url))[:_MAX_FILES]


def _kind(tag: XmlElement) -> str:
    return tag.attributes.get("medium") or tag.attributes.get("type", "")
