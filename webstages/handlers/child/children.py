"""The one handler of `InChild`. It bounds the children's number, CPU, memory, time and output."""

import os
import re
import signal
import sys
import threading
import time
from concurrent.futures import wait
from typing import TYPE_CHECKING, Any

from returns.result import Failure, Success

from webstages.handlers.per_process import PerProcess
from webstages.handlers.threads import in_thread
from webstages.pipeline import checkpoint
from webstages.pipeline.effects import InChild
from webstages.policies import Code, Outcome, Problem
from webstages.policies.limits import MB

if TYPE_CHECKING:
    from webstages.handlers.child.process import Ending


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
    from webstages.handlers.child.process import Child  # `subprocess` is slow to import.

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
        ending = child.end()
    if kind == "result":
        return Success(value)
    return _failure(effect, _why_it_ended(effect, ending) if kind == "silent" else kind, value)


def _why_it_ended(effect: InChild, ending: "Ending") -> str:
    if sys.platform != "win32" and ending.status == -signal.SIGXCPU:
        return "cpu"
    if ending.cpu_seconds >= effect.cpu_seconds:
        return "cpu"
    # C libraries abort when they are refused memory. A buffer that doubles is refused early.
    if ending.memory_bytes >= effect.memory_bytes / 4:
        return "memory"
    return "silent" if ending.status >= 0 and not ending.status >> 30 else "crashed"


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
    return next(filter(_is_python, _candidates()), None)


def _candidates() -> list[str]:
    names = ("bin/python{}.{}".format(*sys.version_info), "Scripts/python.exe", "python.exe")
    return [
        sys.executable or "",
        getattr(sys, "_base_executable", None) or "",
        *(
            os.path.join(prefix, name)
            for prefix in (sys.exec_prefix, sys.base_exec_prefix)
            for name in names
        ),
    ]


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
