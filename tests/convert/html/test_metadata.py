import gzip
import json

import pytest

from tests.support.shared import shared
from webstages import convert
from webstages.stages.page import Metadata

TEXT = (
    "<p>On 1 May 1911 the mill closed, after a flood had taken the wheel and half of the weir.</p>"
)


def page(byline="", head="", above=""):
    return f"<title>The mill</title>{head}<main>{above}<h1>The mill</h1>{byline}{TEXT}</main>"


def json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


def test_json_ld_is_followed_through_its_graph(document):
    work = {"@type": ["NewsArticle"], "author": [{"@id": "#a"}, "Bo Ek"], "description": "A\nmill"}
    work |= {"datePublished": "2024-03-05T10:00Z", "dateModified": "2024-04-01"}
    graph = {"@graph": [work, {"@id": "#a", "name": "Ann O&#39;Lee"}]}
    found = document("<html lang=en_gb>" + page(head=json_ld(graph))).metadata
    assert found == Metadata("Ann O'Lee, Bo Ek", "2024-03-05", "2024-04-01", "en-GB", "A mill")


@pytest.mark.parametrize(
    "html",
    [
        page(head='<meta name=Author content="By Ann Lee"><meta name=DC.date content=2024-03-05>'),
        page(
            '<p class=byline>By <a rel=author>Ann Lee</a> <time datetime="2024-03-05">Tuesday</time></p>'
        ),
        page(
            "<div class=post-author><b>Ann Lee</b><span>Editor</span></div><p>March 5, 2024 · 4 min</p>"
        ),
        page("<p>Von Ann Lee | Veröffentlicht am 5. März 2024</p>"),
        page('<a href="/author/ann">Ann Lee</a>', above="<span>05.03.2024</span>"),
        page(
            "<p class=author>Ann Lee Mar 5, 2024</p>",
            "<meta name=author content=Mills><meta property=og:site_name content=Mills>",
        ),
        page(
            "<p><a class=username>Ann Lee</a></p><p>Joined: <time>2 May 2011</time></p><p><time>5 Mar 2024</time></p>"
        ),
    ],
)
def test_who_wrote_it_and_when(html, document):
    found = document(html).metadata
    assert (found.author, found.published) == ("Ann Lee", "2024-03-05")


@pytest.mark.parametrize(
    "html",
    [
        page(),
        page("<p class=date>03/05/2024</p>"),
        page("<p>Born 3 May 1950</p>"),
        page("<div><blockquote>Shut. - Ann <a href=/1>May 3, 2020</a></blockquote></div>"),
        page(
            '<h2><a href="/b">How the weir was built</a></h2><time>5 March 2024</time><p class=author>Bo</p>'
        ),
        page("<div class=comment><b class=author>Bo Ek</b><time>5 March 2024</time></div>"),
        page(
            head=json_ld(
                {"@type": "Product", "review": {"author": "Bo", "datePublished": "2024-03-05"}}
            )
        ),
        page(
            head="<meta name=date content=1970-01-01><meta name=author content=https://a.example/>"
        ),
        page(
            head=json_ld(
                [1, None, {"@type": {}, "@graph": 2}, {"@type": "Article", "author": [[{}]]}]
            )
        ),
        page(head=f'<script type="application/ld+json">{"[" * 50_000}</script>'),
    ],
    ids=range(10),
)
def test_nothing_is_guessed(html, document):
    assert document(html).metadata == Metadata()


def test_the_day_of_a_change_is_not_that_of_publication(document):
    found = document(page("<p>Last updated <time>5 March 2024</time></p>")).metadata
    assert (found.published, found.modified) == (None, "2024-03-05")


def test_a_dated_address_has_the_publisher_s_own_day(document):
    html = page(head='<meta property="article:published_time" content="2024-03-06T01:00Z">')
    assert document(html, url="https://a.example/2024/03/05/m").metadata.published == "2024-03-05"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<link rel="NEXT" href="c.html">', "c.html"),
        ('<a href="?page=2">Next »</a>', "b.html?page=2"),
        ('<a href="?page=3">3</a><a href="?page=2">2</a>', "b.html?page=2"),
        ('<a href="b-2.html" aria-label="Nächste Seite"></a>', "b-2.html"),
        ('<a rel="next" href="c.html">Next post</a>', None),
        ('<link rel="stylesheet" href="/wp-content/a.css"><link rel="next" href="c.html">', None),
        ('<a rel="next" href="https://other.example/2">Next</a>', None),
        (
            '<a rel="next" href="javascript:go()">Next</a><a rel="next" href="b.html#c">Next</a>',
            None,
        ),
    ],
)
def test_the_next_part(markup, expected, document):
    assert document(page(markup)).next_url == (expected and f"https://example.org/a/{expected}")


def test_the_corpus_is_dated_and_signed():
    corpus = shared("corpus")
    labels = json.loads((corpus / "metadata.json").read_bytes())
    entries = json.loads((corpus / "pages/index.json").read_bytes())
    right = wrong = signed = 0
    for entry in (entry for entry in entries if labels[entry["id"]]["published"]):
        body = gzip.decompress((corpus / f"pages/{entry['id']}.html.gz").read_bytes())
        found, label = convert(body, url=entry["url"]).unwrap().metadata, labels[entry["id"]]
        right += found.published == label["published"][:10]
        wrong += found.published not in (None, label["published"][:10])
        signed += found.author is not None and found.author == label["author"]
    assert (right >= 56, wrong <= 4, signed >= 52) == (True, True, True), (right, wrong, signed)


def test_the_byline_has_the_day_where_a_time_in_utc_has_another():
    stated = "<meta property=article:published_time content=2024-03-08T23:30:00Z>"
    page = f"{stated}<h1>Floods</h1><p class=date>9 March 2024</p>"
    assert convert(page.encode()).unwrap().metadata.published == "2024-03-09"


@pytest.mark.parametrize(("box", "published"), [("post-date", "2024-03-09"), ("opening", None)])
def test_a_lone_time_far_from_the_headline_needs_a_name(box, published):
    page = f"<h1>Floods</h1>{'<p>Water.' * 200}<p class={box}><time datetime=2024-03-09>Sat</time>"
    assert convert(page.encode()).unwrap().metadata.published == published


@pytest.mark.parametrize(
    "other",
    [
        "<p>Medically reviewed by <a class=author>Dr Kim Roe</a></p>",
        "<p class=byline>Medically reviewed by <b>Kim Roe</b></p>",
        "<p>Photo: <span class=author>Kim Roe</span></p>",
        "<p>Last modified by <span class=author>Kim Roe</span></p>",
        "<p><a href=/licence>BY-NC-SA</a></p>",
        "<div>edited 3 May</div> <div class=user-details><a>Kim Roe</a></div>",
        "<div class=author-rank>Veteran</div><div class=author>Iron Contributor</div>",
        "<p class=username><label>Your handle</label></p>",
        "<template><span class=author>By</span><time>2020</time><h2>More</h2></template>",
    ],
)
def test_an_editor_a_rank_or_a_label_is_no_author(other, document):
    assert document(page(other)).metadata.author is None
    assert document(page(f"{other}<p class=author>Ann Lee</p>")).metadata.author == "Ann Lee"


@pytest.mark.parametrize("label", ["", "Photo published "])
def test_a_shown_date_does_not_overrule_a_stated_one(label, document):
    work = {"@type": "Article", "datePublished": "2023-06-01", "dateModified": "2023-06-01"}
    html = page(f"<p class=photo-date>{label}3 May 1998</p>", json_ld(work))
    assert document(html).metadata.published == "2023-06-01"


def test_a_product_has_no_date(document):
    head = json_ld({"@type": "Product"}) + "<meta name=date content=2024-03-05>"
    assert document(page(head=head)).metadata.published is None


@pytest.mark.parametrize("name", ["Ann Marco", "Ann May"])
def test_a_surname_that_is_also_a_month_stays_before_a_whole_date(name, document):
    assert document(page(f"<p class=author>{name} 5 March 2024</p>")).metadata.author == name
