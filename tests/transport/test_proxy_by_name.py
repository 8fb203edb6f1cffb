"""`proxy_by_name` through tinyproxy, with a list of allowed names.

tinyproxy hands each allowed tunnel to a server of the test's own, so it looks nothing up.
"""

import socket
import sys
import threading
from types import SimpleNamespace

import pytest
from attrs import evolve
from returns.result import Success

from tests.support.programs import listening, program
from tests.support.servers import Server, free_port, response
from webstages import Settings, Web
from webstages.handlers import Deadline, MemoryCache, SystemClock, Transport
from webstages.handlers.call import call
from webstages.pipeline import stage
from webstages.policies import Code, Url
from webstages.policies.address import Unresolved
from webstages.stages import fetch_pipeline
from webstages.stages.effects import Get, LoadRaw
from webstages.testing import record

NAMES = ("docs.site.test", "www.docs.site.test", "cdn.site.test")
URL = "https://docs.site.test/"
UNUSED_PROXY = "http://127.0.0.1:1"


@pytest.fixture
def dns(monkeypatch):
    """What local DNS knows, by name: addresses, or an event that the look-up waits for."""
    known, real = {}, socket.getaddrinfo

    def getaddrinfo(host, *options):
        if host == "127.0.0.1":
            return real(host, *options)
        if isinstance(answer := known.get(host), list):
            return [(0, 0, 0, "", (address, 0)) for address in answer]
        if answer:
            answer.wait(60)
        raise socket.gaierror(socket.EAI_AGAIN, "no DNS")

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return known


@pytest.fixture
def sandbox(tmp_path, authority, endpoint, make_web, dns, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", authority.path)
    port, config, allowed = free_port(), tmp_path / "proxy.conf", tmp_path / "allowed"
    allowed.write_text("".join(f"^{name}$\n" for name in NAMES))
    config.write_text(
        f'Port {port}\nListen 127.0.0.1\nLogLevel Connect\nLogFile "{tmp_path / "log"}"\n'
        f'Filter "{allowed}"\nFilterDefaultDeny Yes\nUpstream http 127.0.0.1:{endpoint.port}\n'
    )

    def tunnel(sock, request):
        sock.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        site.finish_request(sock, None)

    def web(options=None, **values):
        usual = {"proxy": f"http://127.0.0.1:{port}", "proxy_by_name": True, "allow_networks": None}
        return make_web(options, **usual | values)

    def asked():
        lines = (tmp_path / "log").read_text().splitlines()
        return [line.split()[-2] for line in lines if ": CONNECT " in line]

    for name in NAMES:
        endpoint.serve(f"{name}:443", tunnel)
    command = [program("tinyproxy"), "-d", "-c", config]
    with Server(authority.issue_cert(*NAMES)) as site, listening(command, port):
        site.serve("/", response("Hi"))
        yield SimpleNamespace(web=web, site=site, asked=asked)


@pytest.mark.parametrize("local", [None, ["93.184.216.34"]], ids=["no DNS", "a public address"])
def test_the_proxy_is_given_the_name(sandbox, dns, fetch, local):
    dns["docs.site.test"] = local
    assert fetch(sandbox.web(), URL).unwrap().text == "Hi"
    assert sandbox.asked() == ["docs.site.test:443"]


def test_a_name_that_the_proxy_refuses_is_not_worth_a_retry(sandbox):
    problem = sandbox.web().fetch("https://other.site.test/", "a").failure()
    assert (problem.code, problem.retryable) == ("connection_failed", False)
    assert "proxy does not allow this host" in problem.message


def test_with_it_off_the_messages_name_it(sandbox, dns):
    web = sandbox.web(proxy_by_name=False, allow_networks="127.0.0.0/8")
    no_dns = web.fetch(URL, "a").failure()
    assert (no_dns.code, sandbox.asked()) == ("dns_failure", [])
    dns["docs.site.test"] = ["127.0.0.1"]
    assert all("proxy_by_name" in p.message for p in (no_dns, web.fetch(URL, "a").failure()))
    assert sandbox.asked() == ["127.0.0.1:443"]


def test_literals_local_answers_and_local_names_never_reach_the_proxy(sandbox, dns):
    dns["docs.site.test"] = ["93.184.216.34", "127.0.0.1"]
    hosts = ["docs.site.test", "127.0.0.1", "0x7f.1", "[::1]", "127.0.0.1..", "wiki", "wiki."]
    hosts += ["a.localhost", "Printer.LOCAL.", "db.internal", "nas.home.arpa"]
    web = sandbox.web()
    codes = {host: web.fetch(f"https://{host}/", "a").failure().code for host in hosts}
    assert (codes, sandbox.asked()) == (dict.fromkeys(hosts, "non_public_address"), [])


def test_silent_dns_is_waited_for_once_a_call(sandbox, dns, fetch, monkeypatch):
    class Stalled(threading.Event):
        waits = 0

        def wait(self, seconds):
            self.waits += 1
            super().wait(seconds)

    monkeypatch.setattr(call, "_LOCAL_DNS_SECONDS", 0.3)
    dns["docs.site.test"] = stalled = Stalled()
    sandbox.site.serve("/old", response("", 301, location="/"))
    assert fetch(sandbox.web(robots=True), f"{URL}old").unwrap().text == "Hi"
    stalled.set()
    assert stalled.waits == 1


def test_the_certificate_is_still_checked(sandbox, authority):
    authority.issue_cert("another.test").configure_cert(sandbox.site.tls)
    assert sandbox.web().fetch(URL, "a").failure().code == "tls_failure"


def test_redirects_robots_and_a_walk_go_by_name(sandbox):
    sandbox.site.serve("/robots.txt", response("User-agent: *\nDisallow: /no", 200, "text/plain"))
    sandbox.site.serve("/old", response("", 301, location="https://www.docs.site.test/"))
    sandbox.site.serve("/", response("<h1>Shop</h1><p><a href=/kettle>The kettle</a>"))
    sandbox.site.serve("/kettle", response("<h1>Kettle</h1><p>The kettle costs 12 euros."))
    web = sandbox.web(robots=True)
    assert web.fetch(f"{URL}old", "a").unwrap().url == "https://www.docs.site.test/"
    assert web.fetch(f"{URL}no", "a").failure().code == "blocked_by_policy"
    assert "12 euros" in web.fetch(URL, "What does the kettle cost?", "site").unwrap().text


@pytest.mark.parametrize("networks", [None, "127.0.0.0/8"])
def test_a_public_pages_requests_go_by_name_and_stay_public(sandbox, dns, networks):
    dns["www.docs.site.test"], outcomes = ["127.0.0.1"], []

    def as_a_render_does(loaded):
        for host in ("cdn.site.test", "www.docs.site.test", "wiki"):
            raw = yield from LoadRaw(f"https://{host}/", public_only=True, anonymous=True)
            outcomes.append(raw.unwrap().reply.body if raw.value_or(None) else raw.failure().code)
        return Success(loaded)

    def edit(default):
        return default.insert_after("redirects", stage("parts", as_a_render_does))

    sandbox.web({"fetch_pipeline": edit}, allow_networks=networks).fetch(URL, "a").unwrap()
    assert outcomes == [b"Hi", "non_public_address", "non_public_address"]


@pytest.mark.browser
def test_a_rendered_page_loads_its_script_by_name(sandbox):
    program("chromium-headless-shell", "chromium")
    sandbox.site.serve("/", response("<div id=a></div><script src=//cdn.site.test/a.js></script>"))
    sandbox.site.serve("/a.js", response("a.append('Drawn.')", 200, "text/javascript"))
    web = sandbox.web(browser="always", browser_sandbox=sys.platform != "linux")
    assert web.fetch(URL, "a").unwrap().text == "Drawn."


def test_it_is_in_the_cache_key(sandbox):
    options = {"cache": MemoryCache()}
    sandbox.web(options).fetch(URL, "a").unwrap()
    assert sandbox.web(options).fetch(URL, "a").unwrap().cached
    assert sandbox.web(options, proxy_by_name=False).fetch(URL, "a").failure().code == "dns_failure"


def test_a_run_is_recorded_and_replayed(sandbox, tmp_path, fake_web):
    path, settings = tmp_path / "run.json", sandbox.web().settings
    with record(path, settings) as web:
        assert web.fetch(URL, "a").unwrap().text == "Hi"
    with pytest.raises(ValueError, match="built-in get"), record(path, settings, get=fake_web.get):
        pass
    assert fake_web.replay(path).web().fetch(URL, "a").unwrap().text == "Hi"


def test_it_needs_a_proxy_and_the_built_in_get(fake_web):
    with pytest.raises(ValueError, match="proxy_by_name needs proxy"):
        Settings.from_env({"WEBSTAGES_PROXY_BY_NAME": " On "})
    settings = Settings(proxy=UNUSED_PROXY, proxy_by_name=True)
    for own in ({"get": fake_web.get}, {"handlers": {Get: fake_web.get}}):
        with pytest.raises(ValueError, match="proxy_by_name needs the built-in get"):
            Web(settings, **own)


def test_a_pipeline_built_with_it_on_gains_nothing_in_a_web_with_it_off(fake_web):
    pipeline = fetch_pipeline(Settings(proxy=UNUSED_PROXY, proxy_by_name=True))
    with pytest.warns(UserWarning, match="proxy_by_name"):
        web = fake_web.web(fetch_pipeline=pipeline)
    assert (web.fetch(URL, "a").failure().code, fake_web.requested) == ("dns_failure", [])


def test_with_it_off_no_handler_is_given_a_target_without_addresses(fake_web, endpoint):
    smuggled = Unresolved(Code.DNS_FAILURE, "").target(Url("docs.site.test"))
    web = fake_web.web(
        fetch_pipeline=lambda d: d.replace("address", stage("a", lambda _: smuggled))
    )
    assert (web.fetch(URL, "a").failure().code, fake_web.requested) == ("non_public_address", [])
    get = Get(evolve(smuggled.unwrap(), headers={"a": "b"}))
    direct = Transport(Settings(proxy=endpoint.url())).get(get, Deadline(9, SystemClock()))
    assert (direct.failure().code, endpoint.connections) == ("non_public_address", 0)
