"""Where a pipeline's stages were written, since two of one name may do different things."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from webstages.pipeline import Pipeline, Wrapper


def origins(pipeline: Pipeline[Any, Any]) -> Iterator[str]:
    for step in pipeline.steps:
        yield from _origins(step.function)
        if isinstance(step, Wrapper):
            yield from origins(step.inner)


def is_built_in(origin: str) -> bool:
    return origin.startswith("webstages.")


def _origins(function: Callable[..., Any]) -> Iterator[str]:
    if isinstance(function, partial):
        for part in (function.func, *filter(callable, function.args)):
            yield from _origins(part)
    else:
        named = function if hasattr(function, "__qualname__") else type(function)
        yield f"{getattr(named, '__module__', '')}.{named.__qualname__}"
