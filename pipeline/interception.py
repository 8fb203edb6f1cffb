"""Answering a program's effects with other programs, so that no handler is needed."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from attrs import evolve, field, frozen

from webstages.pipeline.effects import Branching, Effect, Program, Reply

if TYPE_CHECKING:
    from webstages.pipeline.compose import Pipeline

T = TypeVar("T")
E = TypeVar("E")


def intercept(
    program: Program[T], kind: type[E], answer: Callable[[E], Program[Any]]
) -> Program[T]:
    """Run `program`, with `answer(effect)` in place of each effect of one kind.

    `answer` may yield the effect itself, another, or none. It reaches into a `Gather` too.
    """
    resume: Callable[[Any], Effect[Any]] = program.send
    reply = None
    with closing(program):
        while True:
            try:
                effect = resume(reply)
            except StopIteration as finished:
                return finished.value  # type: ignore[no-any-return]
            if isinstance(effect, Branching):
                effect = effect.wrapping(partial(intercept, kind=kind, answer=answer))
            try:
                reply = (yield from answer(effect)) if isinstance(effect, kind) else (yield effect)
                resume = program.send
            except Exception as error:
                resume, reply = program.throw, error


@frozen
class Reentry(Effect[Reply]):
    """An effect that the running pipeline answers, if it holds the stage named `needs`."""

    needs: ClassVar[str]
    in_place: bool = field(default=False, kw_only=True, eq=False, repr=False)
    """Whether the asker runs the answering program itself, where its wrappers see the effects."""

    def program(
        self, pipeline: "Pipeline[Any, Any]", within: "tuple[Reentry[Any], ...]"
    ) -> Program[Reply]:
        """`within` holds the re-entries that this one was made in, the outermost first."""
        raise NotImplementedError

    def __iter__(self) -> Program[Reply]:
        reply = yield evolve(self, in_place=True)
        return (yield from reply) if isinstance(reply, Generator) else reply  # type: ignore[no-any-return]


def with_reentry(
    program: Program[T], pipeline: "Pipeline[Any, Any]", within: tuple[Reentry[Any], ...] = ()
) -> Program[T]:
    def answer(effect: Reentry[Any]) -> Program[Any]:
        if effect.needs not in pipeline:
            return (yield effect)
        inner = with_reentry(effect.program(pipeline, within), pipeline, (*within, effect))
        return inner if effect.in_place else (yield from inner)

    return intercept(program, Reentry, answer)
