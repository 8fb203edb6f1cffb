"""A small program that owns one browser: `keeper.py HOST_PID COMMAND...`.

Its standard input is the socket for the browser. It is a process of its own so that it outlives a
killed host, and can still end the browser and remove the profile. It imports nothing of webstages.
"""

import contextlib
import ctypes
import os
import resource
import shutil
import signal
import sys
import tempfile
import time
from collections import defaultdict

ALL_BYTES = 2 * 2**30
# Threads' stacks count towards this, used or not, and there are more of them with more cores.
PROCESS_BYTES = min(2**30 + (os.cpu_count() or 1) * 16 * 2**20, ALL_BYTES)
_POLL_SECONDS = 0.02
_POLLS_PER_CHECK = 25
_LONGEST_END_SECONDS = 5
_PR_SET_CHILD_SUBREAPER = 36


def main(host: int, command: list[str]) -> None:
    signals: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda number, _: signals.append(number))
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if sys.platform == "linux":  # Orphans then come here, and not to an init that may never reap.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    profile = tempfile.mkdtemp(prefix="webstages-browser-")
    try:
        browser = os.fork() or _become_browser(command, profile)
        os.close(0)  # The host sees the socket close as soon as the browser ends.
        try:
            polls = 0
            while not signals and os.getppid() == host:
                time.sleep(_POLL_SECONDS)
                polls += 1
                if polls % _POLLS_PER_CHECK == 0 and sum(_descendants().values()) > ALL_BYTES:
                    break
        finally:
            _end(browser)
    finally:
        shutil.rmtree(profile, ignore_errors=True)


def _become_browser(command: list[str], profile: str) -> int:
    try:
        os.setpgid(0, 0)
        os.chdir(profile)
        os.dup2(0, 3)
        os.dup2(0, 4)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if sys.platform == "linux":
            with contextlib.suppress(ValueError):  # The host's own limit is lower.
                resource.setrlimit(resource.RLIMIT_DATA, (PROCESS_BYTES, PROCESS_BYTES))
        # Chromium binds a socket under TMPDIR, and a whole path may be too long for that.
        environment = {**os.environ, "HOME": profile, "TMPDIR": "."}
        os.execve(command[0], [*command, f"--user-data-dir={profile}/data"], environment)
    finally:
        os._exit(127)


def _end(browser: int) -> None:
    """The browser is not reaped until now, so its id cannot have passed to another process."""
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(OSError):
            kill(browser, signal.SIGKILL)
    give_up = time.monotonic() + _LONGEST_END_SECONDS
    with contextlib.suppress(ChildProcessError):
        while time.monotonic() < give_up:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            for stray in _descendants():  # Such as the crash handler, which leaves the group.
                with contextlib.suppress(OSError):
                    os.kill(stray, signal.SIGKILL)
            time.sleep(_POLL_SECONDS)


def _descendants() -> dict[int, int]:
    """The resident bytes of each. Without /proc, there are none to be seen."""
    children: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for name in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else ()):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
            fields = stat.read().rpartition(b")")[2].split()
            children[int(fields[1])][int(name)] = int(fields[21]) * resource.getpagesize()
    found: dict[int, int] = {}
    parents = [os.getpid()]
    while parents:
        born = children.pop(parents.pop(), {})
        found |= born
        parents += born
    return found


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
