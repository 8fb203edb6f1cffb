"""The few C types that PDFium's functions take.

`ctypes` declares them the same way, among a hundred others. With the modules that it loads, that
is a quarter of the child's start.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING or sys.implementation.name != "cpython":
    from ctypes import CFUNCTYPE as function_type  # noqa: N811
    from ctypes import byref, c_char, c_double, c_float, c_int, c_size_t, c_ulong, c_void_p
else:
    from _ctypes import FUNCFLAG_CDECL, CFuncPtr, _SimpleCData, byref

    c_char, c_double, c_float, c_int, c_ulong, c_void_p = (
        type(f"c_{code}", (_SimpleCData,), {"_type_": code}) for code in "cdfiLP"
    )
    c_size_t = c_void_p  # It is as wide, and is passed alike.

    def function_type(result: type) -> type:
        """The class of C functions that return `result`, whatever their arguments."""
        return type("Function", (CFuncPtr,), {"_flags_": FUNCFLAG_CDECL, "_restype_": result})


__all__ = [
    "byref",
    "c_char",
    "c_double",
    "c_float",
    "c_int",
    "c_size_t",
    "c_ulong",
    "c_void_p",
    "function_type",
]
