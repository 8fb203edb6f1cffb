"""A handler takes an effect. It asks for more by having further parameters with no default."""

import inspect
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from webstages.handlers.clock import Deadline
from webstages.pipeline import Program

Start = Callable[[Program[Any]], Future[Any]]
"""Begins a program as a branch of the call, from any thread."""


class HostHandler:
    """The second parameter gets the call's deadline, and one named `start` gets a `Start`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        try:
            _, *others = inspect.signature(function).parameters.values()
        except ValueError:  # A built-in function may not tell.
            others = []
        self._asked = [
            p
            for p in others
            if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
        ]

    def bound(self, effect: object, deadline: Deadline, start: Start) -> Callable[[], Any]:
        given = {p: start if p.name == "start" else deadline for p in self._asked}
        return partial(
            self._function,
            effect,
            *(value for p, value in given.items() if p.kind != p.KEYWORD_ONLY),
            **{p.name: value for p, value in given.items() if p.kind == p.KEYWORD_ONLY},
        )
