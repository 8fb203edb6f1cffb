"""Pipelines and wrappers: immutable, checked when built, and edited by name at any depth."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Generic, TypeAlias, TypeVar, get_args

from attrs import evolve, frozen
from returns.result import Failure, Result, Success

from webstages.pipeline.effects import Program
from webstages.pipeline.joints import annotations, check_joint
from webstages.pipeline.stages import Stage, perform

A = TypeVar("A")
B = TypeVar("B")
Step: TypeAlias = "Stage | Wrapper | Pipeline[Any, Any]"


@frozen
class Wrapper:
    """A stage that holds an inner pipeline as data, and decides when to run it."""

    name: str
    function: Callable[..., Any]
    takes: Any
    gives: Any
    inner: "Pipeline[Any, Any]"

    def __call__(self, value: Any) -> Program[Result[Any, Any]]:
        return perform(self.name, partial(self.function, self.inner, value), heavy=False)


def wrapper(name: str, function: Callable[[Any, Any], Any], *inner: Step) -> Wrapper:
    """Name `function(inner: Pipeline[X, Y], value)` as a stage around the `inner` steps."""
    (held, takes, *_), gives = annotations(function)
    inner_takes, inner_gives = get_args(held) or (None, None)
    return Wrapper(
        name, function, takes, gives, Pipeline(*inner, takes=inner_takes, gives=inner_gives)
    )


@frozen(init=False, repr=False)
class Pipeline(Generic[A, B]):
    """Steps in order. The first `Failure` ends the run. Edits keep `takes` and `gives`."""

    steps: tuple[Stage | Wrapper, ...]
    takes: Any
    gives: Any

    def __init__(self, *steps: Step, takes: Any = None, gives: Any = None) -> None:
        flat = tuple(_flatten(steps))
        self.__attrs_init__(
            flat,
            takes or (flat[0].takes if flat else Any),
            gives or (flat[-1].gives if flat else Any),
        )
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            raise ValueError(f"Two stages are named {repeated[0]!r}: names must be unique.")
        source, given = "The pipeline's input", self.takes
        for step in flat:
            check_joint(source, given, f"stage {step.name!r}", step.takes)
            source, given = f"Stage {step.name!r}", step.gives
        check_joint(source, given, "the pipeline's output", self.gives)

    def __call__(self, value: A) -> Program[Result[B, Any]]:
        outcome: Result[Any, Any] = Success(value)
        for step in self.steps:
            outcome = yield from step(outcome.unwrap())
            if isinstance(outcome, Failure):
                break
        return outcome

    def __repr__(self) -> str:
        return " > ".join(
            f"{step.name}[ {step.inner} ]" if isinstance(step, Wrapper) else step.name
            for step in self.steps
        )

    @property
    def names(self) -> tuple[str, ...]:
        """Every stage's name, in the order of first entry."""
        return tuple(step.name for step in self._walk())

    def __getitem__(self, name: str) -> Stage | Wrapper:
        for step in self._walk():
            if step.name == name:
                return step
        raise UnknownStage(f"No stage is named {name!r}. Stages: {', '.join(self.names)}.")

    def replace(self, name: str, step: Step) -> "Pipeline[A, B]":
        return self._splice(self[name], step)

    def insert_before(self, name: str, step: Step) -> "Pipeline[A, B]":
        return self._splice(self[name], step, self[name])

    def insert_after(self, name: str, step: Step) -> "Pipeline[A, B]":
        return self._splice(self[name], self[name], step)

    def without(self, name: str) -> "Pipeline[A, B]":
        """Remove a stage. A wrapper leaves its inner stages in its place."""
        old = self[name]
        return self._splice(old, old.inner) if isinstance(old, Wrapper) else self._splice(old)

    def _splice(self, old: Stage | Wrapper, *new: Step) -> "Pipeline[A, B]":
        steps: list[Step] = []
        for step in self.steps:
            if step is old:
                steps += new
            elif isinstance(step, Wrapper):
                steps.append(evolve(step, inner=step.inner._splice(old, *new)))
            else:
                steps.append(step)
        return Pipeline(*steps, takes=self.takes, gives=self.gives)

    def _walk(self) -> Iterator[Stage | Wrapper]:
        for step in self.steps:
            yield step
            if isinstance(step, Wrapper):
                yield from step.inner._walk()


class UnknownStage(ValueError, KeyError):
    """A name that the pipeline does not hold."""

    __str__ = ValueError.__str__


def _flatten(steps: tuple[Step, ...]) -> Iterator[Stage | Wrapper]:
    for step in steps:
        if isinstance(step, Pipeline):
            yield from step.steps
        elif isinstance(step, Stage | Wrapper):
            yield step
        else:
            raise TypeError(f"{step!r} is not a stage: name it with stage(name, function).")
