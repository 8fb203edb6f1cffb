"""The PDFium that pypdfium2 ships, with only the functions that are called.

Importing pypdfium2 declares all of PDFium, which costs more than reading a short paper. Without
declared arguments a call is also three times quicker, so pass every pointer as a ctypes value.
"""

from __future__ import annotations

import ctypes
from ctypes import c_double, c_float, c_int, c_ulong, c_void_p
from importlib.machinery import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

__all__ = ["Handle", "pdfium", "read_string"]


class Handle(c_void_p):
    """A pointer that PDFium gave. It is false when null."""


_RESULTS = {
    **dict.fromkeys(
        """FPDF_LoadMemDocument64 FPDF_LoadPage FPDFText_LoadPage FPDFPage_GetObject
        FPDFFormObj_GetObject FPDFPath_GetPathSegment FPDFPage_GetAnnot FPDFLink_GetAction
        FPDFBookmark_GetFirstChild FPDFBookmark_GetNextSibling FPDFBookmark_GetDest
        FPDFDOC_InitFormFillEnvironment FPDFPageObj_GetClipPath FPDFClipPath_GetPathSegment""".split(),
        Handle,
    ),
    "FPDFText_GetTextObject": c_void_p,  # As numbers, these can be compared and be keys.
    "FPDFTextObj_GetFont": c_void_p,
    "FPDFText_GetFontSize": c_double,
    "FPDF_GetLastError": c_ulong,
}


class _Library:
    def __init__(self) -> None:
        self._bundled = _bundled()

    def __getattr__(self, name: str) -> Any:
        result = _RESULTS.get(name, c_int)
        function: Any
        if self._bundled:
            function = self._bundled[name]
            function.restype = result
        else:  # A distribution's pypdfium2 knows where that system keeps the library.
            import pypdfium2.raw

            address = ctypes.cast(getattr(pypdfium2.raw, name), c_void_p).value
            function = ctypes.CFUNCTYPE(result)(address or 0)
        setattr(self, name, function)
        return function


def _bundled() -> ctypes.CDLL | None:
    spec = PathFinder.find_spec("pypdfium2_raw")
    for folder in (spec and spec.submodule_search_locations) or ():
        for name in ("libpdfium.so", "libpdfium.dylib", "pdfium.dll"):
            try:
                return ctypes.PyDLL(f"{folder}/{name}")
            except OSError:
                continue
    return None


pdfium = _Library()
_MAX_STRING_BYTES = 100_000


def read_string(getter: Callable[..., int], *arguments: object, codec: str = "utf-16-le") -> str:
    """The text from a function whose last two arguments are a buffer and its size."""
    size = getter(*arguments, None, c_ulong(0))
    if not 0 < size <= _MAX_STRING_BYTES:
        return ""
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, buffer, c_ulong(size))
    return buffer.raw.decode(codec, "replace").rstrip("\0")
