"""Effects are values: a stage describes what it needs, and a driver has it done."""

from collections.abc import Callable, Generator, Iterable, Mapping
from typing import Any, Generic, Self, TypeVar

from attrs import field, frozen
from returns.result import Result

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
    """Pure work that is too long for an event loop. It waits only behind work of its `lane`."""

    work: Callable[[], Any]
    lane: str = ""
    size: int = 0
    """The `size` of the stage's value, if it has one."""


@frozen
class InChild(Effect[Result[Any, Any]]):
    """Pure work that nothing bounds inside the process, such as a C library's.

    `function` is "module:name". A child process calls it with `data`, a function that tells the
    CPU seconds left, and the `options` as keywords. The options and the result are JSON values.
    """

    function: str
    data: bytes = field(repr=False)
    options: Mapping[str, Any] = field(factory=dict)
    cpu_seconds: int = 4
    memory_bytes: int = 900 * 2**20


class Branching(Effect[Reply]):
    """An effect that holds programs, which its handler runs."""

    __slots__ = ()

    def wrapping(self, wrap: Callable[[Program[Any]], Program[Any]]) -> Self:
        """The same effect with each program wrapped, so that `intercept` reaches into it."""
        raise NotImplementedError


@frozen(init=False)
class Gather(Branching[list[Any]]):
    """Several effects or programs, `limit` at a time. The replies keep their order.

    Together they get `time_share` of the time that the call has left. With `own_timeout`, the
    call's timeout starts afresh for them, and again for what follows them.
    """

    branches: tuple[Iterable[Effect[Any]], ...]
    limit: int
    time_share: float
    own_timeout: bool

    def __init__(
        self,
        *branches: Iterable[Any],
        limit: int = 8,
        time_share: float = 1.0,
        own_timeout: bool = False,
    ) -> None:
        if limit < 1 or not 0 < time_share <= 1:
            raise ValueError("limit must be 1 or more, and time_share above 0 and at most 1.")
        if len(branches) == 1 and not _is_one_branch(branches[0]):
            branches = tuple(branches[0])
        self.__attrs_init__(branches, limit, time_share, own_timeout)

    @property
    def programs(self) -> list[Program[Any]]:
        return [_program(branch) for branch in self.branches]

    def wrapping(self, wrap: Callable[[Program[Any]], Program[Any]]) -> Self:
        return type(self)(
            map(wrap, self.programs),
            limit=self.limit,
            time_share=self.time_share,
            own_timeout=self.own_timeout,
        )


def _is_one_branch(given: object) -> bool:
    """A generator expression lists branches. Any other generator is a program."""
    return isinstance(given, Effect) or (
        isinstance(given, Generator) and getattr(given, "__name__", "") != "<genexpr>"
    )


def _program(branch: Any) -> Program[Any]:
    return (yield from branch)


@frozen
class Note(Effect[None]):
    """A remark for the result, from a stage whose value has no room for one. An enclosing stage
    may collect it, and the drivers pass over any that is left."""

    text: str


@frozen
class Entered(Effect[bool | None]):
    """The reply is False if nobody is tracing."""

    stage: str


@frozen
class Left(Effect[bool | None]):
    stage: str
    failure: str | None = None
    bug: Exception | None = None
