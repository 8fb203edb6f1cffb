"""What only the look of a page tells: marks, pieces, directions and pictures."""

import io
from itertools import pairwise

import pytest
from pypdf import PdfWriter
from pypdf.annotations import Highlight
from pypdf.generic import ArrayObject, FloatObject, NameObject

from tests.support.drawn import PROSE, SENTENCE, markdown, read, row, text
from tests.support.pdfs import pdf
from webstages import convert
from webstages.policies.message import Topic, pages_of, topic_of
from webstages.stages.convert.pdf.document import MAX_LAYOUT_WORK


def square(x, y=699, size=9):
    return f"{x} {y} {size} {size} re S "


def sides(x, y=699):
    corners = [(x, y), (x + 9, y), (x + 9, y + 9), (x, y + 9), (x, y)]
    return "".join(f"{a} {b} m {c} {d} l S " for (a, b), (c, d) in pairwise(corners))


def circle(x, radius=4.5, paint="S"):
    r, k = radius, 0.55 * radius
    return (
        f"q 1 0 0 1 {x + 4.5} 703.5 cm {r} 0 m {r} {k} {k} {r} 0 {r} c -{k} {r} -{r} {k} -{r} 0 c "
        f"-{r} -{k} -{k} -{r} 0 -{r} c {k} -{r} {r} -{k} {r} 0 c {paint} Q "
    )


def check(x, y=699):
    return f"{x + 1} {y + 4} m {x + 4} {y + 1} l {x + 10} {y + 10} l S "


QUESTION = text(60, 700, "Granted?") + text(213, 700, "Yes") + text(283, 700, "No")
CROSS = "270 699 m 279 708 l 270 708 m 279 699 l S "


@pytest.mark.parametrize(
    "boxes",
    [
        square(200) + square(270) + CROSS,
        square(200) + "270 699 9 9 re " + CROSS,
        square(200) + square(270) + "270 699 m 279 708 l S 270 708 m 279 699 l S ",
        square(200) + square(270) + check(270),
        square(200) + "270 699 9 9 re B ",
        square(200) + square(270) + "272 701 5 5 re f ",
        square(200) + square(270) + text(271.5, 700.5, "X", 9),
        sides(200) + sides(270) + CROSS,
        circle(200) + circle(270) + circle(270, 2.5, "f"),
    ],
    ids="cross one-path two-strokes check filled inner letter sides radio".split(),
)
def test_a_drawn_box_shows_its_state(boxes):
    assert markdown(QUESTION + boxes) == "Granted? [ ] Yes [x] No"


def polygon(x, y, corners):
    steps = [
        f"{x + a / 2} {y + 12 - b / 2}" for a, b in zip(corners[::2], corners[1::2], strict=True)
    ]
    return f"{steps[0]} m {' l '.join(steps[1:])} l f "


def stroked_cross(x, y):
    return f"{x} {y} m {x + 9} {y + 9} l S {x} {y + 9} m {x + 9} {y} l S "


def filled_tick(x, y):
    return polygon(x, y, (9, 16, 5, 12, 3.5, 13.5, 9, 19, 21, 7, 19.5, 5.5))


@pytest.mark.parametrize("tick", [check, filled_tick])
def test_ticks_and_crosses_need_no_box(tick):
    names = (
        ("Feature", "Basic", "Pro"),
        ("Seats", "5", "50"),
        ("Backups", "", ""),
        ("Logs", "1", ""),
    )
    page = "".join(row(700 - 16 * n, cells, (60, 200, 300)) for n, cells in enumerate(names))
    page += stroked_cross(200, 667) + tick(300, 667) + tick(300, 651)
    assert markdown(page).endswith("| Backups | ✗ | ✓ |\n| Logs | 1 | ✓ |")


@pytest.mark.parametrize(
    "shape",
    [
        stroked_cross(200, 699),
        polygon(200, 697, (2, 2, 20, 2, 11, 20)),
        polygon(200, 697, (11, 2, 20, 11, 11, 20, 2, 11)),
        "200 707 m 205 700 l 210 707 l S ",
    ],
    ids=["plotted-cross", "triangle", "diamond", "chevron"],
)
def test_other_small_shapes_are_no_ticks(shape):
    assert markdown(QUESTION + shape).split() == ["Granted?", "Yes", "No"]


def test_a_box_from_a_picture_font_shows_its_state():
    boxes = text(200, 700, "a", font="Wingdings"), text(270, 700, "b", font="Wingdings")
    page = boxes[0] + text(213, 700, "Yes") + boxes[1] + text(283, 700, "No")
    assert markdown(page, letters={"a": "\uf0a8", "b": "\uf0fe"}) == "- ☐ Yes ☑ No"


@pytest.mark.parametrize(
    "shapes",
    [
        "200 699 9 9 re f 270 699 9 9 re f ",
        "q 1 0 0 rg 200 699 9 9 re B 1 g 270 699 9 9 re B Q ",
        "200 699 9 9 re B " + square(270) + "100 500 30 120 re B 150 500 30 80 re S ",
        square(191) + square(200) + square(261) + square(270),
        circle(200) + circle(270),
    ],
    ids=["bullets", "legend", "black-legend", "cells-for-digits", "rings"],
)
def test_other_small_shapes_are_no_boxes(shapes):
    assert "[" not in markdown(QUESTION + shapes)


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("60 703 m 82.2 703 l S", "~~3045~~ days left"),
        ("60 702.7 11.1 0.6 re f", "~~30~~45 days left"),
        ("60 703 m 106 703 l 60 704 m 106 704 l S", "~~3045 days~~ left"),
        ("59 699 m 83 708 l S", "~~3045~~ days left"),
        ("60 698.5 m 106 698.5 l S", "3045 days left"),
        ("20 703 m 400 703 l S", "3045 days left"),
        ("q 0.9 G 60 w 60 703 m 124 703 l S Q", "3045 days left"),
    ],
    ids=["word", "part", "double", "slanted", "underline", "grid-line", "background"],
)
def test_a_line_through_words_strikes_them(line, written):
    assert markdown(text(60, 700, "3045 days left") + line) == written


@pytest.mark.parametrize(
    "pieces",
    [
        text(60, 700, "54") + text(73.9, 700, "5") + text(60, 600, "End") + text(71.12, 700, "."),
        text(60, 700, "54 5") + text(60, 600, "End") + text(71.12, 700, "."),
        "BT /F1 10 Tf 60 700 Td [(54) -278 (5) 834 (.)] TJ ET ",
        text(73.9, 700, "5") + text(60, 600, "End") + text(60, 700, "54."),
        text(60, 700, "54.5") + text(60, 600, "End") + text(65.56, 700, "4.5"),
    ],
    ids=["point-later", "over-a-space", "step-back", "backwards", "twice"],
)
def test_a_number_that_is_drawn_in_pieces_is_whole(pieces):
    assert markdown(pieces).replace("End", "").split() == ["54.5"]


@pytest.mark.parametrize("line", ["60 710 67 4 re f", "2 w 60 712 m 127 712 l S"])
def test_large_type_is_struck_by_a_thick_line(line):
    assert markdown(text(60, 700, "$80 $60", 40) + line).endswith("~~$80~~ $60")


@pytest.mark.parametrize(
    "shown",
    ["(1) -180 (1) -180 (3) -180 (4)", " 76 ".join(f"({d})] TJ [480 ({d})" for d in "1134")],
    ids=["spaced-out", "shadow"],
)
def test_a_number_that_is_drawn_digit_by_digit_is_whole(shown):
    assert markdown(f"BT /F1 10 Tf 60 700 Td [{shown}] TJ ET") == "1134"


@pytest.mark.parametrize("work", [0, MAX_LAYOUT_WORK])
def test_a_hyphen_that_its_font_calls_soft_is_kept(work):
    page = text(60, 700, "From 1-12 months at -5", font="Mapped")
    assert markdown(page, letters={"-": "\xad"}, work=work) == "From 1-12 months at -5"


def test_words_that_a_reviewer_struck_out_are_marked():
    writer = PdfWriter(clone_from=io.BytesIO(pdf("$250 $400")))
    corners = ArrayObject(map(FloatObject, (50, 710, 77, 710, 50, 697, 77, 697)))
    strike = Highlight(rect=(50, 697, 77, 710), quad_points=corners)
    strike[NameObject("/Subtype")] = NameObject("/StrikeOut")
    writer.add_annotation(0, strike)
    writer.write(out := io.BytesIO())
    assert convert(out.getvalue()).unwrap().markdown.endswith("~~$250~~ $400")


def test_different_words_that_lie_on_each_other_stay_apart():
    page = text(60, 700, "overflowing") + text(60, 600, "End") + text(90, 700, "1234")
    assert {"overflowing", "1234"} <= set(markdown(page).split())


def test_words_that_are_drawn_twice_to_look_bold_come_once():
    between = "".join(text(200 + 20 * n, 700, "ab") for n in range(7))
    page = text(60, 700, "Total 1250") + between + text(60.3, 700.3, "Total 1250")
    assert markdown(page).count("1250") == 1


def test_spaces_that_are_only_gaps_are_found():
    words = "Any reproduction either in printed or digital form".split()
    shown = " ".join(f"0 Tc ({word[:-1]}) Tj 2.2 Tc ({word[-1]}) Tj" for word in words)
    tight = "[" + " -190 ".join(f"({word})" for word in words) + "] TJ"
    for commands in (shown, tight):
        assert markdown(f"BT /F1 10 Tf 60 700 Td {commands} ET").split() == words


LETTERS = dict(zip("abcdefgh", "שלוםבחי₪", strict=True)) | {"L": "لا", "K": "خ", "N": "ل"}


@pytest.mark.parametrize(
    ("shown", "meant"),
    [
        ("NLK", "خلال"),
        (".gfe 12.5% dcba", "שלום 12.5% בחי."),
        ("dcba \\(gfe\\) Word 2010 dcba", "שלום Word 2010 (בחי) שלום"),
        ("dcba -7 gfe dcba", "שלום בחי -7 שלום"),
        ("They say gfe dcba to all readers", "They say שלום בחי to all readers"),
    ],
)
@pytest.mark.parametrize("page", ["", PROSE], ids=["alone", "in-english"])
def test_right_to_left_text_is_in_reading_order(page, shown, meant):
    signs = set(".\\()")
    runs = [
        f"/{'Mapped' if set(word) - signs <= LETTERS.keys() else 'F1'} 10 Tf ({word} ) Tj"
        for word in shown.split()
    ]
    line = f"BT 60 700 Td {' '.join(runs)} ET"
    assert read(page + line, letters=LETTERS).markdown.endswith(f"\n{meant}")


def test_a_right_to_left_table_starts_at_its_right():
    page = "".join(
        text(400, 700 - 16 * n, "gfe dcba", font="Mapped")
        + text(300, 702 - 16 * n, f"2030{n}", 8)
        + text(200, 700 - 16 * n, f"{n}.5")
        for n in range(4)
    )
    assert "| שלום בחי | 20302 | 2.5 |" in read(page, letters=LETTERS).markdown


def picture(width=600, height=800, pixels="ff00"):
    size = len(pixels) // 2
    return (
        f"q {width} 0 0 {height} 0 0 cm BI /W {size} /H 1 /BPC 8 /CS /G /F /AHx ID {pixels}> EI Q "
    )


BODY = "".join(text(60, 700 - 12 * n, SENTENCE) for n in range(12))
GLYPHS = "".join(f"{ord(letter) - 29:04x}" for letter in SENTENCE)


@pytest.mark.parametrize(
    ("page", "mark"),
    [
        (picture(), "(a picture, not read)"),
        (picture() + text(60, 785, "Case 24-417, filed 3 April"), "(a picture, not read)"),
        (picture(500, 400) + text(60, 700, "Results"), "(a picture, not read)"),
        (picture() + "3 Tr " + BODY, "(a scanner's reading"),
        (picture() + "/Clear gs " + BODY, "(a scanner's reading"),
        (BODY + picture(), "(a scanner's reading"),
        (f"BT /Unmapped 5 Tf 60 700 Td <{GLYPHS}> Tj ET", "(unreadable text"),
    ],
    ids=["scan", "stamped", "slide", "hidden-text", "clear-text", "covered-text", "unmapped"],
)
@pytest.mark.parametrize("work", [0, MAX_LAYOUT_WORK])
def test_a_page_that_cannot_be_read_says_so_there_and_in_a_note(page, mark, work):
    document = read(PROSE, page, work=work)
    assert document.markdown.partition("Page 2")[2].lstrip("]\n").startswith(mark)
    assert [pages_of(n) for n in document.notes if topic_of(n) == Topic.PICTURE] == [[2]]


@pytest.mark.parametrize(
    "pages",
    [
        [picture() + BODY],
        [picture(80, 40) + PROSE],
        [picture() + text(100, 500, f"Slide {n}", 30) for n in range(3)],
        [PROSE, ""],
    ],
    ids=["letterhead", "logo", "slide-background", "blank"],
)
def test_a_background_or_a_logo_needs_no_note(pages):
    assert read(*pages).notes == ()


def test_of_two_counters_in_a_footer_the_last_is_always_the_page_s_number():
    pages = [BODY + text(60, 30, n + 7) + text(500, 30, n + 345) for n in range(30)]
    written = read(*pages).markdown
    assert all(f"Page {n + 1} (printed {n + 345})" in written for n in range(30))


def test_plain_text_keeps_the_rows_of_a_table_that_is_drawn_down_its_columns():
    columns = [["Town", "Ely", "York", "Bath"], ["Height", "4.2", "5.4", "3.9"]]
    page = "".join(
        text(60 + 200 * across, 700 - 14 * down, cell)
        for across, column in enumerate(columns)
        for down, cell in enumerate(column)
    )
    assert markdown(page, work=0) == "Town Height\nEly 4.2\nYork 5.4\nBath 3.9"


def test_plain_text_reads_columns_of_prose_one_after_the_other():
    page = "".join(
        text(x, 700 - 12 * n, f"the {side} column goes on and on about it")
        for side, x in (("left", 60), ("right", 320))
        for n in range(4)
    )
    written = markdown(page, work=0)
    assert written.rindex("left") < written.index("right")


@pytest.mark.parametrize(
    ("stated", "title"),
    [
        ("PowerPoint Presentation", "Flood report"),
        ("example", "Flood report"),
        ("上", "Flood report"),
        ("draft_v3.xlsx", "Flood report"),
        ("Figures", "Figures"),
        ("Rivers of the north", "Rivers of the north"),
    ],
)
def test_a_title_that_says_nothing_gives_way_to_the_first_heading(stated, title):
    assert read(text(60, 750, "Flood report", 20) + BODY, title=stated).title == title
