"""What can be typed after `webstages`."""

import argparse
from collections.abc import Callable

from webstages.cli.commands import run_config, run_convert, run_fetch, run_mcp, run_search
from webstages.stages.fetch.values import Mode
from webstages.version import VERSION


def build_parser() -> argparse.ArgumentParser:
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

    add = command("fetch", run_fetch, "read a page, or the part of it that answers a prompt")
    add("url")
    add("prompt", help="what you want from the page")
    add("--mode", type=_word, choices=list(map(str, Mode)), default="auto")
    add("--offset", type=int, default=0, metavar="N", help="where mode page starts")
    add("--fresh", action="store_true", help="pass by the cache")
    add("--trace", action="store_true", help="show each stage and its time")

    add = command("search", run_search, "search the web")
    add("query")
    add("--allow", action="append", default=[], metavar="HOST", help="only results from HOST")
    add("--block", action="append", default=[], metavar="HOST", help="no results from HOST")

    add = command("convert", run_convert, "convert a saved page or PDF to Markdown")
    add("file", help="a path, or - for standard input")
    add("--url", default="", help="where it came from, for its relative links")
    add("--content-type", metavar="TYPE", help="by default from the file's name, or else HTML")
    add("--whole-page", action="store_true", help="keep navigation and clutter")

    command("config", run_config, "show the settings in force")

    add = command("mcp", run_mcp, "serve the tools over the Model Context Protocol")
    add("--only", type=_word, choices=["fetch", "search"], help="offer one tool")
    add("--transport", type=_word, choices=["stdio", "http", "streamable-http"], default="stdio")
    add("--host", default="127.0.0.1", help="other than loopback, it needs WEBSTAGES_MCP_TOKEN")
    add("--port", type=int, default=8000)
    return parser


def _word(text: str) -> str:
    return text.strip().lower()
