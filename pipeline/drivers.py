"""Two loops over one pipeline. Each looks up an effect's handler by the effect's class.

What a handler raises is thrown into the stage that asked, which adds its name.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from inspect import isawaitable
from typing import Any, TypeVar

from webstages.pipeline.effects import Compute, Effect, Entered, Gather, Left, Note, Program
from webstages.pipeline.trace import Tracer

T = TypeVar("T")
Handlers = Mapping[type, Callable[[Any], Any]]

BLOCKING_DEFAULTS: dict[type, Callable[[Any], Any]] = {Compute: lambda effect: effect.work()}
"""For effects that are pure work, so that a map of handlers needs only the ones for I/O."""


def run(program: Program[T], handlers: Handlers, tracer: Tracer | None = None) -> T:
    """Perform a program's effects with `handlers`, and return what it returns."""

    def in_turn(gather: Gather) -> list[Any]:
        return [run(branch, handlers, tracer and tracer.branch()) for branch in gather.programs]

    handlers = {**BLOCKING_DEFAULTS, Gather: in_turn, **handlers}
    with _ending(program, tracer):
        try:
            effect = next(program)
            while True:
                try:
                    reply = _handle(effect, handlers, tracer)
                except Exception as error:
                    effect = program.throw(error)
                else:
                    effect = program.send(reply)
        except StopIteration as finished:
            return finished.value  # type: ignore[no-any-return]


async def arun(program: Program[T], handlers: Handlers, tracer: Tracer | None = None) -> T:
    """As `run`, but a handler may return an awaitable."""
    import asyncio  # Slow to import, and sync users never need it.

    async def together(gather: Gather) -> list[Any]:
        slots = asyncio.Semaphore(gather.limit)

        async def one(branch: Program[Any]) -> Any:
            async with slots:
                return await arun(branch, handlers, tracer and tracer.branch())

        return await asyncio.gather(*map(one, gather.programs))

    in_thread: Callable[..., Any] = asyncio.to_thread
    off_loop = {kind: partial(in_thread, do) for kind, do in BLOCKING_DEFAULTS.items()}
    handlers = {**off_loop, Gather: together, **handlers}
    with _ending(program, tracer):
        try:
            effect = next(program)
            while True:
                try:
                    reply = _handle(effect, handlers, tracer)
                    reply = await reply if isawaitable(reply) else reply
                except Exception as error:
                    effect = program.throw(error)
                else:
                    effect = program.send(reply)
        except StopIteration as finished:
            return finished.value  # type: ignore[no-any-return]


@contextmanager
def _ending(program: Program[Any], tracer: Tracer | None) -> Iterator[None]:
    try:
        with closing(program):
            yield
    except BaseException as error:
        if tracer:
            tracer.unwind(error)
        raise


def _handle(effect: Effect[Any], handlers: Handlers, tracer: Tracer | None) -> Any:
    if isinstance(effect, (Entered, Left)):
        return tracer(effect) if tracer else False
    if type(effect) in handlers:
        return handlers[type(effect)](effect)
    if not isinstance(effect, Note):
        raise TypeError(f"No handler is given for the effect {type(effect).__name__}.")
    return None
