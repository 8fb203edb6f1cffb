"""`benchmarks/hostile.py` measures what these cost at full size."""

import pytest
from returns.result import Success

from benchmarks.costly import COSTLY
from webstages import convert

MB = 1_048_576


def test_a_body_may_have_10_mb():
    assert len(convert(b"a" * 10 * MB, content_type="text/plain").unwrap().markdown) == 10 * MB
    assert convert(b"a" * (10 * MB + 1)).failure().code == "too_large"


@pytest.mark.parametrize(
    "tag", ["div", "blockquote", "ul><li", "b", "span", "table><tr><td", "nav", "pre", "del><p"]
)
def test_deep_nesting_keeps_the_text_and_does_not_multiply_it(tag):
    markdown = convert(f"<{tag}>".encode() * 5000 + b"deep").unwrap().markdown
    assert "deep" in markdown or tag == "nav"
    assert len(markdown) < 200


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "limit"),
    [
        (b"<br>" * 600_001, "600,000 elements"),
        (b"<hr>" * 300_001, "300,000 blocks"),
        (b"<a href=a>" * 300_001, "300,000 links"),
        (b"<p><a title=" + b"a" * MB + b">" + b"<p>a" * 1000, "attributes"),
        (b"".join(b"<p><b id=%d>x</p>" % n for n in range(40_000)), "600,000 elements"),
        (b"<blockquote>" * 30 + b"<pre>x" + b"\n" * MB + b"x", "30,000,000 characters"),
        (b"<table><tr><th>a<th>b" + b"<tr><td colspan=1000>a<td>b" * 2000, "30,000,000 characters"),
        (
            b"<base href=https://a.example/" + b"a" * 8000 + b">" + b"<a href=#a>ab</a> " * 4000,
            "30,000,000 characters",
        ),
    ],
    ids=["elements", "blocks", "marks", "attributes", "unclosed", "quotes", "spans", "links"],
)
def test_a_costly_page_is_refused_with_its_limit(body, limit):
    problem = convert(body).failure()
    assert (problem.code, limit in problem.message) == ("too_large", True)


@pytest.mark.slow
def test_a_table_of_50000_rows_converts_whole():
    rows = b"".join(b"<tr><td>%d</td><td>b</td><td>c</td></tr>" % n for n in range(50_000))
    markdown = convert(b"<table><tr><th>A<th>B<th>C" + rows).unwrap().markdown
    assert (markdown.count("\n"), markdown[-17:]) == (50_001, "| 49999 | b | c |")


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        (b"a" * (3 * MB + 1), "3 MB"),
        (b"<" + b"a" * MB, "length times its pieces"),
        (b"&amp;" * 150_001, "150,000 tags"),
        (b"<br>" * 40_001, "40,000 elements"),
        (b"<div>" * 201, "200 levels"),
        (b"<span>" * 190 + b"</x>" * 30_000, "tags times their depth"),
        (b"<p " + b" ".join(b"a%d" % n for n in range(20_000)), "500 attributes"),
        (b"<p a=" + b"=" * MB + b">", "50,000 errors"),
        (b"<title></" + b"a" * MB, "1,000 letters"),
        (b"<script><!--" + b"-" * MB, "length times its pieces"),
        (b"&#" + b"1" * 5000 + b";", "digits in an entity"),
    ],
    ids=[
        "bytes",
        "name",
        "tokens",
        "elements",
        "depth",
        "stack",
        "attributes",
        "errors",
        "end",
        "dashes",
        "entity",
    ],
)
def test_the_html5lib_engine_states_its_lower_limits(body, limit):
    assert limit in convert(b"<p>" + body, converter="html5lib").failure().message


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(COSTLY.keys() - {"many ids, cached"}))
def test_a_reply_built_to_stall_or_raise_is_read_or_refused(name, fake_web):
    outcome = COSTLY[name](fake_web)()
    assert isinstance(outcome, Success) or outcome.failure().code in ("too_large", "http_status")
