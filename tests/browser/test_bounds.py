"""Pages that misbehave, and hosts that stop: nothing hangs, and nothing is left behind."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.browser.support import PAGE, app, browser_settings, eventually, processes_under
from tests.support.shared import ROOT
from webstages.handlers.browser import render
from webstages.handlers.clock import SystemClock

pytestmark = pytest.mark.browser
TEXT = "The text so far, which is long enough to count as a page that has been filled."
FILLED = f"root.append('{TEXT}');"
NEVER_ENDS = app("setInterval(() => fetch('/poll'), 200)")


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(render, "_STALLED_SECONDS", 2)


@pytest.mark.parametrize(
    ("script", "note"),
    [
        ("fetch('/').then(() => setInterval(() => { for (;;); }, 400))", "did not end"),
        ("setInterval(() => fetch('/'), 100)", "still loading"),
        ("alert(1); confirm(2); prompt(3); print()", "dialog"),
        (
            "Object.assign(document.createElement('a'), {href: URL.createObjectURL(new Blob(['x'])), download: 'a'}).click()",
            "download",
        ),
        ("new WebSocket('wss://site.test/')", "WebSocket"),
        (
            "let at = root; for (let i = 0; i < 450; i++) at = at.appendChild(document.createElement('i'))",
            "too deeply nested",
        ),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_a_troublesome_page_gives_its_text_and_a_note(rendered, impatient, script, note):
    answer = rendered(app(FILLED + script)).unwrap()
    assert TEXT in answer.text
    assert note in " ".join(answer.notes)


def test_waiting_ends_early_enough_to_answer(rendered):
    outcome = rendered(app(FILLED + "for (;;);"), options={"clock": SystemClock()}, timeout=20)
    assert TEXT in outcome.unwrap().text
    assert "did not end" in outcome.unwrap().notes[1]


@pytest.mark.parametrize("piece", ["new Array(1e6).fill(0.5)", "new Uint8Array(5e7).fill(1)"])
def test_memory_is_bounded(rendered, piece):
    script = (
        f"const held = []; while (held.length < 400) held.push({piece}); root.append('ALL HELD')"
    )
    answer = rendered(app(script, "<p>Plain words.")).unwrap()
    assert answer.text.strip() == "Plain words."


def test_a_crash_gives_the_plain_page_and_says_so(rendered):
    script = "const held = []; for (;;) held.push(new Array(1e6).fill(0.5))"
    answer = rendered(app(script, "<p>Plain words.")).unwrap()
    assert answer.text.strip() == "Plain words."
    assert "without its scripts" in answer.notes[0]
    assert "crashed" in answer.notes[1]


def test_a_tree_past_the_limit_is_cut(rendered, monkeypatch):
    monkeypatch.setattr(render, "MAX_TREE_CHARS", 2000)
    answer = rendered(app("root.append('word '.repeat(1e5))")).unwrap()
    assert 1000 < answer.total_chars < 2000
    assert "too large" in answer.notes[1]


def test_many_at_once_get_their_own_answers_from_a_few_browsers(fake, profiles):
    urls = [f"{PAGE}#/{number}" for number in range(8)]
    web = fake.page(PAGE, app(f"root.append(location.hash + ' {TEXT}')")).web(browser_settings())
    most = 0
    with ThreadPoolExecutor(8) as pool:
        fetches = [pool.submit(web.fetch, url, "all") for url in urls]
        while not eventually(lambda: all(fetch.done() for fetch in fetches), 0.05):
            most = max(most, len(list(profiles.iterdir())))
    assert [fetch.result().unwrap().text.split()[0].lstrip("\\") for fetch in fetches] == [
        url.removeprefix(PAGE) for url in urls
    ]
    assert 1 < most <= render.MAX_BROWSERS
    assert processes_under(profiles) == []


def test_a_call_that_finds_no_free_browser_times_out(rendered, monkeypatch):
    monkeypatch.setattr(render._slots, "get", lambda: threading.Semaphore(0))
    problem = rendered(app(FILLED), timeout=1).failure()
    assert (problem.code, problem.retryable) == ("timeout", True)


def test_an_async_call_renders_and_a_cancel_ends_the_browser(fake, profiles):
    fake.page(PAGE, NEVER_ENDS).page(f"{PAGE}b", app("", "<script src=b.js></script>"))
    web = fake.page(f"{PAGE}b.js", FILLED, "text/javascript").web(browser_settings(timeout=600))

    async def main():
        assert TEXT in (await web.afetch(f"{PAGE}b", "all")).unwrap().text
        task = asyncio.create_task(web.afetch(PAGE, "all"))
        assert await asyncio.to_thread(eventually, lambda: f"{PAGE}poll" in fake.requested)
        assert processes_under(profiles)
        task.cancel()
        assert await asyncio.to_thread(eventually, lambda: not processes_under(profiles))

    asyncio.run(main())


HOST = f"""
import os, sys, threading
from tests.browser.support import *
from webstages.testing import FakeWeb
fake = FakeWeb().page(PAGE, {NEVER_ENDS!r}).page(PAGE + "b", {app(FILLED)!r})
web = fake.web(browser_settings(timeout=600))
threading.Thread(target=web.fetch, args=(PAGE, "all"), daemon=True).start()
eventually(lambda: PAGE + "poll" in fake.requested)
if os.fork():
    sys.stdin.read()
else:
    links = [os.path.realpath(f"/proc/self/fd/{{fd}}") for fd in os.listdir("/proc/self/fd")]
    print(sum("socket:" in link for link in links), web.fetch(PAGE + "b", "all").unwrap().text.strip(), flush=True)
    sys.stdin.read()
    os._exit(0)
"""


def test_a_fork_leaves_the_browser_alone_and_a_killed_host_leaves_nothing(profiles):
    environment = {**os.environ, "TMPDIR": str(profiles)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-c", HOST], cwd=ROOT, env=environment, text=True, **pipes
    ) as host:
        assert host.stdout.readline() == f"0 {TEXT}\n"
        assert len(list(profiles.iterdir())) == 1
        assert len(processes_under(profiles)) > 2
        host.send_signal(signal.SIGKILL)
        # The forked child lives on until its input closes.
        assert eventually(lambda: not processes_under(profiles))
        assert list(profiles.iterdir()) == []


def test_the_sandbox_is_on_unless_the_operator_says_otherwise(rendered):
    outcome = rendered(app(FILLED), browser_sandbox=True)
    if os.geteuid() == 0:
        assert "browser_sandbox" in outcome.failure().message
    else:
        assert TEXT in outcome.unwrap().text


def test_a_browser_gets_no_secret_and_one_that_fails_is_named(rendered, tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "SECRET")
    broken = tmp_path / "broken"
    broken.write_text(f'#!/bin/sh\n(env; echo "$@") > {tmp_path}/seen\n')
    broken.chmod(0o755)
    problem = rendered(app(FILLED), browser_path=str(broken), browser_sandbox=True).failure()
    assert (problem.code, problem.url) == ("unreadable_content", PAGE)
    assert "browser_path" in problem.message
    seen = Path(tmp_path, "seen").read_text()
    assert "MAP * ~NOTFOUND" in seen
    assert "SECRET" not in seen
    assert "--no-sandbox" not in seen
