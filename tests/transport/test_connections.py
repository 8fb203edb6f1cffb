"""Racing, cancelling, keeping and trusting, in the built-in transport."""

import socket
import ssl
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from ipaddress import ip_network

import pytest
import trustme
from returns.result import Success

from tests.support.servers import Server, response
from webstages import Settings
from webstages.handlers import clock, threads
from webstages.handlers.clock import Deadline, SystemClock
from webstages.handlers.http import pools, trust
from webstages.handlers.http.dialling import in_dialling_order
from webstages.handlers.http.transport import Transport
from webstages.handlers.per_process import PerProcess
from webstages.policies import Secret, Target, Url
from webstages.stages.effects import Get, Resolve, Send

LOOPBACK = (ip_network("127.0.0.0/8"),)
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs all of 127/8")


def get(port, *addresses, **headers):
    target = Target(Url("site.test", port), addresses or ("127.0.0.1",), LOOPBACK, headers=headers)
    return Get(target)


def soon():
    return Deadline(60, SystemClock())


@pytest.fixture
def transport(site):
    transport = Transport(Settings())
    yield transport
    transport.close()


@contextmanager
def dead_address(address, port=0):
    """A listener whose queue is full, so that a connection to it is never answered."""
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server((address, port), backlog=0))
        stack.enter_context(socket.create_connection(listener.getsockname()))
        yield listener.getsockname()[1]


@linux_only
def test_a_dead_first_address_is_passed(site, make_web, fake_web):
    site.serve("/", response("Hi"))
    addresses = Success(("127.0.0.2", "127.0.0.1"))
    web = make_web({"resolve": lambda *_: addresses, "clock": fake_web.clock})
    with dead_address("127.0.0.2", site.port):
        assert web.fetch(site.url(host="site.test"), "a").unwrap().text == "Hi"


def test_a_slow_address_stays_in_the_race(site, endpoint, make_web):
    second_asked = threading.Event()

    def after_the_second(sock, request):
        second_asked.wait(20)
        sock.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        with site.tls.wrap_socket(sock, server_side=True) as tls:
            tls.recv(9999)
            tls.sendall(response("Hi"))

    endpoint.serve("127.0.0.2:443", after_the_second)
    endpoint.serve("127.0.0.3:443", lambda *_: second_asked.set())
    web = make_web(
        {"resolve": lambda *_: Success(("127.0.0.2", "127.0.0.3"))}, proxy=endpoint.url()
    )
    assert web.fetch("https://site.test/", "a").unwrap().text == "Hi"


def test_the_families_take_turns():
    assert in_dialling_order(["::1", "::2", "::3", "127.0.0.1"]) == [
        "::1",
        "127.0.0.1",
        "::2",
        "::3",
    ]


@linux_only
@pytest.mark.parametrize("phase", ["look-up", "connect", "race", "handshake", "upload", "body"])
def test_a_cancel_wakes_every_wait(transport, site, monkeypatch, phase):
    monkeypatch.setattr(clock, "POLL_SECONDS", 60)
    site.serve("/", response("Half a page", content_length=None))
    with ExitStack() as stack:
        silent = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        dead = stack.enter_context(dead_address("127.0.0.2"))
        stack.enter_context(dead_address("127.0.0.3", dead))
        if phase == "look-up":
            monkeypatch.setattr(socket, "getaddrinfo", lambda *_: site.stopped.wait(60))
        handle, effect = {
            "look-up": (transport.resolve, Resolve("site.test")),
            "connect": (transport.get, get(dead, "127.0.0.2")),
            "race": (transport.get, get(dead, "127.0.0.2", "127.0.0.3")),
            "handshake": (transport.get, get(silent)),
            "upload": (
                transport.send,
                Send(f"http://127.0.0.1:{silent}/", json={"a": "a" * 2**24}),
            ),
            "body": (transport.get, get(site.port)),
        }[phase]
        deadline = soon()
        outcome = stack.enter_context(ThreadPoolExecutor()).submit(
            handle, effect, deadline.within(60)
        )
        with pytest.raises(TimeoutError):
            outcome.result(0.5)
        deadline.cancel()
        assert outcome.result(20).failure().code == "timeout"


def test_a_cancel_after_the_reply_spares_the_kept_connection(transport, site):
    site.serve("/", response("Hi"))
    for deadline in (soon(), soon()):
        assert transport.get(get(site.port), deadline).unwrap().body == b"Hi"
        deadline.cancel()
    assert site.connections == 1


def test_an_idle_connection_is_closed_with_no_further_call(transport, site, monkeypatch):
    monkeypatch.setattr(pools, "IDLE_SECONDS", 0.05)
    closed = threading.Event()

    def then_wait_for_close(sock, request):
        sock.sendall(response("Hi"))
        try:
            sock.recv(1)
        finally:
            closed.set()

    site.serve("/", then_wait_for_close)
    assert transport.get(get(site.port), soon()).unwrap().body == b"Hi"
    assert closed.wait(20)
    assert transport.get(get(site.port), soon()).unwrap().body == b"Hi"


def test_a_busy_connection_expires_too(transport, site, monkeypatch):
    monkeypatch.setattr(pools, "LIFE_SECONDS", 0)
    site.serve("/", response("Hi"))
    assert [transport.get(get(site.port), soon()).unwrap().body for _ in "ab"] == [b"Hi"] * 2
    assert site.connections == 2


@linux_only
def test_a_connection_to_a_private_address_serves_only_targets_that_hold_it(transport, site):
    site.serve("/", response("Hi"))
    transport.get(get(site.port), soon()).unwrap()
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.2", site.port))
        outcome = transport.get(get(site.port, "127.0.0.2"), soon())
    assert outcome.failure().code == "connection_failed"


def test_a_stage_s_headers_replace_ours_in_any_letter_case(transport, site):
    headers = {"accept-encoding": "identity", "user-agent": Secret("mine")}
    transport.get(get(site.port, **headers), soon()).unwrap()
    transport.send(Send(site.url(), headers), soon()).unwrap()
    sent = [[r.headers.get_all(name) for name in headers] for r in site.requests]
    assert sent == [[["identity"], ["mine"]]] * 2


def test_a_malformed_secret_is_not_shown(transport, site):
    with pytest.raises(ValueError, match="X-Key") as raised:
        transport.send(Send(site.url(), {"X-Key": Secret("s3cret\nb")}), soon())
    assert "s3cret" not in str(raised.value)


def test_a_lone_surrogate_is_not_sent(transport, site):
    transport.send(Send(site.url(), json={"q": "é\ud800"}), soon()).unwrap()
    assert site.requests[0].json == {"q": "é?"}


def test_webs_share_the_roots_but_no_connection_or_session(site, make_web, monkeypatch):
    resumed = []

    def reply(sock, request):
        resumed.append(sock.session_reused)
        sock.sendall(response("Hi"))

    url = site.serve("/", reply)
    make_web().fetch(url, "a").unwrap()
    monkeypatch.delattr(ssl, "create_default_context")
    make_web().fetch(url, "a").unwrap()
    assert (site.connections, resumed) == (2, [False, False])


def test_a_new_web_sees_changed_roots(site, authority, make_web, tmp_path, monkeypatch):
    url, roots = site.serve("/", response("Hi")), tmp_path / "roots.pem"
    make_web().fetch(url, "a").unwrap()
    monkeypatch.setenv("SSL_CERT_FILE", str(roots))
    trustme.CA().cert_pem.write_to_path(roots)
    assert make_web().fetch(url, "a").failure().code == "tls_failure"
    authority.cert_pem.write_to_path(roots, append=True)
    assert make_web().fetch(url, "a").unwrap().text == "Hi"


@pytest.mark.parametrize(
    ("platform", "is_trusted"), [("darwin", True), ("win32", True), ("linux", False)]
)
def test_certifi_s_roots_are_added_where_python_may_have_none(
    site, make_web, tmp_path, monkeypatch, platform, is_trusted
):
    bundled = trustme.CA()
    bundled.cert_pem.write_to_path(tmp_path / "cacert.pem")
    monkeypatch.setattr(
        pytest.importorskip("certifi"), "where", lambda: str(tmp_path / "cacert.pem")
    )
    monkeypatch.setattr(trust, "_PLATFORM", platform)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    with Server(bundled.issue_cert("127.0.0.1")) as other:
        outcome = make_web().fetch(other.serve("/", response("Hi")), "a")
    assert isinstance(outcome, Success) == is_trusted
    assert make_web().fetch(site.serve("/", response("Hi")), "a").unwrap().text == "Hi"


def test_look_ups_share_a_thread_but_never_wait_for_a_stalled_one(transport, site, monkeypatch):
    used = []

    def getaddrinfo(host, *_):
        used.append(threading.current_thread())
        site.stopped.wait(60 if host == "stalled.test" else 0)
        return [(0, 0, 0, "", ("127.0.0.1", 0))]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr(threads, "_free_threads", PerProcess(list))
    monkeypatch.setattr(threads, "_KEPT_SECONDS", 2)
    for _ in range(5):
        transport.resolve(Resolve("site.test"), soon()).unwrap()
    assert len(set(used)) == 1
    assert transport.resolve(Resolve("stalled.test"), soon().within(0.1)).failure().retryable
    assert transport.resolve(Resolve("site.test"), soon()).unwrap() == ("127.0.0.1",)
    site.stopped.set()
    for thread in used:
        thread.join(30)
    assert not any(thread.is_alive() for thread in used)


def test_an_interrupt_passes_through_a_cancelled_read():
    def read(deadline):
        with socket.socket() as sock, clock.cut_on_cancel(sock, deadline):
            deadline.cancel()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        read(soon())
