"""The Office formats, as the parent process sees them."""

from functools import partial
from importlib.util import find_spec
from typing import Any

from returns.result import Failure, Success

from webstages.pipeline import Stage
from webstages.policies import Code, Outcome, Problem, Steps
from webstages.policies.limits import MB
from webstages.stages.convert.body import Body, ConvertOptions, file_format
from webstages.stages.convert.detect import COMPOUND_FILE
from webstages.stages.convert.office.kinds import NAMES, is_locked, kind_of
from webstages.stages.effects import InChild
from webstages.stages.page import Document, Link, Metadata

MAX_CPU_SECONDS = 10
MAX_MEMORY_BYTES = 900 * MB
_READER = "webstages.stages.convert.office.worker:read_office"
_ADVICE = "Look for a version in HTML, PDF or CSV."
_FAULTS = {
    "locked": (Code.UNREADABLE_CONTENT, "is encrypted: it is locked by a password or a licence"),
    "damaged": (Code.UNREADABLE_CONTENT, "is damaged or cut short, so none of it is given"),
    "empty": (Code.UNREADABLE_CONTENT, "holds no visible text, and pictures are not read"),
    "binary": (Code.UNSUPPORTED_CONTENT, "is in an old or binary format (doc, xls, xlsb or ppt)"),
    "large": (Code.TOO_LARGE, "is too large to convert"),
}


def office_formats(options: ConvertOptions) -> list[Stage]:
    """The stages `convert.docx`, `convert.xlsx`, `convert.pptx` and `convert.epub`."""
    return [
        file_format(f"convert.{kind}", partial(_is_kind, kind), partial(_read, kind, options))
        for kind in NAMES
    ]


def _is_kind(kind: str, body: Body) -> bool:
    return kind_of(body) == kind


def _read(kind: str, options: ConvertOptions, body: Body) -> Steps[Document]:
    if body.data.startswith(COMPOUND_FILE):
        return _refusal("Office", "locked") if is_locked(body.data) else _refusal(NAMES[kind])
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
    document = Document(
        report["markdown"],
        report["title"],
        tuple(report["notes"]),
        report["anchors"],
        metadata=Metadata(**report["metadata"]),
        links=tuple(Link(*link) for link in report["links"]),
    )
    return Success(document)


def _refusal(name: str, fault: str = "binary", reason: str = "") -> Failure[Problem]:
    code, cause = _FAULTS[fault]
    return Failure(Problem(code, f"The {name} file {cause}{reason and f': {reason}'}. {_ADVICE}"))
