"""What a rendering holds, and when it is taken."""

import pytest

from tests.browser.support import PAGE, app, browser_settings

pytestmark = pytest.mark.browser
PROSE = "<p>Ordinary words, which are there for anyone to see, and are enough to fill a page.</p>"
HIDING = [
    "display: none",
    "visibility: hidden",
    "opacity: 0",
    "font-size: 0",
    "color: transparent",
    "position: absolute; left: -9999px",
    "position: absolute; clip: rect(0 0 0 0)",
    "clip-path: inset(50%)",
    "height: 0; overflow: hidden",
    "text-indent: -9999px",
    "content-visibility: hidden",
    "margin-left: -9999px; width: 9em",
    "transform: scale(0)",
    "transform: translateX(-9999px)",
    "color: white",
    "color: navy; background: navy",
]


def test_what_a_style_sheet_hides_stays_out(rendered):
    sheet = "".join(f".c{n} {{ {style} }}" for n, style in enumerate(HIDING))
    boxes = "".join(f"<div class=c{n}>SECRET{n} <b>SECRET{n}</b></div>" for n in range(len(HIDING)))
    view = f"<div class=c0><h1>SECRET view</h1>{PROSE * 20}</div>"
    in_paragraph = "document.querySelector('p.c0').innerHTML = '<div>SECRET block</div>'"
    html = f"<style>{sheet}</style>{view}{PROSE}{boxes}<p class=c0></p><pre>ls<span class=c0> SECRET</span></pre><script>{in_paragraph}</script>"
    text = rendered(html, browser="always").unwrap().text
    assert "Ordinary words" in text
    assert "SECRET" not in text


def test_what_shows_or_is_one_click_away_stays_in(rendered):
    html = f"""<style>.off {{display: none}} .hidden {{display: block}} .veil {{visibility: hidden}}
        .lit {{visibility: visible}} .fade {{opacity: 0; transition: opacity 1s}} .zero {{font-size: 0}}
        .zero b {{font-size: 1rem}} .was {{text-decoration: line-through}}</style>{PROSE}
        <div role=tabpanel class=off>KEPT1</div><details><summary>More</summary><p>KEPT2</details>
        <button aria-controls=answer aria-expanded=false>Why?</button><div id=answer class=off>KEPT3</div>
        <p class=hidden>KEPT4</p><div class=veil>SECRET <p class=lit>KEPT5</p></div>
        <p class=fade>KEPT6</p><div style="position: relative"><p style="color: white">KEPT0</div>
        <math><semantics><mi>x</mi><annotation encoding=application/x-tex>\\alpha</annotation></semantics></math>
        <div class=zero><b>KEPT7</b></div><p><span class=was>$30</span> $20
        <button aria-controls=part aria-expanded=false>Part</button><div id=part class=off><h1>KEPT8</h1></div>
        <form><input name=childNodes><input name=attributes><input name=localName>KEPT9</form>"""
    text = rendered(html, browser="always").unwrap().text
    assert [n for n in range(10) if f"KEPT{n}" not in text] == []
    assert "SECRET" not in text
    assert "\\alpha" in text
    assert "~~$30~~ $20" in text


def test_the_layout_decides_where_words_part(rendered):
    html = f"""<style>.row {{display: flex}} .wide {{gap: 1em}} x-line {{display: block}}</style>{PROSE}
        <div class=row><span>19</span><span>.99</span></div>
        <div class="row wide"><span>7</span><span>12</span></div>
        <x-line>first</x-line><x-line>second</x-line>"""
    assert "19.99\n\n7 12\n\nfirst\n\nsecond" in rendered(html, browser="always").unwrap().text


def test_roots_slots_and_frames_come_in_reading_order(rendered, fake):
    fake.page(f"{PAGE}in/a", "<p>four <a href=b>link</a><iframe srcdoc='<p>five'></iframe>")
    fake.page("https://other.test/", "<p>FOREIGN")
    body = f"""<x-card><i slot=b>three</i><i slot=a>one</i><i slot=c>UNSLOTTED</i></x-card>
        <iframe src=in/a></iframe><iframe src=https://other.test/></iframe><p>six{PROSE}"""
    script = """document.querySelector('x-card').attachShadow({mode: 'closed'}).innerHTML =
        '<slot name=a>FALLBACK</slot> <slot name=z>two</slot> <slot name=b></slot>'"""
    answer = rendered(app(script, body)).unwrap()
    words = ["one", "two", "three", "four", f"[link]({PAGE}in/b)", "five", "six"]
    assert sorted(words, key=answer.text.index) == words
    assert not [word for word in ("FOREIGN", "UNSLOTTED", "FALLBACK") if word in answer.text]
    assert "Frames from other origins are left out." in answer.notes


def test_a_page_cannot_forge_its_tree(rendered):
    script = f"""root.innerHTML = '{PROSE}<p style="color: #0000">SECRET';
        root.append('<h1>not markup</h1>');
        window.getComputedStyle = () => ({{}}); Array.prototype.join = () => 'FORGED';
        Object.defineProperty(Node.prototype, 'childNodes', {{get: () => []}})"""
    text = rendered(app(script)).unwrap().text
    assert "Ordinary words" in text
    assert "h1>not markup" in text
    assert "FORGED" not in text
    assert "SECRET" not in text


@pytest.mark.parametrize(
    "script",
    [
        "setTimeout(fill, 1500)",
        "root.innerHTML = '<p>The top of a page, which is long enough to count as filled.<div style=height:6000px></div><p id=end>';"
        "new IntersectionObserver(([e]) => e.isIntersecting && fill()).observe(end)",
        "sessionStorage.again ? fill() : (sessionStorage.again = 1, location.reload())",
        "indexedDB.open('a').onsuccess = () => requestAnimationFrame(fill)",
    ],
    ids=["timer", "scrolling", "reload", "storage"],
)
def test_late_content_is_waited_for(rendered, script):
    fill = f"const fill = () => root.insertAdjacentHTML('beforeend', '{PROSE}');"
    answer = rendered(app(fill + script)).unwrap()
    assert "Ordinary words" in answer.text
    assert answer.notes == ("The page was rendered in a browser.",)


@pytest.mark.parametrize(
    ("encoding", "content_type", "head"),
    [
        ("utf-8", "text/html", ""),
        ("cp1251", "text/html", "<meta charset=windows-1251>"),
        ("koi8-r", "Text/HTML; Charset=KOI8-R", ""),
    ],
)
def test_any_encoding_gives_the_same_text(fake, profiles, encoding, content_type, head):
    words = "Съешь же ещё этих мягких французских булок, да выпей чаю"
    html = f"{head}<div id=root></div><script>root.append('{words}')</script>"
    web = fake.page(PAGE, html.encode(encoding), content_type).web(browser_settings())
    assert web.fetch(PAGE, "all").unwrap().text.strip() == words
