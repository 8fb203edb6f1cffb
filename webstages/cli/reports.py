"""How the command shows each kind of result."""

from collections.abc import Callable
from typing import Any, TypeVar

from attrs import asdict
from returns.result import Failure

from webstages.cli.terminal import show, show_json, tell
from webstages.policies import Outcome
from webstages.stages.fetch.values import Answer, Kind
from webstages.stages.page import Document
from webstages.stages.search.values import Results
from webstages.tool_text import describe_kind, list_hits, note_lines

T = TypeVar("T")


def report(outcome: Outcome[T], as_json: bool, show_value: Callable[[T], None]) -> int:
    failed = isinstance(outcome, Failure)
    value: Any = outcome.failure() if failed else outcome.unwrap()
    if as_json:
        show_json({"ok": not failed, **asdict(value, filter=lambda field, _: bool(field.repr))})
    elif failed:
        tell(f"{value.code}: {value.message}")
    else:
        show_value(value)
    return int(failed)


def show_answer(answer: Answer) -> None:
    show(answer.text, is_markdown=answer.kind != Kind.OUTLINE)
    lines = [f"{answer.url}: {describe_kind(answer)}", *note_lines(answer.notes)]
    if answer.next_offset is not None:
        lines.append(f"Read on with --mode page --offset {answer.next_offset}")
    tell("\n".join(lines))


def show_results(results: Results) -> None:
    show(list_hits(results.hits))
    tell(
        "\n".join(
            [f"Results from {results.provider}: {len(results.hits)}", *note_lines(results.notes)]
        )
    )


def show_document(document: Document) -> None:
    show(document.markdown, is_markdown=True)
    for line in note_lines(document.notes):
        tell(line)
