"""The one handler of `InChild`. It bounds the children's number, CPU, memory, time and output."""

import atexit
import marshal
import os
import re
import signal
import sys
import threading
import time
from concurrent.futures import wait
from contextlib import suppress
from typing import Any

from returns.result import Failure, Success

from webstages.handlers.child import child_main
from webstages.handlers.per_process import PerProcess
from webstages.handlers.threads import in_thread
from webstages.pipeline import checkpoint
from webstages.pipeline.effects import InChild
from webstages.policies import Code, Outcome, Problem
from webstages.policies.limits import MB

MAX_CHILDREN = 4
MAX_OUTPUT_BYTES = 128 * MB
WAIT_PER_CPU_SECOND = 15  # For a busy machine, and for systems without resource limits.
_POLL_SECONDS = 0.02
_NAME_A_PYTHON = (
    "Set python_executable (WEBSTAGES_PYTHON_EXECUTABLE) to a Python, 3.11 or later, "
    "that has webstages installed."
)
_slots = PerProcess(lambda: threading.BoundedSemaphore(MAX_CHILDREN))
_PYTHON_NAME = r"(?i)(?:platform-)?(?:python|pypy)[\d.]{0,8}[a-z]{0,2}(?:\.exe)?"
# The child handles untrusted bytes, so it is given none of the environment's secrets.
_KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME")
_HEAP_STEP = {"MALLOC_TOP_PAD_": str(16 * MB)}  # glibc would shrink and regrow it for each page.
_OWN_PACKAGES = ("webstages", "webstages.pipeline", "webstages.policies", "webstages.stages")
_FROM_FOLDER = (
    "import sys; sys.path.append(sys.argv[1]); import child_main as m; sys.path.pop(); m.main()"
)
_FROM_PACKAGE = "from webstages.handlers.child.child_main import main; main()"
_running: PerProcess[set["Child"]] = PerProcess(set)


def run_child(effect: InChild, python: str | None = None) -> Outcome[Any]:
    """The function's result. However this call ends, the child has ended before it."""
    if (python := find_python(python)) is None:
        return _cannot_start("this program has no Python interpreter to start")
    slots = _slots.get()
    while not slots.acquire(timeout=_POLL_SECONDS):
        checkpoint()
    try:
        checkpoint()
        return _run(effect, python)
    finally:
        slots.release()


def _run(effect: InChild, python: str) -> Outcome[Any]:
    try:
        child = Child(python, effect)
    except (FileNotFoundError, PermissionError, NotADirectoryError) as error:
        return _cannot_start(f"its interpreter could not be started ({error.strerror})")
    except OSError as error:
        return _cannot_start(f"the system could not start one ({error.strerror})", retryable=True)
    try:
        give_up = time.monotonic() + effect.cpu_seconds * WAIT_PER_CPU_SECOND
        exchange = in_thread(child.exchange, MAX_OUTPUT_BYTES)
        while not wait([exchange], _POLL_SECONDS).done and time.monotonic() < give_up:
            checkpoint()
        kind, value = exchange.result() if exchange.done() else ("late", None)
    finally:
        why_it_ended = child.end()
    if kind == "result":
        return Success(value)
    return _failure(effect, why_it_ended if kind == "silent" else kind, value)


def _failure(effect: InChild, kind: str, error: object) -> Outcome[Any]:
    memory = f"{effect.memory_bytes // MB} MB of memory"
    limits = {
        "cpu": f"{effect.cpu_seconds} s of CPU",
        "memory": memory,
        "output": f"{MAX_OUTPUT_BYTES // MB} MB of output",
    }
    if kind in limits:
        message = (
            f"The file is too large to convert: it could not be read within the limit of "
            f"{limits[kind]}. Look for a smaller one."
        )
        return Failure(Problem(Code.TOO_LARGE, message))
    if kind == "late":
        seconds = effect.cpu_seconds * WAIT_PER_CPU_SECOND
        message = f"The file was not read within {seconds:g} s. The machine may be busy: try again."
        return Failure(Problem(Code.TIMEOUT, message, retryable=True))
    if kind == "missing":
        return _cannot_start(
            f"its reader, {effect.function}, could not be loaded there ({error}). A reader must be "
            "in a module that can be imported, not in __main__"
        )
    if kind == "silent":
        return _cannot_start("that ended without an answer")
    cause = (
        f"its reader raised {error}. It may be damaged"
        if kind == "raised"
        else f"its reader crashed or was killed. It may be damaged, or need over {memory} at once"
    )
    message = f"The file could not be read: {cause}. Look for another version of it."
    return Failure(Problem(Code.UNREADABLE_CONTENT, message))


def _cannot_start(cause: str, *, retryable: bool = False) -> Outcome[Any]:
    message = f"This format is read in a child process, and {cause}. {_NAME_A_PYTHON}"
    return Failure(Problem(Code.UNSUPPORTED_CONTENT, message, retryable=retryable))


def find_python(named: str | None = None) -> str | None:
    """The interpreter that was named, or else this installation's, if it has one. Under uWSGI or
    PyInstaller, `sys.executable` is the host program itself."""
    named = named or os.environ.get("WEBSTAGES_PYTHON_EXECUTABLE", "").strip()
    if named:
        return os.path.expanduser(named)
    names = ("bin/python{}.{}".format(*sys.version_info), "Scripts/python.exe", "python.exe")
    prefixes = (sys.exec_prefix, sys.base_exec_prefix)
    candidates = [sys.executable or "", getattr(sys, "_base_executable", None) or ""]
    candidates += [os.path.join(prefix, name) for prefix in prefixes for name in names]
    return next(filter(_is_python, candidates), None)


def _is_python(path: str) -> bool:
    real = os.path.realpath(path)
    is_frozen_host = hasattr(sys, "frozen") and real == os.path.realpath(sys.executable or "")
    return (
        re.fullmatch(_PYTHON_NAME, os.path.basename(path)) is not None
        and os.path.isabs(path)
        and os.path.isfile(path)
        and os.access(path, os.X_OK)
        and not is_frozen_host
    )


class Child:
    """A started child process. Raises `OSError` if `python` cannot be started."""

    def __init__(self, python: str, effect: InChild) -> None:
        import subprocess  # It is slow to import.

        self._effect = effect
        folder = os.path.dirname(child_main.__file__ or "")
        # A frozen program's packages are inside it, so the interpreter must have its own.
        shares_packages = os.path.isdir(folder) and not hasattr(sys, "frozen")
        start = ["-S", "-c", _FROM_FOLDER, folder] if shares_packages else ["-c", _FROM_PACKAGE]
        self._request = (child_main.framed(_task(effect, shares_packages)), effect.data)
        kept = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        self._process = subprocess.Popen(  # Looked up now, since gevent replaces it.
            [python, "-P", *start],
            bufsize=0,  # A buffer has a lock, and a fork would flush it a second time.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=kept | _HEAP_STEP,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        _running.get().add(self)

    def exchange(self, max_bytes: int) -> tuple[str, Any]:
        """Send the task and wait for the report. Lengths end both, as a fork may hold the pipes."""
        assert self._process.stdin
        assert self._process.stdout
        with self._process.stdin, self._process.stdout, suppress(OSError, EOFError, ValueError):
            for message in self._request:
                part = memoryview(message)
                while part:
                    part = part[self._process.stdin.write(part) :]
            size = int.from_bytes(self._read(child_main.HEADER_BYTES), "big")
            if size >> 48:  # Text, from a program that is not Python.
                return "silent", None
            if size > max_bytes:
                return "output", None
            kind, value = marshal.loads(self._read(size))
            return kind, value
        return "silent", None

    def _read(self, size: int) -> bytearray:
        assert self._process.stdout
        received = bytearray()
        while len(received) < size:
            if not (part := self._process.stdout.read(min(size - len(received), 2**20))):
                raise EOFError
            received += part
        return received

    def end(self) -> str:
        """Kill and collect it. Returns why it ended, for one that had ended with no report."""
        self.kill()
        _running.get().discard(self)
        if sys.platform != "win32":
            with suppress(ChildProcessError):  # The host ignores SIGCHLD, or has collected it.
                _, status, used = os.wait4(self._process.pid, 0)
                self._process.returncode = os.waitstatus_to_exitcode(status)
                is_spent = used.ru_utime + used.ru_stime >= self._effect.cpu_seconds
                if is_spent or self._process.returncode == -signal.SIGXCPU:
                    return "cpu"
                # C libraries abort when refused memory. A buffer that doubles is refused early.
                if _memory_used(used) >= self._effect.memory_bytes / 4:
                    return "memory"
        # gevent's `wait` never returns for a child that was collected above.
        status = self._process.returncode
        status = self._process.wait() if status is None else status
        return "silent" if status >= 0 and not status >> 30 else "crashed"

    def kill(self) -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)


def _task(effect: InChild, shares_packages: bool) -> dict[str, object]:
    import json

    is_own = effect.function.startswith("webstages.")
    # The empty entry is the current folder, which may hold a user's module but none of ours.
    path = [str(entry) or os.getcwd() for entry in sys.path if entry or not is_own]
    packages = [sys.modules[name] for name in _OWN_PACKAGES if is_own and name in sys.modules]
    return {
        "function": str(effect.function),
        "options": json.loads(json.dumps(dict(effect.options))),
        "size": len(effect.data),
        "cpu_seconds": effect.cpu_seconds,
        "memory_bytes": int(effect.memory_bytes),
        "cache_tag": sys.implementation.cache_tag if shares_packages else None,
        "path": path,
        "own_packages": {p.__name__: os.path.dirname(p.__path__[0]) for p in packages},
    }


def _memory_used(used: Any) -> int:
    import resource

    # A child's peak starts at its parent's. Below that, only the pages that it touched tell.
    if used.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
        return int(used.ru_maxrss) * (1 if sys.platform == "darwin" else 1024)
    return int(used.ru_minflt) * resource.getpagesize()


@atexit.register
def _kill_all() -> None:
    """After Ctrl-C the program may end before the threads that wait for children notice."""
    for child in list(_running.get()):
        child.kill()
