"""The layout steps, on plain words and rules. No PDF is needed."""

from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webstages.stages.convert.pdf.values import Style, UprightPage, Word
from webstages.stages.convert.pdf.worker import finish, lay_out
from webstages.stages.convert.pdf.write import document_of

BODY, SMALL = Style("Serif", 10), Style("Serif", 7)
TITLE, MONO = Style("Sans", 15, bold=True), Style("Mono", 10, mono=True)
PROSE = "The river rose through the night and the crew watched the gauge by the old stone bridge"
_ORDER = count()


def line(text, y, x=50, style=BODY):
    """Each letter is half as wide as the type is high."""
    words = []
    for part in text.split(" "):
        width = len(part) * style.size / 2
        words += [Word(part, x, x + width, y, style, next(_ORDER))] if part else []
        x += width + style.size / (2 if style.is_mono else 4)
    return words


def prose(y, lines=4):
    return [word for at in range(lines) for word in line(PROSE, y + 12 * at)]


def rows(cells, y):
    return [
        word
        for down, row in enumerate(cells)
        for across, cell in enumerate(row)
        for word in line(cell, y + 16 * down, 55 + 120 * across)
    ]


def markdown(*pages, rules=(), bookmarks=None):
    uprights = [UprightPage(words, (0, 0, 600, 800)) for words in pages]
    uprights[0].rules = list(rules)
    blocks, printed = finish([lay_out([upright]) for upright in uprights], bookmarks or {})
    labels = [printed.get(index, "") for index in range(len(pages))]
    report = {
        "about": {},
        "pages": blocks,
        "labels": labels,
        "flaws": [""] * len(pages),
        "links": [],
    }
    return document_of(report, "https://example.com/a.pdf", True).markdown


def test_lines_join_into_paragraphs_under_their_heading():
    text = markdown(line("Floods", 100, style=TITLE) + prose(130, 2) + prose(180, 2))
    assert text == f"[Page 1]\n\n# Floods\n\n{PROSE} {PROSE}\n\n{PROSE} {PROSE}"


def test_a_bookmark_makes_a_heading_of_plain_type():
    words = prose(100) + line("Later years", 170) + prose(195)
    assert "# Later years\n" in markdown(words, bookmarks={0: [("Later years", 1)]})


@pytest.mark.parametrize(("rise", "written"), [(4, "10^5"), (-2, "10_5")])
def test_a_small_raised_or_lowered_digit_stays_apart(rise, written):
    words = line("10", 100) + line("5", 100 - rise, 60, SMALL) + line("cells", 100, 67)
    assert f"{written} cells" in markdown(words + prose(140))


def test_a_hyphen_at_the_end_of_a_line_goes_unless_the_document_has_the_compound():
    lines = [f"{PROSE} infra-", f"structure {PROSE[10:]} long-", "term plans. A long-term view."]
    text = markdown([word for at, one in enumerate(lines) for word in line(one, 100 + 12 * at)])
    assert ("infrastructure" in text, text.count("long-term")) == (True, 2)


def test_lists_and_code_keep_their_shape():
    items = line("• Sand bags", 170) + line("• Pumps", 182)
    code = line("if high:", 220, style=MONO) + line("    warn()", 232, style=MONO)
    text = markdown(prose(100) + items + code + prose(270))
    assert "- Sand bags\n- Pumps\n\n```\nif high:\n    warn()\n```" in text


@pytest.mark.parametrize("item", ["− 5.2 degrees", "\ufffd 5 mg", "□ Married", "✓ Tested"])
def test_a_sign_or_a_tick_that_starts_a_line_is_not_taken_for_a_bullet(item):
    assert item in markdown(prose(100) + line(item, 170))


CELLS = [
    ["Town", "Height", "Year"],
    ["Ely", "4.2", "1947"],
    ["York", "5.4", "2000"],
    ["Bath", "3.9", "1968"],
]
TABLE = "| Town | Height | Year |\n| --- | --- | --- |\n| Ely | 4.2 | 1947 |\n| York | 5.4 | 2000 |"


@pytest.mark.parametrize("is_ruled", [True, False])
def test_a_table_has_its_columns(is_ruled):
    grid = [(50, y, 410, y) for y in range(188, 253, 16)] + [
        (x, 188, x, 252) for x in range(50, 411, 120)
    ]
    assert TABLE in markdown(prose(100) + rows(CELLS, 200) + prose(300), rules=grid * is_ruled)


def test_an_empty_cell_does_not_shift_its_neighbours():
    assert "| Hull |  | 2007 |" in markdown(prose(100) + rows([*CELLS, ["Hull", "", "2007"]], 200))


def test_the_rest_of_a_table_gets_its_header_again():
    rest = [["Hull", "2.0", "2007"], ["Ripon", "3.3", "2012"], ["Selby", "1.8", "2015"]]
    text = markdown(prose(600) + rows(CELLS, 680), rows(rest, 100) + prose(200))
    assert "| Town | Height | Year |\n| --- | --- | --- |\n| Hull | 2.0 | 2007 |" in text


def test_the_rest_of_a_table_gets_each_row_of_its_header():
    head = [["Town", "Spring", "", "Autumn"], ["", "Low", "High", "Low", "High"]]
    body = [[town, "1.2", "4.2", "1.9", "5.1"] for town in ("Ely", "York", "Bath")]
    text = markdown(prose(600) + rows(head + body, 680), rows(body, 100) + prose(200))
    assert text.count("| Town | Spring |  | Autumn |  |\n") == 2
    assert text.count(" --- |\n|  | Low | High | Low | High |\n| Ely |") == 2


def test_numbers_that_no_rule_parts_keep_their_columns():
    grid = [(50, y, 410, y) for y in range(188, 253, 16)]
    grid += [(x, 188, x, 252) for x in (50, 170, 410)]
    assert TABLE in markdown(prose(100) + rows(CELLS, 200) + prose(300), rules=grid)


def test_a_caption_inside_the_frame_is_not_the_header():
    grid = [(50, y, 410, y) for y in range(172, 253, 16)] + [(x, 172, x, 252) for x in (50, 410)]
    grid += [(x, 188, x, 252) for x in (170, 290)]
    words = prose(100) + line("Table 1 Floods", 184, 55) + rows(CELLS, 200)
    assert f"Table 1 Floods\n\n{TABLE}" in markdown(words, rules=grid)


def test_running_headers_go_and_printed_numbers_label_their_pages():
    pages = [
        line("Journal of Rivers", 40) + prose(100) + line(str(41 + n), 770, 300) for n in range(3)
    ]
    text = markdown(*pages)
    assert (text.count("Journal of Rivers"), text.count("42")) == (1, 1)
    assert "Page 2 (printed 42)" in text


def test_columns_that_are_drawn_across_are_read_down():
    words = []
    for at in range(12):
        for side, x in (("left", 50), ("right", 320)):
            words += line(
                f"the {side} column goes on and on about the river {at}", 100 + 12 * at, x
            )
    text = markdown(words)
    assert text.rindex("left") < text.index("right")


@given(
    st.lists(
        st.tuples(
            st.integers(0, 8), st.integers(0, 30), st.sampled_from([BODY, SMALL, TITLE, MONO])
        ),
        max_size=60,
        unique_by=lambda place: place[:2],
    )
)
def test_no_word_of_one_page_is_lost_or_doubled(places):
    words = [
        line(f"w{n}x", 100 + 14 * y, 50 + 60 * x, style)[0]
        for n, (x, y, style) in enumerate(places)
    ]
    text = markdown(words)
    assert [n for n in range(len(places)) if text.count(f"w{n}x") != 1] == []
