"""Characters as PDFs hold them, and as text should."""

__all__ = ["ACCENTS", "UNKNOWN", "cleaned", "is_unspaced", "with_accents"]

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


def cleaned(text: str) -> str:
    """The text at the same length, with one kind of space and no control characters."""
    for space in _SPACES:
        text = text.replace(space, " ")
    if not text.isprintable():
        for control in filter(text.__contains__, _CONTROLS):
            text = text.replace(control, UNKNOWN)
    return text


def with_accents(letters: list[str], lefts: list[float], rights: list[float]) -> list[str]:
    """An accent that is drawn over a letter joins it, and leaves an empty place."""
    from unicodedata import normalize

    joined = letters.copy()
    for at, accent in enumerate(letters):
        middle = (lefts[at] + rights[at]) / 2
        for base in (at + 1, at - 1, *range(at - 2, max(at - 20, -1), -1)) * (accent in ACCENTS):
            is_letter = 0 <= base < len(letters) and letters[base] not in ACCENTS
            if is_letter and letters[base].isalpha() and lefts[base] < middle < rights[base]:
                letter = joined[base].replace("ı", "i")
                joined[base], joined[at] = normalize("NFC", letter + ACCENTS[accent]), ""
                break
    return joined


def is_unspaced(letter: str) -> bool:
    """Whether it is Chinese or Japanese, whose lines join without a space."""
    return "\u2e80" <= letter <= "\u9fff" or "\uff00" <= letter <= "\uff9f"
