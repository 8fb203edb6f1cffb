"""State that must not cross a fork: connections, locks, threads and loops."""

import os
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")
# Never closed nor collected: that could end a parent's connection, or wait for a lock whose
# holder was not forked.
_inherited: list[object] = []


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
