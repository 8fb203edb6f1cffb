"""The child process of `pdf.py`: a PDF on standard input, its text as JSON on standard output."""

import json
import sys
from contextlib import suppress

import pypdfium2


def read_pdf(body: bytes, max_chars: int) -> dict[str, object]:
    try:
        document = pypdfium2.PdfDocument(body)
        pages = []
        for page in document:
            # PDFium marks a word that was hyphenated at a line's end with U+FFFE.
            pages.append(page.get_textpage().get_text_range().replace("\ufffe", ""))
            page.close()
            max_chars -= len(pages[-1])
            if max_chars < 0:
                raise MemoryError
    except pypdfium2.PdfiumError as error:
        locks = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        return {"error": "encrypted" if error.err_code in locks else "damaged"}
    title = ""
    with suppress(UnicodeError):
        title = document.get_metadata_value("Title")
    return {"title": title, "pages": pages}


def limit_resources(seconds: int, memory: int) -> None:
    with suppress(ImportError):  # Windows has none.
        import resource

        limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds, resource.RLIMIT_AS: memory}
        for kind, limit in limits.items():
            with suppress(ValueError, OSError):  # A lower limit is in force, or macOS refuses.
                resource.setrlimit(kind, (limit, limit))


if __name__ == "__main__":
    cpu_seconds, memory_bytes, chars = map(int, sys.argv[1:])
    limit_resources(cpu_seconds, memory_bytes)
    json.dump(read_pdf(sys.stdin.buffer.read(), chars), sys.stdout)
