"""Find the numbers and quotations of a summary that its source does not have.

A number may have several readings: `1,250` is 1250 in English and 1.25 in German. It is in the
source if one of its readings is a reading of a number there.
"""

import re
import unicodedata
from collections.abc import Iterator

from webstages.policies.patterns import regex
from webstages.policies.text import caseless, printable

# The last space is a no-break one, which never parts two numbers as a plain space may.
_DIGITS = r"[0-9]++(?:[.,][0-9]++|['’ \xa0][0-9]{3}(?![0-9]))*+"
_CURRENCY = r"(?:[A-Z]{0,2}+[$¢-¥฿₠-₿])?"
_NUMBER = regex(
    rf"(?P<sign>(?<![0-9A-Za-z%)\]-])[-–]|−)?{_CURRENCY}"
    rf"(?P<digits>(?<![\w.)\]])\.[0-9]++|{_DIGITS})"
)
# For each decimal mark, a whole part in groups of three, or of two as in India, and a fraction.
_WHOLE = r"[0-9]*+|[1-9][0-9]{0,2}+(?:[GROUP'’ \xa0][0-9]{2,3}+)++(?<=[0-9]{3})"
_READINGS = [
    regex(rf"({_WHOLE.replace('GROUP', group)})(?:[{mark}]([0-9]++))?")
    for mark, group in (".,", ",.")
]
_LINE_NUMBER = regex(
    r"(?m)^[ \t>#*•+-]{0,20}+[(\[]?(?P<n>[0-9]{1,3})(?:\.[0-9]{1,2}+(?=\.\s))?"
    r"(?:[.)\]、](?![0-9]|\Z)|(?::| ?[-–]) (?![0-9]))"
)
_INLINE_NUMBER = regex(r"(?<![0-9A-Za-z.,-])(?P<n>[0-9]{1,2})(?P<end>\)|[.、](?= ?[^\W0-9]))")
# Circled numbers and key caps only ever number a list, and m² and CO₂ state no figure.
_NO_FIGURE = regex(r"[①-⒛]|[0-9]\ufe0f?\u20e3|(?<=[A-Za-z])[²³₀-₉](?![⁰¹²³⁴-⁹])")
_QUOTATION = regex(
    r"""(?x)(?<![0-9A-Za-zÀ-ת])(?:
        ["“„”](?=\S)([^"“”„\n]++)(?<=\S)["”“]
      | (?<!\w)['‘‚](?=\S)(?![0-9]0s)((?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,500}+)(?<=\S)['’‘]
      | [«‹]([^«»‹›\n]++)[»›] | [»›](?=\S)([^«»‹›\n]++)(?<=\S)[«»‹]
    )(?![0-9A-Za-z])
    | “((?:[^"“”„\n]|\n(?=\w))++)” | [「『〝＂]([^「」『』〝〞〟＂\n]++)[」』〞〟＂]"""
)
# A quotation may leave words out, put in its own in brackets, or join sentences or lines.
_QUOTED_PIECES = regex(r"\.\.\.|\[[^\[\]]{0,80}+\]|[.!?] |[。\n]")
_SAME_SIGNS = {"\\": "", "_": " ", "٫": ".", "٬": ",", "，": ", ", "ʼ": "'"}
_SAME_SIGNS |= dict.fromkeys("‐‑‒", "-") | dict.fromkeys("\xa0\u2007\u2009\u202f", "\xa0")


def not_in_source(summary: str, source: str) -> tuple[str, ...]:
    """The numbers, and then the quotations, that `summary` has and `source` lacks, each once.

    Numbers are compared by value, with either decimal mark, and a list's own numbering does not
    count. Quotations are compared by their letters and digits, whatever their case.
    """
    return missing_numbers(summary, source) + missing_quotations(summary, source)


def missing_numbers(summary: str, source: str) -> tuple[str, ...]:
    """The numbers of `summary` whose value `source` lacks, as the summary writes them."""
    known = {value for match in _NUMBER.finditer(_plain(source)) for value in _stated(match)}
    figures = _without_numbering(_plain(_NO_FIGURE.sub("^", summary)))
    missing = (
        (match["sign"] or "") + match["digits"].replace("\xa0", " ")
        for match in _NUMBER.finditer(figures)
        if not any(_is_known(match["digits"], sign, known) for sign in _signs(match))
    )
    return tuple(dict.fromkeys(missing))


def missing_quotations(summary: str, source: str) -> tuple[str, ...]:
    """What `summary` has in quotation marks and `source` lacks, without the marks."""
    quotations = dict.fromkeys("".join(found).strip() for found in _QUOTATION.findall(summary))
    letters = _letters(_plain(source)) if quotations else ""
    return tuple(
        quotation
        for quotation in quotations
        if any(_letters(piece) not in letters for piece in _QUOTED_PIECES.split(_plain(quotation)))
    )


def _plain(text: str) -> str:
    """The text with ASCII digits and marks. Raised digits and fractions stay apart: 10⁶, 1½."""
    text = re.sub("(?<=[０-９])，(?=[０-９]{3})", ",", printable(text))
    text = re.sub(r"(?<=[0-9])·(?=[0-9])", ".", text)
    text = re.sub(r"(?<=[0-9])\*\*(?=[.,][0-9])|(?<=[0-9][.,])\*\*(?=[0-9])", "", text)
    text = re.sub("[⁰¹²³⁴-⁹]++|[₀-₉]++|[¼-¾⅐-⅞①-⑳]", r"^\g<0>^", text)
    # One character at a time, since normalising a run of marks takes quadratic time.
    table = {
        sign: str(int(sign)) if sign.isdecimal() else unicodedata.normalize("NFKC", sign)
        for sign in set(text)
    }
    return text.translate(str.maketrans(table | _SAME_SIGNS))


def _letters(text: str) -> str:
    """The letters and digits, with the marks that are vowels or tones, as in Hindi and Thai."""
    return "".join(sign for sign in caseless(text) if unicodedata.category(sign)[0] in "LMN")


def _without_numbering(summary: str) -> str:
    """The summary without the numbers that start its lists' lines, or count items in a line."""
    starts = {int(mark["n"]) for mark in _LINE_NUMBER.finditer(summary)}

    def without_start(mark: re.Match[str]) -> str:
        n = int(mark["n"])
        return mark[0][-1] if n == 1 or {n - 1, n + 1} & starts else mark[0]

    return _LINE_NUMBER.sub(without_start, "\n".join(map(_without_count, summary.split("\n"))))


def _without_count(line: str) -> str:
    marks = {(int(mark["n"]), mark["end"]) for mark in _INLINE_NUMBER.finditer(line)}

    def blank(mark: re.Match[str]) -> str:
        count = range(1, max(int(mark["n"]), 2) + 1)
        return mark["end"] if all((n, mark["end"]) in marks for n in count) else mark[0]

    return _INLINE_NUMBER.sub(blank, line)


def _values(digits: str, sign: str = "") -> set[str]:
    """Each reading, in one spelling. Text, since a site chooses how many digits there are."""
    values = set()
    for reading in filter(None, (pattern.fullmatch(digits) for pattern in _READINGS)):
        whole = re.sub("[^0-9]", "", reading[1]).lstrip("0")
        value = f"{whole}.{(reading[2] or '').rstrip('0')}"
        values.add(value if value == "." else sign + value)
    return values


def _signs(match: re.Match[str]) -> set[str]:
    """The signs that a number may have. A dash may also make a range, as in 10 -20, or a name."""
    before = match.string[max(match.start() - 2, 0) : match.start()]
    if not match["sign"]:
        return {""}
    follows_word = bool(before) and unicodedata.category(before[-1])[0] in "LM"
    return {"", "-"} if before[:1].isdigit() or follows_word else {"-"}


def _stated(match: re.Match[str]) -> Iterator[str]:
    """Every value that a number of the source may stand for."""
    digits, text, (start, end) = match["digits"], match.string, match.span()
    before, after = text[max(start - 2, 0) : start], text[end : end + 2]
    # On a page an en dash is often no sign, and accounts put a loss in brackets.
    is_bracketed = before.endswith("(") and after.startswith((")", "%)"))
    signs = {"", "-"} if is_bracketed or match["sign"] == "–" else _signs(match)
    in_list = before.endswith("[") and after.startswith("]") and after != "]("
    in_row = in_list or before.endswith(",") or (after[:1] == "," and after[1:].isalnum())
    for part in _parts(digits, in_row):
        for sign in signs:
            yield from _values(part, sign * digits.startswith(part)) or {part}


def _parts(digits: str, in_row: bool) -> list[str]:
    """A run of digits and marks, and the numbers that it may be a series of."""
    if pieces := _side_by_side(digits, in_row):
        return [digits, *(part for piece in pieces for part in _parts(piece, in_row))]
    if _values(digits):
        return [digits]
    pieces = digits.split(".")  # A date, or a version, which is often cited without its last parts.
    return [digits, *pieces, ".".join(pieces[:2]), ".".join(pieces[:3])]


def _side_by_side(digits: str, in_row: bool = False) -> list[str]:
    """The run's pieces, if they may be numbers that stand side by side. 12 000 has none."""
    is_number = bool(_values(digits))
    for pieces in (
        re.split(" (?!0)" if is_number else r"[ \xa0]", digits),
        digits.split(",") if in_row or not is_number else [],
    ):
        if pieces[1:]:
            return pieces
    return []


def _is_known(digits: str, sign: str, known: set[str]) -> bool:
    if (_values(digits, sign) or {digits}) & known:
        return True
    # A date is known by its pieces. A version is not: 3.11.7 is not 3, 11 and 7.
    is_date = re.fullmatch(r"(?:[0-9]{1,2}\.){2}[0-9]{4}|[0-9]{4}(?:\.[0-9]{1,2}){2}", digits)
    pieces = digits.split(".") if is_date else _side_by_side(digits)
    return bool(pieces) and all(_is_known(piece, "", known) for piece in pieces)
