"""Which requests a part of a pipeline makes."""

from typing import Any, TypeVar

from webstages.pipeline import Program, intercept
from webstages.stages.effects import Get

T = TypeVar("T")


def watched(program: Program[T], requests: list[Get]) -> Program[T]:
    """The program, with each of its requests added to `requests` before it is made."""

    def note(request: Get) -> Program[Any]:
        requests.append(request)
        return iter(request)

    return intercept(program, Get, note)
