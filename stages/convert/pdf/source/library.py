"""The PDFium that pypdfium2 ships, with only the functions that are called.

Importing pypdfium2 declares all of PDFium, which costs more than reading a short paper. Without
declared arguments a call is also three times quicker, so pass every pointer as a ctypes value.
"""

import sys
from codecs import utf_16_le_decode
from ctypes import CDLL, PYFUNCTYPE, Array, c_char, c_double, c_int, c_ulong, c_void_p, cast

from webstages.stages.convert.pdf.values import Function


class Handle(c_void_p):
    """A pointer that PDFium gave. It is false when null."""


_RESULTS = {
    **dict.fromkeys(
        """FPDF_LoadMemDocument64 FPDF_LoadPage FPDFText_LoadPage FPDFPage_GetObject
        FPDFFormObj_GetObject FPDFPath_GetPathSegment FPDFPage_GetAnnot FPDFLink_GetAction
        FPDFBookmark_GetFirstChild FPDFBookmark_GetNextSibling FPDFBookmark_GetDest
        FPDFDOC_InitFormFillEnvironment FPDFPageObj_GetClipPath
        FPDFClipPath_GetPathSegment FPDFBitmap_CreateEx""".split(),
        Handle,
    ),
    "FPDFText_GetTextObject": c_void_p,  # As numbers, these can be compared and be keys.
    "FPDFTextObj_GetFont": c_void_p,
    "FPDFText_GetFontSize": c_double,
    "FPDF_GetLastError": c_ulong,
}


class _Library:
    """PDFium's functions as attributes, each looked up when it is first used."""

    def __init__(self) -> None:
        self._functions: object = _bundled_library()
        if self._functions is None:
            import pypdfium2.raw

            self._functions = pypdfium2.raw

    def __getattr__(self, name: str) -> Function:
        address = cast(getattr(self._functions, name), c_void_p).value or 0
        # This kind keeps the interpreter's lock, which is quicker, and the child has one thread.
        function = PYFUNCTYPE(_RESULTS.get(name, c_int))(address)
        setattr(self, name, function)
        return function


def _bundled_library() -> CDLL | None:
    """Open the library in pypdfium2's wheel. None where a distribution keeps it elsewhere."""
    name = {"darwin": "libpdfium.dylib", "win32": "pdfium.dll"}.get(sys.platform, "libpdfium.so")
    for folder in filter(None, sys.path):
        try:
            return CDLL(f"{folder}/pypdfium2_raw/{name}")
        except OSError:
            continue
    return None


pdfium = _Library()
_MAX_STRING_BYTES = 100_000


def buffer_for(size: int) -> "Array[c_char]":
    """At least so many bytes. ctypes makes a class for each length, so few lengths are used."""
    return (c_char * max(256, 1 << size.bit_length()))()


def read_string(getter: Function, *arguments: object, codec: str = "") -> str:
    """The text from a function whose last two arguments are a buffer and its size.

    It is in UTF-16, unless `codec` is given.
    """
    size = getter(*arguments, None, c_ulong(0))
    if not 0 < size <= _MAX_STRING_BYTES:
        return ""
    buffer = buffer_for(size)
    getter(*arguments, buffer, c_ulong(size))
    data = buffer.raw[:size]
    text = data.decode(codec, "replace") if codec else utf_16_le_decode(data, "replace")[0]
    return text.rstrip("\0")
