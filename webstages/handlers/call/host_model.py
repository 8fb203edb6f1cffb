"""Call the host's `summarize`, plain or async, under a deadline."""

import logging
from collections.abc import Awaitable, Callable, Sequence

from returns.result import Failure, Success

from webstages.handlers.call.waiting import Invoke
from webstages.handlers.clock import Deadline
from webstages.policies import Code, Outcome, Problem, Secret, Steps
from webstages.policies.secret import scrub
from webstages.policies.text import one_line
from webstages.stages.model.summary import Summary, SummaryRequest

Summarizer = Callable[[SummaryRequest], str | Awaitable[str]]
_log = logging.getLogger("webstages.model")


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
        return _checked(reply)

    def _problem(self, error: Exception, deadline: Deadline) -> Problem:
        if isinstance(error, TimeoutError):
            message = f"The model timed out (llm_timeout is {deadline.seconds:g} s). Try again."
            return Problem(Code.SUMMARY_FAILED, message, retryable=True)
        # Its text may quote the page or the host's own keys, so the agent gets only its class.
        name = type(error).__name__
        _log.info("summarize raised %s: %s", name, scrub(one_line(str(error)), self._secrets))
        message = f"The host's model raised {name}. Try again, or tell the operator."
        return Problem(Code.SUMMARY_FAILED, message, retryable=True)


def _checked(reply: object) -> Outcome[Summary]:
    if isinstance(reply, str) and reply.strip():
        return Success(Summary(reply.encode(errors="replace").decode()))  # No lone surrogates.
    message = "The host's model returned no text. Try again, or tell the operator."
    return Failure(Problem(Code.SUMMARY_FAILED, message))
