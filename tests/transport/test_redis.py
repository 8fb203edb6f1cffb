import asyncio
import json
import signal

import pytest

from tests.support.programs import listening, program, run_python
from tests.support.servers import free_port, response
from tests.support.shared import ROOT
from webstages import Settings
from webstages.handlers.cache_format import decode, encode
from webstages.policies import Url
from webstages.stages.page import Document, Page, Redirect

URL = "https://example.com/"
CHILD = "import sys, webstages; print(webstages.Web().fetch(sys.argv[1], 'a').unwrap().cached)"
VERSION_1 = {
    b'{"version": 1, "kind": "page", "url": "https://example.com/", "markdown": "# Hi", '
    b'"title": "T", "notes": ["n"], "anchors": {"a": 0}}': Page(
        Url("example.com"), Document("# Hi", "T", ("n",), {"a": 0})
    ),
    b'{"version": 1, "kind": "redirect", "url": "https://example.com/", "location": "/b"}': Redirect(
        source=Url("example.com"), location="/b"
    ),
}


@pytest.fixture
def store():
    redis, port = pytest.importorskip("redis"), free_port()
    command = [
        program("redis-server", "valkey-server"),
        "--port",
        str(port),
        "--bind",
        "127.0.0.1",
        "--save",
        "",
    ]
    with listening(command, port) as process, redis.Redis("127.0.0.1", port) as client:
        client.url, client.process = f"redis://127.0.0.1:{port}", process
        yield client


def values(store):
    return [key for key in store.scan_iter() if store.type(key) == b"string"]


@pytest.mark.parametrize(("stored", "value"), VERSION_1.items())
def test_format_version_1(stored, value):
    assert (decode(stored), encode(value)) == (value, stored)


@pytest.mark.parametrize(
    "change",
    [
        {"version": 2},
        {"url": 1},
        {"markdown": "\ud800"},
        {"notes": [1]},
        {"anchors": {"a": 9}},
        {"kind": "x"},
    ],
)
def test_an_entry_of_another_shape_is_a_miss(change):
    assert decode(json.dumps(json.loads(next(iter(VERSION_1))) | change).encode()) is None


def test_two_processes_share_pages_and_carry_on_without_the_server(store, site, monkeypatch):
    monkeypatch.setenv("WEBSTAGES_CACHE_URL", store.url)
    site.serve("/b", response("Hi"))
    url = site.serve("/", response("", 301, location="/b"))
    assert [run_python(CHILD, url).strip() for _ in range(2)] == ["False", "True"]
    assert len(site.requests) == 2
    assert all(0 < store.ttl(key) <= 900 for key in store.scan_iter())
    store.process.kill()
    assert run_python(CHILD, url).strip() == "False"


def test_the_same_bounds_hold(store, fake_web):
    web = fake_web.web(Settings(cache_url=store.url))

    def is_cached(name, size=1):
        fake_web.page(f"{URL}{name}", "a" * size, "text/plain")
        return asyncio.run(web.afetch(f"{URL}{name}", "a", "outline")).unwrap().cached

    assert not any(map(is_cached, range(64)))
    assert [is_cached(0), is_cached(64), is_cached(0), is_cached(1)] == [True, False, True, False]
    assert (is_cached("huge", 9 * 2**20), len(values(store))) == (False, 64)
    assert (is_cached("big", 8 * 2**20), len(values(store))) == (False, 1)


def test_a_lax_client_never_feeds_a_strict_one(store, fake_web):
    fake_web.page(URL, "inside").dns("example.com", "10.0.0.1")
    assert (
        fake_web.web(Settings(cache_url=store.url, allow_networks="10.0.0.0/8"))
        .fetch(URL, "a")
        .unwrap()
    )
    assert (
        fake_web.web(Settings(cache_url=store.url)).fetch(URL, "a").failure().code
        == "non_public_address"
    )


def test_damage_and_a_hung_server_are_misses(store, fake_web):
    web = fake_web.page(URL, "text").web(Settings(cache_url=store.url))
    web.fetch(URL, "a")
    store.hset("webstages:v1:entries", values(store)[0], "junk")
    fake_web.page(f"{URL}b", "other")
    assert web.fetch(f"{URL}b", "a").unwrap().text == "other"
    for key in store.scan_iter():
        store.set(key, b"\xff junk")
    assert [web.fetch(URL, "a").unwrap().cached for _ in range(3)] == [False, False, True]
    store.process.send_signal(signal.SIGSTOP)
    assert web.fetch(URL, "a").unwrap().text == "text"


def test_the_dask_example(store, site, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setenv("WEBSTAGES_CACHE_URL", store.url)
    urls = [site.serve(f"/{n}", response(f"<h1>Page {n}</h1>")) for n in range(4)]
    code = "import subprocess, sys; subprocess.run([sys.executable, *sys.argv[1:]], check=True)"
    output = run_python(code, str(ROOT / "examples/dask_fleet.py"), *urls)
    assert [line.split()[-1] for line in output.splitlines()] == [f"{n}" for n in range(4)]
    assert run_python(CHILD, urls[0]).strip() == "True"
    assert len(site.requests) == 4
