"""RSS and Atom as a list of entries."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from returns.result import Success

from webstages.pipeline import Stage, checkpoint
from webstages.policies import Outcome, clamp
from webstages.policies.budget import Budget
from webstages.stages.convert import feed_fields as fields
from webstages.stages.convert.body import Body, ConvertOptions, file_format
from webstages.stages.convert.decoding import decode_xml
from webstages.stages.convert.detect import Format, detect_format
from webstages.stages.convert.fields import checked_metadata, short_line
from webstages.stages.convert.html.about.outlinks import within_limits
from webstages.stages.convert.html.engines import load_engine
from webstages.stages.convert.loose_xml import Tag, read_tags
from webstages.stages.markdown.targets import Links
from webstages.stages.markdown.write import escape, escape_line_start, link
from webstages.stages.page import Document, Link, Metadata

MAX_TAGS = 40_000
MAX_SUMMARY_CHARS = 1000
_ENTRIES = ("item", "entry")
_ROOT = re.compile(r"(?i)<(?:rss|rdf:rdf|(?:\w{1,20}+:)?feed)[\s>]")
_OWN_PREFIX = re.compile(r"(?i)<(\w{1,20}+:)?(?:feed|channel)[\s>]")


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
        return Success(Document(xml, notes=(note,), is_plain_text=True))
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


def _entries(root: Tag) -> Iterator[Tag]:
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
    def __init__(self, options: ConvertOptions, url: str, root: Tag) -> None:
        self._channel = next(root.named("channel"), root)
        self._language = root.attributes.get("xml:lang")
        self._link_urls = options.link_urls
        self._prose = partial(
            fields.prose_of, load_engine(options.converter), is_atom=root.name == "feed"
        )
        self._budget = Budget()
        self._links = Links(url, root.attributes.get("xml:base"), self._budget)
        self._found: list[Link] = []

    def document(self, entries: list[Tag], notes: list[str]) -> Document:
        title = self._prose(self._channel, fields.TITLE)
        subtitle = self._prose(self._channel, fields.SUBTITLE)
        items = [list(self._entry(entry)) for entry in entries]
        if any(line.endswith("…") for item in items for line in item):
            notes.append(
                f"Entries are cut to {MAX_SUMMARY_CHARS:,} characters: follow their links."
            )
        head = [title and f"# {escape(title)}", _paragraph(subtitle)]
        following = (tag.attributes["href"] for tag in fields.related(self._channel, "next"))
        next_url = self._links.absolute(next(following, None))
        return Document(
            "\n\n".join(filter(None, [*head, *map("\n".join, items)])),
            short_line(title),
            tuple(notes),
            metadata=self._metadata(subtitle),
            links=within_limits(self._found),
            next_url=next_url if next_url and next_url.startswith("http") else None,
        )

    def _metadata(self, subtitle: str) -> Metadata:
        return checked_metadata(
            author=fields.author_of(self._channel),
            published=fields.value_of(self._channel, *fields.PUBLISHED),
            modified=fields.value_of(self._channel, *fields.MODIFIED),
            language=fields.value_of(self._channel, "language", "dc:language") or self._language,
            description=subtitle,
        )

    def _entry(self, entry: Tag) -> Iterator[str]:
        checkpoint()
        links = self._links
        if base := links.absolute(entry.attributes.get("xml:base")):
            links = Links(base, None, self._budget)
        title = self._prose(entry, fields.TITLE) or "(untitled)"
        yield f"- {link(escape(title), self._shown(links.absolute(fields.link_of(entry)), title))}"
        date = short_line(fields.value_of(entry, *fields.PUBLISHED, *fields.MODIFIED))
        byline = ", ".join(filter(None, (date, fields.author_of(entry))))
        for text in (byline, clamp(self._prose(entry, fields.SUMMARY), MAX_SUMMARY_CHARS)):
            if text:
                yield f"  {_paragraph(text)}"
        for file in fields.files_of(entry):
            if target := self._shown(links.absolute(file), f"Attachment: {title}"):
                yield f"  {link('Attachment', target)}"

    def _shown(self, target: str | None, words: str) -> str | None:
        """A link's target as the text has it. `Document.links` has it either way."""
        if target:
            self._found.append(Link(target, short_line(words, 200)))
        return target if self._link_urls else None


def _paragraph(text: str) -> str:
    return escape_line_start(escape(text))
