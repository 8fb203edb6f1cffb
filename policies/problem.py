"""An expected failure is a value that names the cause and the next step."""

import re
from collections.abc import Generator
from enum import StrEnum, auto
from typing import Any, TypeAlias, TypeVar

from attrs import field, frozen
from returns.result import Failure, Result, Success

from webstages.pipeline import Effect


class Code(StrEnum):
    """The built-in kinds of `Problem`."""

    INVALID_URL = auto()
    CREDENTIALS_IN_URL = auto()
    NON_PUBLIC_ADDRESS = auto()
    INVALID_PROMPT = auto()
    INVALID_ARGUMENT = auto()
    BLOCKED_BY_POLICY = auto()
    REDIRECT = auto()  # Seen in traces only: the `redirects` wrapper consumes it.
    REDIRECT_ELSEWHERE = auto()
    TOO_MANY_REDIRECTS = auto()
    TOO_LARGE = auto()
    TIMEOUT = auto()
    DNS_FAILURE = auto()
    CONNECTION_FAILED = auto()
    TLS_FAILURE = auto()
    HTTP_STATUS = auto()
    UNSUPPORTED_CONTENT = auto()
    UNREADABLE_CONTENT = auto()
    SUMMARY_FAILED = auto()
    MODE_NOT_ALLOWED = auto()
    INVALID_QUERY = auto()
    INVALID_DOMAIN = auto()
    SEARCH_NOT_CONFIGURED = auto()
    MISSING_KEY = auto()
    KEY_REJECTED = auto()
    QUOTA_SPENT = auto()
    RATE_LIMITED = auto()
    PROVIDER_FAILED = auto()


def _code(code: str) -> str:
    if not isinstance(code, str) or not re.fullmatch(r"[\w.:-]{1,64}", code, re.ASCII):
        raise ValueError("A code is one word of letters, digits and _ . : -, like quota_spent.")
    return _CODES.get(code, code)


_CODES: dict[str, Code] = {code: code for code in Code}


@frozen
class Problem:
    """An expected failure. `code` is a `Code`, or a word of your own."""

    code: Code | str = field(converter=_code)
    message: str
    retryable: bool = False
    url: str | None = None
    status: int | None = None
    retry_after: float | None = None


T = TypeVar("T")
Outcome = Result[T, Problem]
Steps = Generator[Effect[Any], Any, Result[T, Problem]]
Returned: TypeAlias = Success[T] | Failure[Problem]
"""An `Outcome` as a union, which is the form that type checkers can narrow in a `match`."""


def narrowed(outcome: Outcome[T]) -> Returned[T]:
    """The same outcome, typed as `Returned`."""
    assert isinstance(outcome, Success | Failure)
    return outcome
