import pytest
from returns.result import Success

from webstages.pipeline import stage
from webstages.stages.convert.html.read.tree import text_of

PROSE = (
    "The harbour was dredged in the spring, and ships of twice the draught can now tie up there. "
)
MENU = "<ul>" + "".join(f"<li><a href=/{n}>Section number {n}</a>" for n in range(12)) + "</ul>"
CHROME = f"""
<header><nav>{MENU}</nav></header>
<div class=cookie-consent><p>We use cookies to improve your experience and to show you advertising.
By going on you accept our privacy policy.</p><button>Accept all</button></div>
<main>{{}}</main>
<aside class=sidebar><h3>Related posts</h3>{MENU}</aside>
<footer><p>© 2026 Example. All rights reserved.</p>{MENU}</footer>
"""


@pytest.mark.parametrize(
    "hidden",
    [
        "<p hidden>{}</p>",
        "<p style='DISPLAY : none !important'>{}</p>",
        "<p style='position:absolute;left:-9999px'>{}</p>",
        "<span style='font-size:0'>{}</span>",
        "<p style='opacity: 0;'>{}</p>",
        "<span class=sr-only>{}</span>",
        "<div role=tabpanel><p hidden>{}</p></div>",
        "<pre>a<span style=display:none>{}</span></pre>",
        "<!-- {} -->",
        "<template><p>{}</p></template>",
        "<dialog>{}</dialog>",
        "<svg><text>{}</text></svg>",
    ],
)
@pytest.mark.parametrize("main_content", [True, False])
def test_what_no_visitor_sees_is_dropped(hidden, main_content, markdown):
    text = markdown("<p>Seen.</p>" + hidden.format("unseen"), main_content=main_content)
    assert "Seen." in text
    assert "unseen" not in text


@pytest.mark.parametrize(
    "reachable",
    [
        "<div role=tabpanel hidden>{}</div>",
        "<div class=tab-pane style=display:none>{}</div>",
        "<button aria-controls=p>More</button><div id=p hidden>{}</div>",
        "<a href=#p role=tab>More</a><div id=p hidden>{}</div>",
        "<div class=accordion><h3>Why?</h3><div style=display:none>{}</div></div>",
        "<details><summary>More</summary>{}</details>",
        "<div hidden=until-found>{}</div>",
        "<div hidden id=S:1>{}</div>",
        "<div class='hidden md:block'>{}</div>",
        "<div style='font-size:0'><p>{}</p></div>",
        "<p style='opacity:0;transform:none'>{}</p>",
        "<p aria-hidden=true>{}</p>",
        "<noscript><p>{}</p></noscript>",
        "<x-card><template shadowrootmode=open><p>{}</p></template></x-card>",
        f"<div style=display:none><h1>Veiled</h1><p>{PROSE * 12}{{}}</div>",
    ],
)
def test_what_a_visitor_can_reach_stays(reachable, markdown):
    assert "reachable" in markdown("<p>Seen.</p>" + reachable.format("reachable"))


def test_invisible_characters_go_and_joiners_stay(markdown):
    assert (
        markdown("<p>a\U000e0041\u200bb می‌خواهم<pre>c\U000e0041d</pre>")
        == "ab می‌خواهم\n\n```\ncd\n```"
    )


def test_an_article_loses_its_clutter_and_says_so(document):
    html = CHROME.format("<h1>Harbour news</h1>" + f"<p>{PROSE * 3}</p>" * 6)
    page, whole = document(html), document(html, main_content=False)
    assert page.markdown == "\n\n".join(["# Harbour news", *[(PROSE * 3).strip()] * 6])
    assert page.notes[0].startswith("Main content only. Left out: menus")
    assert all(word in whole.markdown for word in ("cookies", "Related", "©", "Section number 3"))
    assert whole.notes == ()


def test_pruning_leaves_the_blocks_that_it_was_given(fake_web):
    given = []

    def remember(blocks):
        given.append((blocks.tree, text_of([blocks.tree])))
        return Success(blocks)

    copies = f"<div class=wide><p>{PROSE}</div><div class=narrow><p>{PROSE}</div>"
    html = CHROME.format("<h1>Harbour news</h1>" + f"<p>{PROSE * 3}</p>" * 6 + copies)
    web = fake_web.page("https://example.com/", html).web(
        fetch_pipeline=lambda default: default.insert_after("html.read", stage("seen", remember))
    )
    assert "cookies" not in web.fetch("https://example.com/", "a").unwrap().text
    [(tree, text)] = given
    assert "cookies" in text
    assert text_of([tree]) == text


@pytest.mark.parametrize(
    "byline",
    [
        "<header class=post-header><a class=author href=/a>name{0}</a> 3 May</header>",
        "<div class=sidebar><a href=/members/{0}>name{0}</a><dl><dt>Posts<dd>7</dl></div>",
        "<div class=x1><b>name{0}</b></div>",
    ],
)
def test_a_thread_keeps_every_post_with_its_author(byline, markdown):
    post = f"<div class=post>{byline}<div class=body>Reply {{0}}. {{1}}</div></div>"
    posts = "".join(post.format(n, PROSE * (n % 4)) for n in range(20))
    text = markdown(CHROME.format(f"<h1>Draught?</h1>{posts}"))
    assert [n for n in range(20) if f"name{n}" not in text or f"Reply {n}." not in text] == []


def test_a_listing_keeps_every_item(markdown):
    card = (
        "<li class=card><a href=/p/{0}><h3>Kettle model {0}</h3></a><div class=price>${0}.99</div>"
    )
    text = markdown(
        CHROME.format(f"<h1>Kettles</h1><ul>{''.join(map(card.format, range(30)))}</ul>")
    )
    assert all(f"Kettle model {n}]" in text and f"${n}.99" in text for n in range(30))


def test_a_page_of_several_articles_keeps_them_all(markdown):
    articles = "".join(f"<article><h2>Story {n}</h2><p>{PROSE * 2}</article>" for n in range(8))
    assert markdown(CHROME.format(articles)).count("## Story") == 8


def test_a_manual_keeps_sections_whose_names_look_like_clutter(markdown):
    section = "<section id={0}><h2 class=code-header>{0}</h2><p>{1}<pre>{0}()</pre></section>"
    names = ("cookies", "related", "search", "sidebar")
    text = markdown(CHROME.format("".join(section.format(name, PROSE * 4) for name in names)))
    assert all(f"## {name}" in text for name in names)


def test_a_page_inside_an_unclosed_nav_or_made_of_links_is_kept(markdown):
    assert "harbour" in markdown(f"<nav>{MENU}<h1>News</h1><p>{PROSE * 20}")
    assert "Section number 11" in markdown(f"<nav>{MENU * 8}</nav>")


@pytest.mark.parametrize(
    ("html", "words"),
    [
        ("<div id=root></div><script src=app.js></script>", "JavaScript shell"),
        ("<noscript>You need to enable JavaScript to run this app.</noscript>", "JavaScript shell"),
        ("<title>Just a moment...</title><p>Wait", "bot wall"),
        (f"<script id=anubis_challenge>{{}}</script><p>{PROSE * 30}", "bot wall"),
        ("<script src=a.js></script><footer><a href=/a>About</a></footer>", "JavaScript shell"),
        ("", "no visible text"),
    ],
)
def test_an_empty_page_says_why(html, words, document):
    assert words in document(html).notes[0]


def test_a_short_page_with_a_script_is_no_shell(document):
    assert document("<p>The shop is closed today.</p><script>count()</script>").notes == ()


def test_an_article_that_quotes_a_bot_check_is_no_wall(document):
    page = document(f"<p>{PROSE * 30}<pre>&lt;script id=anubis_challenge></pre>")
    assert not page.is_bot_wall


def test_a_short_list_of_links_with_a_script_is_no_shell(document):
    assert not document("<script src=a.js></script><p><a href=/a>The report</a>").is_shell
    footer = "<script src=a.js></script><footer><a href=/a>About this site</a></footer>"
    assert not document(f"<p>Closed.</p>{footer}").is_shell


def test_a_box_of_links_named_as_a_menu_is_passed_over(markdown):
    menu = "".join(f"<a href=/{number}>Department {number}</a> " for number in range(9))
    page = f"<div class=mega-menu>{menu}</div><h1>Kettles</h1><p>{'They boil water. ' * 20}"
    assert "Department" not in markdown(page)
    assert "Department" in markdown(page, main_content=False)
