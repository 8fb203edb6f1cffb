"""The child process's side: from an Office file to the fields of its `Document`, as JSON."""

import re
import zlib
from collections.abc import Callable
from itertools import accumulate
from typing import Any
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

import anydoc

from webstages.policies.budget import MAX_OUTPUT_CHARS
from webstages.policies.message import Message, Topic
from webstages.policies.text import printable
from webstages.stages.convert.detect import ZIP
from webstages.stages.convert.fields import checked_metadata, is_placeholder, short_line
from webstages.stages.convert.office.book import book_manifest, prepare_book
from webstages.stages.convert.office.marks import marks_as_markdown
from webstages.stages.convert.office.package import Package, Refusal
from webstages.stages.convert.office.sheets import (
    FIRST_ROWS,
    KEPT_CELLS,
    prepare_sheets,
    with_mended_formats,
)
from webstages.stages.convert.office.slides import prepare_slides, text_boxes
from webstages.stages.convert.office.word import prepare_word
from webstages.stages.convert.text import markdown_links
from webstages.stages.markdown.headings import heading_text
from webstages.stages.markdown.inline import without_link_targets
from webstages.stages.markdown.scan import blocks
from webstages.stages.page import Document, Metadata, document_to_json

_PREPARE = {
    "docx": prepare_word,
    "xlsx": prepare_sheets,
    "pptx": prepare_slides,
    "epub": prepare_book,
}
_MISREAD = {
    "xls": "a date may show as a count of days",
    "xlsx": "a date may show as a count of days, a number may lose a minus that only its colour "
    "shows, or its whole part (3.5 as .50)",  # anydoc's name for xlsb too.
    "ods": "hidden rows and sheets may show, a number may lose a minus that only its colour shows",
    "odp": "hidden slides may show, charts are left out",
    "ppt": "hidden slides may show, charts are left out, tables come one cell to a line, struck "
    "text is not marked",
}
_ROUGHLY = (
    "This format is read roughly: {}, a symbol may show as a letter (5 µg as 5 mg), and raised "
    "digits may join their number (10^3 as 103)."
)
# What a broken archive, broken XML, a missing part or a malformed number raises.
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, ParseError, ExpatError),
    *(LookupError, ValueError, OverflowError, StopIteration, anydoc.ConvertError),
)
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|bmp|tiff?|webp|[ew]mf)\Z")
_EMPTY_ROWS = re.compile(r"(?m)^(\|(?:  \|)++\n)\1++")
_EMPTY_HEADER = re.compile(r"(?m)^\|(?: ++\|)++\n(\|(?: --- \|)++\n)(\|.*+\n)")
_ANCHOR = re.compile(r'(?<!\\)<a id="([^"<>]{1,200}+)"></a>')


def read_office(
    data: bytes, seconds_left: Callable[[], float], *, kind: Any, url: str, link_urls: bool
) -> dict[str, Any]:
    """The fields, or a `fault` and its `reason`."""
    try:
        return _read(data, kind, url, link_urls)
    except Refusal as refusal:
        fault, reason = (*refusal.args, "")[:2]
    except anydoc.ResourceLimitError as error:
        fault, reason = "large", "it nests too deeply, or has too many elements"
        if "grid" in error.limit:
            reason = "its cells span too large a grid, perhaps through a stray one in a far corner"
    except RecursionError:
        fault, reason = "large", "it nests too deeply"
    except anydoc.EncryptedError:
        fault, reason = "locked", ""
    except _DAMAGE:
        fault, reason = "damaged", ""
    return {"fault": fault, "reason": reason}


def _read(data: bytes, kind: Any, url: str, link_urls: bool) -> dict[str, Any]:
    package, about = Package(data if data.startswith(ZIP) else None), "meta.xml"
    if kind in _PREPARE:
        is_book = kind == "epub"
        main = book_manifest(package) if is_book else package.related("", "officeDocument")[0]
        _PREPARE[kind](package, main)
        data, about = package.packed(), main if is_book else "docprops/core.xml"
    else:
        data, kind = _unprepared(package, data)
    markdown = anydoc.to_markdown_bytes(data, kind, ocr="reject") + text_boxes(package)
    if len(markdown) > MAX_OUTPUT_CHARS:
        raise Refusal("large", f"its text passes the limit of {MAX_OUTPUT_CHARS:,} characters")
    markdown = _tidy(markdown, kind)
    if not markdown:
        raise Refusal("empty", f"it has only {listed}" if (listed := _left_out(package)) else "")
    listed = "".join(f"\n[](<{target}>)" for target in package.links)
    title, metadata = _about(package, about)
    links = markdown_links(markdown + listed, url)
    markdown, anchors = _anchored(markdown if link_urls else without_link_targets(markdown))
    starts = [one.start for one in blocks(markdown) if one.level == 2] if package.slides else []
    if len(starts) == len(package.slides):
        anchors.update(zip((f"slide={number}" for number in package.slides), starts, strict=True))
    first = next(blocks(markdown), None) if kind not in ("xlsx", "ods") else None
    heading = heading_text(markdown, first) if first and first.kind == "heading" else ""
    title = title or short_line(heading.replace("**", ""))
    package.notes += [f"Left out: {left}."] if (left := _left_out(package)) else []
    notes = tuple(Message(Topic.INCOMPLETE, note) for note in package.notes)
    document = Document(markdown, title, notes, anchors, metadata=metadata, links=links)
    return document_to_json(document)


def _unprepared(package: Package, data: bytes) -> tuple[bytes, str]:
    """What anydoc is given of a format that is not rewritten, and its name for that format."""
    data = data if package.parts else data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if b"encryption-data" in package.parts.get("meta-inf/manifest.xml", b""):
        raise Refusal("locked")
    # A file may embed one of another kind, which misleads the parent's look at it.
    if (kind := anydoc.format_from_bytes(data)) in (None, "pdf"):
        raise Refusal("unknown")
    is_xls = kind == "xlsx" and not package.parts
    if kind in ("odt", "ods", "odp"):
        if kind == "ods":  # A cell takes anydoc twice the memory that it does in xlsx.
            package.limit(["content.xml"], b"</table:table-cell>", KEPT_CELLS, "")
        package.whole("content.xml")
        data = package.packed()
        package.notes += [f"{FIRST_ROWS} Any later sheets are left out."] * len(package.shortened)
    elif is_xls:
        data = with_mended_formats(data)
    elif kind == "rtf":
        braces = re.sub(rb"\\[\\{}]", b"", data)
        if braces.count(b"{") > braces.count(b"}"):
            package.notes.append("The file may be cut short.")
    misread = _MISREAD.get("xls" if is_xls else str(kind), "hidden text may show")
    package.notes.append(_ROUGHLY.format(misread))
    return data, str(kind)


def _tidy(markdown: str, kind: str) -> str:
    """With one empty row for a run of them, and a table's first row as its missing header."""
    markdown = printable(marks_as_markdown(markdown)) + "\n"
    markdown = _EMPTY_ROWS.sub(r"\1", markdown) if kind in ("xlsx", "ods") else markdown
    return _EMPTY_HEADER.sub(r"\2\1", markdown).strip()


def _anchored(markdown: str) -> tuple[str, dict[str, int]]:
    """Without the tags that mark a link's target, and the place of each."""
    pieces = _ANCHOR.split(re.sub(rf"(?m)^({_ANCHOR.pattern})\n\n", r"\1", markdown))
    texts, names = pieces[::2], pieces[1::2]
    return "".join(texts), dict(zip(names, accumulate(map(len, texts)), strict=False))


def _left_out(package: Package) -> str:
    names = (name for name in package.parts if not name.startswith(("docprops/", "thumbnails/")))
    package.left_out["pictures"] = sum(bool(_PICTURE.search(name)) for name in names)
    return ", ".join(f"{what} ({count:,})" for what, count in package.left_out.items() if count > 0)


def _about(package: Package, name: str) -> tuple[str, Metadata]:
    """A file's `created` is often its template's, so only a book has a date of publication."""
    try:
        root = package.read(name)
    except (KeyError, ParseError):
        root = Element("")
    fields: dict[str, list[str]] = {}
    for item in root.iter():
        field = item.get("property", "").removeprefix("dcterms:") or item.tag.rpartition("}")[2]
        if (text := (item.text or "").strip()) and not is_placeholder(text):
            fields.setdefault(field, []).append(text)
    first = {field: texts[0] for field, texts in fields.items()}
    if name == "meta.xml":  # OpenDocument's `date` is that of the last change.
        first["modified"] = first.pop("date", "")
    is_generated = first.get("description", "").startswith("generated ")
    return short_line(first.get("title")), checked_metadata(
        author=", ".join(fields.get("creator", ())),
        published=first.get("date"),
        modified=None if is_generated else first.get("modified"),
        language=first.get("language"),
        description=None if is_generated else first.get("description"),
    )
