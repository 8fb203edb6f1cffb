"""An Excel file as it looks on the screen. anydoc itself leaves out what is flagged as hidden."""

import re
from xml.etree.ElementTree import Element, SubElement

from webstages.policies.limits import MB
from webstages.stages.convert.office.marks import (
    LOWERED,
    RAISED,
    STRUCK,
    in_unicode,
    marked,
)
from webstages.stages.convert.office.number_formats import (
    BUILT_IN,
    is_date_format,
    is_whole_date,
    shown_date,
    signed,
    struck,
)
from webstages.stages.convert.office.package import (
    MAX_UNPACKED_BYTES,
    Package,
    Refusal,
    is_on,
    namespace,
)

MAX_CELLS = 300_000
_SCRIPTS = {"superscript": RAISED, "subscript": LOWERED}
_FIRST_FREE_FORMAT = 100_000
_LAST_COLUMN = 16_384
# Most sheets need no change, and a search of their bytes is ten times quicker than a tree.
_RICH_TEXT = re.compile(rb"rPr>")
_HIDDEN = re.compile(rb"""hidden=["'][1t]| (?:ht|width)=["']0(?:\.0{1,9})?["']""")
_NO_STORED_VALUE = re.compile(rb"f>(?:<(?:\w{1,9}:)?v ?/>|<v></v>)?</(?:\w{1,9}:)?c>")
_STRING_END = re.compile(rb"</(?:\w{1,9}:)?si>")
_STRING_USE = re.compile(rb""" t=["']s["'][^<>]{0,80}+><(?:\w{1,9}:)?v>(\d{1,9})""")
_STYLE = re.compile(rb""" s=["'](\d{1,9})""")


def prepare_sheets(package: Package, main: str) -> None:
    """Checks each visible sheet, rewrites those that need it, and counts what is left out."""
    if main.endswith(".bin"):
        raise Refusal("binary")
    workbook, relations = package.read(main), package.relations(main)
    is_1904 = any(is_on(own.get("date1904")) for own in workbook.findall("{*}workbookPr"))
    dates: dict[str, str] = {}
    for name in package.related(main, "styles"):
        with package.editing(name) as root:
            dates = _mend_formats(root)
    for name in package.related(main, "sharedStrings"):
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
    _check_size(package, visible, package.related(main, "sharedStrings"))
    for name in visible:
        _prepare_sheet(package, name, dates, is_1904)


def _check_size(package: Package, sheets: list[str], tables: list[str]) -> None:
    """Cells share their strings, so a small file can hold a long text many times."""
    strings = (string for name in tables for string in _STRING_END.split(package.parts[name]))
    sizes = {str(at).encode(): len(string) for at, string in enumerate(strings)}
    cells = size = 0
    for name in sheets:
        cells += package.parts[name].count(b"</c>") or package.parts[name].count(b":c>")
        size += sum(sizes.get(at, 0) for at in _STRING_USE.findall(package.parts[name]))
        if cells > MAX_CELLS:
            raise Refusal("large", f"it has more than the limit of {MAX_CELLS:,} filled cells")
        if size > MAX_UNPACKED_BYTES:
            raise Refusal("large", f"its text passes the limit of {MAX_UNPACKED_BYTES // MB} MB")


def _prepare_sheet(package: Package, name: str, dates: dict[str, str], is_1904: bool) -> None:
    xml = package.whole(name)
    has_dates = dates and any(style.decode() in dates for style in set(_STYLE.findall(xml)))
    if has_dates or any(sign.search(xml) for sign in (_RICH_TEXT, _HIDDEN, _NO_STORED_VALUE)):
        with package.editing(name) as root:
            _rewrite_runs(root)
            _count_hidden(package, root)
            for cell in root.iter(f"{namespace(root)}c"):
                _rewrite_cell(package, cell, dates.get(cell.get("s", "")), is_1904)
    package.links += package.related(name, "hyperlink")
    for comments in package.related(name, "comments"):
        package.left_out["comments"] += len(package.read(comments).findall(".//{*}comment"))
    for drawing in package.related(name, "drawing"):
        package.left_out["charts"] += len(package.related(drawing, "chart", "chartEx"))
        package.left_out["text boxes"] += len(package.read(drawing).findall(".//{*}txBody"))


def _mend_formats(styles: Element) -> dict[str, str]:
    """Gives the formats of the styles whose dates anydoc would not show as the sheet does."""
    x = namespace(styles)
    if (custom := styles.find(f"{x}numFmts")) is None:
        styles.insert(0, custom := Element(f"{x}numFmts"))
    codes = {str(number): code for number, code in BUILT_IN.items()}
    codes |= {item.get("numFmtId", ""): item.get("formatCode", "") for item in custom}
    fonts = styles.findall(f"{x}fonts/{x}font")
    struck_fonts = {
        str(at) for at, font in enumerate(fonts) if is_on(_properties(font).get("strike"))
    }
    dates = {}
    for at, style in enumerate(styles.findall(f"{x}cellXfs/{x}xf")):
        if not (given := codes.get(style.get("numFmtId", "0"))):
            continue
        code = signed(given)
        if style.get("fontId") in struck_fonts:
            code = struck(code)
        if is_date_format(code):
            if code != given or ".0" in code or not is_whole_date(code):
                dates[str(at)] = code
        elif code != given:
            style.set("numFmtId", number := str(_FIRST_FREE_FORMAT + at))
            SubElement(custom, f"{x}numFmt", numFmtId=number, formatCode=code)
    return dates


def _count_hidden(package: Package, sheet: Element) -> None:
    """A height or a width of zero hides too."""
    for tag, size, what in (("row", "ht", "hidden rows"), ("col", "width", "hidden columns")):
        for line in sheet.iter(namespace(sheet) + tag):
            if is_on(line.get("hidden")) or float(line.get(size) or 1) == 0:
                line.set("hidden", "1")
                first, last = int(line.get("min", 0)), int(line.get("max", 0))
                # Authors hide all that lies past their data, to tidy the screen.
                is_used = len(line) > 0 if tag == "row" else last < _LAST_COLUMN or first == last
                package.left_out[what] += last - first + 1 if is_used else 0


def _rewrite_cell(package: Package, cell: Element, date_code: str | None, is_1904: bool) -> None:
    x = cell.tag[:-1]
    value, kind = cell.findtext(f"{x}v"), cell.get("t", "n")
    if not value:
        is_unknown = kind != "str" and cell.find(f"{x}f") is not None
        package.left_out["formulas with no stored value"] += is_unknown
    elif date_code and kind == "n" and (shown := shown_date(float(value), date_code, is_1904)):
        cell.attrib.update(t="inlineStr", s="0")
        cell[:] = [Element(f"{x}is")]
        SubElement(cell[0], f"{x}t").text = shown


def _rewrite_runs(root: Element) -> None:
    x = namespace(root)
    for run in root.iter(f"{x}r"):
        look, text = run.find(f"{x}rPr"), run.find(f"{x}t")
        if look is not None and text is not None:
            own = _properties(look)
            words = in_unicode(text.text or "", own.get("rFont"))
            words = marked(words, _SCRIPTS.get(own.get("vertAlign", ""), ""))
            text.text = marked(words, STRUCK if is_on(own.get("strike")) else "")


def _properties(font: Element) -> dict[str, str]:
    return {item.tag.rpartition("}")[2]: item.get("val", "1") for item in font}
