"""What the child process does for mode `image`: it draws one page of a PDF as a PNG."""

from binascii import b2a_base64
from ctypes import c_float, c_ulong, create_string_buffer
from struct import pack
from zlib import compress, crc32

from webstages.stages.convert.pdf.source.file import PdfFile, Unreadable
from webstages.stages.convert.pdf.source.library import pdfium

_THREE_BYTES_A_PIXEL, _WHITE = 2, c_ulong(0xFFFFFFFF)
_FLAGS = 0x01 | 0x10  # With annotations, and as RGB.
_GREY, _RGB = 0, 2  # PNG's colour types.


def render_page(
    data: bytes, _seconds_left: object, number: int, long_side: int, max_bytes: int
) -> dict[str, object]:
    """The report on a page: the count of `pages` and, if it is one of them, its `png` in base64.

    A photograph may not fit in `max_bytes`. It then loses shades of colour, and not sharpness.
    """
    file = PdfFile(data)
    if not 1 <= number <= file.page_count:
        return {"pages": file.page_count}
    width, height, pixels = _drawn(file, number - 1, long_side)
    for bits in (8, 5, 3):
        shades = bytes((value >> 8 - bits) * 255 // (2**bits - 1) for value in range(256))
        if len(png := _png(width, height, pixels.translate(shades))) <= max_bytes:
            break
    encoded = b2a_base64(png, newline=False).decode()
    return {"pages": file.page_count, "png": encoded, "is_reduced": bits < 8}


def _drawn(file: PdfFile, index: int, long_side: int) -> tuple[int, int, bytes]:
    """The page's width, height and RGB pixels, as a viewer shows it, with its form fields."""
    page, form, size = pdfium.FPDF_LoadPage(file.handle, index), file.annotations.form, c_float * 2
    if not page or not pdfium.FPDF_GetPageSizeByIndexF(file.handle, index, sides := size()):
        raise Unreadable("damaged")
    width, height = (max(round(side * long_side / max(sides)), 1) for side in sides)
    pixels = create_string_buffer(3 * width * height)
    bitmap = pdfium.FPDFBitmap_CreateEx(width, height, _THREE_BYTES_A_PIXEL, pixels, 3 * width)
    pdfium.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, _WHITE)
    pdfium.FORM_OnAfterLoadPage(page, form)  # Both calls with `form` do nothing if it is null.
    pdfium.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, _FLAGS)
    pdfium.FPDF_FFLDraw(form, bitmap, page, 0, 0, width, height, 0, _FLAGS)
    return width, height, pixels.raw


def _png(width: int, height: int, pixels: bytes) -> bytes:
    """RGB pixels as a PNG, which is grey if they all are."""
    colours = _GREY if pixels[::3] == pixels[1::3] == pixels[2::3] else _RGB
    pixels = pixels[::3] if colours == _GREY else pixels
    step = len(pixels) // height
    rows = b"".join(b"\0" + pixels[at : at + step] for at in range(0, len(pixels), step))
    header = pack(">2I5B", width, height, 8, colours, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + compress(rows), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        pack(">I", len(chunk) - 4) + chunk + pack(">I", crc32(chunk)) for chunk in chunks
    )
