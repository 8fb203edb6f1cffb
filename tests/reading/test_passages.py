"""Whole records, source lines, the stop at weak matches, and the text outside the main content."""

import csv
import io
import json
import re
import tracemalloc

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st
from returns.result import Success

from webstages import Document, Settings, excerpt
from webstages.pipeline import stage
from webstages.stages.markdown.delimited import Delimited, rows
from webstages.stages.markdown.scan import Span
from webstages.stages.page import Post, document_from_json, document_to_json, with_extras
from webstages.stages.reading.json_text import json_text
from webstages.stages.reading.passages import passages
from webstages.testing import FakeWeb

URL = "https://example.com/a"
BOTH = pytest.mark.parametrize("mode", ["excerpts", "find"])
PROSE = "".join(f"## Part {n}\n\n{'Nothing of note is in here. ' * 9}\n\n" for n in range(60))
JSON_VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"\\[]{},\n', max_size=30),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.text("a/~]"), inner, max_size=5),
)


def serve(body, media="text/plain", **settings):
    return FakeWeb().page(URL, body, f"{media}; charset=utf-8").web(Settings(**settings))


def ask(body, prompt, mode, media="text/plain", **options):
    return serve(body, media).fetch(URL, prompt, mode, **options).unwrap()


def converted_as(document, *after):
    def edit(default):
        default = default.insert_after("convert", *after) if after else default
        given = stage("given", lambda page: Success(evolve(page, document=document)))
        return default.insert_after("convert", given)

    return FakeWeb().page(URL, "a").web(fetch_pipeline=edit)


def as_csv(table, sign=","):
    out = io.StringIO()
    csv.writer(out, delimiter=sign).writerows(table)
    return out.getvalue()


def stations(sign):
    table = [[f"Station {n}", "calm", n] for n in range(900)]
    table[500] = ["Zlatna", 'wind; "gusts",\nand snow', 41]
    return as_csv([["place", "remark", "snow_cm"], *table], sign)


@BOTH
@pytest.mark.parametrize("sign", ",;\t")
@pytest.mark.parametrize("preface", ["", "\ufeff", "# Made by hand, in 2020\r\nStations\r\n\r\n"])
def test_a_row_comes_whole_and_with_its_header(mode, sign, preface):
    _, text = ask(preface + stations(sign), "zlatna", mode).text.split("\n", 1)
    assert list(csv.reader(io.StringIO(text), delimiter=sign)) == [
        ["place", "remark", "snow_cm"],
        ["Zlatna", 'wind; "gusts",\nand snow', "41"],
    ]


@given(
    st.lists(st.lists(st.text('a1 ,;\t"\n', min_size=1), min_size=3, max_size=3), min_size=1),
    st.sampled_from(",;\t"),
)
def test_rows_end_where_the_csv_module_ends_them(table, sign):
    text = as_csv([["x", "y", "z"], *table], sign)
    found = [row[0] for row in rows(text, Delimited(Span(0, 5), len(text), sign))]
    assert [next(csv.reader(io.StringIO(row), delimiter=sign)) for row in found] == table


@pytest.mark.parametrize(
    "line", ["2020-01-01 10:00:00,{0} INFO up", '{{"a": {0}, "b": 2}}', "Aruba,{0}.5,7", "x = {0};"]
)
def test_lines_with_commas_have_no_header(line):
    lines = list(map(line.format, range(900)))
    assert ask("\n".join(lines), lines[777], "find").text == f"[#L778]\n{lines[777]}"


@BOTH
def test_rows_of_a_table_share_one_header_and_bring_no_neighbours(mode):
    lines = [f"| {'redis' if n in (9, 700) else 'other'} | {n} |" for n in range(900)]
    page = "# Ports\n\n| Name | Port |\n|---|---|\n" + "\n".join(lines)
    text = re.sub(r"offset \d+", "offset N", ask(page, "redis", mode, "text/markdown").text)
    source = "[#ports offset N] Ports\n"
    assert text == f"{source}| Name | Port |\n|---|---|\n{lines[9]}\n\n{source}{lines[700]}"


@BOTH
@pytest.mark.parametrize(
    "header",
    [
        "| Town | Men |  | Women |\n|---|---|---|---|\n|  | Young | Old | All |",
        "| Town | Men | Men | Women |\n|---|---|---|---|\n| Town | Young | Old | All |",
    ],
)
def test_a_row_comes_with_the_titles_under_those_of_groups(mode, header):
    lines = [f"| {'Leeds' if n == 700 else 'other'} | {n} | 2 | 3 |" for n in range(900)]
    text = ask("\n".join([header, *lines]), "Leeds", mode, "text/markdown").text
    assert text.endswith(f"{header}\n{lines[700]}")


@pytest.mark.parametrize(
    ("page", "media", "header"),
    [
        (stations(","), "text/csv", "place,remark,snow_cm"),
        ("| a | snow_cm |\n|---|---|\n" + "| 1 | 2 |\n" * 900, "text/markdown", "| a | snow_cm |"),
    ],
    ids=["csv", "markdown"],
)
def test_from_an_offset_the_header_stands_only_in_the_tool_s_text(page, media, header):
    web, call = serve(page, media), {"url": URL, "prompt": "a", "mode": "page", "max_chars": 500}
    call["offset"] = web.fetch(**call).unwrap().next_offset
    assert "snow_cm" not in web.fetch(**call).unwrap().text
    assert header in web.tools()[0].call(call).text.partition("<untrusted-content>")[2]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_object_comes_whole_and_its_pointer_leads_to_it(indent):
    items = [{"name": f"item {n}", "by": {"login": "ann"}, "text": "so " * 500} for n in range(40)]
    items[17]["name"] = "walrus"
    web = serve(json.dumps({"a/b": items}, indent=indent), "application/json")
    (passage,) = web.fetch(URL, "walrus", "excerpts").unwrap().passages
    assert (passage.url, json.loads(passage.text)) == (f"{URL}#/a~1b/17", items[17])
    assert web.fetch(passage.url, "a", "section").unwrap().text == passage.text


def test_the_parts_of_a_long_object_stand_under_its_name():
    item = {"title": "Walrus", "counts": dict.fromkeys(map(str, range(2000)), 1), "weight": 900}
    text = ask(json.dumps({"w": item}), '"weight"', "find").text
    assert re.fullmatch(r'\[#/w offset \d+\] "Walrus"\n"weight": 900', text)


@pytest.mark.slow
@given(st.lists(JSON_VALUES, min_size=1), st.sampled_from([None, 1]), st.integers(30, 900))
def test_json_s_members_and_passages_lose_no_value(value, indent, budget):
    text = json.dumps(value, indent=indent)
    parsed = json_text(text)
    assert [json.loads(text[m.start : m.end]) for m in parsed.members(parsed.root)] == value
    found = passages(Document(text, is_plain_text=True), budget)
    own = "".join(text[slice(*one.span)] for one in found)
    assert re.findall(r"[0-9]|null", own) == re.findall(r"[0-9]|null", text)


def test_a_long_key_is_not_copied_into_each_member():
    web = serve(json.dumps({"k" * 20_000: [1] * 5000}), "application/json")
    web.fetch(URL, "a", "page")
    tracemalloc.start()
    web.fetch(URL, "a", "outline").unwrap()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000_000


@BOTH
@pytest.mark.parametrize(
    ("line", "record"),
    [
        ('{{"id": {0}, "kind": "seal"}}', '{"id": 7, "kind": "walrus"}'),
        ("10:00:{0} INFO fine", "10:01:07 ERROR failed\n  at feed()\nNoFish: walrus"),
        ("step {0} done", "step 7 failed\n    no walrus"),
    ],
)
def test_a_line_is_a_record_with_the_lines_that_continue_it(mode, line, record):
    lines = list(map(line.format, range(900)))
    answer = ask("\n".join([*lines, record, *lines]), "walrus", mode)
    assert [passage.text for passage in answer.passages] == [record]
    assert answer.text.startswith("[#L901")


@BOTH
def test_colour_codes_part_no_words(mode):
    log = "step 1 done\n" * 900 + "a.c:3: \x1b[1;31merror:\x1b[0m no type\n"
    assert "a.c:3" in ask(log, "error: no", mode).passages[0].text


def test_the_tool_s_text_keeps_only_notes_that_matter():
    article = (
        f"<html lang=en><meta name=description content=Teaser><main><p>{'Tea is good. ' * 900}"
    )
    menus = f"<nav>{'<a href=/b>Shop</a> ' * 9}</nav>" * 2
    long_footer = f"<footer><p>{'All rights are reserved. ' * 130}</footer>"
    for rest, is_told in ((menus, False), (long_footer, True)):
        web = serve(f"{article}</main>{rest}", "text/html")
        text = web.tools()[0].call({"url": URL, "prompt": "tea"}).text
        assert "whole_page" in web.fetch(URL, "tea").unwrap().notes[0]
        assert ("whole_page" in text, "Language" in text, "Teaser" in text) == (
            is_told,
            False,
            False,
        )


def test_a_log_that_matches_nothing_shows_its_end():
    log = "".join(f"step {n} compiled\n" for n in range(900)) + "ld: undefined symbol\n"
    answer = ask(log, "Why did the job break?", "excerpts")
    assert (answer.text[:6], answer.text[-20:]) == ("step 0", "ld: undefined symbol")
    assert "start and end" in answer.notes[-1]


@BOTH
@pytest.mark.parametrize(
    ("opening", "change", "media"),
    [
        ("Version 1.{0} (2020)\n\nAnn Lee\n\n", "- {0}\n\n", "text/plain"),
        ("\nRelease 1.{0}\n\n  Changes to code\n\n", "    {0}\n\n", "text/plain"),
        ("1.{0}\r\n", "- {0}\r\n", "text/plain"),
        ("\nWhat is new in 1.{0}?\n=====\n\nLibrary\n-----\n\n", "* {0}\n", "text/plain"),
        ("\nkettle (1.{0}) stable; urgency=low\n\n  [ Ann ]\n", "  * {0}\n", "text/plain"),
        ("\n## [1.{0}] - 2020\n\n### Fixed\n\n", "- {0}\n", "text/plain"),
        ("\n## [1.{0}] - 2020\n\n### Fixed\n\n", "- {0}\n", "text/markdown"),
        ("\n**1.{0}** (2020)\n\n", "- {0}\n", "text/markdown"),
    ],
)
def test_a_change_stands_under_its_own_release_and_no_other(mode, opening, change, media):
    def release(number):
        said = ["Mend a small fault of no interest to anyone"] * 40
        said[25] = "Feed the walrus" if number == 15 else said[25]
        return opening.format(number) + "".join(map(change.format, said))

    text = ask("".join(map(release, range(20, 10, -1))), "walrus", mode, media).text
    assert ("walrus" in text, set(re.findall(r"1\.\d\d", text))) == (True, {"1.15"})


@BOTH
def test_a_post_stands_under_its_own_author_and_date(mode):
    said = ["Quite so. " * 30] * 40
    said[20] = "Quite so.\n\n" * 300 + "I keep a walrus."
    markdown, posts = "# Pets\n\n", []
    for number, words in enumerate(said):
        start, markdown = len(markdown), f"{markdown}### user{number}\n\n{words}\n\n"
        posts.append(Post(start, len(markdown), f"user{number}", f"day {number}"))
    web = converted_as(with_extras(Document(markdown), "", tuple(posts)))
    text = web.fetch(URL, "walrus", mode).unwrap().text
    assert ("] Pets > user20, day 20" in text, "walrus" in text) == (True, True)
    assert set(re.findall(r"user\d+", text)) == {"user20"}


def test_a_passage_does_not_end_in_the_next_one_s_term():
    entries = (f"- f{n}()\n\n  {'walrus' if n == 50 else 'x'} {'so ' * 100}\n\n" for n in range(99))
    for passage in ask("".join(entries), "walrus", "excerpts", "text/markdown").passages:
        assert (passage.text[:3], passage.text[-2:]) == ("- f", "so")


@pytest.mark.parametrize("mode", ["excerpts", "find", "site"])
def test_one_source_line_cites_a_passage_and_says_where_to_read_on(mode):
    page = f"<p>{'Filler. ' * 2000}<h2>Care</h2><h3 id=lime>Lime</h3><p>Descale it."
    web = serve(page, "text/html")
    text = web.tools()[0].call({"url": URL, "prompt": "descale", "mode": mode}).text
    ((link, offset),) = re.findall(r"(?m)^\[(\S+) offset (\d+)\] Care > Lime\nDescale it.$", text)
    assert (link.removeprefix(URL), text.count("#lime")) == ("#lime", 1)
    assert web.fetch(URL, "a", "page", int(offset)).unwrap().text.strip() == "Descale it."
    (passage,) = web.fetch(URL, "descale", mode).unwrap().passages
    assert (passage.headings, passage.score) == (("Care", "Lime"), None if mode == "find" else 1)


def test_excerpts_stop_at_weak_matches_and_the_note_s_advice_gives_them():
    page = f"{PROSE}## Tusks\n\nA walrus has tusks, of note.\n\n{PROSE}"
    prompt = "walrus tusks note"
    first = ask(page, prompt, "excerpts", "text/markdown")
    assert [passage.heading for passage in first.passages] == ["Tusks"]
    more = int(re.search(r"max_chars=(\d+)", first.notes[-1])[1])
    assert len(ask(page, prompt, "excerpts", "text/markdown", max_chars=more).text) > 0.9 * more
    assert len(excerpt(page, prompt)) > 7500
    assert "max_chars" not in ask(page, "walrus", "excerpts", "text/markdown").notes[-1]


@pytest.mark.parametrize(
    ("settings", "kind"),
    [
        ({}, "page"),
        ({"whole_up_to": 9000}, "excerpts"),
        ({"whole_up_to": 9000, "docs_hosts": ["example.com"]}, "page"),
    ],
)
def test_whole_up_to_decides_what_comes_whole(settings, kind):
    assert serve(PROSE, **settings).fetch(URL, "part").unwrap().kind == kind


@pytest.mark.parametrize(("copies", "kind"), [(5, "page"), (7, "excerpts")])
def test_whole_up_to_does_not_lift_the_limit_on_markdown(copies, kind):
    assert serve(PROSE * copies, whole_up_to=10**6).fetch(URL, "part").unwrap().kind == kind


@pytest.mark.parametrize("prompt", ["Options", "the options"])
def test_section_says_when_other_headings_fit_too(prompt):
    web = serve("# A\n\n## Options\n\nRed.\n\n# B\n\n## Options\n\nBlue.", "text/markdown")
    note = web.fetch(URL, prompt, "section").unwrap().notes[0]
    offset = int(re.search(r"offset (\d+)", note)[1])
    assert web.fetch(URL, prompt, "section", offset).unwrap().text == "## Options\n\nBlue."
    assert "too" not in " ".join(web.fetch(URL, "B", "section").unwrap().notes)


FOOTER = "Home\n\n" + "".join(f"Shop {n} has a hotline. {'So it is. ' * 20}\n\n" for n in range(9))
WITH_FOOTER = with_extras(Document(f"{PROSE}A hotline."), f"{FOOTER}Shipping is $35.00.", ())


@BOTH
def test_left_out_text_is_found_and_marked(mode):
    answer = converted_as(WITH_FOOTER).fetch(URL, "shipping", mode).unwrap()
    assert re.search(r"\[left out of the main content\]\n[^\[]*\$35.00", answer.text)
    assert [passage.is_left_out for passage in answer.passages] == [True]
    assert "nowhere" not in " ".join(answer.notes)


def test_find_goes_on_into_the_left_out_text():
    web, offset, texts = converted_as(WITH_FOOTER), 0, ""
    while offset is not None:
        answer = web.fetch(URL, "hotline", "find", offset, max_chars=300).unwrap()
        texts += answer.text
        offset = (more := re.search(r"offset=(\d+)", answer.notes[0])) and int(more[1])
    assert (answer.matches, texts.count("hotline")) == (10, 10)


def test_a_whole_page_says_when_only_its_left_out_text_has_a_word():
    web = converted_as(WITH_FOOTER)
    (note,) = web.fetch(URL, "hotline shipping zebra").unwrap().notes
    assert ('"shipping"' in note, "hotline" in note, "zebra" in note) == (True, False, False)


@BOTH
def test_left_out_text_does_not_get_round_a_filter(mode):
    def censor(page):
        markdown = page.document.markdown.replace("hotline", "x")
        return Success(evolve(page, document=evolve(page.document, markdown=markdown)))

    answer = converted_as(WITH_FOOTER, stage("censor", censor)).fetch(URL, "hotline", mode).unwrap()
    notes = " ".join(answer.notes)
    assert ("hotline" in answer.text, "not searched" in notes) == (False, True)
    assert "nowhere on the page" not in notes


def test_left_out_text_and_posts_are_stored_only_beside_their_own_markdown():
    document = with_extras(Document("Text."), "Footer.", (Post(0, 5, "Ann", "today"),))
    assert document_from_json(json.loads(json.dumps(document_to_json(document)))) == document
    assert "Footer" not in str(document_to_json(evolve(document, markdown="Other.")))


@pytest.mark.parametrize(
    "prompt", ["Summarise the walrus story", "Walrus: TL;DR?", "Everything on the walrus"]
)
def test_a_prompt_that_asks_for_a_summary_gets_a_full_answer(prompt):
    text = ask(f"{PROSE}A walrus.\n\n{PROSE}", prompt, "excerpts", "text/markdown").text
    assert ("A walrus." in text, len(text) > 7000) == (True, True)


def test_a_prompt_that_asks_for_all_gets_some_weak_matches_too():
    page = f"{PROSE}## Tusks\n\nA walrus has tusks, of note.\n\n{PROSE}"
    text = ask(page, "List all walrus tusks notes", "excerpts", "text/markdown").text
    assert 1500 < len(text) < 3000


@BOTH
@pytest.mark.parametrize("name", ["Zürich", "Москва", "東京都"])
def test_a_word_is_found_in_json_that_escapes_its_letters(mode, name):
    cities = [{"name": name if n == 500 else f"Town {n}", "people": n} for n in range(900)]
    answer = ask(json.dumps(cities), name, mode, "application/json")
    assert [json.loads(passage.text) for passage in answer.passages] == [cities[500]]
    assert "nowhere" not in " ".join(answer.notes)


def test_find_takes_an_escape_as_it_is_written_too():
    assert ask('["Z\\u00fcrich"]', "u00fc", "find").matches == 1


def test_a_match_in_a_short_table_comes_with_the_header():
    table = "| Name | Port |\n|---|---|\n" + "| other | 1 |\n" * 45 + "| redis | 2 |"
    assert table in ask(f"Ports.\n\n{table}\n\nEnd.", "redis", "find", "text/markdown").text


@pytest.mark.parametrize("media", ["text/plain", "text/markdown"])
def test_a_match_brings_no_words_from_under_another_term(media):
    page = "- Old\n" + "  - stale\n" * 69 + f"- New\n  - {'so ' * 9}walrus {'so ' * 300}"
    assert "stale" not in ask(page, "walrus", "find", media).text


@BOTH
@pytest.mark.parametrize("between", ["\n\nA small release.\n\n", "\n"])
def test_a_release_ends_the_one_above_it_whatever_follows_its_name(mode, between):
    changes = "- Mend a small fault of no interest to anyone\n" * 200
    page = f"**1.15**\n\n{changes}\n**1.14**{between}{changes}- Feed the walrus\n"
    text = ask(page, "walrus", mode, "text/markdown").text
    assert set(re.findall(r"1\.\d\d", text)) == {"1.14"}


@BOTH
@pytest.mark.parametrize(
    ("first", "lead", "count"), [("- ", "  ", 900), ("> ", "> ", 900), ("", "", 81_000)]
)
def test_a_row_has_its_header_in_a_list_a_quote_or_a_huge_table(mode, first, lead, count):
    header = f"{first}| Name | Port |\n{lead}|---|---|\n"
    page = header + f"{lead}| a | 1 |\n" * count + f"{lead}| redis | 2 |"
    text = ask(page, "redis", mode, "text/markdown").text
    assert text.partition("\n")[2].startswith(header)
    assert (text.endswith("| redis | 2 |"), "%7C" in text) == (True, False)


@pytest.mark.parametrize("word", ["CO2", "H2O", "km²", "walrus"])
def test_markup_inside_a_word_does_not_make_it_absent(word):
    page = "<p>CO<sub>2</sub>, H<sub>2</sub>O, 5 km<sup>2</sup> and a <a href=/b>wal</a>rus."
    assert ask(page, word, "find", "text/html").matches == 1
    assert "nowhere" not in " ".join(ask(page, word, "excerpts", "text/html").notes)
