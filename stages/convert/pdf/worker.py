"""What the child process does with a PDF."""

from __future__ import annotations

from webstages.stages.convert.pdf.layout import LaidOut, Part, finish, lay_out
from webstages.stages.convert.pdf.source.file import File, Page, Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


_MAX_PAGE_CHARACTERS = 40_000  # A page with more is read as plain text.
_FINISHING_SHARE = 0.3  # What the document's steps cost, against those of its pages.


def read_pdf(
    data: bytes, cpu_left: Callable[[], float], max_chars: int, layout_seconds: float
) -> dict[str, object]:
    """Layout gets `layout_seconds` on top of what plain text costs. After that, pages are plain."""
    try:
        file = File(data)
        pages: list[LaidOut] = []
        plain: dict[int, str] = {}
        for index in range(file.page_count):
            page = Page(file, index)
            if (max_chars := max_chars - page.characters) < 0:
                return {"error": "long"}
            if layout_seconds > 0 and page.characters <= _MAX_PAGE_CHARACTERS:
                before = cpu_left()
                pages.append(lay_out(page.sheets()))
                layout_seconds -= (before - cpu_left()) * (1 + _FINISHING_SHARE)
            else:
                pages.append(LaidOut())
                plain[index] = page.plain_text()
            page.close()
    except Unreadable as error:
        return {"error": error.args[0]}
    blocks, printed = finish(pages, file.bookmarks())
    for index, text in plain.items():
        part: Part = ("plain", 0, text)
        blocks[index] = [part] if text else []
    labels = [file.label(index) or printed.get(index, "") for index in range(len(pages))]
    return {"about": file.about(), "pages": blocks, "labels": labels, "links": list(file.targets)}
