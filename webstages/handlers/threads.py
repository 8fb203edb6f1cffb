"""Threads: one for each call that cannot be interrupted, and a few workers for heavy work.

`ThreadPoolExecutor` does not fit. Its size is fixed, so a few stalled calls starve the rest, and it
joins its threads at exit, so one stalled look-up keeps the program from ending.
"""

import heapq
import queue
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from itertools import count
from typing import Any, TypeAlias, TypeVar

from webstages.handlers.per_process import PerProcess

T = TypeVar("T")
THREADS_A_LANE = 4
_KEPT_SECONDS = 5.0
_Inbox: TypeAlias = "queue.SimpleQueue[Callable[[], None]]"
_free_threads: PerProcess[list[_Inbox]] = PerProcess(list)
_Job = tuple[int, int, Future[Any], Callable[[], Any]]


def in_thread(function: Callable[..., T], *arguments: Any) -> Future[T]:
    future: Future[T] = uncancellable_future()
    start_thread(partial(fulfil, future, partial(copy_context().run, function, *arguments)))
    return future


def start_thread(work: Callable[[], object]) -> None:
    threading.Thread(target=work, name="webstages", daemon=True).start()


def fulfil(future: Future[T], work: Callable[[], T]) -> None:
    try:
        result = work()
    except BaseException as error:
        future.set_exception(error)
    else:
        future.set_result(result)


def uncancellable_future() -> Future[Any]:
    """A future whose `cancel` does nothing, since others may still wait for the same work."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    return future


def in_kept_thread(function: Callable[..., T], *arguments: Any) -> Future[T]:
    """As `in_thread`, but on a thread that is free from an earlier call, if there is one."""
    future: Future[T] = uncancellable_future()
    try:
        inbox = _free_threads.get().pop()
    except IndexError:
        inbox = queue.SimpleQueue()
        start_thread(partial(_serve_inbox, inbox))
    # The first callback, so the thread is free before the caller wakes and brings more work.
    future.add_done_callback(lambda _: _free_threads.get().append(inbox))
    inbox.put(partial(fulfil, future, partial(copy_context().run, function, *arguments)))
    return future


def _serve_inbox(inbox: _Inbox) -> None:
    while True:
        try:
            inbox.get(timeout=_KEPT_SECONDS)()
        except queue.Empty:
            with suppress(ValueError):  # A caller has just taken this thread.
                return _free_threads.get().remove(inbox)


class _Workers:
    """A queue and a few threads for each lane, which end when it is empty. Python's lock lets one
    run at a time, so more would only slow the host's own threads."""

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
    """Queue heavy work. The lowest `rank` goes first, so that older calls finish first."""
    return _workers.get().submit(lane, rank, work)
