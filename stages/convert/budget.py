"""Limits on what one body may cost to convert, whatever its size."""

MAX_ELEMENTS = 600_000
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
