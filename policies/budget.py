"""Limits on what one body may cost to convert, whatever its size."""

from webstages.pipeline.halting import Halt
from webstages.policies.problem import Code, Problem

MAX_ELEMENTS = 600_000
MAX_BLOCKS = 300_000  # Table cells, which cost less, are not counted.
MAX_MARKS = 300_000
MAX_LOOKS = 3_000_000  # At the neighbours and the insides of elements, to tell what they mean.
MAX_OUTPUT_CHARS = 30_000_000


class OverLimit(Halt):
    """Ends the stage that is converting with `too_large`. `reason` names the limit."""

    def __init__(self, reason: str) -> None:
        message = f"The page is too large to convert: {reason}. Look for a smaller page."
        super().__init__(Problem(Code.TOO_LARGE, message))


class Budget:
    """Counts the characters that markup multiplies: link targets, spans and indentation."""

    def __init__(self) -> None:
        self._left = MAX_OUTPUT_CHARS

    def spend(self, chars: int) -> None:
        self._left -= chars
        if self._left < 0:
            raise OverLimit(f"its Markdown would pass the limit of {MAX_OUTPUT_CHARS:,} characters")
