"""The threads that do heavy work: a few for each lane, in the whole process.

Python's lock lets one run at a time, so more would only slow the host's own threads. A thread
ends when its lane is empty.
"""

import heapq
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from functools import partial
from itertools import count
from typing import Any, TypeVar

from webstages.handlers.per_process import PerProcess
from webstages.handlers.threads import fulfil, start_thread

T = TypeVar("T")
THREADS_A_LANE = 4
_Job = tuple[int, int, Future[Any], Callable[[], Any]]


class _Workers:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._queues: defaultdict[str, list[_Job]] = defaultdict(list)
        self._threads: Counter[str] = Counter()
        self._arrivals = count()

    def submit(self, lane: str, rank: int, work: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        job: _Job = (rank, next(self._arrivals), future, partial(copy_context().run, work))
        with self._lock:
            heapq.heappush(self._queues[lane], job)
            if self._threads[lane] < THREADS_A_LANE:
                start_thread(partial(self._serve, lane))
                self._threads[lane] += 1
        return future

    def _serve(self, lane: str) -> None:
        while job := self._next(lane):
            if job[2].set_running_or_notify_cancel():
                fulfil(job[2], job[3])

    def _next(self, lane: str) -> _Job | None:
        with self._lock:
            if self._queues[lane]:
                return heapq.heappop(self._queues[lane])
            self._threads[lane] -= 1
            return None


_workers = PerProcess(_Workers)


def on_worker(lane: str, rank: int, work: Callable[[], T]) -> Future[T]:
    """The lowest `rank` goes first, so that a call in progress ends before another begins."""
    return _workers.get().submit(lane, rank, work)
