"""One child process: starting it, one exchange with it, and ending it with all that it started."""

import atexit
import marshal
import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

from attrs import frozen

from webstages.handlers.child import child_main
from webstages.handlers.per_process import PerProcess
from webstages.pipeline.effects import InChild

# The child handles untrusted bytes, so it is given none of the environment's secrets.
_KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME")
_OWN_PACKAGES = ("webstages", "webstages.pipeline", "webstages.policies", "webstages.stages")
_FROM_FOLDER = (
    "import sys; sys.path.append(sys.argv[1]); import child_main as m; sys.path.pop(); m.main()"
)
_FROM_PACKAGE = "from webstages.handlers.child.child_main import main; main()"
_running: PerProcess[set["Child"]] = PerProcess(set)


@frozen
class Ending:
    """How a child ended, and what it had used. Where the system does not tell, they are 0."""

    status: int = 0
    """The exit status, or minus the signal."""
    cpu_seconds: float = 0
    memory_bytes: int = 0


class Child:
    """A started child process. Raises `OSError` if `python` cannot be started."""

    def __init__(self, python: str, effect: InChild) -> None:
        folder = os.path.dirname(child_main.__file__ or "")
        # A frozen program's packages are inside it, so the interpreter must have its own.
        shares_packages = os.path.isdir(folder) and not hasattr(sys, "frozen")
        start = ["-S", "-c", _FROM_FOLDER, folder] if shares_packages else ["-c", _FROM_PACKAGE]
        self._request = (child_main.framed(_task(effect, shares_packages)), effect.data)
        self._process = subprocess.Popen(  # Looked up now, since gevent replaces it.
            [python, "-P", *start],
            bufsize=0,  # A buffer has a lock, and a fork would flush it a second time.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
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

    def end(self) -> Ending:
        """Kill it, and collect it. One that has ended by itself keeps its own status."""
        self.kill()
        _running.get().discard(self)
        if sys.platform != "win32":
            with suppress(ChildProcessError):  # The host ignores SIGCHLD, or has collected it.
                _, status, used = os.wait4(self._process.pid, 0)
                self._process.returncode = os.waitstatus_to_exitcode(status)
                seconds = used.ru_utime + used.ru_stime
                return Ending(self._process.returncode, seconds, _memory_used(used))
        return Ending(self._process.wait())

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
