import runpy
import sys
from pathlib import Path

import bs4
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webstages import Settings, convert
from webstages.stages.convert.html.engines import load_engine
from webstages.stages.convert.html.engines.css import Matcher, parse_selectors
from webstages.testing import FakeWeb

PROSE = "The harbour is dredged every spring, and the spoil is taken out to sea. " * 12
PAGE = f"""<title>Port</title><nav id=menu><a href=/tides>Tides</a> <a href=/fees>Fees</a></nav>
<main><h1>Dredging</h1><p>{PROSE}<div class="ad wide"><a href=/buy>Buy boats</a></div>
<p>Depth: <b class=n>12</b> or <b class=n>14</b><div hidden><b class=n>99</b></div></main>"""


def test_what_keep_matches_is_the_content_even_a_menu(document):
    kept = document(PAGE, keep="#menu", link_urls=False)
    assert (kept.markdown, kept.title, kept.is_shell) == ("Tides Fees", "Port", False)
    assert "https://example.org/buy" in [link.url for link in kept.links]
    assert ["keep selector" in note for note in kept.notes] == [True]


def test_kept_parts_stay_apart_and_hidden_ones_stay_out(markdown):
    assert markdown(PAGE, keep=".n") == "**12** **14**"


@pytest.mark.parametrize("keep", ["aside", "[hidden]", "title"])
def test_a_keep_that_matches_nothing_visible_reads_as_usual(document, keep):
    kept = document(PAGE, keep=keep)
    assert kept.markdown == document(PAGE).markdown
    assert "matched nothing" in kept.notes[0]


def test_drop_leaves_the_title_and_links(document):
    dropped = document(PAGE.removeprefix("<title>Port</title>"), drop="H1, .ad", keep="main")
    assert "Buy" not in dropped.markdown
    assert dropped.markdown.startswith("The harbour")
    assert (dropped.title, len(dropped.links)) == ("Dredging", 3)
    assert "2 elements that the drop selector" in dropped.notes[0]


def test_a_dropped_cell_keeps_its_column(markdown):
    table = "<table><tr><th>A<th>B<tr><td class=x>1<td>2</table>"
    assert markdown(table, drop=".x").endswith("|  | 2 |")


@pytest.mark.parametrize("everything", ["*", "html", "body"])
def test_dropping_everything_says_so(document, everything):
    dropped = document(PAGE + "<script></script>", drop=everything)
    assert (dropped.markdown, dropped.is_shell) == ("", False)
    assert "drop selector" in dropped.notes[0]


@pytest.mark.parametrize(
    "selector",
    ["a >", "> a", "a,,b", "[a", ".1a", "a::before", "a:hover", ":not(", ":nth-child(x)", "//a"],
)
def test_a_bad_selector_is_refused(selector, converter):
    assert convert(b"a", keep=selector, converter=converter).failure().code == "invalid_argument"
    with pytest.raises(ValueError, match="drop_selector"):
        Settings(drop_selector=selector)


def test_whole_page_undoes_keep_but_not_drop():
    web = FakeWeb().page("https://a.example/", PAGE)
    web = web.web(Settings(keep_selector="h1", drop_selector=".ad"))
    assert web.fetch("https://a.example/", "all").unwrap().text == "# Dredging"
    whole = web.fetch("https://a.example/", "all", whole_page=True).unwrap().text
    assert ("Tides" in whole, "Buy" in whole) == (True, False)


TAGS = st.sampled_from(["div", "span", "section"])
OPEN = st.builds("<{} {}>".format, TAGS, st.sampled_from(["", "class='a b'", "lang=en-GB", "id=c"]))
TREES = st.lists(OPEN | TAGS.map("</{}>".format), max_size=25).map("".join)
SIMPLE = TAGS | st.sampled_from(
    """* .a div.b #c [lang] [lang|=en] [lang$='gb'i] [class~=b] [class^="a"] [lang*=n-] :empty
    div:first-child span:last-of-type div:only-child div:nth-child(2n+1) span:nth-last-child(-n+2)
    div:nth-of-type(2) span:nth-child(even) .\\61""".split()
).map(lambda simple: simple.replace("'i", "' i").replace("\\61", "\\000061.b"))
SELECTORS = st.recursive(
    SIMPLE,
    lambda inner: (
        st.builds("{}{}{}".format, inner, st.sampled_from([" ", ">", " + ", "~", ", "]), inner)
        | st.builds("div:{}({})".format, st.sampled_from(["not", "is"]), inner)
        | st.builds("div:has({}{})".format, st.sampled_from(["", "> ", "+ ", "~ "]), SIMPLE)
    ),
    max_leaves=4,
)


@given(TREES, SELECTORS, st.sampled_from(["fast", "html5lib"]))
def test_matches_are_those_of_soupsieve(html, selector, converter):
    soup = bs4.BeautifulSoup(html, "html5lib")
    for number, tag in enumerate(soup.find_all()):
        tag["n"] = str(number)
    engine = load_engine(converter)
    page = Matcher(engine, engine.parse(str(soup).encode(), "utf-8"))
    found = {page.elements[n].attr("n") for n in page.matches(parse_selectors(selector))}
    assert found == {tag["n"] for tag in soup.select(selector)}


def test_a_costly_selector_is_refused_with_its_limit():
    problem = convert(b"<br>" * 50_000, drop=",".join(["br:not(.a)"] * 200)).failure()
    assert (problem.code, "steps" in problem.message) == ("too_large", True)


def test_without_turbohtml_the_other_engine_stands_in(monkeypatch):
    monkeypatch.setitem(sys.modules, "turbohtml", None)
    monkeypatch.delitem(sys.modules, "webstages.stages.convert.html.engines.fast", raising=False)
    assert load_engine("fast").name == "html5lib"
    assert convert(PAGE.encode(), keep="h1").unwrap().markdown == "# Dredging"


def test_the_example_puts_another_extractor_in_place(capsys):
    pytest.importorskip("trafilatura")
    example = Path(__file__).parents[3] / "examples/own_extractor.py"
    runpy.run_path(str(example))
    shown = capsys.readouterr().out
    assert ("swing bridge" in shown, "trafilatura found" in shown) == (True, True)
    assert len(example.read_text().splitlines()) < 40
