"""The browser has no network, and the loader's rules hold for all that a page asks."""

import json
import logging
import shutil
import subprocess
import sys

import pytest
from returns.result import Failure, Success

from tests.browser.hostile import WAYS, attack
from tests.browser.support import PAGE, app, browser_settings
from tests.support.servers import response
from tests.support.shared import ROOT
from webstages import Web
from webstages.pipeline import stage
from webstages.policies import Outcome, Problem, Url
from webstages.stages.browser import requests
from webstages.stages.effects import Get

pytestmark = pytest.mark.browser
BROWSERS = ("chromium-headless-shell", "chromium")
FILLED = "root.textContent = 'The page has been filled by its script, and has text enough. '"


@pytest.fixture(params=BROWSERS)
def browser(request, profiles):
    return shutil.which(request.param) or pytest.skip(f"{request.param} is not installed")


@pytest.mark.parametrize("without", [(), ("interception",)], ids=["whole guard", "flags alone"])
def test_a_hostile_page_reaches_no_trap(browser, without):
    reached, requested = attack(browser, without)
    assert reached == []
    assert f"{PAGE}tried" in requested
    assert all(url.startswith(PAGE) for url in requested)


@pytest.mark.namespace
def test_without_the_guard_the_same_page_reaches_the_traps(browser):
    unshare = ["unshare", "--map-current-user", "--keep-caps", "--net"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("no network namespace can be made here")
    control = [sys.executable, "-m", "tests.browser.hostile", browser, "flags", "interception"]
    printed = subprocess.run([*unshare, *control], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    reached, _ = json.loads(printed.stdout)
    # A private window makes no preconnection, and pop-ups are blocked.
    assert set(WAYS) - set(reached) <= {"preconnect", "window"}


def test_no_local_file_is_read(rendered, fake, tmp_path):
    secret = tmp_path / "secret.js"
    secret.write_text("root.append('LOCAL FILE')")
    fake.redirect(f"{PAGE}away", secret.as_uri())
    script = f"""{FILLED};
        for (const url of ['{secret.as_uri()}', '/away']) {{
          fetch(url).then(r => r.text()).then(text => root.append(text));
          for (const tag of ['script', 'iframe'])
            document.body.append(Object.assign(document.createElement(tag), {{src: url}}));
        }}
        location = '{secret.as_uri()}'"""
    text = rendered(app(script)).unwrap().text
    assert "has been filled" in text
    assert "LOCAL FILE" not in text


@pytest.mark.parametrize(("address", "is_read"), [("93.184.216.34", False), ("10.0.0.2", True)])
def test_allow_networks_is_open_only_to_a_page_inside_them(rendered, fake, address, is_read):
    fake.dns("site.test", address).dns("wiki.test", "10.0.0.3")
    fake.page("https://wiki.test/a.js", "root.append('INTERNAL')", "text/javascript")
    html = app(FILLED) + "<script src=https://wiki.test/a.js></script>"
    answer = rendered(html, allow_networks="10.0.0.0/8").unwrap()
    assert ("INTERNAL" in answer.text) == is_read
    assert ("https://wiki.test/a.js" in fake.requested) == is_read
    assert ("non_public_address" in " ".join(answer.notes)) != is_read


def test_rules_and_the_audit_log_see_every_hop(rendered, fake, caplog):
    def no_ads(url: Url) -> Outcome[Url]:
        return Failure(Problem("no_ads", "No.")) if "ads" in url.path else Success(url)

    fake.redirect(f"{PAGE}a.js", "http://cdn.test/lib/a.js").redirect(f"{PAGE}b.js", "/ads.js")
    cors = {"Access-Control-Allow-Origin": "*"}
    fake.page("https://cdn.test/lib/a.js", "import './c.js'", "text/javascript", headers=cors)
    fake.page("https://cdn.test/lib/c.js", FILLED, "text/javascript", headers=cors)
    html = app("", "<script type=module src=a.js></script><script src=b.js></script>")
    options = {"fetch_pipeline": lambda p: p.insert_after("credentials", stage("no_ads", no_ads))}
    with caplog.at_level(logging.INFO, "webstages.audit"):
        answer = rendered(html, options=options, audit_log=True).unwrap()
    assert "has been filled" in answer.text
    assert f"{PAGE}ads.js" not in fake.requested
    assert "1 request of the page (no_ads)" in " ".join(answer.notes)
    assert "cdn.test/lib/c.js" in caplog.text
    assert "ads.js" in caplog.text


def test_only_plain_gets_reach_a_server(site, profiles):
    script = f"""document.cookie = 'a=SECRET';
        const headers = {{Authorization: 'Bearer SECRET', 'X-Api-Key': 'SECRET'}};
        Promise.allSettled([
          fetch('/data', {{headers, credentials: 'include'}}),
          ...['POST', 'PUT', 'DELETE'].map(method => fetch('/write', {{method, body: 'x'}})),
        ]).then(() => {{ {FILLED} }})"""
    url = site.serve("/", response(app(script, "<img src=/a.png>"), set_cookie="b=SECRET"))
    site.serve("/data", response("1"))
    with Web(browser_settings(allow_networks="127.0.0.0/8")) as web:
        answer = web.fetch(url, "all").unwrap()
    assert [(r.method, r.path) for r in site.requests] == [("GET", "/"), ("GET", "/data")]
    assert "SECRET" not in str(site.requests[1].headers)
    assert site.requests[1].headers["user-agent"].startswith("webstages/")
    assert "3 requests by POST" in " ".join(answer.notes)


def test_a_reply_without_cors_stays_unreadable(rendered, fake):
    fake.page("https://api.test/data", "PRIVATE", "text/plain")
    script = (
        f"{FILLED}; fetch('https://api.test/data').then(r => r.text()).then(t => root.append(t))"
    )
    assert "PRIVATE" not in rendered(app(script)).unwrap().text
    assert "https://api.test/data" in fake.requested


def test_a_script_that_leaves_is_a_redirect(rendered, fake):
    fake.page(f"{PAGE}next", "<p>Arrived.")
    answer = rendered(app("location.replace('/next')")).unwrap()
    assert (answer.url, answer.text.strip()) == (f"{PAGE}next", "Arrived.")
    problem = rendered(app("location = 'https://other.test/a#b'")).failure()
    assert (problem.code, problem.url) == ("redirect_elsewhere", "https://other.test/a#b")
    assert not any("other.test" in url for url in fake.requested)


@pytest.mark.parametrize(
    ("limit", "value", "most"), [("MAX_REQUESTS", 20, 20), ("MAX_BYTES", 5000, 13)]
)
def test_requests_and_bytes_are_bounded(rendered, fake, monkeypatch, limit, value, most):
    monkeypatch.setattr(requests, limit, value)
    for number in range(60):
        fake.page(f"{PAGE}{number}", "x" * 1000)
    answer = rendered(app(f"{FILLED}; for (let i = 0; i < 60; i++) fetch(i)")).unwrap()
    assert 5 <= len(fake.recorded(Get)) - 1 <= most
    assert "passed its limit" in " ".join(answer.notes)
