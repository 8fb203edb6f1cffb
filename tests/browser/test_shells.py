"""The note on a page that scripts would fill, with no browser."""

import json

import pytest

from tests.browser.support import APPS, PAGE
from webstages import convert

SCRIPT = "<script src=app.js></script>"
FOOTER = "<p>We open on Tuesday evenings and Saturday mornings, except on public holidays." * 9
FOLDERS = {app["path"].split("/")[1] for app in json.loads((APPS / "apps.json").read_bytes())}


@pytest.fixture(params=["fast", "html5lib"])
def notes(request):
    def notes(html):
        document = convert(html.encode(), url=PAGE, converter=request.param).unwrap()
        assert document.is_shell == ("setting `browser`" in " ".join(document.notes))
        return " ".join(document.notes)

    return notes


@pytest.mark.parametrize("folder", sorted(FOLDERS))
def test_each_app_s_note_names_the_setting(notes, folder):
    assert "`browser`" in notes((APPS / folder / "index.html").read_text())


@pytest.mark.parametrize(
    "html",
    [
        "<p>LOADING…",
        "<h1>Shop</h1><p>Loading your basket...",
        "<p>Please wait while we get things ready",
        "<p>Wird geladen …",
        "<h1>Shop</h1><main></main>",
        "<h1>Shop</h1><div id=page-content><svg></svg></div>",
        "<h1>Shop</h1><shop-front></shop-front>",
        "<div id=root><img src=logo.png></div>",
        "<div id=app><h1>{{ title }}</h1><p>{{ item.price }} a month</div>",
        f"<div id=__next><style>a {{}}</style><p>Loading</div>{FOOTER}",
        f"<app-root></app-root>{FOOTER}",
        "<p>This site requires JavaScript.",
    ],
)
def test_a_shell_is_noted(notes, html):
    assert "JavaScript shell" in notes(html + SCRIPT)


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Loading dock hours</h1><p>Weekdays, 6 to 14.",
        "<p>Loading is not allowed on Sundays.",
        "<p>The bay is reserved for loading.",
        "<p>Please wait here until your number is called.",
        "<p>This course requires JavaScript and CSS skills.",
        "<h1>How to enable JavaScript</h1><p>Open the settings.",
        "<img src=comic.png>",
        "<div id=root><img src=comic.png alt='A cat'></div>",
        "<video src=a.mp4></video>",
        "<div id=app><p>Closed today.</div>",
        "<p>Closed today.<div id=cookie-banner></div><chat-bubble></chat-bubble>",
        "<p>Closed today.<noscript>Please enable JavaScript to see the comments.</noscript>",
        "<p>Write <code>{{ name }}</code> in a template.",
        f"<div id=app></div>{FOOTER * 3}",
    ],
)
def test_a_short_page_is_no_shell(notes, html):
    assert "shell" not in notes(html + SCRIPT)


def test_an_empty_page_with_no_program_is_only_empty(notes):
    data = "<div id=root></div><script type=application/ld+json>{}</script>"
    assert notes(data) == "The page has no visible text."
    assert "outside its frames" in notes("<iframe src=about:blank></iframe>")
