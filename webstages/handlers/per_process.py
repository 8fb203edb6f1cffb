"""What a fork needs: state of its own in each process, and no import left half done."""

import os
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Generic, TypeVar

T = TypeVar("T")
# Never closed nor collected: that could end a parent's connection, or wait for a lock whose
# holder was not forked.
_inherited: list[object] = []
_LONGEST_FORK_DELAY_SECONDS = 10.0


class PerProcess(Generic[T]):
    """One value for each process, made on first use. It takes no lock, which a fork could leave
    held, so `make` may run twice in a race and must open nothing by itself."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._made: dict[int, T] = {}

    def get(self) -> T:
        pid = os.getpid()
        if (made := self._made.get(pid)) is None:
            _inherited.extend(self._made.pop(old, None) for old in list(self._made) if old != pid)
            made = self._made.setdefault(pid, self._make())
        return made

    def take(self) -> T | None:
        """Remove and return this process's value, if it has one. The next `get` makes another."""
        return self._made.pop(os.getpid(), None)


def _wait_for_imports() -> None:
    """Hold a fork back while another thread imports something for this library.

    Much is imported on first use. The child would inherit the module's lock without the thread
    that holds it, and hang at its own first use. With no such import, this returns at once.
    """
    give_up, own = time.monotonic() + _LONGEST_FORK_DELAY_SECONDS, threading.get_ident()
    while time.monotonic() < give_up and any(
        _holds_a_lock(frame) for thread, frame in sys._current_frames().items() if thread != own
    ):
        time.sleep(0.002)


def _holds_a_lock(frame: FrameType | None) -> bool:
    """Whether this library has called into an import, or Python 3.11's `cached_property`."""
    is_locked = False
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if is_locked and module.partition(".")[0] == "webstages":
            return True
        is_locked |= frame.f_code.co_qualname in ("_find_and_load", "cached_property.__get__")
        frame = frame.f_back
    return False


if sys.platform != "win32":
    os.register_at_fork(before=_wait_for_imports)
