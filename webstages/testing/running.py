"""What the two pipeline checks share."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import hypothesis

from webstages.pipeline import Pipeline
from webstages.pipelines import bound_settings
from webstages.settings import Settings

T = TypeVar("T")


class GuaranteeBroken(AssertionError):
    """`example` is the smallest case found that breaks it."""

    def __init__(self, guarantee: str, example: object) -> None:
        super().__init__(f"The pipeline {guarantee}.\nExample: {example!r}")
        self.example = example


def hold(
    broken_by: Callable[[T], str | None],
    generated: hypothesis.strategies.SearchStrategy[T],
    fixed: Iterable[T],
    examples: int,
) -> None:
    """`fixed` cases aim at each guarantee, so that no check depends on luck."""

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


def settings_of(pipeline: Pipeline[Any, Any]) -> Settings:
    """The settings that its built-in stages were made with, or else the defaults."""
    return bound_settings(pipeline) or Settings()
