"""The stage and its policy, with a stand-in for the browser."""

import sys

import pytest
from returns.result import Success

from tests.browser.support import PAGE, app
from webstages import Settings, Web
from webstages.handlers.browser import process
from webstages.policies import normalize_url
from webstages.policies.limits import MAX_RESPONSE_BYTES
from webstages.stages import fetch_pipeline
from webstages.stages.browser.effect import (
    Departure,
    Incident,
    PageRequest,
    Refusal,
    Render,
    Rendering,
    Usage,
)
from webstages.stages.browser.requests import MAX_VISITS, NEEDLESS, NOT_GET, OVER_LIMIT, decide
from webstages.stages.effects import Get, Reply, Response

ARTICLE = "<p>An ordinary paragraph of an ordinary page, with some words to read in it." * 20
SCRIPT = "<script src=app.js></script>"
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses the browser.")


@pytest.fixture
def web(fake):
    """A web whose browser gives `web.result`, and lists in `web.rendered` what it was asked."""

    def make(result=Rendering("<p>Rendered."), browser="auto", asks=()):  # noqa: B008
        def stand_in(effect, deadline, start):
            make.rendered.append(effect.url)
            make.replies += [start(effect.load(request)).result() for request in asks]
            return Success(result)

        settings = Settings(browser=browser, browser_path=sys.executable)
        return fake.web(settings, handlers={Render: stand_in})

    make.rendered, make.replies = [], []
    return make


def test_the_stage_is_there_only_when_asked_for():
    assert "browser.render" not in fetch_pipeline(Settings())
    assert "size > browser.render[ convert[" in str(fetch_pipeline(Settings(browser="auto")))


@pytest.mark.parametrize(
    ("html", "is_rendered"),
    [
        (ARTICLE + SCRIPT, False),
        ("<p>Closed today.", False),
        ("<p>Closed today.<script src=https://www.googletagmanager.com/gtag/js></script>", False),
        ("<p>Closed today.<script type=application/ld+json>{}</script>", False),
        ("<p>Watch this.<iframe src=https://video.test/1></iframe>", False),
        ("<title>Just a moment...</title>" + SCRIPT, False),
        (app(""), True),
        ("<p>Hang on, it is coming" + SCRIPT, True),
        ("<p id=x>Soon<script>x.textContent = 1</script>", True),
        ("<frameset><frame src=a.html></frameset>", True),
    ],
)
def test_auto_renders_only_what_scripts_may_fill(fake, web, html, is_rendered):
    fake.page(PAGE, html)
    assert web().fetch(PAGE, "all").unwrap()
    assert web.rendered == [PAGE] * is_rendered


def test_always_renders_html_and_nothing_else(fake, web):
    fake.page(PAGE, ARTICLE).page(f"{PAGE}a.json", '{"a": "<script>"}', "application/json")
    always = web(browser="always")
    assert always.fetch(PAGE, "all").unwrap().text.strip() == "Rendered."
    assert always.fetch(f"{PAGE}a.json#/a", "all").unwrap()
    assert web.rendered == [PAGE]


def test_only_a_route_makes_a_page_of_its_own(fake, web):
    fake.page(PAGE, app("")).page(f"{PAGE}plain", ARTICLE)
    auto = web()
    for end in ("#/a", "#!/b", "#/a", "", "#part", "plain#/a", "plain#/b", "plain"):
        assert auto.fetch(PAGE + end, "all").unwrap()
    assert web.rendered == [f"{PAGE}#/a", f"{PAGE}#!/b", PAGE]
    assert fake.requested.count(f"{PAGE}plain") + fake.requested.count(f"{PAGE}plain#/a") == 1


def test_a_failed_rendering_does_not_stand_for_other_routes(fake, web):
    fake.page(PAGE, app(""))
    crashing = web(Rendering("", frozenset([Incident.CRASHED])))
    for end in ("", "#/a", "#/b"):
        notes = crashing.fetch(PAGE + end, "all").unwrap().notes
        assert "setting" not in " ".join(notes)
    assert len(web.rendered) == 3


def test_an_error_message_does_not_replace_a_whole_page(fake, web):
    fake.page(PAGE, ARTICLE + SCRIPT)
    broken = Rendering("<p>Something went wrong.", failures={NOT_GET: 2})
    answer = web(broken, "always").fetch(PAGE, "all").unwrap()
    assert "An ordinary paragraph" in answer.text
    assert "without its scripts" in answer.notes[0]
    assert "2 requests by POST" in answer.notes[1]


def test_a_rendering_says_when_it_shows_far_less_than_the_html(fake, web):
    fake.page(PAGE, ARTICLE)
    assert "under half" in web(browser="always").fetch(PAGE, "all").unwrap().notes[1]


def test_a_page_that_is_empty_at_the_timeout_can_be_tried_again(fake, web):
    fake.page(PAGE, app(""))
    slow = web(Rendering("", frozenset([Incident.UNSETTLED])))
    assert [slow.fetch(PAGE, "all").failure().code for _ in range(2)] == ["timeout"] * 2
    assert len(web.rendered) == 2


def test_a_script_s_redirect_drops_the_route_and_counts_as_a_hop(fake, web):
    fake.page(PAGE, app("")).page(f"{PAGE}b", app(""))
    problem = web(Departure(f"{PAGE}b")).fetch(f"{PAGE}#/a", "all").failure()
    assert problem.code == "too_many_redirects"
    assert web.rendered[:2] == [f"{PAGE}#/a", f"{PAGE}b"]


def test_only_listed_headers_pass_either_way(fake, web):
    sent = {"accept": "a/b", "cookie": "a", "referer": PAGE, "x-key": "k", "origin": "a\nb"}
    fake.page(PAGE, app(""))
    fake.page(f"{PAGE}a", "body", headers={"Set-Cookie": "a=b", "Alt-Svc": "h3", "ETag": "1"})
    fake.page(f"{PAGE}big", bytes(MAX_RESPONSE_BYTES + 1))
    urls = (f"{PAGE}a", f"{PAGE}big", "https://me:pw@site.test/a")
    web(asks=[PageRequest(url, headers=sent) for url in urls]).fetch(PAGE, "all")
    headers = {name.lower(): value for name, value in fake.recorded(Get)[1].all_headers.items()}
    assert (set(headers), headers["accept"]) == ({"accept", "user-agent"}, "a/b")
    got, big, refused = web.replies
    assert (set(got.headers), got.body) == ({"content-type", "etag"}, b"body")
    assert big == Refusal("too_large", MAX_RESPONSE_BYTES)
    assert refused == Refusal("credentials_in_url")


@pytest.mark.parametrize(
    ("asked", "usage", "answer"),
    [
        (PageRequest(f"{PAGE}a", kind="font"), Usage(), Refusal(NEEDLESS)),
        (PageRequest(f"{PAGE}a", "POST", "ping"), Usage(), Refusal(NEEDLESS)),
        (PageRequest(f"{PAGE}a", "OPTIONS"), Usage(), Refusal(NOT_GET)),
        (
            PageRequest(f"{PAGE}a", "POST", "document", is_top=True),
            Usage(visits=1),
            Refusal(NOT_GET),
        ),
        (PageRequest("https://site.test:8/", kind="document"), Usage(), Refusal(NEEDLESS)),
        (PageRequest(f"{PAGE}a", kind="document"), Usage(), None),
        (PageRequest(PAGE + "a" * 9000), Usage(), Refusal("invalid_url")),
        (PageRequest(f"{PAGE}?a", is_top=True), Usage(visits=1), Departure(f"{PAGE}?a")),
        (PageRequest(PAGE, is_top=True), Usage(visits=MAX_VISITS), Refusal(OVER_LIMIT)),
    ],
)
def test_the_policy(asked, usage, answer):
    assert decide(Response(normalize_url(PAGE).unwrap(), Reply(200)), asked, usage) == answer


def test_building_a_web_says_what_is_missing(monkeypatch, tmp_path):
    with pytest.raises(ValueError, match="browser_path is not a program"):
        Web(Settings(browser="auto", browser_path=str(tmp_path)))
    monkeypatch.setattr(process, "_PLACES", (str(tmp_path / "chromium"),))
    with pytest.raises(ValueError, match="Install one"):
        Web(Settings(browser="always"))
    monkeypatch.setattr(process.sys, "platform", "win32")
    with pytest.raises(ValueError, match="Linux and macOS"):
        process.find_browser(None)


def test_a_snap_is_used_only_if_it_is_named(monkeypatch, tmp_path):
    programs = {
        "snap": "ELF",
        "chromium-browser": "#!/bin/sh\nexec /snap/bin/chromium",
        "chrome": "#!",
    }
    for name, text in programs.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    (tmp_path / "chromium").symlink_to(tmp_path / "snap")
    places = [str(tmp_path / name) for name in ("chromium", "chromium-browser", "chrome")]
    monkeypatch.setattr(process, "_PLACES", places)
    assert [process.find_browser(given) for given in (None, places[0])] == [places[2], places[0]]


@pytest.mark.browser
def test_a_render_finds_python_where_the_host_is_not_one(rendered, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/bin/false")
    assert rendered("<script>document.write('Drawn.')</script>").unwrap().text == "Drawn."


def test_a_render_with_no_python_names_the_setting(fake, tmp_path):
    missing = tmp_path / "python"
    settings = Settings(browser="always", browser_path=sys.executable, python_executable=missing)
    assert (
        "python_executable"
        in fake.page(PAGE, app("")).web(settings).fetch(PAGE, "a").failure().message
    )
