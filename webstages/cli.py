"""The `webstages` command. It exits with 0, 1 for a `Problem`, or 2 for bad usage or settings."""

import argparse
import io
import logging
import mimetypes
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, TypeVar

from attrs import asdict
from returns.result import Failure

from webstages.pipeline import Event
from webstages.policies import Outcome
from webstages.policies.limits import MAX_RESPONSE_BYTES
from webstages.settings import Settings
from webstages.stages.convert import convert
from webstages.stages.fetch.values import Answer, Kind, Mode
from webstages.stages.page import Document
from webstages.stages.search.values import Results
from webstages.terminal import show, show_json, tell, working
from webstages.tool_text import describe_kind, list_hits, note_lines
from webstages.version import VERSION
from webstages.web import Web

T = TypeVar("T")
_INTERRUPTED, _PIPE_CLOSED = 130, 0


class UsageError(Exception):
    pass


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        status: int = options.command(options, _settings())
        sys.stdout.flush()
    except (UsageError, ImportError) as error:
        tell(f"webstages: {error}")
        return 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # As under `| head`. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except Exception as bug:
        where = " ".join(getattr(bug, "__notes__", ())[:1])
        tell(f"webstages: internal error: {type(bug).__name__} {where}".rstrip())
        return 1
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="webstages",
        description="Read and search the public web. Settings come from WEBSTAGES_<NAME>.",
    )
    parser.add_argument("--version", action="version", version=f"webstages {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[..., int], purpose: str) -> Callable[..., object]:
        added = commands.add_parser(name, help=purpose, description=purpose)
        added.set_defaults(command=run)
        if name != "mcp":
            added.add_argument("--json", action="store_true", help="print one JSON object")
        return added.add_argument

    add = command("fetch", _fetch, "read a page, or the part of it that answers a prompt")
    add("url")
    add("prompt", help="what you want from the page")
    add("--mode", type=_word, choices=list(map(str, Mode)), default="auto")
    add("--offset", type=int, default=0, metavar="N", help="where mode page starts")
    add("--fresh", action="store_true", help="pass by the cache")
    add("--trace", action="store_true", help="show each stage and its time")

    add = command("search", _search, "search the web")
    add("query")
    add("--allow", action="append", default=[], metavar="HOST", help="only results from HOST")
    add("--block", action="append", default=[], metavar="HOST", help="no results from HOST")

    add = command("convert", _convert, "convert a saved page or PDF to Markdown")
    add("file", help="a path, or - for standard input")
    add("--url", default="", help="where it came from, for its relative links")
    add("--content-type", metavar="TYPE", help="by default from the file's name, or else HTML")
    add("--whole-page", action="store_true", help="keep navigation and clutter")

    command("config", _config, "show the settings in force")

    add = command("mcp", _mcp, "serve the tools over the Model Context Protocol")
    add("--only", type=_word, choices=["fetch", "search"], help="offer one tool")
    add("--transport", type=_word, choices=["stdio", "http", "streamable-http"], default="stdio")
    add("--host", default="127.0.0.1", help="other than loopback, it needs WEBSTAGES_MCP_TOKEN")
    add("--port", type=int, default=8000)
    return parser


def _word(text: str) -> str:
    return text.strip().lower()


def _settings() -> Settings:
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


def _fetch(options: argparse.Namespace, settings: Settings) -> int:
    events: list[Event] = []
    with Web(settings, on_event=events.append) as web, working("Fetching"):
        outcome = web.fetch(
            options.url, options.prompt, options.mode, options.offset, fresh=options.fresh
        )
    for event in events if options.trace else ():
        stage = "  " * event.depth + event.stage
        tell(f"{stage:<20} hop {event.hop} {event.seconds * 1000:9.1f} ms  {event.failure or 'ok'}")
    return _report(outcome, options.json, _show_answer)


def _search(options: argparse.Namespace, settings: Settings) -> int:
    with Web(settings) as web, working("Searching"):
        outcome = web.search(options.query, options.allow, options.block)
    return _report(outcome, options.json, _show_results)


def _convert(options: argparse.Namespace, settings: Settings) -> int:
    try:
        with (
            nullcontext(sys.stdin.buffer) if options.file == "-" else open(options.file, "rb") as f
        ):
            body = f.read(MAX_RESPONSE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {options.file}: {error.strerror}") from None
    with working("Converting"):
        outcome = convert(
            body,
            url=options.url,
            content_type=options.content_type or _content_type(options.file),
            converter=settings.converter,
            main_content=settings.main_content and not options.whole_page,
        )
    return _report(outcome, options.json, _show_document)


def _content_type(path: str) -> str:
    if path.lower().endswith((".md", ".markdown")):
        return "text/markdown"
    guessed, packing = mimetypes.MimeTypes().guess_type(path.lower())
    return "" if packing else guessed or "text/html"


def _config(options: argparse.Namespace, settings: Settings) -> int:
    if options.json:
        show_json({"ok": True, **settings.describe()})
        return 0
    for name, value in settings.describe().items():
        text = ",".join(value) if isinstance(value, list) else "" if value is None else value
        show(f"{name} = {text}".rstrip())
    return 0


def _mcp(options: argparse.Namespace, settings: Settings) -> int:
    from webstages.mcp_server import serve_http, serve_stdio

    with Web(settings) as web:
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


def _report(outcome: Outcome[T], as_json: bool, show_value: Callable[[T], None]) -> int:
    failed = isinstance(outcome, Failure)
    value: Any = outcome.failure() if failed else outcome.unwrap()
    if as_json:
        show_json({"ok": not failed, **asdict(value, filter=lambda field, _: bool(field.repr))})
    elif failed:
        tell(f"{value.code}: {value.message}")
    else:
        show_value(value)
    return int(failed)


def _show_answer(answer: Answer) -> None:
    show(answer.text, is_markdown=answer.kind != Kind.OUTLINE)
    lines = [f"{answer.url}: {describe_kind(answer)}", *note_lines(answer.notes)]
    if answer.next_offset is not None:
        lines.append(f"Read on with --mode page --offset {answer.next_offset}")
    tell("\n".join(lines))


def _show_results(results: Results) -> None:
    show(list_hits(results.hits))
    tell(
        "\n".join(
            [f"Results from {results.provider}: {len(results.hits)}", *note_lines(results.notes)]
        )
    )


def _show_document(document: Document) -> None:
    show(document.markdown, is_markdown=True)
    for line in note_lines(document.notes):
        tell(line)
