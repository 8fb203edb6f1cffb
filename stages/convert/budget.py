"""Limits on what one body may cost to convert, whatever its size."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

MAX_ELEMENTS = 600_000
MAX_BLOCKS = 300_000  # Table cells, which cost less, are not counted.
MAX_MARKS = 300_000
MAX_OUTPUT_CHARS = 30_000_000


class OverLimit(Exception):
    """Unwinds a conversion. Its text names the limit, and `convert` makes it a `Problem`."""


class Budget:
    """Counts the characters that markup multiplies: link targets, spans and indentation."""

    def __init__(self) -> None:
        self._left = MAX_OUTPUT_CHARS

    def spend(self, chars: int) -> None:
        self._left -= chars
        if self._left < 0:
            raise OverLimit(f"its Markdown would pass the limit of {MAX_OUTPUT_CHARS:,} characters")


@contextmanager
def collector_paused(is_wanted: bool) -> Iterator[None]:
    """A large tree has no cycles, yet Python's collector would double the time by searching it."""
    pauses = is_wanted and gc.isenabled()
    if pauses:
        gc.disable()
    try:
        yield
    finally:
        if pauses:
            gc.enable()
