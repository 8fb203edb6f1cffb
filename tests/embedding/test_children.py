import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.pdfs import pdf
from webstages import convert
from webstages.handlers.child import children
from webstages.handlers.child.children import find_python, run_child
from webstages.pipeline.effects import InChild
from webstages.pipeline.halting import Halt, checked

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc, and forks.")
PYTHON = sys.executable


def task(name, data=b"", **more):
    return InChild(f"tests.support.child_readers:{name}", data, **more)


def soon(condition):
    give_up = time.monotonic() + 30
    while not condition() and time.monotonic() < give_up:
        time.sleep(0.01)
    return condition()


def started(folder):
    return [int(path.name) for path in folder.iterdir()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_a_users_function_gets_the_data_the_clock_and_the_options():
    result = run_child(task("echo", b"x" * 300_000 + b"tail", options={"unit": ["é"]})).unwrap()
    assert 0 < result.pop("left") < 4
    assert result == {"size": 300_004, "end": "tail", "unit": ["é"]}
    assert run_child(task("count", b"aab")).unwrap() == {"a": 2, "b": 1}


def test_stray_prints_leave_the_result_whole():
    assert run_child(task("chatter")).unwrap() == "the result"


def test_the_child_is_given_no_secrets(monkeypatch):
    monkeypatch.setenv("WEBSTAGES_LLM_KEY", "hunter2")
    assert "hunter2" not in str(run_child(task("environment")).unwrap())


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("fail", "unreadable_content", "raised KeyError"),
        ("leave", "unreadable_content", "raised SystemExit"),
        ("abort", "unreadable_content", "crashed"),
        ("spin", "too_large", "1 s of CPU"),
        ("swell", "too_large", "200 MB of memory"),
        ("swell_and_abort", "too_large", "200 MB of memory"),
        ("flood", "too_large", "1 MB of output"),
        ("absent", "unsupported_content", "child_readers:absent, could not be loaded"),
    ],
)
def test_each_way_to_fail_has_its_own_message(monkeypatch, name, code, words):
    monkeypatch.setattr(children, "MAX_OUTPUT_BYTES", 2**20)
    monkeypatch.setattr(children, "WAIT_PER_CPU_SECOND", 100)
    effect = task(name, b"the file's words", cpu_seconds=1, memory_bytes=200 * 2**20)
    problem = run_child(effect).failure()
    assert problem.code == code
    assert words in problem.message
    assert "the file's words" not in problem.message


def test_a_child_that_only_waits_is_given_up(monkeypatch, tmp_path):
    monkeypatch.setattr(children, "WAIT_PER_CPU_SECOND", 0.1)
    problem = run_child(task("linger", bytes(tmp_path))).failure()
    assert (problem.code, problem.retryable) == ("timeout", True)
    assert not any(map(is_running, started(tmp_path)))


@pytest.mark.parametrize("reason", [Halt("too late"), KeyboardInterrupt()])
def test_a_halted_call_leaves_neither_child_nor_grandchild(tmp_path, reason):
    def check():
        if len(started(tmp_path)) == 2:
            raise reason

    effect = task("linger", bytes(tmp_path), options={"with_child": True})
    with pytest.raises(type(reason)):
        checked(check, lambda: run_child(effect))
    assert soon(lambda: not any(map(is_running, started(tmp_path))))


def test_a_program_that_ends_takes_its_children_along(tmp_path):
    program = f"""
import os, time
from webstages.handlers.child.children import run_child
from webstages.handlers.threads import in_thread
from webstages.pipeline.effects import InChild
in_thread(run_child, InChild("tests.support.child_readers:linger", {bytes(tmp_path)}))
while not os.listdir({bytes(tmp_path)}):
    time.sleep(0.01)
"""
    subprocess.run([PYTHON, "-c", program], check=True, timeout=60, cwd=Path(__file__).parents[2])
    assert soon(lambda: not any(map(is_running, started(tmp_path))))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_children_are_few_at_a_time_and_a_fork_has_its_own_share(tmp_path):
    effect = task("linger", bytes(tmp_path))
    with ThreadPoolExecutor(6) as pool:
        halts = []

        def check():
            if halts:
                raise Halt("cancelled")

        calls = [pool.submit(checked, check, lambda: run_child(effect)) for _ in range(6)]
        try:
            assert soon(lambda: len(started(tmp_path)) >= children.MAX_CHILDREN)
            if (fork := os.fork()) == 0:
                signal.alarm(30)
                os._exit(run_child(task("count", b"a")).value_or(None) != {"a": 1})
            assert os.waitpid(fork, 0)[1] == 0
            assert sum(map(is_running, started(tmp_path))) == children.MAX_CHILDREN
        finally:
            halts.append(True)
    assert all(isinstance(call.exception(), Halt) for call in calls)
    assert not any(map(is_running, started(tmp_path)))


def test_a_host_that_ignores_its_children_still_gets_results():
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        assert run_child(task("count", b"a")).unwrap() == {"a": 1}
    finally:
        signal.signal(signal.SIGCHLD, before)


@pytest.fixture
def host(tmp_path):
    """A server's own binary, which leaves a mark if it is started."""
    path = tmp_path / "uwsgi"
    path.write_text('#!/bin/sh\n: > "$0.started"\n')
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("executable", ["host", "", None])
def test_the_real_interpreter_is_found(monkeypatch, host, executable):
    for name in ("executable", "_base_executable"):
        monkeypatch.setattr(sys, name, executable and str(host))
    assert "Tides" in convert(pdf("Tides")).unwrap().markdown
    assert not host.with_suffix(".started").exists()


def test_a_frozen_program_is_told_the_setting(monkeypatch, host):
    host = host.rename(host.with_name("python"))
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    for name in ("executable", "_base_executable"):
        monkeypatch.setattr(sys, name, str(host))
    for name in ("exec_prefix", "base_exec_prefix"):
        monkeypatch.setattr(sys, name, str(host.parent))
    assert find_python() is None
    assert "python_executable" in convert(pdf("Tides")).failure().message
    monkeypatch.setenv("WEBSTAGES_PYTHON_EXECUTABLE", f" {PYTHON} ")
    assert "Tides" in convert(pdf("Tides")).unwrap().markdown
    assert not host.with_suffix(".started").exists()


def test_a_wrong_interpreter_names_the_setting(host):
    for python in (host, host.with_name("absent")):
        problem = run_child(task("count"), str(python)).failure()
        assert problem.code == "unsupported_content"
        assert "python_executable" in problem.message


def test_a_module_in_the_current_folder_is_not_taken_for_a_library(monkeypatch, tmp_path):
    for name in ("ctypes", "child_main", "pypdfium2"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", *sys.path])
    assert "Tides" in convert(pdf("Tides")).unwrap().markdown
