"""How a call waits: by blocking its thread, or by yielding to its event loop.

A handler that has to wait is written once, as a program that yields `Wait` and `Invoke`. Both
raise `TimeoutError` at their deadline.
"""

import threading
import weakref
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from inspect import isawaitable, iscoroutinefunction
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import frozen

from webstages.handlers.clock import Deadline, wait_for_any
from webstages.handlers.threads import in_thread, start_thread
from webstages.pipeline import Effect, Program, Tracer, arun, run
from webstages.pipeline.drivers import Handlers

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

T = TypeVar("T")
GRACE_SECONDS = 0.25
"""Work that watches the deadline itself gets this long to stop, and to say what it met."""
_LONGEST_WAIT = 10.0**6


class BackgroundLoop:
    """One event loop for a `Web`'s life, on which sync calls run the host's async functions. It is
    kept because an async client belongs to the loop that first used it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loop: AbstractEventLoop | None = None

    def submit(self, awaitable: Awaitable[T]) -> Future[T]:
        import asyncio

        async def awaited() -> T:
            return await awaitable

        with self._lock:
            if self._loop is None:
                loop = self._loop = asyncio.new_event_loop()
                start_thread(partial(_serve, loop))
                self._stop = weakref.finalize(self, loop.call_soon_threadsafe, loop.stop)
                self._stop.atexit = False
            return asyncio.run_coroutine_threadsafe(awaited(), self._loop)

    def close(self) -> None:
        with self._lock:
            if self._loop is not None:
                self._loop = None
                self._stop()


def _serve(loop: "AbstractEventLoop") -> None:
    import asyncio

    with asyncio.Runner(loop_factory=lambda: loop):  # It cancels the tasks that are left.
        loop.run_forever()


@frozen
class Wait(Effect[Any]):
    """Wait for a future, and cancel it if the wait ends early."""

    future: Future[Any]
    deadline: Deadline
    grace: float = 0.0


@frozen
class Invoke(Effect[Any]):
    """Call a function that may block, or be async. One that `ignores_deadline` gets a thread."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    deadline: Deadline
    ignores_deadline: bool = False

    @property
    def grace(self) -> float:
        return 0.0 if self.ignores_deadline else GRACE_SECONDS


class Blocking:
    blocks = True

    def __init__(self, loop: BackgroundLoop) -> None:
        self._loop = loop
        self._handlers: Handlers = {Wait: self._wait, Invoke: self._invoke}
        self.thread = threading.get_ident()

    def follow(self, plan: Program[T]) -> T:
        return run(plan, self._handlers)

    def start(self, program: Program[T], handlers: Handlers, tracer: Tracer | None) -> Future[T]:
        return in_thread(run, program, handlers, tracer)

    def is_running(self) -> bool:
        return True

    def _wait(self, wait: Wait) -> Any:
        try:
            wait_for_any([wait.future], wait.deadline, _LONGEST_WAIT, wait.grace)
            return wait.future.result(0)
        finally:
            wait.future.cancel()

    def _invoke(self, call: Invoke) -> Any:
        # A host's handler stays on the caller's thread, for whose thread-locals it may be written.
        if call.ignores_deadline or threading.get_ident() != self.thread:
            future = in_thread(call.function, *call.arguments)
            reply = self._wait(Wait(future, call.deadline, call.grace))
        else:
            reply = call.function(*call.arguments)
        if isawaitable(reply):
            return self._wait(Wait(self._loop.submit(reply), call.deadline))
        return reply


class Awaiting:
    blocks = False

    def __init__(self) -> None:
        import asyncio

        self._loop = asyncio.get_running_loop()
        self._handlers: Handlers = {Wait: self._wait, Invoke: self._invoke}
        self.thread = threading.get_ident()

    def follow(self, plan: Program[T]) -> Awaitable[T]:
        return arun(plan, self._handlers)

    def start(self, program: Program[T], handlers: Handlers, tracer: Tracer | None) -> Future[T]:
        from asyncio import run_coroutine_threadsafe

        return run_coroutine_threadsafe(arun(program, handlers, tracer), self._loop)

    def is_running(self) -> bool:
        return self._loop.is_running()

    async def _wait(self, wait: Wait) -> Any:
        import asyncio

        woken = asyncio.Event()
        wait.future.add_done_callback(partial(self._wake, woken.set))
        try:
            if not wait.future.done():
                async with asyncio.timeout(_seconds_left(wait.deadline, wait.grace)):
                    await woken.wait()
        except TimeoutError:
            pass  # A busy loop may see the timeout first, although the work is done.
        finally:
            was_cancelled = wait.future.cancel()
        if was_cancelled:
            raise TimeoutError
        return wait.future.result(0)

    def _wake(self, wake: Callable[[], None], _: object) -> None:
        with suppress(RuntimeError):  # The loop was closed meanwhile.
            self._loop.call_soon_threadsafe(wake)

    async def _invoke(self, call: Invoke) -> Any:
        import asyncio

        if iscoroutinefunction(call.function):
            reply = call.function(*call.arguments)
        else:
            future = in_thread(call.function, *call.arguments)
            reply = await self._wait(Wait(future, call.deadline, call.grace))
        if not isawaitable(reply):
            return reply
        async with asyncio.timeout(_seconds_left(call.deadline)):
            return await reply


def _seconds_left(deadline: Deadline, grace: float = 0.0) -> float:
    return min(max(deadline.remaining() + grace, 0.0), _LONGEST_WAIT)


Waiter = Blocking | Awaiting
