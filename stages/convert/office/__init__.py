"""The Word, Excel, PowerPoint, EPUB, RTF and OpenDocument formats.

The library anydoc writes the Markdown. It knows no superscripts or hidden text, and passes over
what it cannot read. So a child process (`worker`) unpacks the file (`package`), checks its XML,
and rewrites it to what a reader would see (`word`, `sheets`, `slides`, `book`). The other
formats go to anydoc as they are, and get a note on what it may show wrongly. This module is
the parent's side: it tells the kind of a file without unpacking it, and starts the child.
"""

import re
from collections.abc import Iterable
from functools import partial
from importlib.util import find_spec
from typing import Any

from returns.result import Failure, Success

from webstages.pipeline import Stage
from webstages.policies import Code, Outcome, Problem, Steps
from webstages.policies.limits import MB
from webstages.policies.patterns import regex
from webstages.stages.convert.body import Body, file_format
from webstages.stages.convert.detect import COMPOUND_FILE, RTF, ZIP
from webstages.stages.convert.options import ConvertOptions
from webstages.stages.effects import InChild
from webstages.stages.page import Document, document_from_json

MAX_CPU_SECONDS = 10
MAX_MEMORY_BYTES = 900 * MB
_READER = "webstages.stages.convert.office.worker:read_office"
_ADVICE = "Look for a version in HTML, PDF or CSV."
_FAULTS = {
    "locked": (Code.UNREADABLE_CONTENT, "is encrypted: it is locked by a password or a licence"),
    "damaged": (Code.UNREADABLE_CONTENT, "is damaged or cut short, so none of it is given"),
    "empty": (Code.UNREADABLE_CONTENT, "holds no visible text, and pictures are not read"),
    "unknown": (Code.UNSUPPORTED_CONTENT, "is damaged, or in a format too old to be read"),
    "large": (Code.TOO_LARGE, "is too large to convert"),
}
PREPARED = {"docx": "Word", "xlsx": "Excel", "pptx": "PowerPoint", "epub": "EPUB"}
UNPREPARED = {"doc": "Word", "xls": "Excel", "ppt": "PowerPoint", "rtf": "RTF"}
UNPREPARED |= dict.fromkeys(("odt", "ods", "odp"), "OpenDocument")
NAMES = PREPARED | UNPREPARED

_MEMBER = (
    rb"(?i:(?P<docx>word/)|(?P<xlsx>xl/)|(?P<pptx>ppt/)"
    rb"|(?P<epub>META-INF/container\.xml|mimetypeapplication/epub))"
)
_OPEN_DOCUMENT = regex(
    rb"(?s)PK\x03\x04.{26}mimetype.{0,64}?application/vnd\.oasis\.opendocument\."
    rb"(?:(?P<odt>text)|(?P<ods>spreadsheet)|(?P<odp>presentation))"
)
_LISTED = rb"(?s)PK\x01\x02.{42}" + _MEMBER
_STORED = rb"(?s)PK\x03\x04.{26}" + _MEMBER
_DIRECTORY_END = b"PK\x05\x06"
_MAX_END_BYTES = 22 + 65_535  # With the longest comment.
_MAX_DIRECTORY_BYTES = 2**20
_STREAMS = {"ppt": "PowerPoint Document", "doc": "WordDocument", "xls": "Workbook"}
_LABELS = {
    "odt": ("opendocument.text",),
    "ods": ("opendocument.spreadsheet",),
    "odp": ("opendocument.presentation",),
    "docx": ("wordprocessing", "msword", "ms-word"),
    "xlsx": ("spreadsheetml", "excel"),
    "pptx": ("presentationml", "powerpoint"),
    "epub": ("epub",),
}


def office_formats(options: ConvertOptions, kinds: Iterable[str]) -> list[Stage]:
    """The stages for some keys of `NAMES`, such as `convert.docx` and `convert.rtf`."""
    return [
        file_format(f"convert.{kind}", partial(_is_kind, kind), partial(_read, kind, options))
        for kind in kinds
    ]


def _is_kind(kind: str, body: Body) -> bool:
    return kind_of(body) == kind


def _read(kind: str, options: ConvertOptions, body: Body) -> Steps[Document]:
    if body.data.startswith(COMPOUND_FILE) and kind in PREPARED:
        return _refusal("Office", "locked" if is_locked(body.data) else "unknown")
    if find_spec("anydoc") is None:
        message = (
            f"Reading {NAMES[kind]} files needs the extra webstages[office], which is not "
            f'installed. In a checkout of webstages, run: pip install ".[office]". {_ADVICE}'
        )
        return Failure(Problem(Code.UNSUPPORTED_CONTENT, message))
    task = {"kind": kind, "url": body.url, "link_urls": options.link_urls}
    report = yield from InChild(_READER, body.data, task, MAX_CPU_SECONDS, MAX_MEMORY_BYTES)
    return report.bind(partial(_document, NAMES[kind]))


def _document(name: str, report: dict[str, Any]) -> Outcome[Document]:
    if "fault" in report:
        return _refusal(name, report["fault"], report["reason"])
    return Success(document_from_json(report))


def _refusal(name: str, fault: str, reason: str = "") -> Failure[Problem]:
    code, cause = _FAULTS[fault]
    return Failure(Problem(code, f"The {name} file {cause}{reason and f': {reason}'}. {_ADVICE}"))


def kind_of(body: Body) -> str | None:
    """The body's key in `NAMES`, if any, by the names of the archive's members.

    The media type and the URL count only where a cut or a password hides those.
    """
    data = body.data
    if data.startswith(COMPOUND_FILE):
        old = (kind for kind, name in _STREAMS.items() if name.encode("utf-16-le") in data)
        return next(old, None) or _labelled(body) or ("docx" if is_locked(data) else None)
    if not data.startswith(ZIP):
        return "rtf" if RTF.match(data) else None
    if member := _OPEN_DOCUMENT.match(data):
        return member.lastgroup
    end = data.rfind(_DIRECTORY_END, max(len(data) - _MAX_END_BYTES, 0))
    if end < 0:
        member = re.search(_STORED, data[:_MAX_DIRECTORY_BYTES])
        return member.lastgroup if member else _labelled(body)
    start = max(end - int.from_bytes(data[end + 12 : end + 16], "little") - 76, 0)  # 76 for ZIP64.
    directory = data[start : min(end, start + _MAX_DIRECTORY_BYTES)]
    if member := re.search(_LISTED, directory):
        is_binary = member.lastgroup == "xlsx" and b"xl/workbook.bin" in directory
        return "xls" if is_binary else member.lastgroup
    # Some writers pack `mimetype`, or put it later. The child then tells which of the three it is.
    return "odt" if b"META-INF/manifest.xml" in directory and b"content.xml" in directory else None


def is_locked(data: bytes) -> bool:
    """Whether a compound file holds a modern one that is encrypted."""
    return "EncryptedPackage".encode("utf-16-le") in data


def _labelled(body: Body) -> str | None:
    for kind, words in _LABELS.items():
        if any(word in body.media_type for word in words):
            return kind
    suffix = body.url.partition("?")[0].rpartition(".")[2].lower()
    return suffix if suffix in _LABELS else None
