"""Ending a stage from deep inside its work: at a limit, or because nobody waits for it."""

from collections.abc import Callable
from contextvars import ContextVar, copy_context
from typing import TypeVar

T = TypeVar("T")
_check: ContextVar[Callable[[], object]] = ContextVar("webstages.check", default=lambda: None)


class Halt(Exception):
    """Raised inside a stage or its handler, it ends that stage with `Failure(failure)`."""

    def __init__(self, failure: object) -> None:
        super().__init__(failure)
        self.failure = failure


def checkpoint() -> None:
    """Call it now and then in long work. It halts the stage if the call timed out or is over."""
    _check.get()()


def checked(check: Callable[[], object], work: Callable[[], T]) -> T:
    """Do `work`, with each of its checkpoints calling `check`."""
    context = copy_context()
    context.run(_check.set, check)
    return context.run(work)
