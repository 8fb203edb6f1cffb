"""The PDFium that pypdfium2 ships, with only the functions that are called.

Importing pypdfium2 declares all of PDFium, which costs more than reading a short paper. Without
declared arguments a call is also three times quicker, so pass every pointer as a ctypes value.
"""

from __future__ import annotations

import sys
from codecs import utf_16_le_decode

from webstages.stages.convert.pdf.source.c_types import (
    c_char,
    c_double,
    c_int,
    c_ulong,
    c_void_p,
    function_type,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from ctypes import Array
    from typing import Any


class Handle(c_void_p):
    """A pointer that PDFium gave. It is false when null."""


_RESULTS = {
    **dict.fromkeys(
        """FPDF_LoadMemDocument64 FPDF_LoadPage FPDFText_LoadPage FPDFPage_GetObject
        FPDFFormObj_GetObject FPDFPath_GetPathSegment FPDFPage_GetAnnot FPDFLink_GetAction
        FPDFBookmark_GetFirstChild FPDFBookmark_GetNextSibling FPDFBookmark_GetDest
        FPDFDOC_InitFormFillEnvironment FPDFPageObj_GetClipPath
        FPDFClipPath_GetPathSegment""".split(),
        Handle,
    ),
    "FPDFText_GetTextObject": c_void_p,  # As numbers, these can be compared and be keys.
    "FPDFTextObj_GetFont": c_void_p,
    "FPDFText_GetFontSize": c_double,
    "FPDF_GetLastError": c_ulong,
}


class _Library:
    def __init__(self) -> None:
        self._address_of = _bundled() or _declared
        self._types = {kind: function_type(kind) for kind in {c_int, *_RESULTS.values()}}

    def __getattr__(self, name: str) -> Any:
        function = self._types[_RESULTS.get(name, c_int)](self._address_of(name))
        setattr(self, name, function)
        return function


def _bundled() -> Callable[[str], int] | None:
    """The library in pypdfium2's wheel, opened without importing anything."""
    import _ctypes

    system: Any = _ctypes
    name = "libpdfium.dylib" if sys.platform == "darwin" else "libpdfium.so"
    for folder in filter(None, sys.path) if hasattr(system, "dlsym") else ():
        try:
            library = system.dlopen(f"{folder}/pypdfium2_raw/{name}")
        except OSError:
            continue
        return lambda function: system.dlsym(library, function)
    return None


def _declared(function: str) -> int:
    """On Windows, and where a distribution keeps the library elsewhere, pypdfium2 finds it."""
    import ctypes

    import pypdfium2.raw

    return ctypes.cast(getattr(pypdfium2.raw, function), ctypes.c_void_p).value or 0


pdfium = _Library()
_MAX_STRING_BYTES = 100_000


def buffer_for(size: int) -> Array[c_char]:
    """At least so many bytes. ctypes makes a class for each length, so few lengths are used."""
    return (c_char * max(256, 1 << size.bit_length()))()


def read_string(getter: Callable[..., int], *arguments: object, codec: str = "") -> str:
    """The text from a function whose last two arguments are a buffer and its size.

    It is in UTF-16, unless `codec` is given.
    """
    size = getter(*arguments, None, c_ulong(0))
    if not 0 < size <= _MAX_STRING_BYTES:
        return ""
    buffer = buffer_for(size)
    getter(*arguments, buffer, c_ulong(size))
    text = buffer.raw[:size]
    return (
        text.decode(codec, "replace") if codec else utf_16_le_decode(text, "replace")[0]
    ).rstrip("\0")
