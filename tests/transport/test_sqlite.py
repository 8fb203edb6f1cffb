import json
import os
import sqlite3
import stat
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing

import pytest

from tests.support.pdfs import pdf
from tests.support.programs import WEBSTAGES, run_python
from tests.support.servers import response
from tests.support.shared import shared
from webstages import Settings
from webstages.handlers.cache import sqlite_store
from webstages.handlers.cache.shared import decode
from webstages.policies.cache import Entry

URL = "https://example.com/"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="It needs file modes or fork.")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new folder" / "é #1%20.db"


@pytest.fixture
def answer(fake_web, path):
    """What a new `Web` on the file gives, as a new process would."""
    fake_web.page(URL, "The price is 12.", "text/plain")

    def fetch(url=URL, **options):
        with fake_web.web(Settings(cache_url=f"sqlite:///{path}")) as web:
            return web.fetch(url, "a", **options).unwrap()

    return fetch


def hits(answer, count=2):
    answers = [answer() for _ in range(count)]
    assert {each.text for each in answers} == {"The price is 12."}
    return [each.cached for each in answers]


def rows(path):
    with closing(sqlite3.connect(path)) as db:
        return [data for (data,) in db.execute("SELECT data FROM webstages_v1")]


def test_a_second_run_of_the_command_reads_on_in_a_long_pdf(site, path, monkeypatch):
    monkeypatch.setenv("WEBSTAGES_CACHE_URL", f" SQLite:///{path} ")
    pages = [f"Part {number} of the long manual." for number in range(60)]
    site.serve("/b.pdf", response(pdf(*pages), content_type="application/pdf"))
    url = site.serve("/", response("", 301, location="/b.pdf"))

    def run(offset):
        options = ["--mode", "page", "--max-chars", "200", "--offset", str(offset), "--json"]
        return json.loads(subprocess.check_output([*WEBSTAGES, "fetch", url, *options]))

    first = run(0)
    second = run(first["next_offset"])
    assert (first["cached"], first["age"], second["cached"]) == (False, 0, True)
    assert (second["age"] > 0, "Part 0 " in second["text"], len(site.requests)) == (True, False, 2)


@pytest.mark.parametrize("rest", ["", "/", "a.db", "/:memory:", "/a/", "/a\0", "/C:\\a\\"])
def test_a_url_that_names_no_file_is_refused(rest):
    with pytest.raises(ValueError, match=r"cache_url .* sqlite:///cache\.db"):
        Settings(cache_url=f"sqlite://{rest}")


@pytest.mark.parametrize("name", ["a.db", "~/a.db"])
def test_a_relative_path_and_the_home_folder(fake_web, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    web = fake_web.page(URL, "a").web(Settings(cache_url=f"sqlite:///{name}"))
    monkeypatch.chdir(tmp_path.parent)
    web.fetch(URL, "a")
    assert len(rows(tmp_path / "a.db")) == 1


@pytest.mark.parametrize(("later", "is_hit"), [(800, True), (901, False), (-60, False)])
def test_the_lifetime_and_the_age(answer, monkeypatch, later, is_hit):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    answer()
    now += later
    assert ((found := answer()).cached, found.age) == (is_hit, later if is_hit else 0)


def test_the_same_bounds_hold(answer, fake_web, path):
    def is_cached(name, size=1):
        fake_web.page(f"{URL}{name}", "a" * size, "text/plain")
        return answer(f"{URL}{name}", mode="page").cached

    assert not any(map(is_cached, range(64)))
    assert [is_cached(0), is_cached(64), is_cached(0), is_cached(1)] == [True, False, True, False]
    assert (is_cached("huge", 9 * 2**20), len(rows(path))) == (False, 64)
    assert (is_cached("big", 8 * 2**20), len(rows(path))) == (False, 1)


def test_an_entry_is_the_one_that_redis_holds(path):
    store, entry = (
        sqlite_store.SqliteStore(str(path)),
        shared("released/cache-entry-v1.json").read_bytes(),
    )
    store.put(Entry("name", 1, time.time()), entry)
    assert decode(store.get("name")[0]).document.title == "Čaj"


@pytest.mark.parametrize("directive", ["private", "max-age=0, No-Store"])
def test_what_a_site_forbids_sharing_never_reaches_the_file(answer, fake_web, path, directive):
    answer()
    fake_web.page(URL, "For your eyes.", headers={"cache-control": directive})
    assert [answer(fresh=fresh).cached for fresh in (True, False)] == [False, False]
    assert (rows(path), b"your eyes" in path.read_bytes()) == ([], False)


@posix_only
@pytest.mark.parametrize("exists", [False, True])
def test_only_its_owner_can_read_the_file(answer, path, exists):
    with ExitStack() as stack:
        stack.callback(os.umask, os.umask(0))
        if exists:
            path.parent.mkdir(0o700)
            path.touch(0o666)
        answer()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]


@posix_only
def test_another_users_file_is_not_believed(answer, monkeypatch):
    answer()
    monkeypatch.setattr(os, "geteuid", lambda: 54321)
    assert hits(answer) == [False, False]


def test_a_locked_file_is_a_miss_until_it_is_free(answer, path, caplog):
    answer()
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert hits(answer, 1) == [True]
        other.execute("COMMIT")
        other.execute("BEGIN EXCLUSIVE")
        assert hits(answer, 1) == [False]
    assert (hits(answer, 1), caplog.text.count("SQLITE_BUSY")) == ([True], 1)


def test_a_full_disk_is_a_miss_and_spares_what_is_stored(answer, fake_web, monkeypatch, caplog):
    def connect(*given, real=sqlite3.connect, **options):
        db = real(*given, **options)
        db.execute("PRAGMA max_page_count = 8")
        return db

    monkeypatch.setattr(sqlite3, "connect", connect)
    fake_web.page(f"{URL}long", "a" * 90_000, "text/plain")
    answer()
    assert [answer(f"{URL}long", mode="page").cached for _ in range(2)] == [False, False]
    assert (hits(answer, 1), "SQLITE_FULL" in caplog.text) == ([True], True)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data.replace(b"is 12.", b"is 13."),
        lambda data: data[:5000],
        lambda data: data[:100] + b"\xff" * (len(data) - 100),
        lambda data: b"",
    ],
    ids=["a digit", "cut off", "overwritten", "emptied"],
)
def test_a_damaged_file_is_a_miss_and_then_works_again(answer, path, damage):
    answer()
    path.write_bytes(damage(path.read_bytes()))
    assert hits(answer) == [False, True]


def test_rows_of_another_shape_are_misses(answer, fake_web, path):
    answer()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE webstages_v1 SET size = NULL, stored_at = 'a', used_at = 0, data = 1")
    fake_web.page(f"{URL}b", "b")
    answer(f"{URL}b")
    assert hits(answer) == [False, True]


def test_a_file_that_was_named_by_mistake_is_left_alone(answer, path):
    path.parent.mkdir()
    path.write_text("My notes. " * 50)
    before = path.stat().st_mode
    assert hits(answer) == [False, False]
    assert (path.read_text(), path.stat().st_mode) == ("My notes. " * 50, before)
    path.unlink()
    path.mkdir()
    assert hits(answer) == [False, False]


def test_a_thread_does_not_queue_long_behind_another(answer):
    answer()
    found = []
    with sqlite_store._in_use:
        (thread := threading.Thread(target=lambda: found.append(answer().cached))).start()
        thread.join(60)
    assert found == [False]


FORKED = """
import os, random, signal, sys, threading, time
from webstages import Settings
from webstages.handlers.cache import sqlite_store
from webstages.testing import FakeWeb

fake, real = FakeWeb(), sqlite_store._put
pages = {f"https://example.com/{n}": f"{n} " * 9000 + "end" for n in range(12)}
for url, text in pages.items():
    fake.page(url, text, "text/plain")
web = fake.web(Settings(cache_url=f"sqlite:///{sys.argv[1]}"))

def before_commit(act):
    def put(entry, data, db):
        db.execute("PRAGMA cache_size = 1")  # Half of the write then reaches the file.
        db.set_trace_callback(lambda statement: statement == "COMMIT" and act())
        real(entry, data, db)
    sqlite_store._put = put
"""


@pytest.mark.slow
@posix_only
def test_eight_processes_get_right_answers_while_one_is_killed_writing(path):
    code = """
def work(number):
    choices, hits = random.Random(number), 0
    for turn in range(40):
        if number == 0 and turn == 10:
            before_commit(lambda: os.kill(os.getpid(), signal.SIGKILL))
        url = choices.choice(list(pages))
        answer = web.fetch(url, "a", "page", fresh=choices.random() < 0.4).unwrap()
        assert answer.text == pages[url]
        hits += answer.cached
    return hits

children = []
for number in range(8):
    children.append(os.fork())
    if not children[-1]:
        os._exit(0 if work(number) else 2)
print(*(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children))
for _ in range(2):
    answers = {url: web.fetch(url, "a", "page").unwrap() for url in pages}
    assert {url: answer.text for url, answer in answers.items()} == pages
print(all(answer.cached for answer in answers.values()))
"""
    assert run_python(FORKED + code, str(path), timeout=300) == "-9 0 0 0 0 0 0 0\nTrue\n"
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@posix_only
def test_a_killed_write_is_undone_from_a_journal_that_only_its_owner_can_read(path):
    code = """
url = next(iter(pages))
web.fetch(url, "a")
if not os.fork():
    os.umask(0)
    fake.page(f"{url}/other", "other " * 90000, "text/plain")
    before_commit(lambda: os.kill(os.getpid(), signal.SIGKILL))
    web.fetch(f"{url}/other", "a")
os.wait()
print(oct(os.stat(sys.argv[1] + "-journal").st_mode))
print(web.fetch(url, "a", "page").unwrap().text == pages[url], len(fake.requested))
"""
    assert run_python(FORKED + code, str(path), timeout=120) == "0o100600\nTrue 1\n"


@posix_only
def test_a_child_that_is_forked_during_a_write_can_use_the_file(path):
    code = """
url, is_writing = next(iter(pages)), threading.Event()
before_commit(lambda: (is_writing.set(), time.sleep(0.3)))
threading.Thread(target=web.fetch, args=(url, "a")).start()
is_writing.wait()
if not os.fork():
    print(web.fetch(url, "a").unwrap().cached, flush=True)
    os._exit(0)
os.wait()
"""
    assert run_python(FORKED + code, str(path), timeout=120) == "True\n"
