import json
import unicodedata

import pytest

from webstages import Settings
from webstages.policies.limits import TRUNCATED
from webstages.stages.fetch.better_forms import better_form
from webstages.stages.reading.fragments import find_section
from webstages.stages.words.absent import absent_words
from webstages.testing import FakeWeb

URL = "https://example.com/docs/a"
MD, HTML, TEXT, JSON = "text/markdown", "text/html", "text/plain", "application/json"
GUIDE = """# Kettle

Boils water.

## Install

Plug it in.

### Options

Red or blue.

## Descale

Use **citric
acid**, never [bleach](https://example.com/safety).

### Options

Monthly or yearly.

<a id="old"></a>

## C++ {#cpp}

No.
"""
CODE = "# a comment\nimport os\r\n\n# another\ndef main():\n    pass\n"
DATA = '\ufeff{"a/b": {"~": [1.10, {"deep": "x"}]}, "": 0, "list": [1, 2, 3, 4, 5]}'
PADDING = "".join(f"<p>Paragraph {n} says little, and at some length.</p>" for n in range(300))


def read(body, media, prompt, mode, fragment="", **options):
    web = FakeWeb().page(URL, body, f"{media}; charset=utf-8").web(Settings())
    return web.fetch(URL + fragment, prompt, mode, **options).unwrap()


@pytest.mark.parametrize("bad", [199, 100_001, 0, -1, True, 500.0, "500"])
def test_max_chars_has_a_range(fake_web, bad):
    problem = fake_web.web().fetch(URL, "a", max_chars=bad).failure()
    assert (problem.code, "200 to 100,000" in problem.message) == ("invalid_argument", True)


@pytest.mark.parametrize(
    ("prompt", "fragment", "starts", "ends"),
    [
        ("How do I install it?", "", "## Install", "Red or blue."),
        (" DESCALE ", "", "## Descale", "</a>"),
        ("options for descaling", "", "### Options\n\nMonthly", "</a>"),
        ("install", "#options-1", "### Options\n\nMonthly", "</a>"),
        ("install", "#cpp", "## C++", "No."),
        ("install", "#old", "## C++", "No."),
        ("install", "#L3-L5", "Boils", "## Install"),
        ("install", "#:~:text=red%20or", "### Options", "Red or blue."),
        ("descale", "#install:~:text=absent", "## Install", "Red or blue."),
    ],
)
def test_section_gives_one_and_no_more(prompt, fragment, starts, ends):
    answer = read(GUIDE, MD, prompt, "section", fragment)
    assert (answer.kind, answer.next_offset) == ("page", None)
    assert (answer.text.startswith(starts), answer.text.strip().endswith(ends)) == (True, True)


@pytest.mark.parametrize(
    ("prompt", "fragment", "words"), [("install", "#absent", "no section"), ("zebra", "", "fits")]
)
def test_a_section_that_is_not_there_gives_the_outline(prompt, fragment, words):
    answer = read(GUIDE, MD, prompt, "section", fragment)
    assert (answer.kind, words in answer.notes[0]) == ("outline", True)
    assert "## Descale (offset" in answer.text


def test_a_long_section_is_read_in_parts():
    section = "## Long\n\n" + "Some words stand here.\n\n### Inner\n\n" * 40
    parts, offset = [], 0
    while offset is not None:
        answer = read(
            f"Top.\n\n{section}## End", MD, "long", "section", offset=offset, max_chars=200
        )
        parts.append(answer.text.removesuffix(TRUNCATED))
        offset = answer.next_offset
    assert "".join(parts) == section


@pytest.mark.parametrize(
    ("prompt", "mode"),
    [("str.split()", "section"), ("split", "section"), ("--cut", "section"), ("--cut", "find")],
)
def test_a_prompt_may_name_an_entry_of_a_reference(prompt, mode):
    page = (
        "<dl><dt id=str.strip>str.strip()<dd>Strips.<dt id=str.split>str.split(), --cut<dd>Splits."
    )
    text = read(page, HTML, prompt, mode).text
    assert ("Splits" in text, "Strips" in text) == (True, False)


@pytest.mark.parametrize(
    ("text", "fragment", "named"),
    [
        (CODE, "L2", "import os\r\n"),
        (CODE, "l6-5", "def main():\n    pass\n"),
        (CODE, "L5C2-L99C1", "def main():\n    pass\n"),
        (CODE, "L7", None),
        (CODE, "L0", None),
        (CODE, "a-comment", None),
        (DATA, "/a~1b/~0/0", "1.10"),
        (DATA, "/a~1b/%7E0/1", '{"deep": "x"}'),
        (DATA, "/", "0"),
        (DATA, "/list/5", None),
        (DATA, "/list/0/x", None),
        ("[" * 5000, "/0", None),
        ("one cat\ntwo cat\nthree cats\nend", ":~:text=two-,CAT", "two cat"),
        ("one cat\ntwo cat\nthree cats\nend", ":~:text=cat,-three", "two cat"),
        ("one cat\ntwo cat\nthree cats\nend", ":~:text=no&text=two,three", "two cat\nthree cats"),
        ("one cat", ":~:text=", None),
        ("an orange\nranges\nthe range\nend", ":~:text=range", "the range"),
        ("an orange", ":~:text=range", None),
        ("an orange", ":~:text=o-,range", "an orange"),
        ("一\n東京の図書館は", ":~:text=図書", "東京の図書館は"),
    ],
)
def test_fragments_of_plain_text(text, fragment, named):
    span = find_section(text, {}, fragment, is_plain=True)
    assert (span and text[slice(*span)]) == named


def test_a_page_number_names_that_page_whatever_its_headings():
    text, anchors = "# A\n\none\n\n# B\n\ntwo\n\nthree", {"page=1": 0, "page=2": 20}
    assert find_section(text, anchors, "Page=1&zoom=50") == (0, 20)
    assert find_section(text, anchors, "page=2") == (20, len(text))
    assert find_section(text, anchors, "page=3") is None


def test_a_comment_in_plain_text_is_no_heading():
    assert read(CODE, TEXT, "comment", "outline").text == ""
    (passage,) = read(CODE, TEXT, "def main", "find").passages
    assert (passage.heading, passage.url) == ("", f"{URL}#L5")


@pytest.mark.parametrize(
    ("fragment", "is_told"), [("", False), ("#/list", False), ("#/list/0", True), ("#/gone", True)]
)
def test_the_outline_says_when_a_pointer_gave_way_to_the_root(fragment, is_told):
    notes = read(DATA, JSON, "a", "outline", fragment).notes
    assert any("this is the root" in note for note in notes) == is_told


def test_the_outline_of_json_has_pointers_that_lead_to_their_values():
    lines = read(DATA, JSON, "a", "outline").text.splitlines()
    assert "/list (offset 53, 15 characters, 5 items)" in lines
    assert len(lines) == 10
    for line in lines:
        pointer, _, rest = line.partition(" (offset ")
        value = read(DATA, JSON, "a", "section", f"#{pointer}").text
        assert DATA[1:].startswith(value, int(rest.split(",")[0]))
        json.loads(value)
    assert read(DATA, JSON, "a", "outline", "#/a~1b/~0/1").text.startswith("/a~1b/~0/1/deep (")
    assert read(DATA, JSON, "the list", "section").text == "[1, 2, 3, 4, 5]"
    assert read(DATA, JSON, "1.10", "find").passages[0].url == f"{URL}#/a~1b/~0/0"


@pytest.mark.parametrize(
    ("page", "prompt", "count"),
    [
        (GUIDE, "use CITRIC  acid, never bleach", 1),
        (GUIDE, "options", 2),
        (GUIDE, '"red or blue"', 1),
        (GUIDE, "safety", 0),
        (GUIDE, "example.com/safety", 1),
        (GUIDE, "R.d", 0),
        (GUIDE, "c++", 1),
        ("Call `f(*args)` or f(*a*, *b*), then \\_\\_init\\_\\_.", "f(*args)", 1),
        ("Call `f(*args)` or f(*a*, *b*), then \\_\\_init\\_\\_.", "f(a,b)", 1),
        ("Call `f(*args)` or f(*a*, *b*), then \\_\\_init\\_\\_.", "`__init__`", 1),
        ("```\nx = a*b\n```\n\n2*3 and 1, 000", "ab", 0),
        ("```\nx = a*b\n```\n\n2*3 and 1, 000", "23", 0),
        ("```\nx = a*b\n```\n\n2*3 and 1, 000", "1,000", 0),
        ("```\nx = a*b\n```\n\n2*3 and 1, 000", "x=a*b", 1),
        ("## For\n\n- a || b\n\n```css\nc\n```\n\nCSS", "for a || b c css", 1),
        ("```css\nc\n```\n\nCSS", "css", 1),
        ("> one\n> two", "one two", 1),
        ("| a<br>b |\n| --- |\n| c |", "a b c", 1),
        ("Stra\xdfe\xa0It\u2019s", "STRASSE it's", 1),
        (unicodedata.normalize("NFD", "Café, cafe"), "café", 2),
        ("Łódź and São Paulo", "sao paulo", 1),
        ("$35.00, $ 35.00, ^($)35^(.00) or ＄３５.００", "$35.00", 4),
        ("Up 5\xa0%, to 35 €", "5%, to 35€", 1),
        ("図書\n館", "図書館", 1),
        ("The rapist", "therapist", 0),
        ("ab " * 3000, "b a", 2999),
    ],
)
def test_find_is_literal_whatever_the_case_spacing_or_markup(page, prompt, count):
    answer = read(page, MD, prompt, "find")
    assert (answer.kind, answer.matches, bool(answer.passages)) == ("excerpts", count, count > 0)
    assert ("No match" in answer.notes[0]) == (count == 0)


def test_find_counts_all_and_says_where_to_go_on():
    page = "".join(f"Needle {n}. " + "Straw lies here. " * 20 + "\n\n" for n in range(30))
    texts, offset = "", 0
    while offset is not None:
        answer = read(page, MD, "needle", "find", offset=offset, max_chars=600)
        assert answer.matches == 30
        texts += answer.text
        _, mark, rest = answer.notes[0].partition("offset=")
        offset = int(rest.strip(".")) if mark else None
    assert [texts.count(f"Needle {n}.") for n in range(30)] == [1] * 30


@pytest.mark.parametrize("mode", ["excerpts", "find"])
@pytest.mark.parametrize(
    ("part", "fragment"),
    [
        ("<h2 id='b ü'>Care</h2><p>Descale it.", "b%20%C3%BC"),
        ("<h2>Care</h2><p>Descale it.", ":~:text=Descale"),
    ],
)
def test_a_passage_s_url_opens_at_its_place(mode, part, fragment):
    page = f"<h2 id=a>First</h2>{PADDING}{part}<h2 id=c>Last</h2>{PADDING}"
    (passage,) = read(page, HTML, "descale", mode).passages
    assert (passage.heading, passage.url.startswith(f"{URL}#{fragment}")) == ("Care", True)
    there = read(page, HTML, "a", "section", passage.url.removeprefix(URL))
    assert there.text == "## Care\n\nDescale it.\n\n"


def test_excerpts_name_the_words_that_the_page_lacks():
    notes = read(PADDING, HTML, "What does --frobnicate do to paragraphs?", "excerpts").notes
    assert notes[0] == 'These words of the prompt occur nowhere on the page: "--frobnicate".'
    assert "best matches" not in notes[1]
    assert "best matches" in read(PADDING, HTML, "paragraphs", "excerpts").notes[0]


@pytest.mark.parametrize(
    ("prompt", "absent"),
    [
        ("How are retries configured, please?", []),
        ("expelled", []),
        ("max_size, max_age and MAX_SIZE", ["max_age"]),
        ("Is there --force or --verify?", ["--verify"]),
        ("--no-cache or --forc", ["--forc"]),
        ("cafe read-only SSL", ["SSL"]),
        ("図書館 動物園", ["動物園"]),
    ],
)
def test_a_word_is_absent_only_if_no_form_of_it_is_there(prompt, absent):
    page = "Configure a retry: max\\_size, `--force`. Verify it. Café, read only, lossless. 図書"
    page += " --[no-]cache, expel"
    assert absent_words(prompt, page) == absent


@pytest.mark.parametrize("converter", ["fast", "html5lib"])
def test_links_are_those_that_a_visitor_could_follow_with_the_best_first(fake_web, converter):
    page = """<nav><a href=/>Home</a><ul hidden><li><a href=/prices>Our [new] prices</a></ul></nav>
    <p><a href=pic><img alt=Gallery src=a.png></a> <a href=#top>Top</a> <a href=../>Again</a>
    <a href="javascript:go()">Go</a> <a href=mailto:a@example.com>Mail</a> <a hidden href=x>X</a>
    <div style="display: none"><p><a href=y>Y</a></div><template><a href=z>Z</a></template>"""
    web = fake_web.page(URL, page).web(Settings(converter=converter))
    answer = web.fetch(URL, "What is the price?", "links").unwrap()
    assert answer.kind == "links"
    assert answer.text.splitlines() == [
        "- [Our \\[new\\] prices](https://example.com/prices)",
        "- [Home](https://example.com/)",
        "- [Gallery](https://example.com/docs/pic)",
    ]


def test_links_say_what_is_left_out_and_go_on_from_an_offset():
    page = "".join(f"<a href=/{n}>n</a> " for n in range(20_001))
    answer = read(page, HTML, "zebra", "links", offset=10, max_chars=200)
    assert answer.text.startswith("- [n](https://example.com/10)")
    assert all(part in " ".join(answer.notes) for part in ("6 of 20,000", "offset=16", "left out"))
    assert read("See https://a.example/b.", TEXT, "a", "links").text == "- <https://a.example/b>"


@pytest.mark.parametrize(
    ("url", "better"),
    [
        ("github.com/o/r/blob/v1/a/b.py?plain=1#L3", "raw.githubusercontent.com/o/r/v1/a/b.py#L3"),
        ("git.example/g/sub/r/-/blob/main/a.py", "git.example/g/sub/r/-/raw/main/a.py"),
        ("pypi.org/project/attrs/25.1/", "pypi.org/pypi/attrs/25.1/json"),
        ("www.npmjs.com/package/@a/b/v/1.0.0", "registry.npmjs.org/@a/b/1.0.0"),
        ("crates.io/crates/syn", "crates.io/api/v1/crates/syn"),
        ("github.com/o/r/issues/1", None),
        ("example.com/github.com/o/r/blob/v1/a", None),
    ],
)
def test_better_forms_that_a_url_shows(url, better):
    found = [note.split()[-1] for note in better_form(f"https://{url}")]
    assert found == ([f"https://{better}"] if better else [])


@pytest.mark.parametrize(
    ("page", "fragment", "better"),
    [
        ('<script>SwaggerUIBundle({ url: "api.json" })</script>', "", "docs/api.json"),
        ("<redoc spec-url='/api.yaml'></redoc>", "", "api.yaml"),
        ("<script>Redoc.init('/api.yaml')</script>", "", "api.yaml"),
        ("<script>window.$docsify = {}</script>", "#/", "docs/README.md"),
        ("<script>$docsify = {basePath: '/md/'}</script>", "#/b/c?id=d", "md/b/c.md"),
        ("<link rel=Alternate type=text/markdown href=a.md><p>Text", "", "docs/a.md"),
    ],
)
def test_better_forms_that_a_page_names(page, fragment, better):
    notes = read(page, HTML, "a", "auto", fragment).notes
    assert notes[-1].endswith(f" https://example.com/{better}")


def test_a_text_of_very_many_lines_keeps_its_headings_and_its_end():
    page = "a\n\n" * 50_000 + "```\n# no\n```\n\n## Late\n\nThe needle."
    assert read(page, MD, "a", "outline").text.startswith("## Late (offset")
    assert "] Late\nThe needle." in read(page, MD, "needle", "excerpts").text
    page = "# a\n" * 90_000 + "The needle."
    assert "too many headings" in " ".join(read(page, MD, "a", "outline").notes)


def test_find_owns_up_when_it_cannot_see_past_all_the_markup(monkeypatch):
    monkeypatch.setattr("webstages.stages.markdown.inline._MAX_SIGNS", 4)
    answer = read("*a* b, *a* b, *a* b", MD, "a b", "find")
    assert (answer.matches, "may be wrong" in answer.notes[1]) == (2, True)
