"""What only Windows Python can show. `.ci/windows` runs it under wine, so it asserts no tight time."""

import asyncio
import json
import signal
import socket
import subprocess
import sys
import threading
import time

import pytest

from tests.support.office import docx
from tests.support.pdfs import pdf
from tests.support.programs import WEBSTAGES
from tests.support.servers import response
from webstages import Settings, Web, convert
from webstages.handlers.child.children import run_child
from webstages.pipeline.effects import InChild

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="It needs Windows Python.")
TEXT = "Zoë pays 5 € in 中文 😀"


@pytest.fixture
def silent_url():
    """A server that never answers the TLS handshake."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"https://127.0.0.1:{listener.getsockname()[1]}/"


def test_a_pipe_gets_utf_8_and_the_pages_own_line_ends():
    page = f"{TEXT}\r\ntwo\r\n".encode()
    command = [*WEBSTAGES, "convert", "-", "--content-type", "text/plain"]
    assert subprocess.check_output(command, input=page) == page


def test_a_closed_pipe_is_quiet():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*WEBSTAGES, "convert", "-"], **pipes) as process:
        process.stdout.close()
        process.stdin.write(b"<p>Text")
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_html_and_pdf_over_tls(site, make_web, fetch):
    web = make_web(timeout=120)
    site.serve("/", response(f"<p>{TEXT}"))
    assert fetch(web, site.url(host="localhost")).unwrap().text == TEXT
    url = site.serve("/a.pdf", response(pdf("Hello."), content_type="application/pdf"))
    assert "Hello." in fetch(web, url).unwrap().text


def test_word():
    assert TEXT in convert(docx(f"<w:p><w:r><w:t>{TEXT}</w:t></w:r></w:p>")).unwrap().markdown


def test_refusals(site, make_web, silent_url, fetch):
    assert fetch(make_web(allow_networks=None), site.url()).failure().code == "non_public_address"
    assert fetch(make_web(timeout=1), silent_url).failure().code == "timeout"
    with pytest.raises(ValueError, match="Linux and macOS"):
        Web(Settings(browser="auto"))


def test_a_child_is_in_a_job_of_its_own():
    """Wine takes the job's memory limit, but does not enforce it."""
    task = InChild("tests.support.child_readers:is_in_a_job", b"", cpu_seconds=20)
    assert run_child(task).unwrap() is True


@pytest.mark.parametrize("phase", ["handshake", "reply", "batch", "async"])
def test_an_interrupt_ends_the_wait(site, make_web, silent_url, phase):
    web = make_web(timeout=100)
    web.fetch(site.serve("/first", response("Hi")), "a").unwrap()
    stalled = site.serve("/", lambda *_: site.stopped.wait(100))
    call = {
        "handshake": lambda: web.fetch(silent_url, "a"),
        "reply": lambda: web.fetch(stalled, "a"),
        "batch": lambda: web.fetch_many([f"{stalled}?{n}" for n in range(3)], "a"),
        "async": lambda: asyncio.run(web.afetch(silent_url, "a")),
    }[phase]
    threading.Timer(2, signal.raise_signal, [signal.SIGINT]).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        call()
    assert time.monotonic() - start < 50


def test_two_runs_of_the_command_share_a_sqlite_file(site, tmp_path, monkeypatch):
    command = [*WEBSTAGES, "fetch", site.serve("/", response(f"<p>{TEXT}")), "--json"]
    path, answers = tmp_path / "Zoë 中" / "cache.db", []
    for spelling in (path, f"/{path.as_posix()}"):
        monkeypatch.setenv("WEBSTAGES_CACHE_URL", f"sqlite:///{spelling}")
        answers.append(json.loads(subprocess.check_output(command)))
    assert [(a["text"], a["cached"]) for a in answers] == [(TEXT, False), (TEXT, True)]


def test_the_mcp_server(site):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "smoke", "version": "1"}
    arguments = {"url": site.serve("/", response(f"<p>{TEXT}")), "prompt": "a"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*WEBSTAGES, "mcp"], **pipes) as server:

        def send(**message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            return "id" in message and json.loads(server.stdout.readline())["result"]

        send(id=1, method="initialize", params=hello)
        send(method="notifications/initialized")
        result = send(
            id=2, method="tools/call", params={"name": "WebFetch", "arguments": arguments}
        )
        server.stdin.close()
        assert (TEXT in result["content"][0]["text"], server.wait(120)) == (True, 0)
