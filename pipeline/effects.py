"""Effects are values: a stage describes what it needs, and a driver has it done."""

from collections.abc import Callable, Generator
from typing import Any, Generic, TypeVar

from attrs import frozen

Reply = TypeVar("Reply")


class Effect(Generic[Reply]):
    """Subclass it with frozen fields. `reply = yield from effect` is then typed as `Reply`."""

    __slots__ = ()

    def __iter__(self) -> "Program[Reply]":
        reply: Reply = yield self
        return reply


Program = Generator[Effect[Any], Any, Reply]


@frozen
class Compute(Effect[Any]):
    """Pure work that is too long for an event loop. The drivers handle it themselves."""

    work: Callable[[], Any]


@frozen
class Entered(Effect[None]):
    stage: str


@frozen
class Left(Effect[None]):
    failure: str | None
