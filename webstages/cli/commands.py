"""What each command does. Each returns its exit status."""

import argparse
import logging
import mimetypes
import os
import sys
from contextlib import nullcontext

from webstages.cli.reports import report, show_answer, show_document, show_results
from webstages.cli.terminal import show, show_json, tell, working
from webstages.conversion import convert
from webstages.pipeline import Event
from webstages.policies.limits import MAX_RESPONSE_BYTES
from webstages.settings import Settings
from webstages.web import Web


class UsageError(Exception):
    pass


def read_settings() -> Settings:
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


def run_fetch(options: argparse.Namespace, settings: Settings) -> int:
    events: list[Event] = []
    with Web(settings, on_event=events.append) as web, working("Fetching"):
        outcome = web.fetch(
            options.url, options.prompt, options.mode, options.offset, fresh=options.fresh
        )
    for event in events if options.trace else ():
        stage = "  " * event.depth + event.stage
        tell(f"{stage:<20} hop {event.hop} {event.seconds * 1000:9.1f} ms  {event.failure or 'ok'}")
    return report(outcome, options.json, show_answer)


def run_search(options: argparse.Namespace, settings: Settings) -> int:
    with Web(settings) as web, working("Searching"):
        outcome = web.search(options.query, options.allow, options.block)
    return report(outcome, options.json, show_results)


def run_convert(options: argparse.Namespace, settings: Settings) -> int:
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
            keep=None if options.whole_page else settings.keep_selector,
            drop=settings.drop_selector,
            link_urls=settings.link_urls,
        )
    return report(outcome, options.json, show_document)


def _content_type(path: str) -> str:
    if path.lower().endswith((".md", ".markdown")):
        return "text/markdown"
    guessed, packing = mimetypes.MimeTypes().guess_type(path.lower())
    return "" if packing else guessed or "text/html"


def run_config(options: argparse.Namespace, settings: Settings) -> int:
    if options.json:
        show_json({"ok": True, **settings.describe()})
        return 0
    for name, value in settings.describe().items():
        text = ",".join(value) if isinstance(value, list) else "" if value is None else value
        show(f"{name} = {text}".rstrip())
    return 0


def run_mcp(options: argparse.Namespace, settings: Settings) -> int:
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
