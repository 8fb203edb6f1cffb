"""RSS and Atom as a list of entries."""

import html
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from returns.result import Success

from webstages.pipeline import Stage
from webstages.policies import Outcome, clamp
from webstages.policies.budget import Budget
from webstages.policies.limits import MAX_TITLE_CHARS
from webstages.policies.text import one_line
from webstages.stages.convert.body import Body, ConvertOptions, file_format
from webstages.stages.convert.formats.decoding import decode_xml
from webstages.stages.convert.formats.sniffing import Format, detect_format
from webstages.stages.convert.html.engines import load_engine
from webstages.stages.convert.html.engines.element import Engine
from webstages.stages.convert.html.steps import plain_text
from webstages.stages.convert.html.write.links import Links
from webstages.stages.convert.html.write.markup import escape, escape_line_start, link
from webstages.stages.page import Document

MAX_TAGS = 40_000
MAX_SUMMARY_CHARS = 1000
_SUMMARY_SOURCE_CHARS = 8 * MAX_SUMMARY_CHARS


def feed_format(options: ConvertOptions) -> Stage:
    return file_format("convert.feed", is_feed, partial(read_feed, options))


def is_feed(body: Body) -> bool:
    return detect_format(body) == Format.FEED


def read_feed(options: ConvertOptions, body: Body) -> Outcome[Document]:
    xml = decode_xml(body.data, body.charset)
    return Success(feed_document(load_engine(options.converter), xml, body.url))


def feed_document(engine: Engine, xml: str, url: str) -> Document:
    notes: list[str] = []
    feed = _parse(_within_limit(xml, notes))
    if not feed.get("entries"):
        return Document(xml, notes=("No entries could be read from the feed, so this is its XML.",))
    if feed.get("bozo") and not notes:
        notes.append("The feed is not well-formed, so entries may be missing.")
    links = Links(url, None, Budget())
    title = _text(engine, feed.feed, "title")
    items = ["\n".join(_entry(engine, entry, links)) for entry in feed.entries]
    if any(item.endswith("…") for item in items):
        notes.append(f"Entries are cut to {MAX_SUMMARY_CHARS:,} characters: follow their links.")
    head = [title and f"# {escape(title)}", _paragraph(_text(engine, feed.feed, "subtitle"))]
    markdown = "\n\n".join(filter(None, head + items))
    return Document(markdown, clamp(title, MAX_TITLE_CHARS), tuple(notes))


def _within_limit(xml: str, notes: list[str]) -> str:
    """feedparser is slow, and feeds put their newest entries first."""
    marks = islice(re.finditer("[<&=]", xml), MAX_TAGS, None)
    end = next((mark.start() for mark in marks), None)
    if end is None:
        return xml
    notes.append(f"Later entries are left out: the limit is {MAX_TAGS:,} tags and entities.")
    last_entry = max(xml.rfind(tag, 0, end) for tag in ("</item>", "</entry>"))
    return xml[: xml.find(">", last_entry) + 1] if last_entry > 0 else ""


def _parse(xml: str) -> Any:
    import feedparser

    # Given a string or bytes, feedparser would open it as a URL or a file.
    source = io.BytesIO(_from_root(xml).encode())
    headers = {"content-type": "application/xml; charset=utf-8"}
    try:
        return feedparser.parse(
            source, response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
    except (ValueError, LookupError, OverflowError, AssertionError):  # From broken markup.
        return {}


def _from_root(xml: str) -> str:
    """Without the prolog, whose entity declarations could unfold to gigabytes."""
    root = re.search(r"(?i)<(?:rss|(?:\w{1,20}:)?feed|rdf:rdf)[\s>]", xml)
    return xml[root.start() :].replace("<!ENTITY", "&lt;!ENTITY") if root else ""


def _entry(engine: Engine, entry: Any, links: Links) -> Iterator[str]:
    title = escape(_text(engine, entry, "title") or "(untitled)")
    yield f"- {link(title, links.absolute(entry.get('link')))}"
    date = entry.get("published") or dict.get(entry, "updated")
    byline = one_line(", ".join(filter(None, (date, entry.get("author")))))
    for text in (byline, clamp(_text(engine, entry, "summary"), MAX_SUMMARY_CHARS)):
        if text:
            yield f"  {_paragraph(text)}"


def _text(engine: Engine, holder: Any, field: str) -> str:
    source = holder.get(field) or ""
    text = source[:_SUMMARY_SOURCE_CHARS]
    if holder.get(f"{field}_detail", {}).get("type") != "text/plain":
        text = plain_text(engine, text.encode(), "utf-8") if "<" in text else html.unescape(text)
    return one_line(text) + ("…" if len(source) > _SUMMARY_SOURCE_CHARS else "")


def _paragraph(text: str) -> str:
    return escape_line_start(escape(text))
