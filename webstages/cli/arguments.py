"""What can be typed after `webstages`."""

import argparse
from collections.abc import Callable
from typing import Any

from webstages.cli.commands import run_config, run_convert, run_fetch, run_mcp, run_search
from webstages.stages.search.values import RECENCIES
from webstages.stages.values import Mode
from webstages.version import VERSION

_MODES = (
    "page reads on from --offset or the URL's #fragment; section gives one section; outline the "
    "headings; excerpts the passages that match the prompt; find each place where it stands "
    "literally; links the page's links; site the best passages from a walk of the site"
)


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
    """Each command's function is the option `command`."""
    parser = _Parser(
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

    add = command("fetch", run_fetch, "read a page, or the part of it that answers a prompt")
    add("url")
    add("prompt", nargs="?", help="what you want; by default the page, or a model's summary")
    add("--mode", type=_word, choices=list(map(str, Mode)), default="auto", help=_MODES)
    add("--offset", type=int, default=0, metavar="N", help="where to read on")
    add("--max-chars", type=int, metavar="N", help="the most characters to print, from 200")
    add("--whole-page", action="store_true", help="keep navigation and clutter")
    add("--fresh", action="store_true", help="pass by the cache")
    add("--trace", action="store_true", help="show each stage and its time")

    add = command("search", run_search, "search the web")
    add("query")
    add("--allow", action="append", default=[], metavar="HOST", help="only results from HOST")
    add("--block", action="append", default=[], metavar="HOST", help="no results from HOST")
    add("--recency", type=_word, choices=RECENCIES, help="only results from the last such span")

    add = command("convert", run_convert, "convert a saved page, PDF or Office file to Markdown")
    add("file", help="a path, or - for standard input")
    add("--url", default="", help="where it came from, for its relative links")
    add("--content-type", metavar="TYPE", help="by default from the file's name, or else HTML")
    add("--whole-page", action="store_true", help="keep navigation and clutter")
    add("--keep", metavar="CSS", help="what this selector matches is the content")
    add("--drop", metavar="CSS", help="what this selector matches is left out")

    command("config", run_config, "show the settings in force")

    add = command("mcp", run_mcp, "serve the tools over the Model Context Protocol")
    add("--only", type=_word, choices=["fetch", "search"], help="offer one tool")
    add("--transport", type=_word, choices=["stdio", "http", "streamable-http"], default="stdio")
    add("--host", default="127.0.0.1", help="other than loopback, it needs WEBSTAGES_MCP_TOKEN")
    add("--port", type=int, default=8000)
    return parser


def _word(text: str) -> str:
    return text.strip().lower()
