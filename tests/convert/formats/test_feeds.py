import pytest

from webstages import convert
from webstages.stages.page import Link, Metadata
from webstages.testing import FakeWeb

ITEM = "<item><title>Tide &amp; time</title><link>/1</link><description>{}</description></item>"
RSS = "<?xml version='1.0'?><rss version='2.0'><channel><title>News</title>{}</channel></rss>"


@pytest.mark.parametrize("content_type", ["application/rss+xml", "text/xml", "text/html", ""])
def test_rss_is_a_list_of_entries(content_type, document):
    page = document(
        RSS.format(ITEM.format("<![CDATA[<p>High <b>at</b> six<i hidden>x</i>]]>")), content_type
    )
    assert page.markdown == "# News\n\n- [Tide & time](https://example.org/1)\n  High **at** six"
    assert (page.title, page.notes) == ("News", ())


def test_atom(markdown):
    feed = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Log</title><entry><title>a &lt; b</title>
    <link href="https://example.org/e"/><updated>2026-01-02T00:00:00Z</updated>
    <author><name>Ann</name></author><content type="html">Fish &amp;amp; chips</content></entry></feed>"""
    expected = (
        "# Log\n\n- [a < b](https://example.org/e)\n  2026-01-02T00:00:00Z, Ann\n  Fish & chips"
    )
    assert markdown(feed, "application/atom+xml") == expected


def test_a_feed_says_what_it_left_out(document):
    assert "cut to 1,000" in document(RSS.format(ITEM.format("word " * 300)), "text/xml").notes[0]
    assert (
        "not well-formed" in document(RSS.format(ITEM.format("a") + "<item>"), "text/xml").notes[0]
    )
    latin = RSS.format(ITEM.format("café")).encode("latin-1")
    assert "not valid" in document(latin, "text/xml; charset=utf-8").notes[0]
    assert "No entries" in document(RSS.format(""), "text/xml").notes[0]


@pytest.mark.parametrize(
    ("text", "count"), [("a", 5000), ("a" * 200_000, 20)], ids=["tags", "text"]
)
def test_a_long_feed_keeps_its_first_entries(text, count):
    page = convert(RSS.format(ITEM.format(text) * count).encode(), content_type="text/xml").unwrap()
    assert count / 5 < page.markdown.count("Tide") < count
    assert "Later entries are left out" in page.notes[-1]


def test_a_feed_cannot_unfold_entities_or_read_files(markdown):
    head = "<!DOCTYPE rss [<!ENTITY a 'boom'><!ENTITY f SYSTEM 'file:///etc/hostname'>]>"
    feed = RSS.format(ITEM.format("&a;&f;")).replace("<rss", f"{head}<rss")
    assert "- [Tide" in markdown(feed, "application/rss+xml")
    assert "boom" not in markdown(feed, "application/rss+xml")


def entry(fields):
    return RSS.format(f"<item>{fields}</item>")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("<title>Vec<T> & co &nbsp;&eacute;</title>", "- Vec\\<T> & co é"),
        ("<title><![CDATA[Vec<T> it&#8217;s]]></title>", "- Vec\\<T> it’s"),
        (
            "<TITLE>&lt;b>New&lt;/b></TITLE><guid>https://a.example/?a=1&copy=2</guid>",
            "- [New](https://a.example/?a=1&copy=2)",
        ),
        ("<title>a</title><guid isPermaLink='false'>https://a.example/</guid>", "- a"),
        ("<source><title>b</title></source><title>a</title><!-- <link>/x</link> -->", "- a"),
        ("<description>one<br>two</description><title>a</title>", "- a\n  one  \n  two"),
        (
            "<dc:creator>Ann</dc:creator><dc:creator>Bo</dc:creator><title>a</title>",
            "- a\n  Ann, Bo",
        ),
        (
            "<enclosure url=/1.mp3><title>a</title>",
            "- a\n  [Attachment](https://example.org/1.mp3)",
        ),
    ],
)
def test_entries_as_they_are_really_written(fields, expected, markdown):
    assert markdown(entry(fields), "text/xml") == f"# News\n\n{expected}"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (
            "<description>10&lt;sup>6&lt;/sup> &lt;del>$30&lt;/del></description>",
            "\n  10^6 ~~$30~~",
        ),
        (
            "<description><![CDATA[<table><tr><th>a<th>b<tr><td>12<td>5</table>]]></description>",
            "\n\n  | a | b |\n  | --- | --- |\n  | 12 | 5 |",
        ),
        (
            "<content type='application/xml'><p><q>12</q><r>5</r></p></content>",
            "\n\n  ```xml\n  <p><q>12</q><r>5</r></p>\n  ```",
        ),
        (
            "<description>Late.</description><content:encoded>At nine.</content:encoded>",
            "\n  Late.\n\n  At nine.",
        ),
        (
            "<description>At […]</description><content:encoded>At nine.</content:encoded>",
            "\n  At nine.",
        ),
        (
            "<g:price>4 USD</g:price><g:post><g:price>1</g:price></g:post><slash:comments>3</slash:comments>",
            "\n  price: 4 USD; post price: 1",
        ),
        (
            "<g:post><g:to>CA</g:to></g:post><g:post><g:to>DE</g:to><g:price>9</g:price></g:post>",
            "\n  post to: CA; post to: DE; post price: 9",
        ),
        ("<g:mass unit='kg'>5</g:mass><y:air low='3'/>", "\n  mass: 5 (unit=kg); air: (low=3)"),
        ("<g:post>to <g:to>DE</g:to> 4.99</g:post>", "\n  post: to \\<g:to>DE\\</g:to> 4.99"),
        ("<box><item>Pot</item><title>Set</title></box>", "\n  box item: Pot; box title: Set"),
        ("<itunes:duration>12:30</itunes:duration>", "\n  duration: 12:30"),
        ("<description>If a&lt;b take 50 mg</description>", "\n  If a\\<b take 50 mg"),
        ("<description>A Vec&lt;T> of 5</description>", "\n  A Vec\\<T> of 5"),
        ("<content type='application/json'>{\"a\": 12}</content>", '\n  {"a": 12}'),
        ("<content src='/a.pdf'/>", "\n  [Attachment](https://example.org/a.pdf)"),
        (
            f"<summary>{'a' * 60} 30</summary><content>{'a' * 70}</content>",
            f"\n  {'a' * 60} 30\n\n  {'a' * 70}",
        ),
        ("<summary>106</summary><content>10<sup>6</sup> sold</content>", "\n  10^6 sold"),
        ("<summary>1.5</summary><content>Only 15 left</content>", "\n  1.5\n\n  Only 15 left"),
        (
            "<published>2020-01-01</published><updated>2024-05-01</updated>",
            "\n  2020-01-01, updated 2024-05-01",
        ),
        ("<pubDate>1 Jan 2020</pubDate><dc:date>2020-01-01</dc:date>", "\n  1 Jan 2020"),
        ("<content type='xhtml'><h:p>10<h:sup>6</h:sup></h:p></content>", "\n  10^6"),
        ("<a10:updated xmlns:a10='http://www.w3.org/2005/Atom'>2026</a10:updated>", "\n  2026"),
        ("<c:encoded xmlns:c='http://purl.org/rss/1.0/modules/content/'>b</c:encoded>", "\n  b"),
        (
            "<description xml:base='https://a.example/b/'>See &lt;a href=c>d&lt;/a></description>",
            "\n  See [d](https://a.example/b/c)",
        ),
    ],
)
def test_an_entry_keeps_its_meaning(fields, expected, markdown):
    assert markdown(entry(f"<title>a</title>{fields}"), "text/xml") == f"# News\n\n- a{expected}"


def test_a_title_keeps_its_exponent_and_a_link_its_own_base(markdown):
    fields = "<title>10&lt;sup>6&lt;/sup></title><link xml:base='https://a.example/b/' href='c'/>"
    assert markdown(entry(fields), "text/xml").endswith("- [10^6](https://a.example/b/c)")


def test_a_feed_s_own_further_data_is_shown(markdown):
    fields = "<ttl>5</ttl><os:totalResults>319</os:totalResults><item><title>a</title></item>"
    assert markdown(RSS.format(fields), "text/xml") == "# News\n\ntotalresults: 319\n\n- a"


def test_a_whole_page_has_whole_entries():
    url, text = "https://example.org/feed", "word " * 190 + "&lt;pre>" + "code\n" * 30 + "end"
    web = FakeWeb().page(url, RSS.format(ITEM.format(text)), "text/xml").web()
    short, whole = (web.fetch(url, "What?", whole_page=on).unwrap() for on in (False, True))
    assert ("```" in short.text, "whole_page" in short.notes[0]) == (False, True)
    assert (whole.text.endswith("end\n  ```"), whole.notes) == (True, ())


def test_an_entry_that_is_left_open_ends_at_the_next(markdown):
    assert (
        markdown(RSS.format("<item><title>a<item><title>b</title></item>"), "")
        == "# News\n\n- a\n\n- b"
    )


def test_rdf_with_a_prefix_of_its_own(markdown):
    feed = "<rdf:RDF><r:channel><r:title>Log</r:title></r:channel><r:item><r:title>a</r:title></r:item></rdf:RDF>"
    assert markdown(feed, "application/rdf+xml") == "# Log\n\n- a"


def test_a_feed_s_own_fields(document):
    feed = """<feed xml:lang="de" xml:base="/log/"><title>Log</title><subtitle>Tides</subtitle>
    <updated>2026-01-02T00:00:00Z</updated><author><name>Ann</name></author>
    <link rel="next" href="?page=2"/><entry><title>a</title><link href="1"/></entry></feed>"""
    page = document(feed, "application/atom+xml", link_urls=False)
    assert page.markdown == "# Log\n\nTides\n\n- a"
    assert page.metadata == Metadata("Ann", None, "2026-01-02", "de", "Tides")
    assert page.links == (Link("https://example.org/log/1", "a"),)
    assert page.next_url == "https://example.org/log/?page=2"


@pytest.mark.parametrize(
    "fields",
    [
        f"<author>{'a' * 30_000}</author>",
        "".join(f"<category>{n}</category>" for n in range(19_000)),
        f"<description>&#{'1' * 5000};</description>",
        "<links>x</links><link>/x</link>",
        "<description><width>1</width></description>",
        "<psc:chapters><psc:chapter/></psc:chapters>",
        "<title_detail>x</title_detail>",
        "<a>" * 15_000 + "</b>" * 15_000,
    ],
    ids=lambda fields: fields[:14],
)
def test_odd_fields_cost_no_entry(fields, markdown):
    assert "Tide" in markdown(entry(f"<title>Tide</title>{fields}"), "text/xml")
