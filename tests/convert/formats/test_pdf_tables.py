"""Tables as writers draw them: their titles, their tall cells, and where they end."""

import pytest

from tests.support.drawn import SENTENCE, markdown, read, row, text
from webstages.stages.convert.pdf.document import MAX_LAYOUT_WORK

PLACES = (60, 200, 260, 320, 380, 440, 500)
FIGURES = "".join(
    row(668 - 16 * n, [name, *(f"{n + 2}{m}.5" for m in range(6))], PLACES)
    for n, name in enumerate(("Fraud", "Arson", "Theft", "Forgery"))
)


@pytest.mark.parametrize(
    ("titles", "names", "header"),
    [
        ({260: "Men", 433: "Women"}, "All Young Old All Young Old", "Men |  |  | Women |  | "),
        ({200: "Men", 380: "Women"}, "All Young Old All Young Old", "Men |  |  | Women |  | "),
        (
            {222: "Flat", 385: "Economy 7"},
            "Unit Fee Day Night Peak Fee",
            "Flat |  | Economy 7 |  |  | ",
        ),
        ({260: "Net"}, "Sales income Tax Margin Staff Sites", "Sales | Net income | Tax"),
    ],
    ids=["centred", "flush-left", "uneven", "wrapped-title"],
)
def test_a_title_over_several_columns_stands_in_the_first(titles, names, header):
    page = "".join(text(x, 697, title) for x, title in titles.items())
    page += row(684, ["Item", *names.split()], PLACES) + FIGURES
    assert markdown(page).startswith(f"| Item | {header}")


@pytest.mark.parametrize("is_ruled", [False, True])
@pytest.mark.parametrize("turn", ["0.707 0.707 -0.707 0.707", "0.5 0.866 -0.866 0.5", "0 1 -1 0"])
def test_turned_titles_head_their_columns(turn, is_ruled):
    names = "Procedure Completion Knowledge Skill Speed Care".split()
    page = text(60, 686, "Item") + FIGURES
    for x, name in zip(PLACES[1:], names, strict=True):
        page += f"q {turn} {x + 10} 686 cm {text(0, 0, name)} Q "
    for x in (55, *(x - 20 for x in PLACES[1:])) if is_ruled else ():
        page += "".join(f"{x} {664 - 16 * n} {125 if x == 55 else 60} 16 re S " for n in range(4))
    assert markdown(page).startswith(f"| Item | {' | '.join(names)} |\n| ---")


LONG = "AIRFARE FROM KANSAS CITY TO WASHINGTON DC AND RETURN"


def statement(places, lines_of_entry, gap):
    page, y = row(720, ("Date", "Description", "Amount"), places), 700
    for n in range(5):
        for cells in lines_of_entry(f"0{n + 1}/05/2019", f"{920 - 37 * n}.68"):
            page, y = page + row(y, cells, places), y - 12
        y -= gap
    return page


@pytest.mark.parametrize("gap", [0, 5])
@pytest.mark.parametrize("more", [[LONG], ["Ref 4471"], [LONG, LONG, "CARD 4471", LONG]], ids=len)
@pytest.mark.parametrize("places", [(60, 140, 440), (60, 140, 510)], ids=str)
def test_a_description_may_take_more_lines(places, more, gap):
    def entry(date, amount):
        return [(date, "Staff transport", amount), *(("", line, "") for line in more)]

    rows = markdown(statement(places, entry, gap)).splitlines()
    assert rows[2:] == [
        f"| 0{n + 1}/05/2019 | Staff transport {' '.join(more)} | {920 - 37 * n}.68 |"
        for n in range(5)
    ]


@pytest.mark.parametrize("gap", [0, 5])
def test_an_amount_may_stand_on_the_last_line_of_its_entry(gap):
    def entry(date, amount):
        return [(date, "Card payment", ""), ("", LONG, amount)]

    rows = markdown(statement((60, 140, 510), entry, gap)).splitlines()
    assert rows[-1] == f"| 05/05/2019 | Card payment {LONG} | 772.68 |"


@pytest.mark.parametrize("x", [345, 338, 290], ids=["near", "touching", "overlapping"])
def test_an_amount_keeps_its_column_when_the_description_runs_up_to_it(x):
    page = statement((60, 140, x), lambda date, amount: [(date, "Fee", amount)], 4)
    page += row(620, ("06/05/2019", "AIRFARE FROM KANSAS CITY TO DALLAS", "735.68"), (60, 140, x))
    assert markdown(page).endswith("TO DALLAS | 735.68 |")


def test_a_second_line_may_start_under_the_first_column():
    def entry(date, amount):
        return [(date, "Staff transport", amount), (LONG, "", "")]

    rows = markdown(statement((60, 140, 510), entry, 6)).splitlines()
    assert rows[-1] == f"| 05/05/2019 {LONG} | Staff transport | 772.68 |"


def test_rows_that_make_no_table_stay_apart():
    page = row(700, ("Glucose", "5.4 mmol/L"), (60, 400)) + row(
        688, ("Urea", "6.1 mmol/L"), (60, 400)
    )
    assert markdown(page) == "Glucose 5.4 mmol/L\n\nUrea 6.1 mmol/L"


def rules(*heights, left=55, right=540):
    return "".join(f"{left} {y} m {right} {y} l S " for y in heights)


def prices(top, year):
    """A table with a rule above, one under its header and one below."""
    cells = [("Item", str(year), str(year - 1)), ("Tea", "2.50", "2.10"), ("Jam", "4.00", "3.90")]
    page = "".join(row(top - 12 - 16 * n, line, (60, 300, 480)) for n, line in enumerate(cells))
    return page + rules(top, top - 16, top - 48)


@pytest.mark.parametrize("between", [["Costs"], [SENTENCE, "They follow here."]], ids=len)
def test_what_stands_between_two_ruled_tables_parts_them(between):
    page = "".join(text(56, 648 - 12 * n, words) for n, words in enumerate(between))
    written = markdown(prices(720, 2024) + page + prices(646 - 12 * len(between), 2022))
    assert f"\n\n{' '.join(between)}\n\n| Item | 2022 | 2021 |\n| ---" in written


def test_a_paragraph_in_a_table_s_frame_is_not_its_header():
    page = text(60, 715, SENTENCE) + text(60, 703, "They follow here.") + FIGURES
    assert markdown("55 610 485 120 re S " + page).startswith(SENTENCE)


def test_a_narrow_table_follows_the_whole_paragraph_above_it():
    page = text(60, 715, SENTENCE) + text(60, 703, "They follow.")
    page += "".join(row(675 - 16 * n, ("Tea", "2.50", "2.10"), (200, 280, 360)) for n in range(3))
    assert markdown(page).startswith(f"{SENTENCE} They follow.\n\n| Tea")


NAMES = "Item All Young Old All Young Old".split()
GROUPS = text(260, 704, "Men") + text(433, 704, "Women")


@pytest.mark.parametrize(
    "page",
    [
        GROUPS + row(686, NAMES, PLACES) + rules(716, 699, 680, 664, 648, 632, 616),
        GROUPS + text(60, 695, "Item") + row(686, ["", *NAMES[1:]], PLACES),
    ],
    ids=["a-rule-under-each-row", "first-title-midway"],
)
def test_groups_are_found_in_any_header(page):
    assert markdown(page + FIGURES).startswith("| Item | Men |  |  | Women |  |  |")


def test_a_header_whose_table_ends_on_another_page_keeps_its_rows():
    page = GROUPS + rules(716, 680) + row(686, ["", *NAMES[1:]], PLACES) + FIGURES
    assert markdown(page).count("| --- |\n") == 1


def test_the_first_entry_is_no_part_of_the_header():
    page = row(720, ("Date", "Details", "Amount"), (60, 140, 510)) + rules(698, 682, 666, 650)
    for n in range(4):
        page += row(703 - 16 * n, (f"{n + 1} May", "Fee", f"{n}.50"), (60, 140, 510))
    assert markdown(page).startswith("| Date | Details | Amount |\n| ---")


@pytest.mark.parametrize("drop", [6, 12], ids=["middle", "foot"])
@pytest.mark.parametrize("first", [0, 1])
def test_a_tall_cell_may_start_above_its_row(drop, first):
    page, y = row(720, ("Date", "Details", "Amount"), (60, 140, 510)), 708
    for n in range(4):
        lines = ["Card payment", "TESCO London"] if n % 2 == first else ["Salary"]
        middle = y - drop * (len(lines) - 1)
        page += text(60, middle, f"{n + 1} May")
        page += "".join(text(140, y - 12 * at, words) for at, words in enumerate(lines))
        page, y = page + text(510, middle, f"{n}.50"), y - 12 * len(lines)
    details = [line.split(" | ")[1] for line in markdown(page).splitlines()[2:]]
    assert details[first::2] == ["Card payment TESCO London"] * 2
    assert details[1 - first :: 2] == ["Salary"] * 2


def test_800_full_pages_of_boxed_cells_are_within_the_limit_on_layout():
    places = range(50, 540, 62)
    page = "".join(row(760 - 14 * n, ["74,059.50"] * 8, places) for n in range(50))
    page += "".join(f"{x - 3} {756 - 14 * n} 62 14 re S " for x in places for n in range(50))
    assert read(page, page, work=MAX_LAYOUT_WORK // 800).notes == ()


def test_debits_and_credits_stay_apart_although_no_row_has_both():
    page = row(720, ("Date", "Debit", "Credit", "Balance"), (60, 200, 258, 400))
    for n in range(4):
        amounts = ("", "120.50") if n % 2 else ("120.50", "")
        page += row(704 - 16 * n, (f"{n + 1} May", *amounts, "9.00"), (60, 224, 282, 400))
    assert markdown(page).endswith("| 3 May | 120.50 |  | 9.00 |\n| 4 May |  | 120.50 | 9.00 |")


def test_slanted_titles_may_start_far_left_of_their_numbers():
    page = text(60, 686, "Item")
    page += "".join(row(668 - 16 * n, ("Ann", "71", "64"), (60, 180, 260)) for n in range(4))
    for x, name in ((115, "Reading"), (205, "Writing")):
        page += f"q 0.707 0.707 -0.707 0.707 {x} 686 cm {text(0, 0, name)} Q "
    assert markdown(page).startswith("| Item | Reading | Writing |")
