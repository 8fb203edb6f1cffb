"""The PDF format.

A small PDF can unpack to gigabytes, and PDFium is neither bounded nor safe to share between
threads. So each file is read by a child process under limits.
"""

from functools import partial
from typing import Any

from returns.result import Failure, Success

from webstages.pipeline import Compute, Stage
from webstages.policies import Code, Outcome, Problem, Steps
from webstages.policies.budget import MAX_OUTPUT_CHARS
from webstages.policies.limits import MB
from webstages.policies.message import Message, Topic, page_numbers
from webstages.stages.convert.body import Body, file_format
from webstages.stages.convert.detect import Format, detect_format
from webstages.stages.convert.options import ConvertOptions
from webstages.stages.effects import InChild
from webstages.stages.page import Document

_READER = "webstages.stages.convert.pdf.worker:read_pdf"
MAX_LAYOUT_WORK = 7_000_000  # About 2,000 pages of a manual, or 1,000 of tables: see `worker`.
MAX_CPU_SECONDS = 30  # Twice what that much layout takes. It only guards, and changes no text.
MAX_MEMORY_BYTES = 900 * MB
_UNREADABLE = {
    "encrypted": "The PDF is encrypted and needs a password. Look for an HTML version.",
    "damaged": "The PDF is damaged, or is not a PDF. Look for an HTML version.",
    "cut": "The PDF is damaged: it is cut off before its end. Look for another copy.",
}


def pdf_format(options: ConvertOptions) -> Stage:
    """The stage `convert.pdf`."""

    def read_pdf(body: Body) -> Steps[Document]:
        if _is_cut(body.data):
            return _unreadable("cut")
        limits = {"max_chars": MAX_OUTPUT_CHARS, "work": MAX_LAYOUT_WORK}
        reply = yield from InChild(_READER, body.data, limits, MAX_CPU_SECONDS, MAX_MEMORY_BYTES)
        write = partial(_document, url=body.url, link_urls=options.link_urls)
        document: Outcome[Document] = yield from Compute(partial(reply.bind, write))
        return document

    return file_format("convert.pdf", is_pdf, read_pdf)


def is_pdf(body: Body) -> bool:
    """Whether a body is a PDF, by its first bytes or else by its media type."""
    return detect_format(body) == Format.PDF


def _is_cut(data: bytes) -> bool:
    """Whether the file lacks its final index of objects. PDFium would read a part as the whole."""
    last_object = max(data.rfind(b"endobj"), data.rfind(b" 0 obj"))
    return last_object > max(data.rfind(b"xref"), data.rfind(b"trailer"), data.rfind(b"%%EOF"))


def _document(report: dict[str, Any], url: str, link_urls: bool) -> Outcome[Document]:
    from webstages.stages.convert.pdf.write import document_of

    if report.get("error") == "long":
        message = (
            f"The PDF is too large to convert: its text passes the limit of {MAX_OUTPUT_CHARS:,} "
            "characters. Look for a smaller one."
        )
        return Failure(Problem(Code.TOO_LARGE, message))
    if "error" in report:
        return _unreadable(report["error"])
    if not any(report["pages"]):
        pages = page_numbers(range(1, len(report["pages"]) + 1))
        cause = "): it is probably scanned, and no OCR is done. Look for an HTML version."
        message = Message(Topic.PICTURE, "The PDF holds no text (pages: ", pages, cause)
        return Failure(Problem(Code.UNREADABLE_CONTENT, message))
    return Success(document_of(report, url, link_urls))


def _unreadable(cause: str) -> Outcome[Document]:
    return Failure(Problem(Code.UNREADABLE_CONTENT, _UNREADABLE[cause]))
