"""The trace: which stages ran, on which hop and for how long. It holds no payloads."""

from collections import Counter
from collections.abc import Callable

from attrs import frozen

from webstages.pipeline.effects import Entered, Left


@frozen
class Event:
    """One finished stage. `hop` counts its earlier runs in this call; `depth` its wrappers."""

    stage: str
    hop: int
    depth: int
    seconds: float
    failure: str | None


class Tracer:
    """Turns the marks of one run into events."""

    def __init__(self, on_event: Callable[[Event], object], now: Callable[[], float]) -> None:
        self._on_event = on_event
        self._now = now
        self._open: list[tuple[str, float]] = []
        self._runs: Counter[str] = Counter()

    def __call__(self, mark: Entered | Left) -> None:
        if isinstance(mark, Entered):
            self._open.append((mark.stage, self._now()))
            return
        name, started = self._open.pop()
        seconds = self._now() - started
        self._on_event(Event(name, self._runs[name], len(self._open), seconds, mark.failure))
        self._runs[name] += 1
