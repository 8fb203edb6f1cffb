"""Excel's number formats, where anydoc would show something else than the sheet does."""

import re
from functools import lru_cache

from webstages.policies.dates import date_of_day
from webstages.stages.convert.office.marks import STRUCK

BUILT_IN = {
    0: "General", 1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%",
    11: "0.00E+00", 12: "# ?/?", 13: "# ??/??", 14: "yyyy-mm-dd", 15: "d-mmm-yy", 16: "d-mmm",
    17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss",
    22: "yyyy-mm-dd h:mm", 37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)",
    40: "#,##0.00;(#,##0.00)", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0", 49: "@",
}  # fmt: skip
_MAX_CODE_CHARS = 255  # Excel's own limit.
_TOKEN = re.compile(
    r'(?i)"[^"]*+"|[\\_*].|\[[^\[\]]*+\]|general|am/pm|a/p|y++|m++|d++|h++|s++|\.0++|.', re.S
)
_UNIT = re.compile(r"(?i)\[?([ymdhs])\1*+\]?")
_MONTHS = """
    January February March April May June July August September October November December
""".split()
_WEEKDAYS = "Thursday Friday Saturday Sunday Monday Tuesday Wednesday".split()  # From 1970-01-01.
_DAYS_TO_1970, _DAYS_TO_1904, _LAST_DAY = 25_569, 1462, 2_958_465
_SECONDS = {"h": 3600, "n": 60, "s": 1}


def signed(code: str) -> str:
    """With a minus where only a colour says that a number is negative."""
    sections = _sections(code)
    if len(sections) < 2 or "[<" in code or "[>" in code or "[=" in code:
        return code
    plain, negative = ([t for t in section if t[0] not in "[_"] for section in sections[:2])
    if negative and negative == plain and sections[0] != sections[1]:
        sections[1] = _surrounded(sections[1], "-", "")
    return ";".join(map("".join, sections))


def struck(code: str) -> str:
    """With the mark of struck text around whatever it shows."""
    sections = _sections(code)
    if "@" not in sections[-1]:
        sections = [*sections, *[sections[0], sections[0], ["@"]][len(sections) - 1 :]]
        sections[1] = sections[1] if ";" in code else _surrounded(sections[1], "-", "")
    marks = (f'"{STRUCK[0]}"', f'"{STRUCK[1]}"')
    return ";".join("".join(_surrounded(section, *marks)) for section in sections)


def is_date_format(code: str) -> bool:
    """Whether it shows a date, a time or a duration, with no condition, era or plain digits."""
    is_other = any(t.lower() in "0#?geb" or t[:2] in ("[<", "[>", "[=") for t in _sections(code)[0])
    return not is_other and any(unit for unit, _ in _fields(code))


def is_whole_date(code: str) -> bool:
    """Whether it has a day, a month and a year in digits, whose order a reader could mistake."""
    units = {unit for unit, token in _fields(code) if unit == "y" or len(token) <= 2}
    return units >= {"y", "m", "d"}


def shown_date(serial: float, code: str, is_1904: bool) -> str | None:
    """A number of days as a format shows it, with English names. None if it is out of range."""
    if not 0 <= serial < _LAST_DAY - _DAYS_TO_1904:
        return None
    fields, digits, on_a_dial = _plan(code)
    seconds, fraction = divmod(round(serial * 86_400 * 10**digits), 10**digits)
    day = seconds // 86_400
    day += (_DAYS_TO_1904 if is_1904 else day < 60) - _DAYS_TO_1970  # Excel has a 1900-02-29.
    year, month, day_of_month = date_of_day(day)
    hour = seconds // 3600 % 24
    numbers = {"m": month, "d": day_of_month, "n": seconds // 60 % 60, "s": seconds % 60}
    numbers["h"] = (hour % 12 or 12) if on_a_dial else hour
    names: dict[str, str] = {"m": _MONTHS[month - 1], "d": _WEEKDAYS[day % 7]}

    def show(unit: str, token: str) -> str:
        if unit == "y":
            return str(year) if len(token) > 2 else f"{year % 100:02}"
        if unit in names and len(token) > 2:
            return names[unit][:3] if len(token) == 3 else names[unit]
        if unit in _SECONDS and token[0] == "[":
            return f"{seconds // _SECONDS[unit]:0{len(token) - 2}}"
        if unit in numbers:
            return f"{numbers[unit]:0{min(len(token), 2)}}"
        others = {"a": "AM" if hour < 12 else "PM", ".": f".{fraction:0{digits}}"}
        return others.get(unit, token)

    return "".join(show(*field) for field in fields).strip()


Fields = tuple[tuple[str, str], ...]
"""Each token with its unit: y, m, d, h, n (minutes), s, a (AM or PM), "." or none."""


@lru_cache(maxsize=1024)
def _plan(code: str) -> tuple[Fields, int, bool]:
    """The fields to show, the digits of a second's fraction, and whether hours run to 12."""
    fields = _in_iso_order(_fields(code)) if is_whole_date(code) else _fields(code)
    digits = max((len(token) - 1 for unit, token in fields if unit == "."), default=0)
    return fields, digits, any(unit == "a" for unit, _ in fields)


def _fields(code: str) -> Fields:
    tokens = _sections(code)[0]
    units = [found[1].lower() if (found := _UNIT.fullmatch(token)) else "" for token in tokens]
    fields = []
    for at, (unit, token) in enumerate(zip(units, tokens, strict=True)):
        before, after = "".join(units[:at])[-1:], "".join(units[at + 1 :])[:1]
        if unit == "m" and (before == "h" or after == "s" or token[0] == "["):
            unit = "n"
        elif before == "s" and token.startswith(".0"):
            unit = "."
        elif token.lower() in ("am/pm", "a/p"):
            unit = "a"
        fields.append((unit, token if unit else _literal(token)))
    return tuple(fields)


def _in_iso_order(fields: Fields) -> Fields:
    places = [at for at, (unit, token) in enumerate(fields) if unit in ("y", "m", "d")]
    iso = (("y", "yyyy"), ("", "-"), ("m", "mm"), ("", "-"), ("d", "dd"))
    return (*fields[: places[0]], *iso, *fields[places[-1] + 1 :])


def _literal(token: str) -> str:
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": "", "[": ""}.get(token[0], token)


def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:_MAX_CODE_CHARS]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _surrounded(tokens: list[str], opening: str, closing: str) -> list[str]:
    """A colour or a condition has to stay in front."""
    is_shown = (token[0] != "[" or token[1:2] == "$" or _UNIT.fullmatch(token) for token in tokens)
    at = next((at for at, shown in enumerate(is_shown) if shown), None)
    return tokens if at is None else [*tokens[:at], opening, *tokens[at:], closing]
