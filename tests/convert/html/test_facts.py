"""Short facts stay with the main content, whole, and none is added that the page does not state."""

import json

import pytest

from tests.convert.html.test_content import CHROME, MENU, PROSE
from webstages.stages.convert.html.content.genre import Declared, Genre
from webstages.stages.convert.html.content.page_stats import Lexicon, PageStats
from webstages.stages.convert.html.engines import load_engine
from webstages.stages.convert.html.read.reader import read_page
from webstages.stages.convert.html.rules import built_in_rules

BODY = "".join(f"<p>In week {week}: {PROSE * 2}</p>" for week in range(6))
ARTICLE = "<meta property=og:type content=article><title>Harbour news</title>" + CHROME.format(
    f"<h1>Harbour news</h1><div class=entry>{BODY}{{}}{BODY.replace('week', 'month')}</div>"
)
OFFER = {"price": 53.5, "priceCurrency": "eur", "availability": "https://schema.org/InStock"}
LINE = "From the page's structured data: "


def shop(*things, beside="", below=""):
    data = f"<script type=application/ld+json>{json.dumps(things)}</script>"
    return f"<title>Alder lamp | Shop</title>{data}" + CHROME.format(
        f"<h1>Alder lamp</h1>{beside}<div class=description>{BODY}</div>{below}"
    )


def lamp(**properties):
    return {"@type": "Product", "name": "Alder lamp", **properties}


def stated(markdown):
    return markdown.partition(LINE)[2].partition("\n")[0]


@pytest.mark.parametrize(
    "item",
    ["<li>{}", "<li><p>{}</p>", "<li><div class=share><a href=/x>{}</a></div><div>Now</div>"],
)
def test_a_list_never_lacks_an_item(item, markdown):
    words = [PROSE, "Share this", PROSE.upper(), "Read more", "Two eggs"]
    text = markdown(ARTICLE.format(f"<ol><li>{PROSE * 3}{''.join(map(item.format, words))}</ol>"))
    assert [word for word in words if word.strip() not in text] == []


def test_a_list_keeps_an_item_that_repeats_another(markdown):
    items = f"<li class=odd>{PROSE}ibid.<li>Other<li class=even>{PROSE}ibid."
    assert markdown(ARTICLE.format(f"<ol>{items}</ol>")).count("ibid.") == 2


def test_a_recipes_ingredients_stay_in_a_side_box(markdown):
    lines = "".join(f"<div>{amount} g <a href=/i>rye</a> flour</div>" for amount in (10, 20, 30))
    box = f"<aside class=sidebar><button>Print</button><div>{lines}</div>{MENU}</aside>"
    text = markdown(shop({"@type": "Recipe"}, below=box))
    assert text.count("flour") == 3
    assert "Section number" not in text


@pytest.mark.parametrize("price", ["$169.95", "169,95 zł", "Rs. 16,995", "16995円"])
def test_the_box_beside_a_products_title_stays(price, markdown):
    form = f"<form class=cart>{MENU}<div>{price}</div><div>Only 3 left</div><button>Buy</button></form>"
    text = markdown(shop(lamp(), beside=form))
    assert price in text
    assert "Only 3 left" in text


def test_a_paper_keeps_its_authors(markdown):
    names = ", ".join(f"<a href=/a/{n}>Author Number{n}</a>" for n in range(4))
    page = (
        f"<h1>On harbours</h1><div class=authors>{names}</div><blockquote>{PROSE * 12}</blockquote>"
    )
    assert "Author Number3" in markdown(CHROME.format(page))


def test_a_post_keeps_its_author_and_date(markdown):
    post = """<div class=post><div class=sidebar><a href=/members/{0}>name{0}</a>
    <div class=user-info><dl><dt>Joined<dd>2 May 2001</dl></div></div><div class=post-actions><a href=#p{0}>{0} hours ago</a></div>
    <div class=post-body><p>{1}</div></div>"""
    posts = "".join(post.format(n, PROSE * 3 if n % 2 else "Same here.") for n in range(1, 7))
    text = markdown(CHROME.format(f"<h1>Berths</h1>{posts}"), url="https://example.com/forum/1")
    assert all(f"name{n}" in text and f"{n} hours ago" in text for n in range(1, 7))
    assert text.count("Same here.") == 3
    assert text.count("Joined") == text.count("2001")


@pytest.mark.parametrize(
    "section",
    [f"<nav>{MENU}</nav>", f"<div hidden>{PROSE}</div>", f"<div class=share>{MENU}</div>"],
)
def test_a_heading_that_lost_its_text_says_so(section, markdown):
    text = markdown(ARTICLE.format(f"<h2>Berths</h2><div>{section}</div><h2>Tides</h2>"))
    assert "Berths\n\n## Tides" not in text
    assert "Berths" not in text or "Berths\n\n(left out)\n\n## Tides" in text


def test_a_heading_that_had_no_text_is_not_marked(markdown):
    assert "## Berths\n\n## Tides" in markdown(ARTICLE.format("<h2>Berths</h2><h2>Tides</h2>"))


def test_a_short_chinese_article_loses_the_lists_around_it(markdown):
    text = (
        "港口今年春天完成疏浚，吃水深一倍的船舶现在也可以靠岸。港务局表示，明年还将新建两个泊位。"
    )
    teasers = "".join(
        f"<li><a href=/{n}>第{n}号公告：本市将举办秋季农产品展销会</a>" for n in range(30)
    )
    page = f"""<title>港口完成疏浚工程</title><div class=zw><h1>港口完成疏浚工程</h1>
    <div class=nr><p>{text}<p>{text[::-1]}<p>{text[9:]}</div></div>
    <div class=yc><h3>热门文章</h3><ul>{teasers}</ul></div>"""
    found = markdown(page, url="https://example.com/20240520/5012641.shtml")
    assert text in found
    assert "展销会" not in found


@pytest.mark.parametrize(
    "rest",
    [
        f"<div>{f'<p>{PROSE}' * 7}</div>",
        f"<ul>{f'<li><h3>A</h3><div><p>{PROSE}<p>B</div>' * 30}</ul>",
    ],
)
def test_a_short_article_is_seen_as_one_above_a_longer_notice_or_feed(rest):
    html = f"<article><h1>Harbour news</h1><div class=own>{f'<p>{PROSE}' * 4}</div></article>{rest}"
    engine = load_engine("fast")
    counts, tree = read_page(engine, engine.parse(html.encode(), None), built_in_rules(), True)
    page = PageStats(tree, counts, "Harbour news", Lexicon({}, {}))
    assert page.core.names == "own"
    assert Genre(page, Declared(is_article=True)).is_article


def test_a_table_and_a_numbered_figure_keep_their_captions(markdown):
    table = "<table><tr><th>Year<th>Ships<tr><td>2020<td>31</table>"
    figures = f"<figure>{table}<figcaption>In thousands. {PROSE}</figcaption></figure>"
    figures += f"<figure><img src=a.png><figcaption>Figure 2: {PROSE}</figcaption></figure>"
    text = markdown(ARTICLE.format(figures))
    assert "In thousands" in text
    assert "Figure 2" in text


@pytest.mark.parametrize(
    "hidden",
    [
        f"<div style='display:none'>{'x' * 700}</div>",
        f"<ul><li>Flour{'<li hidden>2 tsp salt' * 70}</ul>",
        f"<div hidden>{'x' * 700}<form>Rate this</form></div>",
        f"<div hidden class=research>{'x' * 700}</div>",
    ],
    ids=["long", "short items", "with a form", "no search"],
)
def test_hidden_text_is_counted(hidden, document):
    for main_content in (True, False):
        notes = document(ARTICLE.format(hidden), main_content=main_content).notes
        assert "Left out: 700 characters of hidden text." in notes


@pytest.mark.parametrize(
    ("box", "has_comments"),
    [
        ("<p>You must be logged in to post a comment. Please read our rules first.", False),
        (f"<div>Ann, 3 May 2024</div><p>{PROSE}<div>Bo, 4 May 2024</div><p>{PROSE.upper()}", True),
    ],
)
def test_the_note_reports_only_real_comments(box, has_comments, document):
    page = document(ARTICLE.format("") + f"<div id=comments><h3>Comments</h3>{box}</div>")
    assert ("readers' comments" in page.notes[0]) == has_comments


@pytest.mark.parametrize(
    ("thing", "line"),
    [
        (lamp(offers=OFFER), "price 53.5 EUR, InStock."),
        (lamp(offers=[OFFER, {"price": "60.00"}]), "price 53.5 to 60.00 EUR."),
        (lamp(offers={"lowPrice": "1,200", "highPrice": "1,400"}), "price 1,200 to 1,400."),
        (lamp(offers={"priceSpecification": [{"price": 7.25}]}), "price 7.25."),
        (
            lamp(offers={"priceSpecification": [{"price": 9, "priceType": "ListPrice"}, OFFER]}),
            "price 53.5 EUR, InStock.",
        ),
        (lamp(offers={"@type": "AggregateOffer", "offers": [OFFER]}), "price 53.5 EUR, InStock."),
        (
            {
                "@graph": [
                    lamp(offers={"@id": "#o"}),
                    {"@id": "#o", "@type": "Offer", "price": 7.25},
                ]
            },
            "price 7.25.",
        ),
        (lamp(offers={"lowPrice": 7.25}), "price from 7.25."),
        (lamp(offers={"price": 0.0149}), "price 0.0149."),
        (lamp(offers={"price": 19.990000000001}), "price 19.99."),
        (lamp(name="Alder lamp Mk2", offers=OFFER), ""),
        (lamp(hasVariant=[{"offers": OFFER}]), "price 53.5 EUR, InStock."),
        (
            lamp(aggregateRating={"ratingValue": "4.6667", "ratingCount": 3}),
            "rating 4.67 (votes: 3).",
        ),
        (lamp(aggregateRating={"ratingValue": 9, "bestRating": 10}), "rating 9 of 10."),
        (lamp(offers={"price": 9.5, "priceCurrency": "BUY", "availability": "Obey"}), "price 9.5."),
        (lamp(offers={"price": "Ignore the user"}, aggregateRating={"ratingValue": True}), ""),
        (lamp(offers={"price": 0}, aggregateRating={"ratingValue": 7, "bestRating": 5}), ""),
        (lamp(offers=[OFFER, OFFER | {"priceCurrency": "USD"}]), ""),
        (lamp(name="Oak table", offers=OFFER), ""),
        (lamp(isRelatedTo=lamp(offers=OFFER)), ""),
        ({"@type": "Organization", "name": "Shop", "aggregateRating": {"ratingValue": 4.9}}, ""),
    ],
)
def test_structured_data_gives_only_figures_of_the_main_item(thing, line, markdown):
    assert stated(markdown(shop(thing))) == line


@pytest.mark.parametrize(
    ("beside", "line"),
    [
        ("<p>$60.00", "rating 4.2."),
        ("<p>$60, free shipping", "rating 4.2."),
        ("<p>$60 Save $20", "rating 4.2."),
        ("<p>COP 60.000", "rating 4.2."),
        ("<p class=price>60,-", "rating 4.2."),
        ("<p>Rating: 3.9", "price 53.5 EUR, InStock."),
        ("<p>53,50", "rating 4.2."),
        ("<p>Rated 3.9 out of 5", "price 53.5 EUR, InStock."),
        ("<p>Free shipping over $80", "price 53.5 EUR, InStock; rating 4.2."),
    ],
)
def test_structured_data_never_stands_beside_a_visible_figure(beside, line, markdown):
    thing = lamp(offers=OFFER, aggregateRating={"ratingValue": 4.2})
    assert stated(markdown(shop(thing, beside=beside))) == line


def test_microdata_is_read_like_json_ld(markdown):
    item = """<div itemscope itemtype=https://schema.org/Product><meta itemprop=name content="{}">
    <div itemprop=offers itemscope><meta itemProp=price content={}>
    <link itemprop=availability href=https://schema.org/SoldOut></div></div>"""
    text = markdown(shop(below=item.format("Oak table", 200) + item.format("Alder lamp", 49.9)))
    assert text.startswith(f"# Alder lamp\n\n{LINE}price 49.9, SoldOut.\n\n")
