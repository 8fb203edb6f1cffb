"""How the command shows each kind of result."""

from collections.abc import Callable
from typing import Any, TypeVar

from attrs import asdict, evolve
from returns.result import Failure

from webstages.cli.terminal import show, show_json, tell
from webstages.policies import Code, Outcome, Problem
from webstages.policies.message import Role, parts_of
from webstages.stages.model.summary import about_page
from webstages.stages.page import Document
from webstages.stages.search.values import Results
from webstages.stages.values import Answer, Kind
from webstages.tool_text import (
    describe_kind,
    describe_results,
    list_results,
    note_lines,
    problem_notes,
)

T = TypeVar("T")


def report(outcome: Outcome[T], as_json: bool, show_value: Callable[[T], None]) -> int:
    """Show the value or the problem, and give the exit status."""
    failed = isinstance(outcome, Failure)
    value: Any = outcome.failure() if failed else outcome.unwrap()
    if as_json:
        show_json({"ok": not failed, **asdict(value, filter=_is_in_json)})
    elif failed:
        _tell_problem(value)
    else:
        show_value(value)
    return int(failed)


def _is_in_json(field: Any, _: object) -> bool:
    """A field that is too long or too private for a repr stays out, but for a page's links."""
    return bool(field.repr) or field.name == "links"


def _tell_problem(problem: Problem) -> None:
    lines = [f"{problem.code}: {_as_options(problem.message)}", *note_lines(problem_notes(problem))]
    shown = [part.text for part in parts_of(problem.message)]
    if problem.code == Code.REDIRECT_ELSEWHERE and problem.url not in shown:
        lines.append(f"Whole URL: {problem.url}")
    tell("\n".join(lines))


def _as_options(note: str) -> str:
    """The note, with each argument that it names spelt as the command's option."""
    return "".join(
        f"--{part.name.replace('_', '-')} {part.value}".strip()
        if part.role == Role.ARGUMENT
        else part.text
        for part in parts_of(note)
    )


def show_answer(answer: Answer) -> None:
    """The text, and on standard error what is known of it."""
    show(answer.text, is_markdown=answer.kind not in (Kind.OUTLINE, Kind.LINKS))
    about = about_page("", evolve(answer.metadata, description=None), answer.next_url)
    lines = [f"{answer.url}: {describe_kind(answer)}", *about.splitlines()]
    lines += note_lines(tuple(map(_as_options, answer.notes)))
    lines += [f"Header of the table:\n{answer.table_header}"] if answer.table_header else []
    if answer.next_offset is not None:
        lines.append(f"Read on with --mode page --offset {answer.next_offset}")
    tell("\n".join(lines))


def show_results(results: Results) -> None:
    """The hits and what was read of them, and on standard error their provider and the notes."""
    show(list_results(results))
    tell(
        "\n".join([*describe_results(results), *note_lines(tuple(map(_as_options, results.notes)))])
    )


def show_document(document: Document) -> None:
    """The Markdown, and on standard error the notes."""
    show(document.markdown, is_markdown=True)
    for line in note_lines(tuple(map(_as_options, document.notes))):
        tell(line)
