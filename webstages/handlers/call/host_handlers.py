"""Calling the functions that a host gave: its own effects' handlers, and its `summarize`."""

import inspect
import logging
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from returns.result import Failure, Success

from webstages.handlers.call.waiting import Invoke
from webstages.handlers.clock import Deadline
from webstages.pipeline import Program
from webstages.policies import Code, Problem, Secret, Steps
from webstages.policies.secret import scrub
from webstages.policies.text import one_line
from webstages.stages.effects import Summary, SummaryRequest

Start = Callable[[Program[Any]], Future[Any]]
"""Begins a program as a branch of the call, from any thread."""
Summarizer = Callable[[SummaryRequest], str | Awaitable[str]]
_log = logging.getLogger("webstages.model")


class HostHandler:
    """A host's handler, which takes the effect. A further parameter with no default gets the call's
    deadline or, if it is named `start`, a `Start`."""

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


class HostModel:
    def __init__(self, summarize: Summarizer, secrets: Sequence[Secret]) -> None:
        self._summarize = summarize
        self._secrets = secrets

    def ask(self, request: SummaryRequest, deadline: Deadline) -> Steps[Summary]:
        try:
            deadline.left()
            reply = yield from Invoke(self._summarize, (request,), deadline, ignores_deadline=True)
        except Exception as error:
            return Failure(self._problem(error, deadline))
        if isinstance(reply, str) and reply.strip():
            return Success(Summary(reply.encode(errors="replace").decode()))  # No lone surrogates.
        message = "The host's model returned no text. Try again, or tell the operator."
        return Failure(Problem(Code.SUMMARY_FAILED, message))

    def _problem(self, error: Exception, deadline: Deadline) -> Problem:
        if isinstance(error, TimeoutError):
            message = f"The model timed out (llm_timeout is {deadline.seconds:g} s). Try again."
            return Problem(Code.SUMMARY_FAILED, message, retryable=True)
        # Its text may quote the page or the host's own keys, so the agent gets only its class.
        name = type(error).__name__
        _log.info("summarize raised %s: %s", name, scrub(one_line(str(error)), self._secrets))
        message = f"The host's model raised {name}. Try again, or tell the operator."
        return Problem(Code.SUMMARY_FAILED, message, retryable=True)
