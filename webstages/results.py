"""An `Outcome` as a union, which is the form that type checkers can narrow in a `match`."""

from typing import TypeAlias, TypeVar

from returns.result import Failure, Success

from webstages.policies import Outcome, Problem

T = TypeVar("T")
Returned: TypeAlias = Success[T] | Failure[Problem]


def narrowed(outcome: Outcome[T]) -> Returned[T]:
    assert isinstance(outcome, Success | Failure)
    return outcome
