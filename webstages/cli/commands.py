"""What each command does. Each returns its exit status."""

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

import webstages  # It loads `Web` at first use, which `convert` is spared.
from webstages.cli.reports import report, show_answer, show_document, show_results
from webstages.cli.terminal import show, show_json, tell, working
from webstages.conversion import convert
from webstages.pipeline import Event, Pipeline
from webstages.policies.limits import MAX_RESPONSE_BYTES
from webstages.settings import Settings
from webstages.stages.fetch.truncate import modes_of, truncate_stage
from webstages.stages.reading.modes import ModeInfo
from webstages.stages.values import Kind, Mode

_GENERAL_PROMPT = "Summarise this page."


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
