"""Characters as PDFs hold them, and as text should."""

UNKNOWN = "\ufffd"
ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_SPACES = "\r\n\t\xa0\u2002\u2003\u2004\u2005\u2007\u2008\u3000"
# A glyph that its font does not name comes as a control character. It may be a minus sign, so it
# must leave a trace.
_CONTROLS = [chr(code) for code in (*range(32), *range(127, 160)) if chr(code) not in _SPACES]
# The Symbol font often gives its own codes, moved up among the private characters.
_SYMBOL = {
    0xF000 + code: sign
    for first, signs in (
        (0x21, "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"),
        (0x61, "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"),
        (0xA2, "′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…"),
    )
    for code, sign in enumerate(signs, first)
}
# The maths fonts of a typesetting system that many journals use name their signs as letters.
_MISNAMED_FONTS = ("AdvP4C4E", "AdvMacMthSy", "AdvMathSy", "TeX_CM_Maths_Symbols")
_MISNAMED = str.maketrans("¼þðÞ½", "=+()[")


def cleaned(text: str) -> str:
    """The text at the same length, with one kind of space and no control characters."""
    for space in _SPACES:
        text = text.replace(space, " ")
    if not text.isprintable():
        for control in filter(text.__contains__, _CONTROLS):
            text = text.replace(control, UNKNOWN)
    return text


def is_misspelt(font: str) -> bool:
    """Whether the font is known to call its signs something else."""
    return font.startswith((*_MISNAMED_FONTS, "Symbol"))


def respelled(text: str, font: str) -> str:
    """The signs that the font really draws."""
    if font.startswith(_MISNAMED_FONTS):
        return text.translate(_MISNAMED)
    return text.translate(_SYMBOL) if font.startswith("Symbol") else text


def accented(letter: str, accent: str) -> str | None:
    """The one character for both, if there is one."""
    from unicodedata import normalize

    both = normalize("NFC", letter.replace("ı", "i") + ACCENTS[accent])
    return both if len(both) == 1 else None


def is_unspaced(letter: str) -> bool:
    """Whether it is Chinese or Japanese, whose lines join without a space."""
    return "\u2e80" <= letter <= "\u9fff" or "\uff00" <= letter <= "\uff9f"
