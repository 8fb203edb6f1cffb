"""Choose the reader for a body. Each one's libraries are loaded when it is first needed."""

import re
from importlib import import_module
from typing import TYPE_CHECKING

from returns.result import Failure, Success

from webstages.policies import Code, Outcome, Problem, check_size
from webstages.stages.convert.budget import OverLimit, collector_paused
from webstages.stages.convert.media import Format, charset, detect_format
from webstages.stages.convert.text import decode_text, decode_xml, text_document
from webstages.stages.page import Document

if TYPE_CHECKING:
    from webstages.stages.convert.tree import Engine

CONVERTERS = ("fast", "html5lib")
_LARGE_BYTES = 64 * 1024
_REASON_BYTES = 32 * 1024


def convert(
    body: bytes,
    *,
    url: str = "",
    content_type: str = "text/html",
    converter: str = "fast",
    main_content: bool = True,
) -> Outcome[Document]:
    """HTML, PDF and feeds become Markdown, and other text passes through. `url` is the base of
    relative links. With `main_content` off, an HTML page keeps its navigation and clutter."""
    name = str(converter).strip().lower()
    if name not in CONVERTERS or not isinstance(body, bytes | bytearray | memoryview):
        message = f"convert takes bytes, and a converter from: {', '.join(CONVERTERS)}."
        return Failure(Problem(Code.INVALID_ARGUMENT, message))
    try:
        return check_size(len(body)).bind(
            lambda _: _convert(bytes(body), url, content_type or "", name, main_content)
        )
    except OverLimit as limit:
        message = f"The page is too large to convert: {limit}. Look for a smaller page."
        return Failure(Problem(Code.TOO_LARGE, message))


def visible_text(body: bytes, content_type: str, converter: str) -> str:
    """The start of an error page as plain text, or nothing if it has none."""
    from webstages.stages.convert.html import plain_text

    body, label = body[:_REASON_BYTES], charset(content_type)
    kind = detect_format(body, content_type)
    if kind not in (Format.HTML, Format.XHTML):
        return decode_text(body, label) if kind in (Format.TEXT, Format.XML) else ""
    try:
        return plain_text(_engine(converter), body, label)
    except OverLimit:
        return ""


def _convert(
    body: bytes, url: str, content_type: str, converter: str, main_content: bool
) -> Outcome[Document]:
    kind, label = detect_format(body, content_type), charset(content_type)
    if kind == Format.XHTML:
        body, label = _as_html(decode_xml(body, label)).encode(), "utf-8"
    if kind in (Format.HTML, Format.XHTML):
        from webstages.stages.convert.html import html_document

        with collector_paused(len(body) > _LARGE_BYTES):
            return Success(html_document(_engine(converter), body, label, url, main_content))
    if kind == Format.PDF:
        from webstages.stages.convert.pdf import pdf_document

        return pdf_document(body)
    if kind == Format.FEED:
        from webstages.stages.convert.feed import feed_document

        return Success(feed_document(_engine(converter), decode_xml(body, label), url))
    if kind == Format.BINARY:
        named = re.match(r"\s*([\w.+-]{1,30}/[\w.+-]{1,80})", content_type, re.ASCII)
        message = (
            f"The content is binary ({named[1] if named else 'of no stated type'}). "
            "Only HTML, PDF, feeds and text can be read: look for one of those."
        )
        return Failure(Problem(Code.UNSUPPORTED_CONTENT, message))
    decode = decode_xml if kind == Format.XML else decode_text
    return Success(text_document(decode(body, label), content_type))


def _engine(converter: str) -> "Engine":
    engine: Engine = import_module(f"webstages.stages.convert.{converter}_engine").ENGINE
    return engine


def _as_html(xhtml: str) -> str:
    """To an HTML parser `<script/>` is an open tag that swallows the page, and CDATA a comment."""
    closed = re.sub(r"<(?!br\b)([\w:-]++)([^<>]*+)(?<=/)>", r"<\1\2></\1>", xhtml)
    return re.sub(r"(?s)<!\[CDATA\[(.*?)(?:\]\]>|\Z)", _escape_cdata, closed)


def _escape_cdata(match: re.Match[str]) -> str:
    return match[1].replace("&", "&amp;").replace("<", "&lt;")
