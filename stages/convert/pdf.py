"""PDF as text, page by page.

A small PDF can unpack to gigabytes, and PDFium is neither bounded nor safe to share between
threads. So each file is read by a child process under limits. It is given the bytes and returns
text: to its caller this is still a function of its argument.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from returns.result import Failure, Success

from webstages.policies import Code, Outcome, Problem, clamp
from webstages.policies.limits import MAX_TITLE_CHARS, MB
from webstages.policies.text import one_line, printable
from webstages.stages.convert.budget import MAX_OUTPUT_CHARS, OverLimit
from webstages.stages.page import Document

MAX_CPU_SECONDS = 4
MAX_MEMORY_BYTES = 900 * MB
_MAX_WAIT_SECONDS = 60  # For a busy machine, and for systems without resource limits.
_UNREADABLE = {
    "encrypted": "The PDF is encrypted and needs a password.",
    "damaged": "The PDF is damaged, or is not a PDF.",
    "scanned": "The PDF holds no text: it is probably scanned, and no OCR is done.",
}


def pdf_document(body: bytes) -> Outcome[Document]:
    report = _run_worker(body)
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


def _run_worker(body: bytes) -> dict[str, Any]:
    worker = Path(__file__).with_name("pdf_worker.py")
    limits = map(str, (MAX_CPU_SECONDS, MAX_MEMORY_BYTES, MAX_OUTPUT_CHARS))
    # The child handles untrusted bytes, so it is not given the environment's secrets.
    kept = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME")
    environment = {name: os.environ[name] for name in kept if name in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    try:
        finished = subprocess.run(
            [sys.executable, "-P", str(worker), *limits],
            input=body,
            capture_output=True,
            env=environment,
            timeout=_MAX_WAIT_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError:
        raise OverLimit(
            f"the PDF could not be read within the limit of {MAX_CPU_SECONDS} s of CPU, "
            f"{MAX_MEMORY_BYTES // MB} MB of memory and {MAX_OUTPUT_CHARS:,} characters"
        ) from None
    report: dict[str, Any] = json.loads(finished.stdout)
    return report
