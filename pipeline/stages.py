"""A stage is a named function from a value to a `Result`, or to a generator that returns one."""

import inspect
from collections.abc import Callable, Generator
from functools import partial
from typing import Any

from attrs import frozen
from returns.result import Failure, Result

from webstages.pipeline.effects import Compute, Entered, Left, Program
from webstages.pipeline.joints import annotations


@frozen
class Stage:
    name: str
    function: Callable[..., Any]
    takes: Any
    gives: Any
    heavy: bool = False

    def __call__(self, value: Any) -> Program[Result[Any, Any]]:
        return perform(self.name, partial(self.function, value), self.heavy)


def stage(name: str, function: Callable[[Any], Any], *, heavy: bool = False) -> Stage:
    """Name a function as a stage. The async driver runs a `heavy` one off the event loop."""
    if inspect.iscoroutinefunction(function):
        raise TypeError(f"Stage {name!r} is async: make it a generator that yields effects.")
    takes, gives = annotations(function)
    if not takes:
        raise TypeError(f"Stage {name!r} must take one positional argument.")
    return Stage(name, function, takes[0], gives, heavy)


def perform(name: str, work: Callable[[], Any], heavy: bool) -> Program[Result[Any, Any]]:
    yield Entered(name)
    try:
        outcome = (yield Compute(work)) if heavy else work()
        if isinstance(outcome, Generator):
            outcome = yield from outcome
        if not isinstance(outcome, Result):
            raise TypeError(f"A stage returns Success or Failure, not {type(outcome).__name__}.")
    except Exception as bug:
        bug.add_note(f"in stage {name!r}")
        raise
    yield Left(_label(outcome.failure()) if isinstance(outcome, Failure) else None)
    return outcome


def _label(error: object) -> str:
    """Traces hold no payloads, so a failure shows as its code or its class."""
    return str(getattr(error, "code", type(error).__name__))
