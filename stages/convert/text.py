"""Text passes through unchanged, once it is decoded."""

import re
from functools import partial

from attrs import evolve
from returns.result import Success

from webstages.pipeline import Stage
from webstages.policies import Outcome
from webstages.stages.convert.body import Body, ConvertOptions, file_format
from webstages.stages.convert.decoding import decode_text, likely_encoding, xml_charset
from webstages.stages.convert.detect import Format, detect_format
from webstages.stages.convert.markdown_text import markdown_document
from webstages.stages.page import Document

_GENERIC_TYPES = ("", "text/plain", "application/octet-stream", "binary/octet-stream")
_MARKDOWN_NAME = re.compile(
    r"(?i)(?:\.(?:md|mdx|markdown|mdown|mkd|[rq]md)(?:\.txt)?|(?<![^/])llms[\w-]{0,30}\.txt)\Z"
)


def text_format(options: ConvertOptions) -> Stage:
    """The stage `convert.text`, which takes whatever is not binary."""
    return file_format("convert.text", _is_text, partial(_read_text, options))


def _is_text(body: Body) -> bool:
    return detect_format(body) not in (Format.PDF, Format.BINARY)


def _read_text(options: ConvertOptions, body: Body) -> Outcome[Document]:
    text, notes = _decoded(body)
    if not text.strip():
        notes = ["The response is empty."]
    elif "\ufffd" in text:
        notes.append("Some bytes were not valid in the text's encoding, and show as \ufffd.")
    if _is_markdown(body):
        document = markdown_document(text, body.url, options.link_urls)
        return Success(evolve(document, notes=tuple(notes)))
    return Success(Document(text, notes=tuple(notes), is_plain_text=True))


def _decoded(body: Body) -> tuple[str, list[str]]:
    if label := body.charset or xml_charset(body.data):
        return decode_text(body.data, label), []
    encoding = likely_encoding(body.data)
    note = f"The text declares no encoding. It was read as {encoding}, which is a guess."
    return body.data.decode(encoding, "replace"), [] if encoding[:3] in ("asc", "utf") else [note]


def _is_markdown(body: Body) -> bool:
    if body.media_type not in _GENERIC_TYPES:
        return "markdown" in body.media_type or body.media_type == "text/mdx"
    path = body.url.strip().partition("#")[0].partition("?")[0]
    return _MARKDOWN_NAME.search(path) is not None


TEXT = text_format(ConvertOptions())
