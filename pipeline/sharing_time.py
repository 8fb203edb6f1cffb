"""A wrapper that keeps part of a call's time back, for whatever comes after a hang."""

from functools import partial
from typing import Any

from attrs import evolve

from webstages.pipeline.compose import Step, Wrapper, group
from webstages.pipeline.effects import Gather, Program


def time_share(name: str, share: float, *steps: Step) -> Wrapper:
    """The steps, with `share` (above 0, at most 1) of the time that the call has left."""
    if not 0 < share <= 1:
        raise ValueError("share must be above 0 and at most 1.")
    return evolve(group(name, *steps), function=partial(_within, share))


def _within(share: float, inner: Any, value: Any) -> Program[Any]:
    (outcome,) = yield from Gather(inner(value), time_share=share)
    return outcome
