"""Text passes through unchanged, once it is decoded."""

import re

from webstages.policies import clamp
from webstages.policies.limits import MAX_TITLE_CHARS
from webstages.policies.text import one_line
from webstages.stages.convert.media import charset
from webstages.stages.page import Document

_TITLE_SEARCH_CHARS = 2000


def decode_text(body: bytes, label: str | None = None) -> str:
    """By the byte order mark, else by the label, else as UTF-8."""
    import webencodings

    text: str = webencodings.decode(body, label or "utf-8", errors="replace")[0]
    return text


def decode_xml(body: bytes, label: str | None) -> str:
    declared = re.match(rb"""\s*<\?xml[^>]{0,100}encoding=["']([\w.:-]+)""", body)
    return decode_text(body, label or (declared and charset(f";charset={declared[1].decode()}")))


def text_document(text: str, content_type: str) -> Document:
    heading = re.search(r"(?m)^# +(.+)", text[:_TITLE_SEARCH_CHARS])
    title = heading[1] if heading and "markdown" in content_type.lower() else ""
    notes: tuple[str, ...] = ()
    if not text.strip():
        notes = ("The response is empty.",)
    elif "\ufffd" in text:
        notes = ("Some bytes were not valid in the text's encoding, and show as \ufffd.",)
    return Document(text, clamp(one_line(title), MAX_TITLE_CHARS), notes)
