"""Call the host's `summarize`, plain or async, under a deadline."""

import inspect
import logging
from collections.abc import Awaitable, Callable, Sequence

from returns.result import Failure, Success

from webstages.handlers.clock import Deadline
from webstages.handlers.threads import in_thread
from webstages.policies import Code, Outcome, Problem, Secret
from webstages.policies.secret import scrub
from webstages.policies.text import one_line
from webstages.stages.model.summary import Summary, SummaryRequest

Summarizer = Callable[[SummaryRequest], str | Awaitable[str]]
_log = logging.getLogger("webstages.model")


class HostModel:
    def __init__(self, summarize: Summarizer, secrets: Sequence[Secret]) -> None:
        self._summarize = summarize
        self._secrets = secrets

    def ask(self, request: SummaryRequest, deadline: Deadline) -> Outcome[Summary]:
        try:
            seconds = deadline.left()
            return _checked(in_thread(self._run_to_end, request, seconds).result(seconds))
        except Exception as error:
            return Failure(self._problem(error, deadline))

    async def aask(self, request: SummaryRequest, deadline: Deadline) -> Outcome[Summary]:
        import asyncio

        try:
            async with asyncio.timeout(deadline.left()):
                if inspect.iscoroutinefunction(self._summarize):
                    return _checked(await self._summarize(request))
                reply = await asyncio.wrap_future(in_thread(self._summarize, request))
                return _checked(await reply if inspect.isawaitable(reply) else reply)
        except Exception as error:
            return Failure(self._problem(error, deadline))

    def _run_to_end(self, request: SummaryRequest, seconds: float) -> object:
        reply = self._summarize(request)
        if not inspect.isawaitable(reply):
            return reply
        import asyncio

        return asyncio.run(asyncio.wait_for(reply, seconds))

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
        return Success(Summary(reply))
    message = "The host's model returned no text. Try again, or tell the operator."
    return Failure(Problem(Code.SUMMARY_FAILED, message))
