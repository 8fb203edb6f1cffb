"""A font's style and its true signs. Its name says more than its flags do."""

from webstages.stages.convert.pdf.source.library import Handle, pdfium, read_string
from webstages.stages.convert.pdf.values import Style
from webstages.stages.convert.symbol_fonts import in_unicode

_BOLD = ("bold", "black", "heavy", "demi", "semib", "medi", "cmbx", "sfbx", "cmb10", "cmssbx")
_BOLD_ENDINGS = (".b", ".bi", "-b", "-bi", "-bd", "-sb", "-bdit", "-bdcn")
_ITALIC = ("ital", "obli", "slant", "cmti", "cmsl", "sfti", "sfsl")
_ITALIC_ENDINGS = (".i", ".bi", "-i", "-bi", "it")
_MONO = ("mono", "courier", "consol", "menlo", "typewriter", "cmtt", "cmsltt", "sftt", "nimbusmon")
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18
# The maths fonts of a typesetting system that many journals use name their signs as letters.
_MISNAMED_FONTS = ("AdvP4C4E", "AdvMacMthSy", "AdvMathSy", "TeX_CM_Maths_Symbols")
_MISNAMED = str.maketrans("¼þðÞ½", "=+()[")
WITH_OTHER_SIGNS = (*_MISNAMED_FONTS, "Symbol", "Wingdings")  # How the names of such fonts start.


class Styles:
    """The styles of one document."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, float], Style] = {}
        self._faces: dict[str, tuple[bool, bool, bool]] = {}

    def of(self, address: int | None, size: float) -> Style:
        font = Handle(address)
        name = read_string(pdfium.FPDFFont_GetBaseFontName, font, codec="latin-1")
        # A subset's name starts "ABCDEF+", and some publishers number theirs "+20".
        name = (name[7:] if name[6:7] == "+" else name).partition("+")[0]
        key = (name, max(round(size, 1), 0.1))
        if key not in self._known:
            if name not in self._faces:
                self._faces[name] = _face(font, name.lower())
            self._known[key] = Style(*key, *self._faces[name])
        return self._known[key]


def _face(font: Handle, name: str) -> tuple[bool, bool, bool]:
    """Whether the font is bold, whether it is italic, and whether it is one for code."""
    flags = max(pdfium.FPDFFont_GetFlags(font), 0)
    is_bold = any(map(name.__contains__, _BOLD)) or name.endswith(_BOLD_ENDINGS)
    is_italic = any(map(name.__contains__, _ITALIC)) or name.endswith(_ITALIC_ENDINGS)
    is_mono = any(map(name.__contains__, _MONO)) and "monotype" not in name
    return is_bold or flags & _BOLD_FLAG > 0, is_italic or flags & _ITALIC_FLAG > 0, is_mono


def with_true_signs(text: str, font: str) -> str:
    """The signs that the font really draws."""
    if font.startswith(_MISNAMED_FONTS):
        return text.translate(_MISNAMED)
    if font.startswith("Symbol"):  # It often gives its own codes, among the private characters.
        return "".join([in_unicode(sign, "symbol") if sign > "\uf000" else sign for sign in text])
    number = "".join(filter(str.isdecimal, font))
    return in_unicode(text, f"wingdings {number}".strip())
