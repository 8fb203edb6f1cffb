"""One fetch or search: its deadlines, and the handler for each effect."""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import count
from typing import Any, Self, TypeVar

from returns.result import Failure, Success

from webstages.handlers.cache.memory import MemoryCache
from webstages.handlers.call.services import HostHandler, HostModel, Services
from webstages.handlers.call.single_flight import Participant
from webstages.handlers.call.waiting import GRACE_SECONDS, Invoke, Wait, Waiter
from webstages.handlers.child.children import run_child
from webstages.handlers.clock import Deadline, SystemClock
from webstages.handlers.threads import on_worker, uncancellable_future
from webstages.pipeline import Compute, Gather, Program, Tracer, intercept
from webstages.pipeline.drivers import Handlers
from webstages.pipeline.halting import Halt, checked
from webstages.policies import Code, Outcome, Problem, Steps
from webstages.policies.address import Unresolved, unchecked_target
from webstages.stages import effects
from webstages.stages.effects import Summary
from webstages.stages.page import Page, Redirect

T = TypeVar("T")
_FOREVER = float("inf")
_LOCAL_DNS_SECONDS = 2.0
_SMALL_BODY_BYTES = 4096
_audit_log = logging.getLogger("webstages.audit")
_ranks = count()


class Call:
    """The state of one request. Leaving it, as a context manager, cancels its unfinished work."""

    def __init__(
        self,
        services: Services,
        waiter: Waiter,
        tracer: Tracer | None,
        *,
        fresh: bool = False,
        within: Deadline | None = None,
    ) -> None:
        self._services = services
        self._given = services.given
        self._waiter = waiter
        self._tracer = tracer
        self._rank = next(_ranks)
        self._fresh = fresh
        self._renewed: set[str] = set()
        self._outdated = services.single_flight.watch()  # Keys that a fresh call has taken over.
        self._unanswered: set[str] = set()  # Names whose look-up need not be waited for again.
        self._lifetime = Deadline(_FOREVER, self._given.clock, within)
        self._deadline = self._lifetime.within(self._given.settings.timeout)
        self._model_deadline: Deadline | None = None
        self._participant = Participant(services.single_flight, waiter)
        self._is_branch = False

    def __enter__(self) -> Self:
        self._services.enter()
        return self

    def __exit__(self, *_: object) -> None:
        self._lifetime.cancel()
        self._participant.leave()
        self._services.leave()

    def handlers(self) -> Handlers:
        given, transport = self._given, self._services.transport
        python = given.settings.python_executable
        plans: dict[type, Callable[[Any], Program[Any]]] = {
            effects.Resolve: partial(self._resolve, given.resolve or transport.resolve),
            effects.Get: partial(self._get, given.get or transport.get),
            effects.Send: partial(self._on_network, given.send or transport.send),
            effects.Pause: self._pause,
            effects.Recall: self._recall,
            effects.Store: self._store,
            effects.Forget: self._forget,
            effects.Join: self._join,
            effects.Summarize: self._summarize,
            effects.InChild: lambda effect: self._work(partial(run_child, effect, python), "child"),
            Compute: self._compute,
            Gather: self._gather,
            **{kind: partial(self._by_host, handler) for kind, handler in given.custom.items()},
        }
        return {
            effects.Share: self._participant.share,
            effects.Audit: lambda line: _audit_log.info("fetch %s: %s", line.url, line.outcome),
            **{kind: partial(self._follow, plan) for kind, plan in plans.items()},
        }

    def _follow(self, plan: Callable[[Any], Program[Any]], effect: object) -> Any:
        return self._waiter.follow(plan(effect))

    def _resolve(self, handle: Callable[..., Any], effect: effects.Resolve) -> Steps[Any]:
        """Look a name up. With `proxy_by_name`, one that finds nothing in time is `Unresolved`."""
        if not self._given.settings.proxy_by_name:
            return (yield from self._on_network(handle, effect))
        if effect.host not in self._unanswered:
            branch = self._branch(self._deadline.within(_LOCAL_DNS_SECONDS))
            outcome = yield from branch._on_network(handle, effect)
            code = outcome.failure().code if isinstance(outcome, Failure) else None
            if outcome.value_or(None) or code not in (None, Code.DNS_FAILURE, Code.TIMEOUT):
                return outcome
            if code == Code.TIMEOUT:
                self._unanswered.add(effect.host)
        return Failure(Unresolved(Code.DNS_FAILURE, f"The name {effect.host} is not known here."))

    def _get(self, handle: Callable[..., Any], effect: effects.Get) -> Steps[Any]:
        if not effect.target.addresses and not self._given.settings.proxy_by_name:
            return Failure(unchecked_target(effect.target.url))
        return (yield from self._on_network(handle, effect))

    def _on_network(self, handle: Callable[..., Any], effect: object) -> Steps[Any]:
        try:
            self._lifetime.left()
            outcome: Outcome[Any] = yield from Invoke(
                handle, (effect, self._deadline), self._deadline
            )
        except TimeoutError:
            return Failure(self._timeout("No reply came"))
        reply = outcome.value_or(None) if self._tracer and isinstance(outcome, Success) else None
        if self._tracer and isinstance(reply, effects.Reply):
            self._tracer.note(status=reply.status, bytes=len(reply.body))
        return outcome

    def _by_host(self, handler: HostHandler, effect: object) -> Program[Any]:
        """Run a host's own handler. It gets a time limit only inside a branch, where the user asked
        for a share of the time."""
        work = handler.bound(effect, self._deadline, self._start)
        try:
            return (
                yield from Invoke(work, (), self._deadline if self._is_branch else self._lifetime)
            )
        except TimeoutError:
            if self._deadline.remaining() > 0:
                raise
            raise Halt(self._timeout("No reply came")) from None

    def _pause(self, effect: effects.Pause) -> Program[bool]:
        if effect.seconds >= self._deadline.remaining():
            return False
        with suppress(TimeoutError):
            if type(self._given.clock) is SystemClock:  # Unlike sleeping, this can be cancelled.
                yield from Wait(uncancellable_future(), self._deadline.within(effect.seconds))
            else:
                yield from Invoke(self._given.clock.sleep, (effect.seconds,), self._deadline)
        return self._deadline.remaining() > 0

    def _compute(self, effect: Compute) -> Program[Any]:
        """A blocking call converts a small body itself, as a change of threads would cost more.
        A user's stage may have no checkpoints, so only a worker can hold it to the timeout."""
        is_small = effect.lane == "convert" and effect.size <= _SMALL_BODY_BYTES
        is_inline = is_small and self._waiter.blocks and not self._given.has_own_stages
        return self._work(effect.work, effect.lane, is_inline)

    def _work(self, work: Callable[[], T], lane: str, is_inline: bool = False) -> Program[T]:
        deadline = self._deadline

        def check() -> None:
            if deadline.remaining() <= 0:
                raise Halt(self._timeout("The page was not read"))

        def unless_late() -> T:
            check()
            return checked(check, work)

        if is_inline:
            return unless_late()
        future = on_worker(lane, self._rank, unless_late)
        try:
            return (yield from Wait(future, deadline, GRACE_SECONDS))  # type: ignore[no-any-return]
        except TimeoutError:
            if future.done() and not future.cancelled():
                return future.result()
            raise Halt(self._timeout("The page was not read")) from None

    def _summarize(self, effect: effects.Summarize) -> Steps[Summary]:
        model, settings = self._given.model, self._given.settings
        if model is None:
            message = "No model is configured. The operator must give summarize or llm_url."
            return Failure(Problem(Code.SUMMARY_FAILED, message))
        deadline = self._model_deadline or self._lifetime.within(settings.llm_timeout)
        self._model_deadline = deadline
        if isinstance(model, HostModel):
            outcome = yield from model.ask(effect.request, deadline)
        else:
            from webstages.stages.model.chat import ask  # Most runs have no model.

            outcome = yield from self._branch(deadline)._ask_inline(ask(model, effect.request))
        # The model's time is its own, so what follows it, such as a fallback, starts afresh.
        self._restart_timeout()
        if self._tracer and (summary := outcome.value_or(None)):
            self._tracer.note(
                input_tokens=summary.input_tokens, output_tokens=summary.output_tokens
            )
        return outcome

    def _recall(self, effect: effects.Recall) -> Program[Page | Redirect | None]:
        if self._bypasses_cache(effect.key):
            return None
        return (yield from self._in_cache("recall", effect.key))  # type: ignore[no-any-return]

    def _store(self, effect: effects.Store) -> Program[None]:
        if isinstance(effect.value, Page):
            self._renewed.add(effect.key)
        if effect.key not in self._outdated:
            yield from self._in_cache("store", effect.key, effect.value)

    def _forget(self, effect: effects.Forget) -> Program[None]:
        if self._fresh:
            self._services.single_flight.outdate(effect.key)
            self._outdated.discard(effect.key)
        yield from self._in_cache("forget", effect.key)

    def _bypasses_cache(self, key: str) -> bool:
        return self._fresh and key not in self._renewed

    def _in_cache(self, action: str, *arguments: object) -> Program[Any]:
        cache = self._services.cache
        if type(cache) is MemoryCache:
            return getattr(cache, action)(*arguments)
        with suppress(TimeoutError):  # Like any outage, it is a miss.
            return (yield from Invoke(getattr(cache, action), arguments, self._deadline))
        return None

    def _join(self, effect: effects.Join) -> Program[Outcome[Page] | None]:
        try:
            self._deadline.left()
            if self._bypasses_cache(effect.key):
                return None
            return (yield from self._participant.join(effect.key, self._deadline))
        except TimeoutError:
            return Failure(self._timeout("The page did not load"))

    def _gather(self, gather: Gather) -> Program[list[Any]]:
        if gather.own_timeout:
            self._restart_timeout()
        seconds = self._deadline.seconds
        if gather.time_share < 1:
            seconds = max(self._deadline.remaining(), 0) * gather.time_share
        deadline = self._deadline.within(seconds)
        queue = deque(enumerate(gather.programs))
        replies: list[Any] = [None] * len(queue)

        def in_turn() -> Program[None]:
            while queue:
                try:
                    index, program = queue.popleft()
                except IndexError:  # Another lane took the last.
                    return
                replies[index] = yield from program

        lanes = [self._start(in_turn(), deadline) for _ in range(min(gather.limit, len(queue)))]
        try:
            for lane in lanes:
                yield from Wait(lane, self._lifetime)
        except TimeoutError:
            if self._lifetime.remaining() > 0:
                raise
            raise Halt(self._timeout("The work was not done")) from None
        finally:
            queue.clear()
            for lane in lanes:
                lane.cancel()
        if gather.own_timeout:
            self._restart_timeout()
        return replies

    def _restart_timeout(self) -> None:
        self._deadline = self._lifetime.within(self._given.settings.timeout)

    def _start(self, program: Program[T], deadline: Deadline | None = None) -> Future[T]:
        branch = self._branch(deadline or self._deadline)

        def entered() -> Program[T]:
            with branch:
                return (yield from program)

        return self._waiter.start(entered(), branch.handlers(), branch._tracer)

    def _ask_inline(self, program: Program[T]) -> Program[T]:
        """Run a model request inside this call, by answering its effects here."""
        send = self._given.send or self._services.transport.send
        working = intercept(program, Compute, self._compute)
        sending = intercept(working, effects.Send, partial(self._on_network, send))
        return intercept(sending, effects.Pause, self._pause)

    def _branch(self, deadline: Deadline) -> Self:
        branch = copy(self)
        branch._lifetime = self._lifetime.within(_FOREVER)
        branch._deadline = branch._lifetime.within(deadline.remaining())
        branch._deadline.seconds = deadline.seconds  # What messages name.
        branch._participant = self._participant.branch()
        branch._tracer = self._tracer and self._tracer.branch()
        branch._is_branch = True
        return branch

    def _timeout(self, what: str) -> Problem:
        message = f"{what} within {self._deadline.seconds:.3g} seconds (timeout). Try again later."
        return Problem(Code.TIMEOUT, message, retryable=True)
