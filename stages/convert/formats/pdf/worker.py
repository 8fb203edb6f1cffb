"""What the child process does with a PDF."""

from collections.abc import Callable
from contextlib import suppress

import pypdfium2


def read_pdf(body: bytes, cpu_left: Callable[[], float], max_chars: int) -> dict[str, object]:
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
