"""Regular expressions that compile at first use, since most runs need few of the hundreds."""

import re
from typing import Any, AnyStr, cast


class LazyPattern:
    """Stands for a `re.Pattern`. It takes no lock, so a race or a fork at worst compiles twice."""

    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # `copy` and `pickle` ask for these before there is a pattern.
            raise AttributeError(name)
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)  # Later calls go straight to the compiled pattern's method.
        return found


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`, for a constant. Call its methods: the functions of `re` refuse it."""
    return cast(re.Pattern[AnyStr], LazyPattern(pattern, flags))
