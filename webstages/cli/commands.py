"""What each command does, and how it shows its result. Each returns its exit status."""

import argparse
import logging
import mimetypes
import os
import re
import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from attrs import asdict, evolve
from returns.result import Failure

import webstages  # It loads `Web` at first use, which `convert` is spared.
from webstages.cli.terminal import show, show_json, tell, working
from webstages.conversion import convert
from webstages.pipeline import Event, Pipeline
from webstages.policies import Code, Outcome, Problem
from webstages.policies.limits import MAX_RESPONSE_BYTES
from webstages.policies.message import Role, parts_of
from webstages.settings import Settings
from webstages.stages.fetch.truncate import modes_of, truncate_stage
from webstages.stages.model.summary import about_page
from webstages.stages.page import Document
from webstages.stages.reading.modes import ModeInfo
from webstages.stages.search.values import Results
from webstages.stages.values import Answer, Kind, Mode
from webstages.tool_text import (
    describe_kind,
    describe_results,
    list_results,
    note_lines,
    problem_notes,
)

_GENERAL_PROMPT = "Summarise this page."
T = TypeVar("T")


class UsageError(Exception):
    """Ends the command with its message and the status 2."""


def read_settings() -> Settings:
    """Read the settings from the environment, and set up the logs that they ask for."""
    try:
        settings = Settings.from_env()
    except ValueError as error:
        raise UsageError(error) from None
    # urllib3 would log a server's malformed headers, control characters and all.
    logging.getLogger("urllib3").disabled = True
    if settings.audit_log:
        logging.basicConfig(format="%(asctime)s %(name)s %(message)s")
        logging.getLogger("webstages.audit").setLevel(logging.INFO)
    return settings


def default_modes() -> dict[str, ModeInfo]:
    """The modes that the default pipeline can have, which is the one that the command runs."""
    return modes_of(Pipeline(truncate_stage(Settings(images=True))))


def run_fetch(options: argparse.Namespace, settings: Settings) -> int:
    """`webstages fetch`."""
    if options.output is not None and options.mode != Mode.IMAGE:
        raise UsageError("--output is for --mode image. For text, redirect standard output.")
    prompt, mode = _what_to_read(options, has_model=settings.llm_url is not None)
    events: list[Event] = []
    with working("Fetching") as say:

        def on_event(event: Event) -> None:
            events.append(event)
            if mode == Mode.SITE and event.stage == "convert":
                read = sum(seen.stage == "convert" and not seen.failure for seen in events)
                say(f"Walking the site. Pages read: {read}")

        with _web(settings, on_event) as web:
            fetch = partial(
                web.fetch,
                options.url,
                prompt,
                offset=options.offset,
                max_chars=options.max_chars,
                whole_page=options.whole_page,
            )
            outcome = fetch(mode, fresh=options.fresh)
            # The fragment names no part, or is the route of a rendered page.
            is_guess = mode == Mode.SECTION and options.mode == Mode.AUTO
            answer = outcome.value_or(None)
            if is_guess and answer and (answer.kind != Kind.PAGE or "#" in answer.url):
                outcome = fetch(Mode.PAGE)
    for event in events if options.trace else ():
        stage = "  " * event.depth + event.stage
        tell(f"{stage:<28} hop {event.hop} {event.seconds * 1000:9.1f} ms  {event.failure or 'ok'}")
    if image := outcome.map(lambda found: found.image).value_or(None):
        _save(image.data, options.output)
    return report(outcome, options.json, show_answer)


def _save(picture: bytes, path: str | None) -> None:
    if path is None:
        return tell("The picture is not printed. --output FILE writes it.")
    try:
        Path(path).write_bytes(picture)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def _what_to_read(options: argparse.Namespace, has_model: bool) -> tuple[str, str]:
    """The prompt and the mode to fetch with. With no prompt, that is the page or its summary."""
    prompt, mode = options.prompt, options.mode
    if prompt is None:
        if default_modes()[mode].needs_prompt:
            raise UsageError(f"the mode {mode} needs a prompt after the URL: what to look for.")
        own_text = Mode.SECTION if options.url.strip().partition("#")[2] else Mode.PAGE
        return _GENERAL_PROMPT, own_text if mode == Mode.AUTO and not has_model else mode
    if mode not in (Mode.FIND, Mode.LINKS) and re.fullmatch(r"(?i)https?://\S++", prompt.strip()):
        raise UsageError("fetch takes one URL and then a prompt, not two URLs. Run it for each.")
    return prompt, mode


def _web(settings: Settings, on_event: Callable[[Event], None] | None = None) -> "webstages.Web":
    try:
        return webstages.Web(settings, on_event=on_event)
    except ValueError as error:  # A setting that only building shows to be bad, such as `browser`.
        raise UsageError(error) from None


def run_search(options: argparse.Namespace, settings: Settings) -> int:
    """`webstages search`."""
    with _web(settings) as web, working("Searching"):
        outcome = web.search(
            options.query, options.allow, options.block, recency=options.recency, read=options.read
        )
    return report(outcome, options.json, show_results)


def run_convert(options: argparse.Namespace, settings: Settings) -> int:
    """`webstages convert`."""
    path = options.file
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            body = file.read(MAX_RESPONSE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    with working("Converting"):
        outcome = convert(
            body,
            url=options.url,
            content_type=options.content_type or _content_type(path),
            converter=settings.converter,
            main_content=settings.main_content and not options.whole_page,
            keep=options.keep or (None if options.whole_page else settings.keep_selector),
            drop=options.drop or settings.drop_selector,
            link_urls=settings.link_urls,
        )
    return report(outcome, options.json, show_document)


def _content_type(path: str) -> str:
    if path.lower().endswith((".md", ".markdown", ".mdx")):
        return "text/markdown"
    if path.lower().endswith((".html", ".htm")):  # `mimetypes` is slow to start.
        return "text/html"
    guessed, packing = mimetypes.MimeTypes().guess_type(path.lower())
    return "" if packing else guessed or "text/html"


def run_config(options: argparse.Namespace, settings: Settings) -> int:
    """`webstages config`."""
    if options.json:
        show_json({"ok": True, **settings.describe()})
        return 0
    for name, value in settings.describe().items():
        text = ",".join(value) if isinstance(value, list) else "" if value is None else value
        show(f"{name} = {text}".rstrip())
    return 0


def run_mcp(options: argparse.Namespace, settings: Settings) -> int:
    """`webstages mcp`."""
    from webstages.mcp_server import serve_http, serve_stdio

    with _web(settings) as web:
        tools = [tool for tool in web.tools() if (options.only or "") in tool.name.lower()]
        if options.transport == "stdio":
            serve_stdio(tools)
            return 0
        token = os.environ.get("WEBSTAGES_MCP_TOKEN", "").strip()
        try:
            serve_http(tools, options.host.strip(), options.port, token)
        except ValueError as error:
            raise UsageError(error) from None
    return 0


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


def _is_in_json(field: Any, value: object) -> bool:
    """A field that is too long or too private for a repr stays out, unless it is content."""
    is_context = field.name in ("table_header", "open_fence") and value
    return bool(field.repr or is_context) or field.name == "links"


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
    # Rendering would join the lines of a CSV file, or of a table or code that has lost its start.
    is_raw = answer.is_plain_text or answer.table_header or answer.open_fence
    show(answer.text, is_markdown=not is_raw and answer.kind not in (Kind.OUTLINE, Kind.LINKS))
    about = about_page("", evolve(answer.metadata, description=None), answer.next_url)
    lines = [f"{answer.url}: {describe_kind(answer)}", *about.splitlines()]
    lines += note_lines(map(_as_options, answer.notes))
    lines += [f"Header of the table:\n{answer.table_header}"] if answer.table_header else []
    if answer.next_offset is not None:
        lines.append(f"Read on with --mode page --offset {answer.next_offset}")
    tell("\n".join(lines))


def show_results(results: Results) -> None:
    """The hits and what was read of them, and on standard error their provider and the notes."""
    show(list_results(results))
    tell("\n".join([*describe_results(results), *note_lines(map(_as_options, results.notes))]))


def show_document(document: Document) -> None:
    """The Markdown, and on standard error the notes."""
    show(document.markdown, is_markdown=not document.is_plain_text)
    for line in note_lines(map(_as_options, document.notes)):
        tell(line)
