"""Text passes through unchanged, once it is decoded."""

import re

from returns.result import Success

from webstages.policies import Outcome, clamp
from webstages.policies.limits import MAX_TITLE_CHARS
from webstages.policies.text import one_line
from webstages.stages.convert.body import Body, file_format
from webstages.stages.convert.formats.decoding import decode_xml
from webstages.stages.convert.formats.sniffing import Format, detect_format
from webstages.stages.page import Document

_TITLE_SEARCH_CHARS = 2000


def is_text(body: Body) -> bool:
    return detect_format(body) not in (Format.PDF, Format.BINARY)


def read_text(body: Body) -> Outcome[Document]:
    is_xml = detect_format(body) in (Format.XML, Format.FEED)
    text = decode_xml(body.data, body.charset) if is_xml else body.text()
    is_markdown = "markdown" in body.media_type
    heading = re.search(r"(?m)^# +(.+)", text[:_TITLE_SEARCH_CHARS])
    title = heading[1] if heading and is_markdown else ""
    notes: tuple[str, ...] = ()
    if not text.strip():
        notes = ("The response is empty.",)
    elif "\ufffd" in text:
        notes = ("Some bytes were not valid in the text's encoding, and show as \ufffd.",)
    title = clamp(one_line(title), MAX_TITLE_CHARS)
    return Success(Document(text, title, notes, is_plain_text=not is_markdown))


TEXT = file_format("convert.text", is_text, read_text)
