"""Text and Markdown, which pass through unchanged once they are decoded.

Of Markdown, the title, the front matter and the links are read as well.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from returns.result import Success

from webstages.pipeline import Stage
from webstages.policies import Outcome
from webstages.policies.budget import Budget, OverLimit
from webstages.policies.message import Message, Topic
from webstages.policies.patterns import regex
from webstages.stages.convert.body import Body, file_format
from webstages.stages.convert.decoding import (
    decode_text,
    has_invalid_bytes,
    likely_encoding,
    xml_charset,
)
from webstages.stages.convert.detect import Format, detect_format
from webstages.stages.convert.fields import checked_metadata, short_line, within_limits
from webstages.stages.convert.options import ConvertOptions
from webstages.stages.markdown.headings import heading_text
from webstages.stages.markdown.inline import links, plain_text, without_link_targets
from webstages.stages.markdown.scan import blocks
from webstages.stages.markdown.targets import Links
from webstages.stages.page import Document, Link

_GENERIC_TYPES = ("", "text/plain", "text/html", "application/octet-stream", "binary/octet-stream")
_MARKDOWN_NAME = regex(
    r"(?i)(?:\.(?:md|mdx|markdown|mdown|mkd|[rq]md)(?:\.txt)?|(?<![^/])llms[\w-]{0,30}\.txt)\Z"
)
INVALID_BYTES = "Some bytes were not valid in the text's encoding, and show as \ufffd."
_MAX_LINKS = 50_000
_HEAD_CHARS = 4000
_FRONT_MATTER = regex(r"(?s)(---|\+\+\+) *+\n(.*?)\n\1")
_FIELD = regex(r"""(?m)^(\w{1,20}+) ?[:=] *+([^\s\[{|>].*+)""")


def text_format(options: ConvertOptions) -> Stage:
    """The stage `convert.text`, which takes whatever is not binary."""
    return file_format("convert.text", _is_text, partial(_read_text, options))


def _is_text(body: Body) -> bool:
    return detect_format(body) not in (Format.PDF, Format.BINARY)


def _read_text(options: ConvertOptions, body: Body) -> Outcome[Document]:
    text, notes = _decoded(body)
    if not text.strip():
        notes = [Message(Topic.EMPTY, "The response is empty.")]
    elif has_invalid_bytes(body.data, text):
        notes.append(Message(Topic.INCOMPLETE, INVALID_BYTES))
    if _is_markdown(body):
        return Success(_markdown_document(text, body.url, options.link_urls, notes))
    return Success(Document(text, notes=tuple(notes), is_plain_text=True))


def _decoded(body: Body) -> tuple[str, list[str]]:
    if label := body.charset or xml_charset(body.data):
        return decode_text(body.data, label), []
    encoding = likely_encoding(body.data)
    guess = f"The text declares no encoding. It was read as {encoding}, which is a guess."
    note = Message(Topic.INCOMPLETE, guess)
    return body.data.decode(encoding, "replace"), [] if encoding[:3] in ("asc", "utf") else [note]


def _is_markdown(body: Body) -> bool:
    if body.media_type not in _GENERIC_TYPES:
        return "markdown" in body.media_type or body.media_type == "text/mdx"
    path = body.url.strip().partition("#")[0].partition("?")[0]
    return _MARKDOWN_NAME.search(path) is not None


def _markdown_document(markdown: str, url: str, link_urls: bool, notes: list[str]) -> Document:
    """The text as it is, with the fields that can be read from it."""
    head = re.sub("\r\n?", "\n", markdown[:_HEAD_CHARS])
    front = _FRONT_MATTER.match(head)
    pairs = _FIELD.findall(front[2]) if front else ()
    fields = {name.lower(): value.strip().strip("\"'") for name, value in pairs}
    return Document(
        markdown if link_urls else without_link_targets(markdown),
        short_line(fields.get("title") or _title(head[front.end() if front else 0 :])),
        tuple(notes),
        metadata=checked_metadata(
            author=fields.get("author"),
            published=fields.get("date") or fields.get("published"),
            modified=fields.get("lastmod") or fields.get("updated"),
            language=fields.get("lang") or fields.get("language"),
            description=fields.get("description"),
        ),
        links=markdown_links(markdown, url),
    )


def _title(markdown: str) -> str:
    """The first `#` heading, unless code comes before it."""
    found = (b for b in blocks(markdown) if b.kind == "code" or markdown.startswith("# ", b.start))
    first = next(found, None)
    return heading_text(markdown, first) if first and first.kind == "heading" else ""


def markdown_links(markdown: str, url: str) -> tuple[Link, ...]:
    """Each other web address once, with its first words. Pictures and code hold none."""
    return within_limits(_targets(markdown, Links(url, None, Budget())))


def _targets(markdown: str, resolver: Links) -> Iterator[Link]:
    for link in islice(links(markdown), _MAX_LINKS):
        if link.kind == "image" or link.target[:1] in ("", "#"):
            continue
        try:
            target = resolver.absolute(link.target)
        except OverLimit:  # The text passes through, whatever its links would come to.
            return
        if target and target.startswith(("https://", "http://")):
            yield Link(target, short_line(plain_text(link.text)))
