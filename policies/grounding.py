"""Find the numbers and quotations of a summary that its source does not have.

A number may have several readings: `1,250` is 1250 in English and 1.25 in German. It is in the
source if one of its readings is a reading of a number there.
"""

import re
import unicodedata
from collections.abc import Iterator

from webstages.policies.patterns import regex

_DIGITS = r"[0-9]++(?:[.,][0-9]++|['’ ][0-9]{3}(?![0-9]))*+"
_NUMBER = regex(
    rf"(?P<sign>(?<![0-9A-Za-z%)\]-])[-–]|−)?[$€£¥]?(?P<digits>(?<![\w.])\.[0-9]++|{_DIGITS})"
)
# For each decimal mark, a whole part in groups of three, or of two as in India, and a fraction.
_WHOLE = r"[0-9]*+|[1-9][0-9]{0,2}+(?:[GROUP'’ ][0-9]{2,3}+)++(?<=[0-9]{3})"
_READINGS = [
    regex(rf"({_WHOLE.replace('GROUP', group)})(?:[{mark}]([0-9]++))?")
    for mark, group in (".,", ",.")
]
_LIST_NUMBER = regex(
    r"(?m)(?:(?P<line>^[ \t>#*-]{0,20}+)|(?<=\s))\(?(?P<n>[0-9]{1,3})(?(line)[.)]|\))\*{0,2}+(?=\s)"
)
_QUOTATION = regex(
    r"""(?x)(?<![0-9A-Za-z])(?:
        ["“„](?=\S)([^"“”„\n]++)(?<=\S)["”“]
      | (?<!\w)['‘‚](?=\S)((?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,500}+)(?<=\S)['’‘]
      | «([^«»\n]++)» | »(?=\S)([^«»\n]++)«
    )(?![0-9A-Za-z]) | [「『]([^「」『』\n]++)[」』]"""
)
# A quotation may leave words out, put in its own in brackets, or join sentences.
_QUOTED_PIECES = regex(r"\.\.\.|\[[^\[\]]{0,80}+\]|[.!?] |。")


def not_in_source(summary: str, source: str) -> tuple[str, ...]:
    """The numbers, and then the quotations, that `summary` has and `source` lacks, each once.

    Numbers are compared by value, with either decimal mark, and a list's own numbering does not
    count. Quotations are compared by their letters and digits, whatever their case.
    """
    return missing_numbers(summary, source) + missing_quotations(summary, source)


def missing_numbers(summary: str, source: str) -> tuple[str, ...]:
    """The numbers of `summary` whose value `source` lacks, as the summary writes them."""
    known = {value for match in _NUMBER.finditer(_plain(source)) for value in _stated(match)}
    missing = (
        (match["sign"] or "") + match["digits"]
        for match in _NUMBER.finditer(_without_numbering(_plain(summary)))
        if not _is_known(match["digits"], "-" * _is_negative(match), known)
    )
    return tuple(dict.fromkeys(missing))


def missing_quotations(summary: str, source: str) -> tuple[str, ...]:
    """What `summary` has in quotation marks and `source` lacks, without the marks."""
    quotations = dict.fromkeys("".join(found).strip() for found in _QUOTATION.findall(summary))
    letters = _letters(source) if quotations else ""
    return tuple(
        quotation
        for quotation in quotations
        if any(_letters(piece) not in letters for piece in _QUOTED_PIECES.split(_plain(quotation)))
    )


def _plain(text: str) -> str:
    """The text with ASCII digits and spaces. Raised digits and fractions stay apart: 10⁶, 1½."""
    table = {ord("\\"): "", 0x66B: ".", 0x66C: ",", ord("，"): ", "}
    table |= {ord(sign): str(int(sign)) for sign in set(text) if sign.isdecimal()}
    text = re.sub("[⁰¹²³⁴-⁹]++|[₀-₉]++|[¼-¾⅐-⅞①-⑳]", r"^\g<0>^", text.translate(table))
    return unicodedata.normalize("NFKC", text)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, _plain(text).casefold()))


def _without_numbering(summary: str) -> str:
    numbers = {int(mark["n"]) for mark in _LIST_NUMBER.finditer(summary)}

    def blank(mark: re.Match[str]) -> str:
        n = int(mark["n"])
        if mark["line"] is None:
            return " " if numbers.issuperset(range(1, max(n, 2) + 1)) else mark[0]
        return " " if n == 1 or {n - 1, n + 1} & numbers else mark[0]

    return _LIST_NUMBER.sub(blank, summary)


def _values(digits: str, sign: str = "") -> set[str]:
    """Each reading, in one spelling. Text, since a site chooses how many digits there are."""
    values = set()
    for reading in filter(None, (pattern.fullmatch(digits) for pattern in _READINGS)):
        whole = re.sub("[^0-9]", "", reading[1]).lstrip("0")
        value = f"{whole}.{(reading[2] or '').rstrip('0')}"
        values.add(value if value == "." else sign + value)
    return values


def _is_negative(match: re.Match[str]) -> bool:
    """A dash after a number and a space may as well make a range: 10 -20."""
    before = match.string[max(match.start() - 2, 0) : match.start()]
    return bool(match["sign"]) and not before[:1].isdigit()


def _stated(match: re.Match[str]) -> Iterator[str]:
    """Every value that a number of the source may stand for."""
    digits, text, (start, end) = match["digits"], match.string, match.span()
    before, after = text[max(start - 2, 0) : start], text[end : end + 2]
    # Only a hyphen or a minus that starts a word is surely a sign. Accounts use brackets.
    is_signed = _is_negative(match) and match["sign"] != "–" and not before[-1:].isalpha()
    may_be_signed = bool(match["sign"]) or (before.endswith("(") and after.startswith(")"))
    in_row = before.endswith((",", "[")) or (after[:1] == "," and after[1:].isalnum())
    for part in _parts(digits, in_row):
        for has_sign in {is_signed, may_be_signed}:
            yield from _values(part, "-" * (has_sign and digits.startswith(part))) or {part}


def _parts(digits: str, in_row: bool) -> list[str]:
    """A run of digits and marks, and the numbers that it may be a series of."""
    is_number = bool(_values(digits))
    if " " in digits:
        pieces = digits.split(" ")
    elif "," in digits and (in_row or not is_number):
        pieces = digits.split(",")
    elif is_number:
        return [digits]
    else:  # A date, or a version, which is often cited without its last parts.
        pieces = digits.split(".")
        return [digits, *pieces, ".".join(pieces[:2]), ".".join(pieces[:3])]
    return [digits, *(part for piece in pieces for part in _parts(piece, in_row))]


def _is_known(digits: str, sign: str, known: set[str]) -> bool:
    values = _values(digits, sign)
    if (values or {digits}) & known:
        return True
    # Numbers side by side, or a date. A version is no such series: 3.11.7 is not 3, 11 and 7.
    is_date = re.fullmatch(r"[0-9]{1,2}\.[0-9]{1,2}\.[0-9]{4}", digits)
    mark = " " if " " in digits else "." if is_date else "" if values else ","
    pieces = digits.split(mark) if mark else []
    return len(pieces) > 1 and all(_is_known(piece, "", known) for piece in pieces)
