"""One run of the command: parse what was typed, and turn every fault into a line and a status."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from webstages.cli import commands
from webstages.cli.terminal import tell
from webstages.policies.text import one_line
from webstages.stages.search.values import RECENCIES
from webstages.version import VERSION

_PROMPT_HELP = (
    "what you want, followed by a few terms that the text probably uses; "
    "by default the page or its #fragment, or a model's summary"
)


def run_command(argv: Sequence[str] | None) -> int:
    """Run the command that `argv` names, and return its exit status."""
    options = build_parser().parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows, the default would turn a page's CR LF into CR CR LF.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="replace", newline="\n")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = _show_warning
            status: int = options.command(options, commands.read_settings())
        sys.stdout.flush()
    except (commands.UsageError, ImportError) as error:
        tell(f"webstages: {error}")
        return 2
    except BrokenPipeError:  # As under `| head`. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as bug:
        where = " ".join(getattr(bug, "__notes__", ())[:1])
        tell(f"webstages: internal error: {type(bug).__name__} {where}".rstrip())
        return 1
    return status


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    tell(f"webstages: warning: {one_line(str(message))}")


class _Parser(argparse.ArgumentParser):
    """Lets the optional prompt stand after an option, which argparse itself does not."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        options, rest = super().parse_known_args(args, namespace)
        if getattr(options, "prompt", "") is None and rest:
            is_marked = rest[0] == "--" and len(rest) > 1
            if is_marked or not rest[0].startswith("-") or " " in rest[0]:
                options.prompt, rest = rest[is_marked], rest[1 + is_marked :]
        return options, rest


def build_parser() -> argparse.ArgumentParser:
    """Build the parser of the arguments. It leaves the function to run in the option `command`."""
    parser = _Parser(
        prog="webstages",
        description="Read and search the public web. Settings come from WEBSTAGES_<NAME>.",
    )
    parser.add_argument("--version", action="version", version=f"webstages {VERSION}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[..., int], purpose: str) -> Callable[..., object]:
        added = subparsers.add_parser(name, help=purpose, description=purpose)
        added.set_defaults(command=run)
        if name != "mcp":
            added.add_argument("--json", action="store_true", help="print one JSON object")
        return added.add_argument

    add = command(
        "fetch", commands.run_fetch, "read a page, or the part of it that answers a prompt"
    )
    add("url")
    add("prompt", nargs="?", help=_PROMPT_HELP)
    modes = commands.default_modes()
    ways = " ".join(f"{name}: {mode.description}." for name, mode in modes.items())
    add("--mode", type=_word, choices=list(map(str, modes)), default="auto", help=ways)
    add("--output", metavar="FILE", help="where --mode image writes its picture")
    add("--offset", type=int, default=0, metavar="N", help="where to read on")
    add("--max-chars", type=int, metavar="N", help="the most characters to print, from 200")
    add("--whole-page", action="store_true", help="keep navigation and clutter")
    add("--fresh", action="store_true", help="pass by the cache")
    add("--trace", action="store_true", help="show each stage and its time")

    add = command("search", commands.run_search, "search the web")
    add("query")
    add("--allow", action="append", default=[], metavar="HOST", help="only results from HOST")
    add("--block", action="append", default=[], metavar="HOST", help="no results from HOST")
    add("--recency", type=_word, choices=RECENCIES, help="only results from the last such span")
    add("--read", type=int, default=0, metavar="N", help="also read the first N results, up to 5")

    add = command(
        "convert", commands.run_convert, "convert a saved page, PDF or Office file to Markdown"
    )
    add("file", help="a path, or - for standard input")
    add("--url", default="", help="where it came from, for its relative links")
    add("--content-type", metavar="TYPE", help="by default from the file's name, or else HTML")
    add("--whole-page", action="store_true", help="keep navigation and clutter")
    add("--keep", metavar="CSS", help="what this selector matches is the content")
    add("--drop", metavar="CSS", help="what this selector matches is left out")

    command("config", commands.run_config, "show the settings in force")

    add = command("mcp", commands.run_mcp, "serve the tools over the Model Context Protocol")
    add("--only", type=_word, choices=["fetch", "search"], help="offer one tool")
    add("--transport", type=_word, choices=["stdio", "http", "streamable-http"], default="stdio")
    add("--host", default="127.0.0.1", help="other than loopback, it needs WEBSTAGES_MCP_TOKEN")
    add("--port", type=int, default=8000)
    return parser


def _word(text: str) -> str:
    return text.strip().lower()
