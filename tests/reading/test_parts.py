import csv
import io
import runpy
from html import escape
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.shared import ROOT
from webstages import Document, Heading, Table, convert, headings, passages, tables
from webstages.testing import FakeWeb

U = "https://example.com/a"
lines = st.sampled_from(
    ["# A", "## B b", "Tea. Is good.", "- x", "```", "| a | b |", "", " ", "\r", "w" * 30]
)
texts = st.lists(lines, max_size=25).map("\n".join)
cell = st.text("ab1 *_`|\\[]()<>&;#~-:!", max_size=8).map(lambda text: " ".join(text.split()))
grids = st.integers(2, 4).flatmap(
    lambda width: st.lists(
        st.tuples(cell.map("x{}".format), *[cell] * (width - 1)), min_size=2, max_size=4
    )
)


@given(texts, st.integers(1, 80), st.booleans())
def test_passages_cover_the_text_once_and_in_order(text, most, is_plain):
    document = Document(text, is_plain_text=is_plain)
    found, starts = passages(document, max_chars=most), [h.offset for h in headings(document)]
    assert "".join("".join(p.text for p in found).split()) == "".join(text.split())
    assert all(a.offset + len(a.text) <= b.offset for a, b in pairwise(found))
    for passage in found:
        end = passage.offset + len(passage.text)
        assert 0 < len(passage.text) <= most
        assert text[passage.offset : end] == passage.text
        assert not any(passage.offset < start < end for start in starts)


def test_a_passage_has_its_headings_and_url():
    html = "<h1>Tea</h1><p>A drink.<h2 id=pots>The <code>pot</code></h2><p>One.<p>Two.<h2>Cups</h2><p>Small."
    document = convert(html.encode(), url=U).unwrap()
    _, pots, cups = passages(document, url=U)
    assert (pots.url, pots.heading, pots.headings) == (f"{U}#pots", "The pot", ("Tea", "The pot"))
    assert (pots.text, pots.score) == ("## The `pot`\n\nOne.\n\nTwo.", None)
    assert cups.headings == ("Tea", "Cups")
    assert headings(document)[1] == Heading(
        2, "The pot", pots.offset, cups.offset - pots.offset, "pots"
    )
    web = FakeWeb().page(U, html).web()
    for heading in headings(document):
        section = web.fetch(f"{U}#{heading.fragment}", "x", mode="section").unwrap()
        assert section.text.strip() == document.markdown[heading.offset :][: heading.size].strip()
    with pytest.raises(ValueError, match="max_chars"):
        passages(document, max_chars=0)


@given(grids)
def test_a_table_that_is_written_and_read_back_keeps_its_cells(grid):
    head, *body = ([escape(text) for text in row] for row in grid)
    html = f"<table><tr><th>{'<th>'.join(head)}" + "".join(
        f"<tr><td>{'<td>'.join(row)}" for row in body
    )
    (table,) = tables(convert(html.encode(), main_content=False).unwrap())
    assert [table.header, *table.rows] == [tuple(text.strip() for text in row) for row in grid]


@given(
    st.lists(st.tuples(*[st.text('a1 ,;"\n\t', min_size=1)] * 3), min_size=1),
    st.sampled_from(",;\t"),
)
def test_a_csv_file_is_one_table(rows, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows([("x", "y", "z"), *rows])
    document = convert(file.getvalue().encode("utf-8-sig"), content_type="text/csv").unwrap()
    assert tables(document) == (Table(("x", "y", "z"), tuple(rows)),)


def test_cells_are_plain_strings():
    text = (
        "# Prices\n\n```\n| no | table |\n|---|---|\n```\n\n"
        "Item | Cost\n:--|--:\n**[Pot](/p)** `a\\|b` | ~~30~~ 20<br>_each_ &amp; 2*3\nCup |\n\n"
        "> | a | b |\n> |---|---|\n> | 1 | 2 |\n\nTitle\n---\n"
    )
    first, quoted = tables(Document(text))
    rows = (("Pot a|b", "~~30~~ 20\neach & 2*3"), ("Cup", ""))
    assert first == Table(("Item", "Cost"), rows, ("Prices",), text.index("Item"))
    assert quoted.rows == (("1", "2"),)
    assert tables(Document("Only prose.", is_plain_text=True)) == ()


def test_a_very_long_table_is_whole():
    (table,) = tables(Document("| a | b |\n|---|---|\n" + "| 1 | 2 |\n" * 81_000))
    assert len(table.rows) == 81_000


def test_the_ingester_s_chunks_have_headings_and_urls(capsys):
    chunks = runpy.run_path(str(ROOT / "examples/ingest.py"))["chunks"]
    web = FakeWeb().page(U, "<h1>Tea</h1><h2 id=pots>Pots</h2><p>Clay.").web()
    last = list(chunks(web, U))[-1]
    assert (last["url"], last["headings"]) == (f"{U}#pots", "Tea > Pots")
    assert list(chunks(web, "https://10.0.0.1/")) == []
    assert "allow_networks" in capsys.readouterr().err


@pytest.mark.parametrize("around", ["<ul><li>", "<ol><li>", "<blockquote><ul><li>", "<dl><dd>"])
def test_a_table_that_opens_a_list_item_keeps_its_columns(around):
    html = f"{around}<table><tr><th>a<th>b<tr><td>1<td>2<tr><td>3<td>4"
    (table,) = tables(convert(html.encode(), main_content=False).unwrap())
    assert (table.header, table.rows) == (("a", "b"), (("1", "2"), ("3", "4")))


def test_a_table_ends_where_another_block_starts():
    text = "- | a | b |\n  |---|---|\n  | 1 | 2 |\n- | c | d |\n  |---|---|\n  | 3 | 4 |\n# e | f"
    assert [(table.header, *table.rows) for table in tables(Document(text))] == [
        (("a", "b"), ("1", "2")),
        (("c", "d"), ("3", "4")),
    ]
