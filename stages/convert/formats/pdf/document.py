"""PDF as text, page by page.

A small PDF can unpack to gigabytes, and PDFium is neither bounded nor safe to share between
threads. So each file is read by a child process under limits.
"""

from typing import Any

from returns.result import Failure, Success

from webstages.pipeline import Stage
from webstages.policies import Code, Outcome, Problem, Steps, clamp
from webstages.policies.budget import MAX_OUTPUT_CHARS
from webstages.policies.limits import MAX_TITLE_CHARS, MB
from webstages.policies.text import one_line, printable
from webstages.stages.convert.body import Body, ConvertOptions, file_format
from webstages.stages.convert.formats.sniffing import Format, detect_format
from webstages.stages.effects import InChild
from webstages.stages.page import Document

_READER = "webstages.stages.convert.formats.pdf.worker:read_pdf"
MAX_CPU_SECONDS = 4
MAX_MEMORY_BYTES = 900 * MB
_UNREADABLE = {
    "encrypted": "The PDF is encrypted and needs a password.",
    "damaged": "The PDF is damaged, or is not a PDF.",
    "scanned": "The PDF holds no text: it is probably scanned, and no OCR is done.",
}


def pdf_format(options: ConvertOptions) -> Stage:
    return file_format("convert.pdf", is_pdf, read_pdf)


def is_pdf(body: Body) -> bool:
    return detect_format(body) == Format.PDF


def read_pdf(body: Body) -> Steps[Document]:
    options = {"max_chars": MAX_OUTPUT_CHARS}
    report = yield from InChild(_READER, body.data, options, MAX_CPU_SECONDS, MAX_MEMORY_BYTES)
    return report.bind(_document)


def _document(report: dict[str, Any]) -> Outcome[Document]:
    pages = [printable(text).strip() for text in report.get("pages", ())]
    if not any(pages):
        message = f"{_UNREADABLE[report.get('error', 'scanned')]} Look for an HTML version."
        return Failure(Problem(Code.UNREADABLE_CONTENT, message))
    parts, anchors, offset = [], {}, 0
    for number, text in enumerate(pages, 1):
        parts.append(f"## Page {number}\n\n{text or '(no text)'}")
        anchors[f"page={number}"] = offset
        offset += len(parts[-1]) + 2
    blank = pages.count("")
    notes = (f"PDF pages without text, perhaps scanned: {blank} of {len(pages)}.",) if blank else ()
    title = clamp(one_line(report["title"]), MAX_TITLE_CHARS)
    return Success(Document("\n\n".join(parts), title, notes, anchors))
