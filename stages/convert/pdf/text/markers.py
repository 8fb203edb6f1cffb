"""What the first words of a line, or the look of a cell, say about it."""

from webstages.stages.convert.pdf.values import END, LOWERED, RAISED, STRUCK, STRUCK_END, Line

_BULLETS = frozenset("•◦▪▫■□●○‣⁃∙·▸►▶➢➤❖◆◇♦✓✔*-–—−\ufffd")
_CAPTIONS = frozenset(
    """table tab figure fig exhibit chart scheme listing box tabelle tableau tabla tabella tabela
    tabel cuadro abbildung abb figura таблица рис 表 图 図""".split()
)
_NUMBER_SIGNS = " .,:;%$€£¥+-−–—±<>≤≥=~()[]/*†‡×\u2009\u202f\ufffd" + STRUCK + STRUCK_END
_WITHOUT_SIGNS = str.maketrans("", "", _NUMBER_SIGNS)


def is_bullet(text: str) -> bool:
    """Whether it is a bullet. Symbol fonts put theirs among the private characters."""
    return text in _BULLETS or (len(text) == 1 and "\ue000" <= text <= "\uf8ff")


def is_counter(text: str) -> bool:
    """Whether it numbers a list's item, as `3.`, `(b)`, `iv)` and `[12]` do."""
    if not 1 < len(text) <= 6 or text[-1] not in ".)]":
        return False
    core = text[:-1].lstrip("([")
    if core.isdecimal():
        return len(core) <= 3
    is_letter = len(core) == 1 and core.isascii() and core.isalpha() and text[-1] != "]"
    is_roman = core != "" and not core.strip("ivx")
    return is_roman or (is_letter and (core.islower() or text[-1] == ")"))


def numbering_depth(text: str) -> int:
    """2 for `4.1` or `A.3.`, 1 for `4` or `IV.`, and 0 for what numbers no section."""
    first, *rest = text.removesuffix(".").split(".")
    is_lettered = first.isupper() and "." in text and (len(first) == 1 or not first.strip("IVX"))
    if (is_lettered or (first.isdecimal() and len(first) < 3)) and all(map(str.isdecimal, rest)):
        return 1 + len(rest)
    return 0


def is_caption(line: Line) -> bool:
    """Whether it starts like `Table 3` or `FIG. S2`."""
    words = line.words
    if len(words) > 5 and len(words[0].text) == len(words[1].text) == 1:  # Spaced capitals.
        name = "".join([word.text for word in words[:7]]).lower()
        return name.startswith(("table", "figure"))
    if len(words) < 2 or words[0].text.lower().rstrip(".") not in _CAPTIONS:
        return False
    number = words[1].text.rstrip(".:")
    return any(map(str.isdecimal, number[:4])) or (number.isupper() and not number.strip("IVXABC"))


def has_leader(text: str) -> bool:
    """Whether dots lead the eye along it, as in a table of contents."""
    return ". . . ." in text or "....." in text or "……" in text


def is_number(text: str) -> bool:
    """Whether it holds figures and their signs, and no words."""
    if text[:1].isalpha():  # Most are told so, ten times as quickly.
        return False
    return without_scripts(text).translate(_WITHOUT_SIGNS).isdecimal()


def without_scripts(text: str) -> str:
    """The text without what is raised or lowered in it."""
    if END not in text:
        return text
    return "".join([part.partition(RAISED)[0].partition(LOWERED)[0] for part in text.split(END)])


def is_unspaced(letter: str) -> bool:
    """Whether it is Chinese or Japanese, whose lines join without a space."""
    return "\u2e80" <= letter <= "\u9fff" or "\uff00" <= letter <= "\uff9f"
