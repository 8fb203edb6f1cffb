import asyncio
import hashlib
import json
import signal
import time
from contextlib import contextmanager

import pytest

from tests.support.programs import listening, program, run_python
from tests.support.servers import free_port, response
from tests.support.shared import ROOT, shared
from webstages import Settings
from webstages.handlers.cache.shared import SharedCache, decode, encode
from webstages.policies import Url
from webstages.stages.page import Document, Link, Metadata, Page, Redirect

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


@contextmanager
def server(*options):
    redis, port = pytest.importorskip("redis"), free_port()
    command = [program("redis-server", "valkey-server"), "--port", str(port)]
    command += ["--bind", "127.0.0.1", "--save", "", *options]
    with listening(command, port) as process, redis.Redis("127.0.0.1", port) as client:
        client.url, client.port, client.process = f"redis://127.0.0.1:{port}", port, process
        yield client


@pytest.fixture
def store():
    with server() as client:
        yield client


def cache_on(store):
    from webstages.handlers.cache.redis_store import RedisStore

    return SharedCache(RedisStore(Settings(cache_url=store.url).cache_url))


def values(store):
    return [key for key in store.scan_iter() if store.type(key) == b"string"]


@pytest.mark.parametrize(("stored", "value"), VERSION_1.items())
def test_format_version_1(stored, value):
    assert decode(stored) == decode(encode(value)) == value
    assert json.loads(stored).items() <= json.loads(encode(value)).items()


def test_every_field_of_a_document_goes_through(store):
    links, flags = (Link(URL, "é"),), ("is_shell", "is_bot_wall", "is_plain_text", "is_rendered")
    document = Document(
        "# Hi",
        "T",
        ("n",),
        {"a": 0},
        metadata=Metadata("A", "2026-01-02", None, "cs", "D"),
        links=links,
        resources=links,
        next_url=URL,
        **dict.fromkeys(flags, True),
    )
    page = Page(Url("example.com"), document)
    cache_on(store).store("key", page)
    assert cache_on(store).recall("key") == page


def test_an_entry_that_the_release_stored_opens(store):
    entry = shared("released/cache-entry-v1.json").read_bytes()
    store.set(f"webstages:v1:{hashlib.sha256(b'key').hexdigest()}", entry)
    page = cache_on(store).recall("key")
    assert (page.document.title, page.document.anchors, page.age) == ("Čaj", {"steep": 37}, None)


def test_a_hit_tells_its_age_by_the_servers_clock(store, fake_web):
    fake_web.page(URL, "text").web(Settings(cache_url=store.url)).fetch(URL, "a")
    store.expire(values(store)[0], 300)
    assert 600 <= fake_web.web(Settings(cache_url=store.url)).fetch(URL, "a").unwrap().age < 700


@pytest.mark.parametrize("directive", ["private", "max-age=0, No-Store"])
def test_what_a_site_forbids_sharing_stays_in_this_process(store, fake_web, directive):
    headers = {"cache-control": directive}
    fake_web.page(f"{URL}b", "old")
    web, other = (fake_web.web(Settings(cache_url=store.url)) for _ in range(2))
    web.fetch(f"{URL}b", "a")
    fake_web.page(URL, status=302, headers={"location": "/b", **headers}).page(
        f"{URL}b", "mine", headers=headers
    )
    assert [web.fetch(URL, "a", fresh=fresh).unwrap().text for fresh in (True, False)] == [
        "mine"
    ] * 2
    assert (len(fake_web.requested), values(store)) == (3, [])
    fake_web.page(f"{URL}b", "public")
    web.fetch(f"{URL}b", "a", fresh=True)
    answers = [each.fetch(f"{URL}b", "a").unwrap() for each in (web, other)]
    assert [(answer.text, answer.cached) for answer in answers] == [("public", True)] * 2


@pytest.mark.parametrize(
    "option",
    [
        "ssl=true",
        "colour=red",
        "ssl_cert_reqs=none",
        "db=x",
        "protocol=9",
        "socket_timeout=-1",
        "retry=3",
        "connection_class=x",
    ],
)
def test_a_bad_option_is_refused_at_once_without_dialling(fake_web, endpoint, option):
    pytest.importorskip("redis")
    with pytest.raises(ValueError, match="cache_url") as raised:
        fake_web.web(Settings(cache_url=f"redis://:s3cret@127.0.0.1:{endpoint.port}?{option}"))
    assert ("s3cret" in str(raised.value), endpoint.connections) == (False, 0)


@pytest.mark.parametrize(
    "option", ["decode_responses=True", "encoding=utf-16", "protocol=2", "max_connections=1"]
)
def test_options_meant_for_another_client_do_no_harm(store, fake_web, option):
    web = fake_web.page(URL, "text").web(Settings(cache_url=f"{store.url}?{option}"))
    assert [web.fetch(URL, "a").unwrap().cached for _ in range(2)] == [False, True]
    assert all(key.startswith(b"webstages:v1:") for key in store.scan_iter())


def test_a_cluster_through_any_of_its_nodes(fake_web, tmp_path):
    def node(bus):
        config = str(tmp_path / f"{bus}.conf")
        return server(
            "--cluster-enabled", "yes", "--cluster-port", str(bus), "--cluster-config-file", config
        )

    with node(free_port()) as first, node(bus := free_port()) as second:
        first.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 8191)
        second.execute_command("CLUSTER", "ADDSLOTSRANGE", 8192, 16383)
        first.execute_command("CLUSTER", "MEET", "127.0.0.1", second.port, bus)
        for _ in range(600):
            if all(
                b"state:ok" in each.execute_command("CLUSTER", "INFO") for each in (first, second)
            ):
                break
            time.sleep(0.1)
        webs = [fake_web.web(Settings(cache_url=each.url)) for each in (first, second)]
        for n in range(66):
            fake_web.page(f"{URL}{n}", "text", "text/plain")
            cached = [web.fetch(f"{URL}{n}", "a").unwrap().cached for web in webs[:: (-1) ** n]]
            assert cached == [False, True]
        assert first.dbsize() + second.dbsize() == 64 + 2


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


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_dask_example(store, site, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setenv("WEBSTAGES_CACHE_URL", store.url)
    urls = [site.serve(f"/{n}", response(f"<h1>Page {n}</h1>")) for n in range(4)]
    code = "import subprocess, sys; subprocess.run([sys.executable, *sys.argv[1:]], check=True)"
    output = run_python(code, str(ROOT / "examples/dask_fleet.py"), *urls)
    assert [line.split()[-1] for line in output.splitlines()] == [f"{n}" for n in range(4)]
    assert run_python(CHILD, urls[0]).strip() == "True"
    assert len(site.requests) == 4


@pytest.mark.slow
def test_processes_share_changed_text_only_by_key(store):
    child = f"""
import sys
from webstages import Settings
from webstages.stages import map_site_text
from webstages.testing import FakeWeb

def hide(text):
    return text.replace(sys.argv[1], "X")

web = FakeWeb().page({URL!r}, "alice bob").web(
    Settings(cache_url={store.url!r}),
    fetch_pipeline=lambda default: map_site_text(default, hide, key=sys.argv[2] or None),
)
print(web.fetch({URL!r}, "a").unwrap().text)
"""
    calls = [("alice", ""), ("bob", ""), ("alice", "same"), ("bob", "same")]
    texts = [run_python(child, *call).strip() for call in calls]
    assert texts == ["X bob", "alice X", "X bob", "X bob"]
