"""A stage is a named function from a value to a `Result`, or to a generator that returns one."""

import inspect
from collections.abc import Callable, Generator
from functools import partial
from typing import Any

from attrs import frozen
from returns.result import Failure, Result

from webstages.pipeline.effects import Compute, Effect, Entered, Left, Program
from webstages.pipeline.halting import Halt
from webstages.pipeline.type_checks import annotations

_LARGE_SIZE = 256 * 1024


@frozen
class Stage:
    """Made by `stage`. In a choice, `accepts` says which values are its to handle."""

    name: str
    function: Callable[..., Any]
    takes: Any
    gives: Any
    heavy: bool | Callable[[Any], bool] = False
    accepts: Callable[[Any], bool] | None = None

    def __call__(self, value: Any) -> Program[Result[Any, Any]]:
        return perform(self.name, self.function, value, self.heavy)


def stage(
    name: str, function: Callable[[Any], Any], *, heavy: bool | Callable[[Any], bool] = False
) -> Stage:
    """Name a function as a stage. A `heavy` one runs on a worker, off any event loop.

    `heavy` may be a test of the stage's value, to spare cheap work the change of threads.
    """
    if inspect.iscoroutinefunction(function):
        raise TypeError(f"Stage {name!r} is async: make it a generator that yields effects.")
    takes, gives = annotations(function)
    if not takes:
        raise TypeError(f"Stage {name!r} must take one positional argument.")
    return Stage(name, function, takes[0], gives, heavy)


def perform(
    name: str, function: Callable[[Any], Any], value: Any, heavy: bool | Callable[[Any], bool]
) -> Program[Result[Any, Any]]:
    is_heavy = heavy(value) if callable(heavy) else heavy
    is_traced = (yield Entered(name)) is not False
    try:
        program = _outcome(function, value)
        outcome = yield from _on_workers(program, name, value, is_traced) if is_heavy else program
    except Halt as halt:
        outcome = Failure(halt.failure)
    except Exception as bug:
        bug.add_note(f"in stage {name!r}")
        yield Left(name, bug=bug)
        raise
    yield Left(name, _label(outcome.failure()) if isinstance(outcome, Failure) else None)
    return outcome


def _outcome(function: Callable[[Any], Any], value: Any) -> Program[Result[Any, Any]]:
    outcome = function(value)
    if isinstance(outcome, Generator):
        outcome = yield from outcome
    if not isinstance(outcome, Result):
        raise TypeError(f"A stage returns Success or Failure, not {type(outcome).__name__}.")
    return outcome


def _on_workers(
    program: Program[Result[Any, Any]], name: str, value: object, is_traced: bool
) -> Program[Result[Any, Any]]:
    """Each stretch between two effects is one piece of work. The program is never closed from
    here, since a worker that was given up on may still be running it."""
    size = stated if isinstance(stated := getattr(value, "size", 0), int) else 0
    # Work queues by stage and by size, so that cheap work never waits behind costly work.
    lane = f"{name}, large" if size > _LARGE_SIZE else name

    def advance(resume: Callable[[Any], Effect[Any]], reply: Any) -> Any:
        try:
            effect = resume(reply)
            while not is_traced and isinstance(effect, Entered | Left):
                effect = program.send(False)
        except StopIteration as finished:
            return finished.value
        return effect

    reached = yield Compute(partial(advance, program.send, None), lane, size)
    while not isinstance(reached, Result):
        try:
            stretch = partial(advance, program.send, (yield reached))
        except Exception as error:
            stretch = partial(advance, program.throw, error)
        reached = yield Compute(stretch, lane, size)
    return reached


def _label(error: object) -> str:
    """Traces hold no payloads, so a failure shows as its code or its class."""
    return str(getattr(error, "code", type(error).__name__))
