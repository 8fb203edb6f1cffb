"""Threads for calls that cannot be interrupted: name look-ups, a host's model, blocking I/O.

`ThreadPoolExecutor` does not fit. Its size is fixed, so a few stalled calls starve the rest, and
it joins its threads at exit, so one stalled look-up keeps the program from ending.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")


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
    """A waiter that gives up must not cancel the work that others still wait for."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    return future
