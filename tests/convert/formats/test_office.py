"""Most cases call the child's function directly, which saves a process each."""

import json
import sys
from functools import cache

import pytest
from returns.result import Success

from tests.support import office
from tests.support.office import cell, changed, docx, epub, pptx, run, shape, xlsx
from tests.support.shared import shared
from webstages import convert
from webstages.stages.convert.body import Body, file_format
from webstages.stages.convert.office import kind_of
from webstages.stages.convert.office.worker import read_office
from webstages.stages.page import Document, Link, Metadata

URL = "https://example.org/files/a"
RAISED = '<w:vertAlign w:val="superscript"/>'
LINKED = docx(f'<w:p><w:hyperlink r:id="r0">{run("Tides")}</w:hyperlink></w:p>')
SAMPLES = {
    "docx": (docx(f"<w:p>{run('Tide')}</w:p>"), "word/document.xml"),
    "xlsx": (xlsx(*[f"<row>{cell('A1', 'Tide')}</row>"] * 2), "xl/s1.xml"),
    "pptx": (pptx(shape("Tide"), shape("Ebb")), "ppt/s1.xml"),
    "epub": (epub("<p>Tide</p>", "<p>Ebb</p>"), "b/c1.xhtml"),
}


def read(data):
    return read_office(data, lambda: 1, kind=kind_of(Body(data)), url=URL, link_urls=True)


def text(data):
    return read(data)["markdown"]


def style(name, look, base=""):
    return f'<w:style w:styleId="{name}"><w:basedOn w:val="{base}"/><w:rPr>{look}</w:rPr></w:style>'


def points(tag, values, code="General"):
    listed = "".join(f'<c:pt idx="{n}"><c:v>{v}</c:v></c:pt>' for n, v in values.items())
    cached = f"<c:numCache><c:formatCode>{code}</c:formatCode>{listed}</c:numCache>"
    return f"<c:{tag}><c:numRef>{cached}</c:numRef></c:{tag}>"


@pytest.mark.parametrize(
    ("kind", "label"),
    [("docx", "text/html"), ("xlsx", "application/pdf"), ("pptx", "text/plain"), ("epub", "")],
)
def test_a_file_is_told_by_its_bytes(kind, label):
    assert kind_of(Body(SAMPLES[kind][0], "application/msword")) == kind
    assert "Tide" in convert(SAMPLES[kind][0], content_type=label).unwrap().markdown


def test_an_archive_that_holds_a_document_is_no_document():
    data = office.archive({"a.docx": LINKED, "old/word/document.xml": "x"})
    assert convert(data, content_type="application/msword").failure().code == "unsupported_content"


def test_links_are_listed_even_when_their_targets_are_left_out():
    page = convert(LINKED, link_urls=False).unwrap()
    assert (page.markdown, page.links) == ("Tides", (Link("https://example.org/tides", "Tides"),))
    assert text(LINKED) == "[Tides](https://example.org/tides)"


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "anydoc", None)
    problem = convert(LINKED).failure()
    assert (problem.code, "webstages[office]" in problem.message) == ("unsupported_content", True)


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (run("10") + run("-", RAISED) + run("3", RAISED) + run(" m"), "10^(-3) m"),
        (run("10") + run("6", '<w:rStyle w:val="Up"/><w:b/>'), "10^6"),
        (run("10") + run("4", '<w:position w:val="8"/>'), "10^4"),
        (run("H") + run("2", '<w:vertAlign w:val="subscript"/>') + run("O"), "H_(2)O"),
        (run("1") + run("st", RAISED), "1st"),
        ("<w:r><w:t>5</w:t><w:noBreakHyphen/><w:t>10</w:t></w:r>", "5-10"),
        (run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 μg"),
        ('<w:r><w:sym w:font="Symbol" w:char="F0A3"/><w:t>4</w:t></w:r>', "≤4"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>', "✓"),
        (
            '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:checked/></w:checkBox>'
            '</w:ffData></w:fldChar></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>',
            "☒",
        ),
    ],
)
def test_word_text_is_as_shown(runs, expected):
    assert text(docx(f"<w:p>{runs}</w:p>", style("Up", RAISED))) == expected


def test_hidden_word_text_stays_out_with_its_footnote():
    styles = style("A", "<w:vanish/>") + style("B", "", "A")
    shown = run("Shown", '<w:vanish w:val="0"/>')
    cited = '<w:r><w:rPr><w:vanish/></w:rPr><w:footnoteReference w:id="1"/></w:r>'
    body = f'<w:p><w:pPr><w:pStyle w:val="B"/></w:pPr>{run("secret")}{shown}{cited}</w:p>'
    body += f"<w:p><w:del>{run('secret')}</w:del></w:p>"
    note = f'<w:footnote w:id="1"><w:p>{run("secret")}</w:p></w:footnote>'
    page = read(docx(body, styles, note))
    assert page["markdown"] == "Shown"
    assert page["notes"] == ["Left out: tracked deletions (1), hidden passages (1)."]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.125, "0.0%", "12.5%"),
        (2134, "00000", "02134"),
        (-5, "0.0;[Red]0.0", "-5.0"),
        (-5, "0;[Red](0)", "(5)"),
        (-5, "0.00;[Red]0.0", "-5.0"),
        (-5, '"$"0;[Color 3]$0', "-$5"),
        (-5, "0;[Red]General", "-5"),
        (-5, '0;[Red]0 "CR"', "5 CR"),
        (-5, '0;[Red]"none"', "none"),
        (45356, 14, "2024-03-05"),
        (45356, "dd/mm/yy", "2024-03-05"),
        (45356, "mmm yyyy", "Mar 2024"),
        (45356, "[$-409]dddd, mmmm d, yyyy;@", "Tuesday, March 5, 2024"),
        (45356.6, 18, "2:24 PM"),
        (1.5, "[h]:mm", "36:00"),
        (121.37 / 86_400, "m:ss.00", "2:01.37"),
        (12, '0 "days"', "12 days"),
        (3.5, ".00", "3.50"),
        (1.25, ".0%", "125.0%"),
        (-12.5, '"$".##;("$".##)', "($12.5)"),
        (1500, ".00E+00", "1.50E+03"),
        (1234.5, "£#,##0.00", "£1,234.50"),
        (1234.6, "Rs. #,##0", "Rs. 1,235"),
        (12, "0 m", "12 m"),
        (1.5, "Standard", "1.5"),
        (1.5, "G/標準", "1.5"),
        (3e-104, 0, "3E-104"),
        (6.02e23, 0, "6.02E+23"),
        (1e15, 0, "1000000000000000"),
        (-1234.5, 43, "(1,234.50)"),
        (0.25, 67, "25%"),
        *((46000, number, "2025-12-09") for number in (27, 31, 55, 57, 58, 72)),
        (46000, '[$-411]ggge"年"m"月"d"日"', "2025-12-09"),
        (46000, 'ggge"年"m"月"', "2025年12月"),
        (46000, "yyyy/mm/dd(aaa)", "2025-12-09"),
        (46000, "m/d(aaa)", "12/9(Tue)"),
        (46000, "yyyy年m月d日", "2025-12-09"),
        (46000, "d/m/bbbb", "2025-12-09"),
        (46000.5, "yyyy-mm-ddThh:mm", "2025-12-09 12:00:00"),
        (0.75, 34, "18:00:00"),
        (-0.25, "h:mm", "-6:00"),
        (0, "d-mmm-yy", "0"),
    ],
)
def test_a_cell_is_as_shown(value, code, shown):
    assert f"| {shown} |" in text(xlsx(f"<row>{cell('A1', value, 1)}</row>", formats=[code]))


def test_a_cell_s_escapes_are_read():
    cells = cell("A1", "a_x000d_\nb_x000D_c") + cell("B1", "_x00e9__x003c__x0000_.")
    assert "| a b c | é< . |" in text(xlsx(f"<row>{cells}</row>")).replace("<br>", " ")


def test_a_workbook_s_text_boxes_are_read():
    boxes = shape("# Tide") + shape("secret", own='hidden="1"')
    data = changed(xlsx(""), "xl/drawing.xml", lambda _: office.xml("wsDr", boxes))
    data = changed(
        data, "xl/_rels/s0.xml.rels", lambda _: office.relations(("drawing", "drawing.xml"))
    )
    assert text(data) == "## Text boxes\n\n\\# Tide"


@pytest.mark.parametrize(
    ("limit", "value"),
    [("sheets.MAX_CELLS", 50), ("package.MAX_TAGS", 300), ("package.MAX_UNPACKED_BYTES", 9000)],
)
def test_a_large_workbook_gives_its_first_rows_and_its_small_sheets(limit, value, monkeypatch):
    monkeypatch.setattr(f"webstages.stages.convert.office.{limit}", value)
    monkeypatch.setattr("webstages.stages.convert.office.sheets.KEPT_CELLS", 150)
    rows = "".join(
        f'<row r="{n}">{cell(f"A{n}", n)}{cell(f"B{n}", 7)}</row>' for n in range(1, 500)
    )
    page = read(xlsx(rows, f"<row>{cell('A1', 'Tide')}</row>"))
    count = page["markdown"].count("| 7 |")
    assert 10 < count < 100
    assert f"| {count} | 7 |" in page["markdown"]
    assert "Tide" in page["markdown"]
    assert page["notes"][0].endswith(f"sheet 1 ends at row {count}.")


def test_rows_end_where_their_shared_strings_do(monkeypatch):
    monkeypatch.setattr("webstages.stages.convert.office.package.MAX_UNPACKED_BYTES", 20_000)
    strings = office.xml("sst", "".join(f"<si><t>{'a' * 999}{n}</t></si>" for n in range(50)))
    rows = "".join(f'<row r="{n + 1}"><c t="s"><v>{n}</v></c></row>' for n in range(50))
    data = changed(office.xlsx_of_one_long_string(), "xl/sharedStrings.xml", lambda _: strings)
    page = read(
        changed(
            data, "xl/s0.xml", lambda _: office.xml("worksheet", f"<sheetData>{rows}</sheetData>")
        )
    )
    assert page["notes"][0].endswith(f"ends at row {page['markdown'].count('a' * 999)}.")


def test_one_long_string_in_many_cells_is_bounded(monkeypatch):
    monkeypatch.setattr("webstages.stages.convert.office.sheets.MAX_TEXT_BYTES", 100_000)
    assert text(office.xlsx_of_one_long_string()).count("a" * 30_000) == 3


def test_a_large_open_document_workbook_gives_its_first_rows(monkeypatch):
    monkeypatch.setattr("webstages.stages.convert.office.worker.KEPT_CELLS", 50)
    page = read(office.ods(*range(99)))
    assert ("| 9 |" in page["markdown"], "| 98 |" in page["markdown"]) == (True, False)
    assert "first rows" in page["notes"][0]
    assert "later sheets" in page["notes"][0]


@pytest.mark.parametrize("kind", ["doc", "xls", "xlsb", "ppt", "rtf", "odt", "ods", "odp"])
def test_other_formats_are_read_with_a_warning(kind, monkeypatch):
    data = office.xlsb("Leeds") if kind == "xlsb" else office.unprepared(kind)
    page = read(data)
    assert ("| Leeds |" if "s" in kind else "The tender closes") in page["markdown"]
    assert "10^3 as 103" in page["notes"][0]
    monkeypatch.setitem(sys.modules, "anydoc", None)
    for label in ("text/html", "text/plain", "application/msword", "application/pdf"):
        assert "webstages[office]" in convert(data, content_type=label).failure().message


@pytest.mark.parametrize("kind", ["doc", "xls", "ppt", "rtf", "odt", "ods"])
def test_part_of_a_file_in_another_format_is_never_given_as_the_whole(kind):
    data = office.unprepared(kind)
    page = read(data[: len(data) * 2 // 3])
    assert "fault" in page or "cut short" in page["notes"][0]


def test_a_number_in_xls_keeps_its_whole_part_and_its_minus():
    """xlwt wrote them as `.00`, `0;[Red]0`, the like in euros, and `0.0%`."""
    assert "| 3.5 | -5 | -€1,234.50 | 12.5% |" in text(office.old_file("formats.xls"))


def test_an_open_document_has_its_fields_and_may_be_locked():
    about = "<meta><title>Tides</title><date>2020-02-03T10:00:00</date></meta>"
    data = changed(office.unprepared("odt"), "meta.xml", lambda _: about)
    page = convert(data).unwrap()
    assert (page.title, page.metadata) == ("Tides", Metadata(modified="2020-02-03"))
    locked = changed(data, "META-INF/manifest.xml", lambda _: "<a><encryption-data/></a>")
    assert read(locked)["fault"] == "locked"


def test_a_user_s_own_reader_of_rtf_wins():
    own = file_format("own", lambda body: b"rtf1" in body.data, lambda _: Success(Document("own")))
    page = convert(office.unprepared("rtf"), edit=lambda it: it.insert_before("convert.text", own))
    assert page.unwrap().markdown == "own"


def test_the_1904_date_system():
    rows, flag = f"<row>{cell('A1', 43904, 1)}</row>", '<workbookPr date1904="1"/>'
    assert "15 Mar 2024" in text(xlsx(rows, formats=["d mmm yyyy"], workbook=flag))


def test_struck_cells_are_marked():
    cells = cell("A1", 20, 1) + cell("B1", -2.5, 1) + cell("C1", "a", 1) + cell("D1", 45356, 2)
    data = xlsx(f"<row>{cells}</row>", formats=[0, 14], font="<strike/>")
    assert "| ~~20~~ | ~~-2.5~~ | ~~a~~ | ~~2024-03-05~~ |" in text(data)


def test_hidden_rows_columns_and_sheets_stay_out():
    rows = f'<row r="1">{cell("A1", "a")}{cell("B1", "secret")}<c r="C1"><f>1+1</f></c></row>'
    rows += f'<row r="2" hidden="1">{cell("A2", "secret")}</row>'
    rows += f'<row r="3" ht="0">{cell("A3", "secret")}</row>'
    columns = '<col min="2" max="2" hidden="true"/><col min="9" max="16384" hidden="1"/>'
    page = read(xlsx(rows, f"<row>{cell('A1', 'secret')}</row>", hidden=[1], columns=columns))
    assert "secret" not in page["markdown"]
    assert page["notes"] == [
        "Left out: hidden sheets (1), hidden rows (2), hidden columns (1), "
        "formulas with no stored value (1)."
    ]


def test_each_visible_slide_starts_with_a_heading():
    first = shape("2", look='baseline="30000"') + shape("Tides", "title")
    last = shape("secret", own='hidden="1"') + shape("Ebb")
    page = read(pptx(first, shape("secret"), last, hidden=[1]))
    assert page["markdown"] == "## Tides\n\n^2\n\n## Slide 3\n\nEbb"
    assert page["anchors"] == {"slide=1": 0, "slide=3": page["markdown"].index("## Slide 3")}
    assert page["notes"] == ["Left out: hidden shapes (1), hidden slides (1)."]


def test_a_gap_in_a_chart_moves_no_figure():
    months = points("cat", {0: 45292, 1: 45323, 2: 45352}, "mmm")
    series = f"<c:ser>{months}{points('val', {0: 0.07, 2: 0.25}, '0%')}</c:ser>"
    assert "| Jan | 7% |\n| Feb |  |\n| Mar | 25% |" in text(pptx(office.CHART, series=series))


@pytest.mark.parametrize("stray", ["", "<br>"])
def test_a_book_is_as_shown(stray):
    chapter = '<p>10<sup>3</sup>&nbsp;or 10<span class="a up">4</span><b hidden="">secret</b>.</p>'
    chapter += f'<p class="off">secret</p><p class="wide">Tide{stray}</p>'
    css = "span.up { vertical-align: super } .x, .off {DISPLAY: none} @media print {.wide {display: none}}"
    about = "<dc:creator>Ann</dc:creator><dc:date>2020-02-03</dc:date>"
    page = read(epub(chapter, css=css, about=about))
    assert page["markdown"].split() == ["10^3", "or", "10^4.", "Tide"]
    assert page["notes"] == ["Left out: hidden passages (2)."]
    assert (page["metadata"]["author"], page["metadata"]["published"]) == ("Ann", "2020-02-03")


def test_a_link_within_a_book_has_its_anchor():
    page = read(epub('<p><a href="c1.xhtml#ebb">On</a></p>', '<p id="ebb">Ebb</p>'))
    ((name, at),) = page["anchors"].items()
    assert (f"(#{name})" in page["markdown"], page["markdown"][at:]) == (True, "Ebb")


@pytest.mark.parametrize("kind", SAMPLES)
def test_part_of_a_file_is_never_given_as_the_whole(kind):
    data, name = SAMPLES[kind]
    cut_part, no_part = changed(data, name, lambda p: p[:-9]), changed(data, name, lambda _: None)
    for damaged in (data[: len(data) // 2], data[:-30], cut_part, no_part):
        assert read(damaged)["fault"] == "damaged"


def test_a_book_with_locked_chapters_is_refused():
    def locking(name):
        listing = f'<encryption><CipherReference URI="{name}"/></encryption>'
        return changed(SAMPLES["epub"][0], "META-INF/encryption.xml", lambda _: listing)

    assert read(locking("b/c0.xhtml"))["fault"] == "locked"
    assert "Tide" in text(locking("b/font.otf"))


@pytest.mark.parametrize(
    ("stream", "code", "word"),
    [
        ("EncryptedPackage", "unreadable_content", "password"),
        ("WordDocument", "unsupported_content", "old"),
        ("Workbook", "unsupported_content", "old"),
    ],
)
def test_locked_and_old_files_name_the_cause(stream, code, word):
    problem = convert(office.COMPOUND_FILE + stream.encode("utf-16-le")).failure()
    assert (problem.code, word in problem.message) == (code, True)


def test_a_file_with_no_text_says_so():
    assert "no visible text" in convert(docx("<w:p/>")).failure().message


@pytest.mark.parametrize("build", office.WORST)
def test_the_worst_files_are_refused_before_the_child_s_limits(build):
    assert read(build())["fault"] in ("large", "damaged")


def test_the_corpus_cases():
    root = shared("corpus/documents")
    cases = json.loads((root / "cases.json").read_bytes())
    page = cache(lambda file: read((root / file).read_bytes()))
    checked = 0
    for case in cases:
        if case["file"].endswith(("agreement.docx", "orders.xlsx", ".pptx", ".epub")):
            found = page(case["file"])
            assert all(words in found["markdown"] for words in case["must_contain"]), case["name"]
            assert not any(words in found["markdown"] for words in case["must_not_contain"])
            checked += 1
    assert checked > 30
