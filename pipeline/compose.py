"""Pipelines, wrappers and choices: immutable, checked when built, and edited by name."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, Generic, Self, TypeAlias, TypeVar, get_args

from attrs import evolve, frozen
from returns.result import Failure, Result, Success

from webstages.pipeline.effects import Gather, Program
from webstages.pipeline.interception import with_reentry
from webstages.pipeline.stages import Stage, perform
from webstages.pipeline.type_checks import annotations, check_joint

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
    heavy: bool | Callable[[Any], bool] = False
    accepts: Callable[[Any], bool] | None = None

    def __call__(self, value: Any) -> Program[Result[Any, Any]]:
        return perform(self.name, partial(self.function, self.inner), value, self.heavy)


@frozen
class Attachment(Wrapper):
    """A wrapper that belongs to its one stage, so that edits by that stage's name ignore it.

    What is inserted beside the stage goes outside the wrapper, and the two are removed together.
    """


def wrapper(
    name: str,
    function: Callable[[Any, Any], Any],
    *inner: Step,
    heavy: bool | Callable[[Any], bool] = False,
) -> Wrapper:
    """Name `function(inner: Pipeline[X, Y], value)` as a stage around the `inner` steps."""
    (held, takes, *_), gives = annotations(function)
    inner_takes, inner_gives = get_args(held) or (None, None)
    pipeline: Pipeline[Any, Any]
    if len(inner) == 1 and isinstance(inner[0], Choice):
        pipeline = Choice(
            *inner[0].steps, otherwise=inner[0].otherwise, takes=inner_takes, gives=inner_gives
        )
    else:
        pipeline = _Inner(*inner, takes=inner_takes, gives=inner_gives)
    return Wrapper(name, function, takes, gives, pipeline, heavy)


def group(name: str, *steps: Step) -> Wrapper:
    """Steps, or a `Choice`, under one name."""
    made = wrapper(name, _run_inner, *steps)
    return evolve(made, takes=made.inner.takes, gives=made.inner.gives)


def _run_inner(inner: Any, value: Any) -> Any:
    return inner(value)


def time_share(name: str, share: float, *steps: Step) -> Wrapper:
    """Group steps, and give them `share` (above 0, at most 1) of the time that the call has left.

    The rest is kept for whatever comes after a hang.
    """
    if not 0 < share <= 1:
        raise ValueError("share must be above 0 and at most 1.")
    return evolve(group(name, *steps), function=partial(_within, share))


def _within(share: float, inner: Any, value: Any) -> Program[Any]:
    (outcome,) = yield from Gather(inner(value), time_share=share)
    return outcome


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
        if len(set(self.names)) < len(self.names):
            [(repeated, _)] = Counter(self.names).most_common(1)
            raise ValueError(f"Two stages are named {repeated!r}: names must be unique.")
        self._check()

    def __call__(self, value: A) -> Program[Result[B, Any]]:
        return with_reentry(self._in_order(value), self)

    def __repr__(self) -> str:
        return " > ".join(map(_shown, self.steps))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Every stage's name, in the order of first entry."""
        names: list[str] = []
        for step in self.steps:
            names += (step.name, *step.inner.names) if isinstance(step, Wrapper) else (step.name,)
        return tuple(names)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __getitem__(self, name: str) -> Stage | Wrapper:
        for step in self.steps:
            if step.name == name:
                return step
            if isinstance(step, Wrapper) and name in step.inner:
                return step.inner[name]
        raise UnknownStage(f"No stage is named {name!r}. Stages: {', '.join(self.names)}.")

    def replace(self, name: str, step: Step) -> "Pipeline[A, B]":
        """Put `step` in a stage's place. In a choice it inherits `accepts`, if it has none."""
        old = self[name]
        if old.accepts and not isinstance(step, Pipeline) and step.accepts is None:
            step = evolve(step, accepts=old.accepts)
        return self._splice(old, step)

    def insert_before(self, name: str, step: Step) -> "Pipeline[A, B]":
        return self._splice(self[name], step, self[name])

    def insert_after(self, name: str, step: Step) -> "Pipeline[A, B]":
        return self._splice(self[name], self[name], step)

    def without(self, name: str) -> "Pipeline[A, B]":
        """Remove a stage. A wrapper leaves its inner stages in its place, but a choice or an
        alternative goes whole."""
        old = self[name]
        if isinstance(old, Wrapper) and not old.accepts and not isinstance(old.inner, Choice):
            return self._splice(old, old.inner)
        return self._splice(old)

    def _in_order(self, value: Any) -> Program[Result[Any, Any]]:
        outcome: Result[Any, Any] = Success(value)
        for step in self.steps:
            outcome = yield from step(outcome.unwrap())
            if isinstance(outcome, Failure):
                break
        return outcome

    def _check(self) -> None:
        source, given = "The pipeline's input", self.takes
        for step in self.steps:
            check_joint(source, given, f"stage {step.name!r}", step.takes)
            source, given = f"Stage {step.name!r}", step.gives
        check_joint(source, given, "the pipeline's output", self.gives)

    def _splice(self, old: Stage | Wrapper, *new: Step) -> Self:
        steps: list[Step] = []
        for step in self.steps:
            if step is old:
                steps += new
            elif isinstance(step, Attachment) and step.inner.steps == (old,) and len(new) != 1:
                steps += (step if one is old else one for one in new)
            elif isinstance(step, Wrapper) and old.name in step.inner:
                steps.append(evolve(step, inner=step.inner._splice(old, *new)))
            else:
                steps.append(step)
        return self._holding(steps)

    def _holding(self, steps: list[Step]) -> Self:
        return type(self)(*steps, takes=self.takes, gives=self.gives)


class _Inner(Pipeline[A, B]):
    """A wrapper's steps. They leave re-entries to the whole pipeline, which knows every rule."""

    def __call__(self, value: A) -> Program[Result[B, Any]]:
        return self._in_order(value)


class Choice(Pipeline[A, B]):
    """The first `alternative` that accepts the value runs. If none does, `otherwise` gives the
    outcome. It stands alone in a `group` or a `wrapper`."""

    otherwise: Callable[[Any], Result[Any, Any]]

    def __init__(
        self,
        *alternatives: Step,
        otherwise: Callable[[A], Result[B, Any]],
        takes: Any = None,
        gives: Any = None,
    ) -> None:
        super().__init__(*alternatives, takes=takes, gives=gives)
        object.__setattr__(self, "otherwise", otherwise)

    def __call__(self, value: A) -> Program[Result[B, Any]]:
        for step in self.steps:
            try:
                is_chosen = step.accepts and step.accepts(value)
            except Exception as bug:
                bug.add_note(f"in stage {step.name!r}")
                raise
            if is_chosen:
                return (yield from step(value))
        return self.otherwise(value)

    def __repr__(self) -> str:
        return " | ".join(map(_shown, self.steps))

    def _check(self) -> None:
        for step in self.steps:
            if step.accepts is None:
                raise TypeError(
                    f"Stage {step.name!r} stands in a choice, so it must say what it accepts: "
                    "make it with alternative() or file_format()."
                )
            check_joint("The choice's input", self.takes, f"stage {step.name!r}", step.takes)
            check_joint(f"Stage {step.name!r}", step.gives, "the choice's output", self.gives)

    def _holding(self, steps: list[Step]) -> Self:
        return type(self)(*steps, otherwise=self.otherwise, takes=self.takes, gives=self.gives)


S = TypeVar("S", Stage, Wrapper)


def alternative(accepts: Callable[[Any], bool], step: S) -> S:
    """The step as one of a `Choice`, for the values that `accepts` is true of."""
    return evolve(step, accepts=accepts)


class UnknownStage(ValueError, KeyError):
    """A name that the pipeline does not hold."""

    __str__ = ValueError.__str__


def _shown(step: Stage | Wrapper) -> str:
    return f"{step.name}[ {step.inner} ]" if isinstance(step, Wrapper) else step.name


def _flatten(steps: tuple[Step, ...]) -> Iterator[Stage | Wrapper]:
    for step in steps:
        if isinstance(step, Choice):
            raise TypeError("A choice stands alone under a name: use group(name, choice).")
        if isinstance(step, Pipeline):
            yield from step.steps
        elif isinstance(step, Stage | Wrapper):
            yield step
        else:
            raise TypeError(f"{step!r} is not a stage: name it with stage(name, function).")
