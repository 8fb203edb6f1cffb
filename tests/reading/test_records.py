"""Records as people save them: each comes with its own header or term, and never another's."""

import json
import re

import pytest

from tests.reading.test_passages import BOTH, PROSE, URL, ask, converted_as, serve
from webstages import Document, headings, passages, tables
from webstages.stages.page import with_extras


def lines(form, end="\n", named=500):
    return "".join(form.format("Zlatna" if n == named else f"T{n}", n) + end for n in range(900))


def tables_of(text):
    return tables(Document(text, is_plain_text=True))


@BOTH
@pytest.mark.parametrize(
    ("preface", "header", "row"),
    [
        ("", ",people", "{},{}"),
        ("", "2019,2020,town", "1.5,{1},{0}"),
        ("", "town,10,20,30", "{},{},7,7"),
        ("", "town,people", "{},{},"),
        ("", "town,people,area,height,depth", "{},{},3"),
        ("", "town,heat,wind\n,degC,m/s", "{},{},3"),
        ("", "town,Men,,Women,\n,young,old,young,old", "{},{},1,2,3"),
        ("## made by hand, in 2020\n", "#town\tpeople", "{}\t{}"),
        ("Population, by town\n", "town,people", "{},{}"),
        ("Source,World Bank\nUpdated,2020-01-01\n\n", "town,people", "{},{}"),
        ("A note\n" * 30, "town;people", "{};{},5"),
        ("Towns\n\n", "| town | people |\n|---|---|", "| {} | {} |"),
    ],
)
def test_a_row_gets_the_header_and_no_line_above_or_below_it(mode, preface, header, row):
    text = f"{preface}{header}\n{lines(row)}"
    shown = ask(text, "Zlatna", mode, max_chars=2000).text.partition("\n")[2]
    assert shown == f"{header}\n{row.format('Zlatna', 500)}"
    assert [len(table.rows) // 100 for table in tables_of(text)] == [9]


@BOTH
@pytest.mark.parametrize("row", ["{},red,big", "{},{},17", "{},2020-01-02,1{}"])
def test_a_row_of_data_is_no_header(mode, row):
    assert "T0," not in ask(lines(row), "Zlatna", mode).text
    (table,) = tables_of(lines(row))
    assert (table.header, len(table.rows)) == (("", "", ""), 900)


@BOTH
@pytest.mark.parametrize("gap", ["\n", ",\nRivers,\n", "\r\n\r\nRivers\r\n"])
def test_a_second_table_has_its_own_header(mode, gap):
    text = f"town,people\n{lines('{},{}', named=None)}{gap}river,km\n{lines('{},{}')}"
    assert ask(text, "Zlatna", mode).text.endswith("\nriver,km\nZlatna,500")
    assert ask(text, "a", "page", offset=len(text) - 50).table_header == "river,km"
    found = [(table.header, len(table.rows)) for table in tables_of(text)]
    assert found == [(("town", "people"), 900), (("river", "km"), 900)]


@pytest.mark.parametrize("end", ["\n\n", "\r", "\r\r\n"])
def test_empty_lines_and_other_line_ends_part_no_table(end):
    text = f"town,people{end}{lines('{},{}', end)}"
    (table,) = tables_of(text)
    assert (table.header, table.rows[500]) == (("town", "people"), ("Zlatna", "500"))
    (passage,) = ask(text, "Zlatna", "find").passages
    assert serve(text).fetch(passage.url, "a", "section").unwrap().text.strip() == "Zlatna,500"


def test_a_first_column_with_no_name_shifts_no_header():
    (table,) = tables_of("people\tarea\n" + lines("{}\t{}\t3"))
    assert table.header == ("", "people", "area")


def test_a_markdown_table_needs_no_outer_pipes():
    text = ask(f"town | people\n--- | ---\n{lines('{} | {}')}", "Zlatna", "find", "text/markdown")
    assert text.text.endswith("\ntown | people\n--- | ---\nZlatna | 500")


def test_a_product_in_a_cell_keeps_its_signs():
    assert tables(Document("| a | b |\n|---|---|\n| 2*3*4 | *c* |"))[0].rows == (("2*3*4", "c"),)


def test_an_underlined_heading_may_start_with_markup():
    found = headings(Document("`pour()`\n---\n\nA.\n\n**Care**\n===\n"))
    assert [heading.text for heading in found] == ["pour()", "Care"]


@BOTH
@pytest.mark.parametrize(
    ("opening", "line"), [("v1.{}:\n", "  k: {}\n"), ("* Mon Jan 06 2020 Ann - 1.{}\n", "- {}\n")]
)
def test_a_line_of_a_long_run_stands_under_its_own_term(mode, opening, line):
    said = [["Zlatna" if (a, b) == (15, 150) else "so" for b in range(300)] for a in range(30)]
    text = "".join(opening.format(at) + "".join(map(line.format, s)) for at, s in enumerate(said))
    assert re.findall(r"1\.\d+", ask(text, "Zlatna", mode).text) == ["1.15"]


def test_a_match_in_a_short_entry_keeps_the_line_that_opens_it():
    log = "".join(f"commit c{n}\nAuthor: Ann\n\n    Mend part{n}.\n\n" for n in range(300))
    assert ask(log, "part150", "find").text.endswith("] commit c150\nMend part150.")


def test_a_match_in_a_json_key_brings_its_own_value():
    text = json.dumps({f"town{n}": {"people": n, "remark": "calm " * 9} for n in range(900)})
    (passage,) = ask(text, "town500", "find").passages
    assert json.loads(f"{{{passage.text}}}") == {"town500": json.loads(text)["town500"]}


@BOTH
@pytest.mark.parametrize("most", range(200, 222, 3))
def test_a_cut_parts_no_number_and_claims_no_whole_line(mode, most):
    answer = ask(f"town,people\n{lines('{},' + '1,234.56;' * 40)}", "Zlatna", mode, max_chars=most)
    assert "offset" in answer.text.partition("\n")[0]
    assert all(passage.text.endswith(";") for passage in answer.passages)


@BOTH
@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("CO<sub>2</sub>", "CO2"),
        ("V<sub>max</sub>", "Vmax"),
        ("Ca<sup>2+</sup>", "Ca2+"),
        ("Łódź", "lodz"),
        ("Ørsted", "Orsted"),
        ("שָׁלוֹם", "שלום"),
    ],
)
def test_a_word_is_found_as_people_type_it(mode, written, typed):
    answer = ask(f"<p>{PROSE}<h2>Here</h2><p>{written}", typed, mode, "text/html")
    assert [passage.heading for passage in answer.passages] == ["Here"]


@pytest.mark.parametrize(("prompt", "count"), [("106", 0), ("51", 0), ("10^6", 1), ("5 1/2", 1)])
def test_a_power_or_a_fraction_joins_no_number(prompt, count):
    assert ask("10⁶ cups in 5½ days", prompt, "find").matches == count


def test_json_s_escaped_slashes_are_read_as_slashes():
    text = '{"at": "https:\\/\\/example.org\\/b"}'
    assert ask(text, "org/b", "find").matches == 1
    assert ask(text, "a", "links").text == "- <https://example.org/b>"


@pytest.mark.parametrize("code", ["calls[0](x)", "calls[i]()", "auto f = [&]() {};"])
def test_the_tool_s_text_takes_no_code_for_a_link(code):
    web = serve(f"Run:\n\n    {code}\n", "text/markdown")
    assert code in web.tools()[0].call({"url": URL, "prompt": "a"}).text


def test_a_walk_s_note_counts_the_absent_words_that_it_does_not_name():
    prompt = "CO2 " + " ".join(f"zebra{n}" for n in range(10))
    note = ask("<p>CO<sub>2</sub> is a gas.", prompt, "site", "text/html").notes[-1]
    assert (note.endswith('"zebra7" and 2 more.'), "CO2" in note) == (True, False)


@pytest.mark.parametrize("call", [{"mode": "page", "offset": 600}, {"mode": "find"}])
def test_a_part_of_a_block_of_code_is_still_code_in_the_tool_s_text(call):
    code = "a = calls[i](n/2);\n" * 60
    web = serve(f"```js\n{code}// walrus\n{code}```\n\nA [walrus](/b).", "text/markdown")
    text = web.tools()[0].call({"url": URL, "prompt": "walrus", **call}).text
    assert ("```js\n" in text, "callsi" in text, "/n/2" in text) == (True, False, False)
    assert "[walrus](https://example.com/b)" in text


def test_a_match_in_a_footer_s_label_comes_with_its_value():
    document = with_extras(Document("Tea."), "Monday\n\n9:30", ())
    assert converted_as(document).fetch(URL, "monday", "find").unwrap().text.endswith("9:30")


@pytest.mark.parametrize(
    "text",
    [
        "When it is called, the list is passed\nto the user's code, with all its values\n",
        "\t\tContents\n" + "\t    How it works\n" * 9,
        "NAMES: tuple[str, ...] = (\n" + '    "Latin",\n' * 9 + ")\n",
    ],
)
def test_sentences_and_lists_are_no_tables(text):
    assert tables_of(text) == ()


def test_a_header_may_have_long_names_and_a_space_after_its_commas():
    (table,) = tables_of("Name of the town, Land that it is in\nLeeds, UK\nParis, France\n")
    assert table.header == ("Name of the town", "Land that it is in")


@pytest.mark.parametrize("mode", ["page", "section"])
def test_a_heading_comes_with_the_start_of_its_long_table(mode):
    text = "# Towns\n\n| town | people |\n|---|---|\n" + lines("| {} | {} |")
    assert "| T9 | 9 |" in ask(text, "towns", mode, "text/markdown", max_chars=500).text


def test_no_passage_is_cited_by_words_that_open_an_earlier_one():
    text = "Kettle\n\nprice\n\n$35\n\nPot\n\nPrice\n\n$90"
    cited = {one.text: one.url for one in passages(Document(text), URL, max_chars=6)}
    assert (cited["price"], cited["Price"]) == (f"{URL}#:~:text=price", URL)
