"""An Excel file as it looks on the screen.

anydoc itself leaves out what is flagged as hidden. It also applies number formats, so those
that it would misread are rewritten, and the few that it cannot show are applied here.
"""

import re
from datetime import date, timedelta
from functools import lru_cache
from itertools import islice
from struct import unpack
from xml.etree.ElementTree import Element, SubElement

from webstages.policies.limits import MB, fair_share
from webstages.stages.convert.office.marks import SCRIPTS, STRUCK, marked
from webstages.stages.convert.office.package import Package, is_on, namespace
from webstages.stages.convert.symbol_fonts import in_unicode

MAX_CELLS = 300_000
KEPT_CELLS = 150_000  # Of a larger workbook, which has spent much of its time on being unpacked.
MAX_TEXT_BYTES = 28 * MB
FIRST_ROWS = "The workbook is too large, so only its first rows are given."
_FIRST_FREE_FORMAT = 100_000
_LAST_COLUMN = 16_384
# Most sheets need no change, and a search of their bytes is ten times quicker than a tree.
_RICH_TEXT = re.compile(rb"rPr>")
_HIDDEN = re.compile(rb"""hidden=["'][1t]| (?:ht|width)=["']0(?:\.0{1,9})?["']""")
_NO_STORED_VALUE = re.compile(rb"f>(?:<(?:\w{1,9}:)?v ?/>|<v></v>)?</(?:\w{1,9}:)?c>")
_STRING_END = re.compile(rb"</(?:\w{1,9}:)?si>")
_STRING_USE = re.compile(rb""" t=["']s["'][^<>]{0,80}+><(?:\w{1,9}:)?v>(\d{1,9})""")
_STYLE = re.compile(rb""" s=["'](\d{1,9})""")
_EXPONENT = re.compile(rb"[Ee][-+]?\d{2,3}+</")
_ESCAPE = re.compile(rb"_x000[dD]_(?:\r?\n|_x000[aA]_)|_x([0-9A-Fa-f]{4})_")
_ROW_NUMBER = re.compile(rb"""(?s).*row r=["'](\d{1,9})""")
# The head of a FORMAT record: its size, its number, its count of characters, and their width.
_XLS_FORMAT = re.compile(rb"(?s)\x1e\x04(?=(.[\0-\2]...\0[\0\1]))")
_MAX_XLS_FORMATS = 5000
# A file names these by number alone. Their currency, and the look of the East Asian (27 to 36, 50
# to 58) and Thai (59 to 81) ones, depend on the reader's country.
_BUILT_IN = {
    0: "General", 1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%",
    11: "0.00E+00", 12: "# ?/?", 13: "# ??/??", 14: "yyyy-mm-dd", 15: "d-mmm-yy", 16: "d-mmm",
    17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss",
    22: "yyyy-mm-dd h:mm", 37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)",
    40: "#,##0.00;(#,##0.00)", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0", 49: "@",
    59: "0", 60: "0.00", 61: "#,##0", 62: "#,##0.00", 67: "0%", 68: "0.00%", 69: "# ?/?",
    70: "# ??/??", 32: "h:mm", 33: "h:mm:ss", 74: "d-mmm", 75: "mmm-yy", 76: "h:mm", 77: "h:mm:ss",
    78: "yyyy-mm-dd h:mm", 79: "mm:ss", 80: "[h]:mm:ss", 81: "mm:ss.0",
    **dict.fromkeys((5, 6, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 43, 44), "#,##0.00;(#,##0.00)"),
    **dict.fromkeys((27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58, 71, 72, 73), "yyyy-mm-dd"),
    **dict.fromkeys((34, 35, 52, 53, 55, 56), "yyyy-mm-dd h:mm:ss"),  # Dates here, times there.
}  # fmt: skip
_MAX_CODE_CHARS = 255  # Excel's own limit.
_TOKEN = re.compile(
    r'(?is)"[^"]*+"|[\\_*].|\[[^\[\]]*+\]|general|standard|g/\w++|am/pm|a/p|上午/下午|e[-+]|b[12]'
    r"|y++|m++|d++|h++|s++|e++|b++|g++|a{3,4}+|\.0++|."
)
_COLOUR = re.compile(r"(?i)\[(?:[a-z]{3,7}|color ?\d{1,2})\]")
_UNIT = re.compile(r"(?i)\[?([ymdhs])\1*+\]?")
# The names of General in other languages, and the parts of other calendars as Gregorian ones.
_SYNONYMS = {"standard": "General", "上午/下午": "AM/PM", "aaa": "ddd", "aaaa": "dddd"}
_SYNONYMS |= dict.fromkeys(("g/標準", "g/通用格式", "g/표준"), "General")
_CALENDAR = dict.fromkeys(("e", "ee", "bb", "bbbb"), "yyyy")
_CALENDAR |= dict.fromkeys(("g", "gg", "ggg", "b1", "b2"), '""')
_DAY_ZERO, _DAYS_TO_1904, _LAST_DAY = date(1899, 12, 30), 1462, 2_958_465
_SECONDS = {"h": 3600, "n": 60, "s": 1}


def prepare_sheets(package: Package, main: str) -> None:
    """Checks each visible sheet, rewrites those that need it, and counts what is left out."""
    workbook, relations = package.read(main), package.relations(main)
    is_1904 = any(is_on(own.get("date1904")) for own in workbook.findall("{*}workbookPr"))
    applied = {"0": "General"}
    for name in package.related(main, "styles"):
        with package.editing(name) as root:
            applied = _mend_formats(root)
    for name in package.related(main, "sharedStrings"):
        package.parts[name] = _ESCAPE.sub(_unescaped, package.parts[name])
        if _RICH_TEXT.search(package.whole(name)):
            with package.editing(name) as root:
                _rewrite_runs(root)
    visible = []
    for sheet in workbook.findall("{*}sheets/{*}sheet"):
        kind, name = package.target_of(sheet, relations)
        if sheet.get("state", "visible") != "visible":
            package.left_out["hidden sheets"] += 1
        elif kind == "worksheet":
            visible.append(name)
        else:
            package.left_out["charts"] += kind == "chartsheet"
    _limit_size(package, visible, package.related(main, "sharedStrings"))
    cut = [(at, name) for at, name in enumerate(visible, 1) if name in package.shortened]
    if ends := [f"sheet {at} ends at row {_last_row(package.parts[name]):,}" for at, name in cut]:
        listed = ", ".join(ends[:10]) + (", and so on" if ends[10:] else "")
        package.notes.append(f"{FIRST_ROWS} Counting visible sheets, {listed}.")
    for name in visible:
        _prepare_sheet(package, name, applied, is_1904)


def _last_row(sheet: bytes) -> int:
    return int(found[1]) if (found := _ROW_NUMBER.match(sheet)) else sheet.count(b"row>") // 2


def _unescaped(escape: re.Match[bytes]) -> bytes:
    """Excel's `_x000d_` as XML writes that character. One that XML cannot hold is a space."""
    code = int(escape[1] or b"a", 16)
    return b"&#%d;" % (code if code == 10 or 32 <= code < 0xD800 or 0xE000 <= code < 0xFDD0 else 32)


def _limit_size(package: Package, sheets: list[str], tables: list[str]) -> None:
    """Drop the rows past the limits. Strings are shared, so a small file can hold much text."""
    for mark in (b"</c>", b":c>"):
        if package.shortened or sum(package.parts[name].count(mark) for name in sheets) > MAX_CELLS:
            package.limit(sheets, mark, KEPT_CELLS, "its first row has too many cells")
    strings = (text for name in tables for text in _STRING_END.split(package.parts[name])[:-1])
    sizes = {str(at).encode(): len(string) for at, string in enumerate(strings)}
    lost = MAX_TEXT_BYTES + 1 if package.shortened.intersection(tables) else 0
    uses = {name: _STRING_USE.findall(package.parts[name]) for name in sheets}
    totals = {name: sum(sizes.get(at, lost) for at in uses[name]) for name in sheets}
    most = fair_share(totals.values(), MAX_TEXT_BYTES)
    for name in (name for name in sheets if totals[name] > most):
        size, found = 0, _STRING_USE.finditer(package.parts[name])
        end = next(use.start() for use in found if (size := size + sizes.get(use[1], lost)) > most)
        package.shorten(name, end, f"its text passes the limit of {MAX_TEXT_BYTES // MB} MB")


def _prepare_sheet(package: Package, name: str, applied: dict[str, str], is_1904: bool) -> None:
    package.parts[name] = _ESCAPE.sub(_unescaped, package.parts[name])
    xml = package.whole(name)
    dates = {style.encode() for style, code in applied.items() if code != "General"}
    signs = (_RICH_TEXT, _HIDDEN, _NO_STORED_VALUE, _EXPONENT)
    if (dates and dates & {b"0", *_STYLE.findall(xml)}) or any(sign.search(xml) for sign in signs):
        with package.editing(name) as root:
            _rewrite_runs(root)
            _count_hidden(package, root)
            for cell in root.iter(f"{namespace(root)}c"):
                _rewrite_cell(package, cell, applied.get(cell.get("s", "0")), is_1904)
    package.links += package.related(name, "hyperlink")
    for comments in package.related(name, "comments"):
        package.left_out["comments"] += len(package.read(comments).findall(".//{*}comment"))
    for drawing in package.related(name, "drawing"):
        package.left_out["charts"] += len(package.related(drawing, "chart", "chartEx"))
        package.drawings += [drawing] * (drawing not in package.drawings)


def _mend_formats(styles: Element) -> dict[str, str]:
    """Rewrite the number formats for anydoc. Return, by style, those that are applied here."""
    x = namespace(styles)
    if (custom := styles.find(f"{x}numFmts")) is None:
        styles.insert(0, custom := Element(f"{x}numFmts"))
    codes = {str(number): code for number, code in _BUILT_IN.items()}
    codes |= {item.get("numFmtId", ""): item.get("formatCode", "") for item in custom}
    fonts = map(_properties, styles.findall(f"{x}fonts/{x}font"))
    struck_fonts = {str(at) for at, font in enumerate(fonts) if is_on(font.get("strike"))}
    applied: dict[str, str] = {}
    numbers: dict[str, str] = {}
    for at, style in enumerate(styles.findall(f"{x}cellXfs/{x}xf")):
        code = _mended(codes.get(style.get("numFmtId", "0")) or "General")
        if style.get("fontId") in struck_fonts:
            code = _struck(code)
        is_plain = ".0" not in code and STRUCK[0] not in code
        if is_plain and _is_whole_date(code) and is_date_format(code):
            has_time = any(unit == "h" for unit, _ in _fields(code))
            code = "yyyy-mm-dd hh:mm:ss" if has_time else "yyyy-mm-dd"
        elif code == "General" or is_date_format(code):
            applied[str(at)] = code
        style.set("numFmtId", numbers.setdefault(code, str(_FIRST_FREE_FORMAT + len(numbers))))
    for code, number in numbers.items():
        SubElement(custom, f"{x}numFmt", numFmtId=number, formatCode=code)
    return applied


def with_mended_formats(xls: bytes) -> bytes:
    """An xls file with its number formats mended in place. One with no room becomes General."""
    mended = bytearray(xls)
    for record in islice(_XLS_FORMAT.finditer(xls), _MAX_XLS_FORMATS):
        size, _, count, is_wide = unpack("<3HB", record[1])
        start, codec = record.end(1), "utf-16-le" if is_wide else "latin-1"
        code = xls[start : start + size - 5].decode(codec, "replace")
        if len(code) == count and _mended(code) != code:
            new = _COLOUR.sub("", _mended(code)).encode(codec, "replace")
            new = new if len(new) <= size - 5 else b""
            mended[start - 3] = len(new) >> is_wide
            mended[start : start + len(new)] = new
    return bytes(mended)


@lru_cache(maxsize=1024)
def _mended(code: str) -> str:
    """A format as anydoc needs it, which would show 3.5 under `.00` as `.50`, and pass over a
    whole format for one bare sign, as in `£0`."""
    sections = _sections(_signed(code))
    for tokens in sections:
        if _shows_digits(tokens):
            first = next(at for at, token in enumerate(tokens) if re.match(r"[#?]|\.?0", token))
            tokens[:] = [
                f'"{token}"' if _is_bare_word(token) or (token == "." and at < first - 1) else token
                for at, token in enumerate(tokens)
            ]
            first -= first > 0 and tokens[first - 1] == "."
            tokens.insert(first, "#" if tokens[first][0] == "." else "")
    return ";".join(map("".join, sections))


def _shows_digits(tokens: list[str]) -> bool:
    """Whether a section of a format shows a number, and no date or time."""
    units = {found[1].lower() for token in tokens if (found := _UNIT.fullmatch(token))}
    has_point = any(token.startswith(".0") for token in tokens) and "s" not in units
    return "y" not in units and (has_point or any(token in ("0", "#", "?") for token in tokens))


def _is_bare_word(token: str) -> bool:
    return token.lower() != "general" and (token.isalpha() or token[:1] > "~")


def _count_hidden(package: Package, sheet: Element) -> None:
    """Count the hidden rows and columns, and flag those of size zero as hidden too."""
    for tag, size, what in (("row", "ht", "hidden rows"), ("col", "width", "hidden columns")):
        for line in sheet.iter(namespace(sheet) + tag):
            if is_on(line.get("hidden")) or float(line.get(size) or 1) == 0:
                line.set("hidden", "1")
                first, last = int(line.get("min", 0)), int(line.get("max", 0))
                # Authors hide all that lies past their data, to tidy the screen.
                is_used = len(line) > 0 if tag == "row" else last < _LAST_COLUMN or first == last
                package.left_out[what] += last - first + 1 if is_used else 0


def _rewrite_cell(package: Package, cell: Element, code: str | None, is_1904: bool) -> None:
    x = cell.tag[:-1]
    value, kind = cell.findtext(f"{x}v"), cell.get("t", "n")
    if not value:
        is_unknown = kind != "str" and cell.find(f"{x}f") is not None
        package.left_out["formulas with no stored value"] += is_unknown
    elif code and kind == "n" and (shown := _shown(value, code, is_1904)):
        cell.attrib.update(t="inlineStr", s="0")
        cell[:] = [Element(f"{x}is")]
        SubElement(cell[0], f"{x}t").text = shown


def _shown(value: str, code: str, is_1904: bool) -> str | None:
    """A date, or a number that anydoc would write with a long run of zeros. Else None."""
    if code != "General":
        return shown_date(float(value), code, is_1904)
    is_extreme = _EXPONENT.search(f"{value}</".encode()) and not 1e-9 <= abs(float(value)) < 1e21
    return f"{float(value):.15G}" if is_extreme else None


def _rewrite_runs(root: Element) -> None:
    x = namespace(root)
    for run in root.iter(f"{x}r"):
        look, text = run.find(f"{x}rPr"), run.find(f"{x}t")
        if look is not None and text is not None:
            own = _properties(look)
            words = in_unicode(text.text or "", own.get("rFont"))
            words = marked(words, SCRIPTS.get(own.get("vertAlign", ""), ""))
            text.text = marked(words, STRUCK if is_on(own.get("strike")) else "")


def _properties(font: Element) -> dict[str, str]:
    return {item.tag.rpartition("}")[2]: item.get("val", "1") for item in font}


def _signed(code: str) -> str:
    """The format with a minus where only a colour says that a number is negative."""
    sections = _sections(code)
    if len(sections) < 2 or "[<" in code or "[>" in code or "[=" in code:
        return code
    plain, negative = ("".join(t for t in part if t[0] not in "[_") for part in sections[:2])
    # With a colour, the digits may differ too, as long as no sign or word is added.
    rest = negative.replace("General", "0")
    is_coloured = _COLOUR.search("".join(sections[1])) and {*"0#?"} & {*rest}
    is_unsigned = negative == plain or (is_coloured and {*rest} <= {*plain, *'0#?.,\\" '})
    if negative and is_unsigned and sections[0] != sections[1]:
        sections[1] = _surrounded(sections[1], "-", "")
    return ";".join(map("".join, sections))


def _struck(code: str) -> str:
    """The format with the mark of struck text around whatever it shows."""
    sections = _sections(code)
    if "@" not in sections[-1]:
        sections = [*sections, *[sections[0], sections[0], ["@"]][len(sections) - 1 :]]
        sections[1] = sections[1] if ";" in code else _surrounded(sections[1], "-", "")
    marks = (f'"{STRUCK[0]}"', f'"{STRUCK[1]}"')
    return ";".join("".join(_surrounded(section, *marks)) for section in sections)


def is_date_format(code: str) -> bool:
    """Whether it shows a date, a time or a duration, with no condition or plain digits."""
    tokens = _sections(code)[0]
    is_other = _shows_digits(tokens) or any(t[:2] in ("[<", "[>", "[=") for t in tokens)
    return not is_other and any(unit for unit, _ in _fields(code))


def _is_whole_date(code: str) -> bool:
    """Whether it has a day, a month and a year in digits, whose order a reader could mistake."""
    units = {unit for unit, token in _fields(code) if unit == "y" or len(token) <= 2}
    return units >= {"y", "m", "d"}


@lru_cache(maxsize=16_384)
def shown_date(serial: float, code: str, is_1904: bool) -> str | None:
    """A number of days as a format shows it, with English names. None if it is out of range."""
    fields, digits, on_a_dial = _plan(code)
    has_days = any(unit in ("y", "m", "d") for unit, _ in fields)
    if serial < 0 and not has_days:
        return (shown := shown_date(-serial, code, is_1904)) and f"-{shown}"
    if not (has_days and not is_1904) <= serial < _LAST_DAY - _DAYS_TO_1904:  # 1900 has no day 0.
        return None
    seconds, fraction = divmod(round(serial * 86_400 * 10**digits), 10**digits)
    day = seconds // 86_400
    day += _DAYS_TO_1904 if is_1904 else day < 60  # Excel has a 1900-02-29.
    when = _DAY_ZERO + timedelta(min(day, _LAST_DAY))
    hour = seconds // 3600 % 24
    numbers = {"m": when.month, "d": when.day, "n": seconds // 60 % 60, "s": seconds % 60}
    numbers["h"] = (hour % 12 or 12) if on_a_dial else hour
    names = {"m": f"{when:%B}", "d": f"{when:%A}"}  # The child sets no locale.

    def show(unit: str, token: str) -> str:
        if unit == "y":
            return str(when.year) if len(token) > 2 else f"{when.year % 100:02}"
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
    fields = _in_iso_order(_fields(code)) if _is_whole_date(code) else _fields(code)
    digits = max((len(token) - 1 for unit, token in fields if unit == "."), default=0)
    return fields, digits, any(unit == "a" for unit, _ in fields)


def _fields(code: str) -> Fields:
    tokens = _sections(code)[0]
    if "General" not in map(str.title, tokens):
        tokens = [_CALENDAR.get(token.lower(), token) for token in tokens]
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
            sections[-1].append(_SYNONYMS.get(token.lower(), token))
    return sections


def _surrounded(tokens: list[str], opening: str, closing: str) -> list[str]:
    """A format's section between two marks. A colour or a condition has to stay in front."""
    is_shown = (token[0] != "[" or token[1:2] == "$" or _UNIT.fullmatch(token) for token in tokens)
    at = next((at for at, shown in enumerate(is_shown) if shown), None)
    return tokens if at is None else [*tokens[:at], opening, *tokens[at:], closing]
