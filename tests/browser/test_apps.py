"""Apps built with real frameworks, from a TLS server."""

import json

import pytest
from returns.result import Success

from tests.browser.support import APPS, browser_settings, built_apps, serve_apps
from tests.support.servers import Server
from webstages import Web

pytestmark = pytest.mark.browser
LISTED = json.loads((APPS / "apps.json").read_bytes())


@pytest.fixture
def fetch(authority, monkeypatch, profiles):
    folder = built_apps() or pytest.skip("npm is not installed")
    monkeypatch.setenv("SSL_CERT_FILE", authority.path)
    with (
        Server(authority.issue_cert("site.test", "other.test")) as server,
        Web(
            browser_settings(allow_networks="127.0.0.0/8"),
            resolve=lambda effect, deadline: Success(("127.0.0.1",)),
        ) as web,
    ):
        serve_apps(server, folder, LISTED)
        yield lambda path: web.fetch(server.url(path, "site.test"), "all", "page").unwrap()


@pytest.mark.parametrize("app", LISTED, ids=lambda app: app["name"])
def test_an_app_gives_its_phrases_in_order(fetch, app):
    answer = fetch(app["path"])
    assert answer.notes[0] == "The page was rendered in a browser."
    if app["name"] == "graphql":
        assert "1 request by POST" in answer.notes[1]
        return
    places = [answer.text.find(phrase) for phrase in app["phrases"]]
    assert -1 not in places
    assert places == sorted(places)
    assert not [phrase for phrase in app.get("absent", []) if phrase in answer.text]
    assert not [note for note in answer.notes if "missing" in note or "shell" in note]


def test_each_route_is_cached_as_a_page_of_its_own(fetch):
    brakes, chain, again = map(fetch, ["/hash/#/brakes", "/hash/#/chain", "/hash/#/brakes"])
    assert (brakes.title, chain.title) == ("Adjusting rim brakes", "Replacing a chain")
    assert [answer.cached for answer in (brakes, chain, again)] == [False, False, True]
    assert again.text == brakes.text
    assert chain.url.endswith("/hash/#/chain")
