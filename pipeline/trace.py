"""The trace: which stages ran, on which hop and for how long. It holds no payloads."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from copy import copy
from typing import NamedTuple, Self

from attrs import field, frozen

from webstages.pipeline.effects import Entered, Left

AroundStage = Callable[[str], AbstractContextManager[object]]


@frozen
class Event:
    """One finished stage. `hop` counts its earlier runs in this call; `depth` its wrappers.

    The last four are set where the stage itself made a request or asked the model.
    """

    stage: str
    hop: int
    depth: int
    seconds: float
    failure: str | None
    call_id: str = field(default="", eq=False)
    status: int | None = None
    bytes: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


class _Open(NamedTuple):
    stage: str
    started: float
    around: ExitStack
    facts: dict[str, int | None]


class Tracer:
    """Turns the marks of one run into events, and enters `around_stage` for each stage.

    What these two callbacks raise goes to `on_error`, if that is given.
    """

    def __init__(
        self,
        on_event: Callable[[Event], object] | None,
        now: Callable[[], float],
        *,
        around_stage: AroundStage | None = None,
        call_id: str = "",
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        self._on_event = on_event
        self._now = now
        self._around_stage = around_stage
        self._call_id = call_id
        self._on_error = on_error
        self._open: list[_Open] = []
        self._depth = 0
        self._runs: Counter[str] = Counter()

    def __call__(self, mark: Entered | Left) -> None:
        if isinstance(mark, Entered):
            self._open.append(_Open(mark.stage, self._now(), ExitStack(), {}))
            if self._around_stage:
                with self._guarded():
                    self._open[-1].around.enter_context(self._around_stage(mark.stage))
            return
        while self._open[-1].stage != mark.stage:  # They were cut short on a worker.
            self._leave(mark.failure, mark.bug)
        self._leave(mark.failure, mark.bug)

    def note(self, **facts: int | None) -> None:
        """Set fields of the event of the stage that is running."""
        if self._open:
            self._open[-1].facts.update(facts)

    def branch(self) -> Self:
        """A tracer for stages that run side by side, inside the one that is running."""
        branch = copy(self)
        branch._open, branch._depth = [], self._depth + len(self._open)
        return branch

    def unwind(self, error: BaseException) -> None:
        """Leave every open stage, as after a cancel."""
        while self._open:
            self._leave(None, error)

    def _leave(self, failure: str | None, error: BaseException | None) -> None:
        name, started, around, facts = self._open.pop()
        hop, depth = self._runs[name], self._depth + len(self._open)
        self._runs[name] += 1
        if self._on_event and error is None:
            with self._guarded():
                seconds = self._now() - started
                self._on_event(Event(name, hop, depth, seconds, failure, self._call_id, **facts))
        with self._guarded():
            if error is None:
                around.close()
            else:
                around.__exit__(type(error), error, error.__traceback__)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._on_error is None:
                raise
            self._on_error(error)
