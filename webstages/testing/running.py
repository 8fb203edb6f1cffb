"""What the two pipeline checks share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar

import hypothesis
from attrs import evolve

from webstages.pipeline import Pipeline, Stage, Wrapper
from webstages.pipeline.trace import AroundStage
from webstages.pipelines import bound_settings
from webstages.policies import parse_host
from webstages.settings import Settings
from webstages.stages.cache_key import is_built_in, origins

T = TypeVar("T")


class GuaranteeBroken(AssertionError):
    """A pipeline failed a check. `example` is the smallest case found that breaks it."""

    def __init__(self, guarantee: str, example: object) -> None:
        shown = "" if example is None else f"\nExample: {example!r}"
        super().__init__(f"The pipeline {guarantee}.{shown}")
        self.example = example


def hold(
    broken_by: Callable[[T], str | None],
    generated: hypothesis.strategies.SearchStrategy[T],
    fixed: Iterable[T],
    examples: int,
) -> None:
    """Raise `GuaranteeBroken` for the first case that breaks one, of `fixed` and then `generated`.

    The fixed cases aim at each guarantee, so that no check depends on luck.
    """

    def check(example: T) -> None:
        try:
            guarantee = broken_by(example)
        except Exception as bug:
            where = " ".join(getattr(bug, "__notes__", ())[:1])
            raise GuaranteeBroken(f"raises {type(bug).__name__} {where}".strip(), example) from bug
        if guarantee:
            raise GuaranteeBroken(guarantee, example)

    for example in fixed:
        check(example)
    repeatable = hypothesis.settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    repeatable(hypothesis.given(generated)(check))()


def settings_for(pipeline: object, settings: Settings | None) -> Settings:
    """The settings to check with: those given, else the pipeline's own, else `images` on.

    The fake web brings its own network, model and cache, and has no browser.
    """
    own = bound_settings(pipeline) if isinstance(pipeline, Pipeline) else None
    given = settings or own or Settings(images=True)
    return evolve(
        given, cache_url=None, llm_url=None, llm_model=None, browser="off", proxy_by_name=False
    )


def host_names(hosts: Iterable[str]) -> list[str]:
    """A check's argument `hosts`, each in its plain spelling."""
    names = [parse_host(host) or "" for host in ([hosts] if isinstance(hosts, str) else hosts)]
    if not all(names):
        raise ValueError("hosts takes host names, with no scheme, path, port or wildcard.")
    return names


class Reach:
    """Which stages the cases of a check have entered. It serves as `around_stage`."""

    def __init__(self, around_stage: AroundStage | None) -> None:
        self._around_stage = around_stage
        self._entered: set[str] = set()

    def __call__(self, name: str) -> AbstractContextManager[object]:
        self._entered.add(name)
        return self._around_stage(name) if self._around_stage else nullcontext()

    def require(self, pipeline: Pipeline[Any, Any], advice: str) -> None:
        """Fail if a user's stage never ran, since the check has then shown nothing about it."""
        for step in self._missed(pipeline):
            if not all(map(is_built_in, origins(Pipeline(step)))):
                raise GuaranteeBroken(f"never reached the stage {step.name!r}. {advice}", None)

    def _missed(
        self, pipeline: Pipeline[Any, Any], is_asked: bool = True
    ) -> Iterator[Stage | Wrapper]:
        for step in pipeline.steps:
            was_entered = step.name in self._entered
            if step.accepts and is_asked and not was_entered:
                continue  # It was asked, and declined each case.
            if isinstance(step, Wrapper):
                yield from self._missed(step.inner, was_entered)
            if not was_entered:
                yield step
