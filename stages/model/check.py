"""`summary.check`: tell which numbers and quotations of a summary the model was never given."""

from functools import partial
from typing import TypeVar

from attrs import evolve
from returns.result import Success

from webstages.pipeline import Compute, Pipeline, Program, intercept
from webstages.policies import Steps, clamp
from webstages.policies.grounding import missing_numbers, missing_quotations
from webstages.policies.message import Message, Topic
from webstages.stages.effects import Summarize, SummaryRequest
from webstages.stages.markdown.inline import without_link_targets
from webstages.stages.values import Answer, Kind, Selection

T = TypeVar("T")
Checked = tuple[tuple[str, ...], tuple[str, ...]]
"""What the source lacks, and the note that says so, if there is need of one."""
_MAX_LISTED, _NUMBER_CHARS = 20, 30


def check_answer(answer: Pipeline[Selection, Answer], selection: Selection) -> Steps[Answer]:
    """Run `answer` and, if it gives a summary, fill `unverified`. The summary stays as it is."""
    asked: list[SummaryRequest] = []
    outcome = yield from with_requests(answer(selection), asked)
    found = outcome.value_or(None)
    if not (asked and isinstance(found, Answer) and found.kind == Kind.SUMMARY):
        return outcome
    missing, notes = yield from Compute(partial(check_summary, found.text, asked), "summary.check")
    return Success(evolve(found, unverified=missing, notes=(*found.notes, *notes)))


def with_requests(program: Program[T], asked: list[SummaryRequest]) -> Program[T]:
    """The program, with each request that a model answers added to `asked`."""

    def record(effect: Summarize) -> Program[object]:
        reply = yield from effect
        asked.extend([effect.request] * isinstance(reply, Success))
        return reply

    return intercept(program, Summarize, record)


def check_summary(summary: str, asked: list[SummaryRequest]) -> Checked:
    """Compare a summary with all that the model was given, the prompt included."""
    source = "\n\n".join(request.user for request in asked)
    numbers = missing_numbers(summary, source)
    # A quotation may run across a link, with or without its target.
    quotations = missing_quotations(summary, f"{source}\n\n{without_link_targets(source)}")
    listed = [clamp(number, _NUMBER_CHARS) for number in numbers[:_MAX_LISTED]]
    listed += [f"{len(numbers) - _MAX_LISTED} more numbers"] if numbers[_MAX_LISTED:] else []
    # Only a count: a quotation's words would stand outside the block that marks untrusted text.
    listed += [f"{len(quotations)} of its quotations"] if quotations else []
    note = f"In the summary, but not on the page as written: {'; '.join(listed)}. Check before use."
    return numbers + quotations, (Message(Topic.UNVERIFIED, note),) if listed else ()
