"""Styles, from what PDFium knows of a font. Its name says more than its flags do."""

from ctypes import byref, c_float

from webstages.stages.convert.pdf.source.library import Handle, pdfium, read_string
from webstages.stages.convert.pdf.values import Style

_BOLD = ("bold", "black", "heavy", "demi", "semib", "medi", "cmbx", "sfbx", "cmb10", "cmssbx")
_BOLD_ENDINGS = (".b", ".bi", "-b", "-bi", "-bd", "-sb", "-bdit", "-bdcn")
_ITALIC = ("ital", "obli", "slant", "cmti", "cmsl", "sfti", "sfsl")
_ITALIC_ENDINGS = (".i", ".bi", "-i", "-bi", "it")
_MONO = ("mono", "courier", "consol", "menlo", "typewriter", "cmtt", "cmsltt", "sftt", "nimbusmon")
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18
_NARROWEST_MONO, _WIDEST_MONO = 0.45, 0.65  # The width of a letter in a font for code.


def style_named(font: str, size: float, flags: int = 0, is_even: bool = False) -> Style:
    """The style that a font's name and flags suggest. `is_even` says that all widths are equal."""
    name = font.lower()
    return Style(
        font,
        size,
        any(map(name.__contains__, _BOLD))
        or name.endswith(_BOLD_ENDINGS)
        or flags & _BOLD_FLAG > 0,
        any(map(name.__contains__, _ITALIC))
        or name.endswith(_ITALIC_ENDINGS)
        or flags & _ITALIC_FLAG > 0,
        is_even or (any(map(name.__contains__, _MONO)) and "monotype" not in name),
    )


class Styles:
    """The styles of one document."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, float], Style] = {}
        self._faces: dict[str, Style] = {}

    def of(self, address: int | None, size: float) -> Style:
        font = Handle(address)
        name = read_string(pdfium.FPDFFont_GetBaseFontName, font, codec="latin-1")
        # A subset's name starts "ABCDEF+", and some publishers number theirs "+20".
        name = (name[7:] if name[6:7] == "+" else name).partition("+")[0]
        key = (name, max(round(size, 1), 0.1))
        if key not in self._known:
            if (face := self._faces.get(name)) is None:
                flags = max(pdfium.FPDFFont_GetFlags(font), 0)
                face = self._faces[name] = style_named(name, 1, flags, _has_equal_widths(font))
            self._known[key] = Style(*key, face.is_bold, face.is_italic, face.is_mono)
        return self._known[key]


def _has_equal_widths(font: Handle) -> bool:
    widths, width = set(), c_float()
    for letter in b"iltmae":
        pdfium.FPDFFont_GetGlyphWidth(font, letter, c_float(1), byref(width))
        widths.add(round(width.value, 2))
        if len(widths) > 1:
            return False
    # Missing letters all get one default width, as in a font of symbols.
    pdfium.FPDFFont_GetGlyphWidth(font, 0x4E2D, c_float(1), byref(width))
    is_default = round(width.value, 2) in widths
    return _NARROWEST_MONO < widths.pop() < _WIDEST_MONO and not is_default
