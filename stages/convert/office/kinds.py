"""Which kind of Office file a body is. Nothing is unpacked to tell."""

import re

from webstages.stages.convert.body import Body
from webstages.stages.convert.detect import COMPOUND_FILE, ZIP

NAMES = {"docx": "Word", "xlsx": "Excel", "pptx": "PowerPoint", "epub": "EPUB"}

_MEMBER = (
    rb"(?i:(?P<docx>word/)|(?P<xlsx>xl/)|(?P<pptx>ppt/)"
    rb"|(?P<epub>META-INF/container\.xml|mimetypeapplication/epub))"
)
_LISTED = rb"(?s)PK\x01\x02.{42}" + _MEMBER
_STORED = rb"(?s)PK\x03\x04.{26}" + _MEMBER
_DIRECTORY_END = b"PK\x05\x06"
_MAX_END_BYTES = 22 + 65_535  # With the longest comment.
_MAX_DIRECTORY_BYTES = 2**20
_STREAMS = {"pptx": "PowerPoint Document", "docx": "WordDocument", "xlsx": "Workbook"}
_LABELS = {
    "docx": ("wordprocessing", "msword", "ms-word"),
    "xlsx": ("spreadsheetml", "excel"),
    "pptx": ("presentationml", "powerpoint"),
    "epub": ("epub",),
}


def kind_of(body: Body) -> str | None:
    """A key of `NAMES`. The label counts only where a cut or a password hides the members."""
    data = body.data
    if data.startswith(COMPOUND_FILE):
        old = (kind for kind, name in _STREAMS.items() if name.encode("utf-16-le") in data)
        return next(old, None) or _labelled(body) or ("docx" if is_locked(data) else None)
    if not data.startswith(ZIP):
        return None
    end = data.rfind(_DIRECTORY_END, max(len(data) - _MAX_END_BYTES, 0))
    if end < 0:
        member = re.search(_STORED, data[:_MAX_DIRECTORY_BYTES])
        return member.lastgroup if member else _labelled(body)
    start = max(end - int.from_bytes(data[end + 12 : end + 16], "little") - 76, 0)  # 76 for ZIP64.
    member = re.search(_LISTED, data[start : min(end, start + _MAX_DIRECTORY_BYTES)])
    return member.lastgroup if member else None


def is_locked(data: bytes) -> bool:
    """Whether a compound file holds a modern one that is encrypted."""
    return "EncryptedPackage".encode("utf-16-le") in data


def _labelled(body: Body) -> str | None:
    for kind, words in _LABELS.items():
        if any(word in body.media_type for word in words):
            return kind
    suffix = body.url.partition("?")[0].rpartition(".")[2].lower()
    return suffix if suffix in NAMES else None
