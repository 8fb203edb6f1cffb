"""Two loops over one pipeline. Each looks up an effect's handler by the effect's class.

What a handler raises is thrown into the stage that asked, which adds its name.
"""

from collections.abc import Callable, Mapping
from contextlib import closing
from inspect import isawaitable
from typing import Any, TypeVar

from webstages.pipeline.effects import Compute, Effect, Entered, Left, Program
from webstages.pipeline.trace import Tracer

T = TypeVar("T")
Handlers = Mapping[type, Callable[[Any], Any]]


def run(program: Program[T], handlers: Handlers, tracer: Tracer | None = None) -> T:
    handlers = {Compute: lambda effect: effect.work(), **handlers}
    with closing(program):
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
    from asyncio import to_thread  # Slow to import, and sync users never need it.

    handlers = {Compute: lambda effect: to_thread(effect.work), **handlers}
    with closing(program):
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


def _handle(effect: Effect[Any], handlers: Handlers, tracer: Tracer | None) -> Any:
    if isinstance(effect, (Entered, Left)):
        return tracer and tracer(effect)
    if type(effect) not in handlers:
        raise TypeError(f"No handler is given for the effect {type(effect).__name__}.")
    return handlers[type(effect)](effect)
