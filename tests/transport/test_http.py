"""The real handlers, against TLS servers on loopback."""

import asyncio
import gzip
import socket
import sys
import threading
import zlib

import pytest
import trustme
from returns.result import Success

from tests.support.programs import run_python
from tests.support.servers import Server, free_port, response, then_close

MB = 1_048_576
TEXT = b"Whole page. " * 2000
PACKED = gzip.compress(TEXT)
CHUNKED = response(content_length=None, transfer_encoding="chunked")


def plain(body, **headers):
    return response(body, content_type="text/plain", **headers)


@pytest.fixture
def fetch(site, make_web):
    return lambda *replies, **values: make_web(**values).fetch(
        site.serve("/", *replies), "a", "page"
    )


def test_only_the_checked_addresses_are_dialled_in_turn_under_the_host_s_name(site, make_web):
    site.serve("/", response("Hi"))
    web = make_web({"resolve": lambda *_: Success(("127.0.0.2", "127.0.0.1"))})
    assert web.fetch(site.url(host="site.test"), "a").unwrap().text == "Hi"
    assert site.requests[0].headers["Host"] == f"site.test:{site.port}"
    assert web.fetch(site.url(host="other.test"), "a").failure().code == "tls_failure"


def test_loopback_is_refused_unless_allowed(site, make_web):
    web = make_web(allow_networks="10.0.0.0/8")
    assert {web.fetch(site.url(host=h), "a").failure().code for h in ("localhost", "0x7f.1")} == {
        "non_public_address"
    }
    assert site.connections == 0


def test_connections_are_kept_and_carry_no_cookie_or_netrc(site, make_web, tmp_path, monkeypatch):
    (tmp_path / ".netrc").write_text("default login me password pw")
    monkeypatch.setenv("HOME", str(tmp_path))
    site.serve("/b", response("Hi", set_cookie="a=b"))
    url, web = site.serve("/", response("Moved", 302, location="/b", set_cookie="a=b")), make_web()
    assert all(web.fetch(url, "a", fresh=True).unwrap() for _ in range(3))
    assert (site.connections, len(site.requests)) == (1, 6)
    assert set(site.requests[-1].headers) == {"Host", "Accept", "Accept-Encoding", "User-Agent"}
    assert site.requests[-1].headers["User-Agent"].startswith("webstages/")


def test_tls_is_verified_and_http_is_never_a_fallback(site, endpoint, make_web):
    with Server(trustme.CA().issue_cert("127.0.0.1")) as stranger:
        assert "SSL_CERT_FILE" in make_web().fetch(stranger.url(), "a").failure().message
    url = endpoint.serve("/", response("Hi"))
    assert make_web(timeout=1).fetch(url, "a").failure().code in (
        "tls_failure",
        "timeout",
        "connection_failed",
    )
    assert not [request for request in endpoint.requests if request.method == "GET"]


@pytest.mark.parametrize(
    ("at_once", "slowly"),
    [
        (b"", plain(TEXT, padding="x" * 999)),
        (plain(TEXT)[:200], TEXT),
        (CHUNKED, b"0" * 999),
        (b"", b"HTTP/1.1 100 X\r\n\r\n" * 99),
    ],
    ids=["headers", "body", "chunk-size", "continue"],
)
def test_a_dripping_server_is_cut_off(site, fetch, at_once, slowly):
    problem = fetch(site.drip(at_once, slowly), timeout=0.3).failure()
    assert (problem.code, problem.retryable, problem.url) == ("timeout", True, site.url())


def test_the_timeout_covers_all_hops_together(site, make_web, fake_web):
    def slow_hop(sock, request):
        fake_web.clock.advance(20)
        sock.sendall(response("", 302, location=f"/?{fake_web.clock.now()}"))

    assert (
        make_web({"clock": fake_web.clock}).fetch(site.serve("/", slow_hop), "a").failure().code
        == "timeout"
    )
    assert len(site.requests) == 2


def test_a_silent_handshake_is_cut_off(make_web):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"https://127.0.0.1:{silent.getsockname()[1]}/"
        assert make_web(timeout=0.2).fetch(url, "a").failure().code == "timeout"


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (None, "timeout"),
        (socket.gaierror(-2, "no"), "dns_failure"),
        (UnicodeError(), "dns_failure"),
    ],
)
def test_stalled_and_failing_dns(make_web, monkeypatch, error, code):
    release = threading.Event()

    def getaddrinfo(*_):
        if error is None:
            release.wait()
        raise error or OSError

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    assert make_web(timeout=0.3).fetch("https://site.test/", "a").failure().code == code
    release.set()


def test_early_hints_are_not_taken_for_the_page(site, make_web):
    hints, web = b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" * 2, make_web()
    urls = [site.serve(f"/{name}", hints + plain(name)) for name in ("one", "two")]
    assert ([web.fetch(url, "a").unwrap().text for url in urls], site.connections) == (
        ["one", "two"],
        1,
    )


@pytest.mark.parametrize(
    "reply",
    [
        plain(PACKED, content_encoding="GZIP"),
        plain(gzip.compress(TEXT[:9]) + gzip.compress(TEXT[9:]) + b"\0\0", content_encoding="gzip"),
        plain(zlib.compress(TEXT), content_encoding="deflate"),
        then_close(plain(TEXT, content_length=None)),
        plain(TEXT, connection="close"),
    ],
    ids=["gzip", "members", "deflate", "until-close", "last-reply"],
)
def test_whole_bodies(fetch, reply):
    assert fetch(reply).unwrap().text == TEXT.decode()


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (plain(PACKED[:-9], content_encoding="gzip"), "connection_failed"),
        (plain(TEXT)[:-1], "connection_failed"),
        (CHUNKED + b"5\r\nWhole\r\n", "connection_failed"),
        (plain(TEXT, content_length="5, 9"), "connection_failed"),
        (b"\x1b[2J not HTTP\r\n", "connection_failed"),
        (b"", "connection_failed"),
        (b"HTTP/1.1 103 X\r\n\r\n" * 101, "connection_failed"),
        (plain(TEXT, content_encoding="gzip"), "unreadable_content"),
        (plain(TEXT, content_encoding="br"), "unreadable_content"),
        (plain(gzip.compress(b"") * 10_001, content_encoding="gzip"), "unreadable_content"),
        (plain(b"", content_length=10 * MB + 1), "too_large"),
        (response(TEXT, 404)[:-9], "http_status"),
    ],
    ids=range(12),
)
def test_never_half_a_page(fetch, reply, code):
    problem = fetch(then_close(reply)).failure()
    assert (problem.code, problem.message.isprintable()) == (code, True)


@pytest.mark.parametrize("how", ["declared", "sent", "decompressed"])
def test_10_mb_on_both_sides(fetch, how):
    def reply(size):
        if how == "decompressed":
            return plain(gzip.compress(b"a" * size, 1), content_encoding="gzip")
        return then_close(plain(b"a" * size, content_length=size if how == "declared" else None))

    assert fetch(reply(10 * MB)).unwrap().total_chars == 10 * MB
    assert "response is too large" in fetch(reply(10 * MB + 1)).failure().message


def test_endless_framing_is_cut_off(fetch):
    def endless(sock, request):
        sock.sendall(CHUNKED)
        while True:
            sock.sendall(b"1;" + b"x" * 60_000 + b"\r\na\r\n")

    assert fetch(endless).failure().code == "too_large"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_body_of_1_gb_costs_under_100_mb(site):
    packer = zlib.compressobj(wbits=31)
    start, more = (packer.compress(bytes(MB)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    url = site.serve("/", plain(start + more * 1023, content_encoding="gzip"))
    code = "import sys, webstages; print(webstages.Web().fetch(sys.argv[1], 'a').failure().code); "
    code += "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    problem, kilobytes = run_python(code, url).split()
    assert (problem, int(kilobytes) < 100 * 1024) == ("too_large", True)


@pytest.mark.parametrize("closes", ["while idle", "on reuse"])
def test_a_stale_connection_is_replaced(site, make_web, closes):
    first = (
        [then_close(plain("one"))] if closes == "while idle" else [plain("one"), then_close(b"")]
    )
    url, web = site.serve("/", *first, plain("two")), make_web()
    assert [web.fetch(url, "a", fresh=True).unwrap().text for _ in range(2)] == ["one", "two"]


@pytest.mark.parametrize(
    ("encoding", "path"), [("utf-8", "/caf%C3%A9%C3%A0"), ("latin-1", "/caf%E9%E0")]
)
def test_a_non_ascii_location(site, fetch, encoding, path):
    site.serve(path, plain("Found"))
    assert (
        fetch(response("", 301, location="/caféà".encode(encoding).decode("latin-1"))).unwrap().text
        == "Found"
    )


def test_the_body_of_a_redirect_is_not_waited_for(site, fetch):
    site.serve("/b", plain("Found"))
    assert (
        fetch(site.drip(response("", 302, location="/b", content_length=9999), TEXT)).unwrap().text
        == "Found"
    )


def test_a_proxy_variable_is_not_used_but_is_mentioned(make_web, endpoint, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", endpoint.url())
    problem = make_web().fetch(f"https://127.0.0.1:{free_port()}/", "a").failure()
    assert (problem.code, endpoint.connections) == ("connection_failed", 0)
    assert "HTTPS_PROXY is set but not used: to use a proxy, set WEBSTAGES_PROXY" in problem.message


def test_cancelling_closes_the_socket(site, make_web):
    asked, closed = threading.Event(), threading.Event()

    def wait_for_close(sock, request):
        asked.set()
        try:
            sock.recv(1)
        finally:
            closed.set()

    async def main():
        task = asyncio.create_task(
            make_web(timeout=600).afetch(site.serve("/", wait_for_close), "a")
        )
        await asyncio.to_thread(asked.wait)
        task.cancel()

    asyncio.run(main())
    assert closed.wait(20)
