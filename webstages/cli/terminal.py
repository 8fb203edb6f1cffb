"""The command's output: rendered on a terminal, plain in a pipe, and never a control character."""

import errno
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from webstages.policies import printable

# Rendering more would take longer than anyone waits, so such a text is printed as it is.
_MAX_RENDERED_CHARS = 300_000
_MAX_RENDERED_PARTS = 10_000
_SIGNS_A_PART = 5
_MAX_DEPTH = 8


def show(text: str, is_markdown: bool = False) -> None:
    """Write content to standard output."""
    # A line end of CR LF is the one use of a control character that a pipe must keep.
    text = "\r\n".join(map(printable, text.split("\r\n")))
    if is_markdown and sys.stdout.isatty() and _is_quick_to_render(text):
        _render(text)
    elif text:
        _write(text if text.endswith("\n") else f"{text}\n")


def show_json(value: object) -> None:
    """In ASCII, so that every control character is written as an escape."""
    _write(json.dumps(value).replace("\x7f", "\\u007f") + "\n")


def _write(text: str) -> None:
    """Raises `BrokenPipeError` if the reader has gone, which Windows reports as `EINVAL`."""
    try:
        print(text, end="", flush=True)
    except OSError as error:
        if error.errno == errno.EINVAL:
            raise BrokenPipeError from None
        raise


def tell(text: str) -> None:
    """Write to standard error."""
    print(printable(text), file=sys.stderr)


@contextmanager
def working(activity: str) -> Iterator[Callable[[str], object]]:
    """A spinner on a terminal. It gives a function that changes the words beside it."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console

    with Console(stderr=True).status(activity) as status:
        yield status.update


def _is_quick_to_render(markdown: str) -> bool:
    """A short row is filled up to its table's width, so each line counts as the widest above it."""
    if len(markdown) > _MAX_RENDERED_CHARS:
        return False
    parts, width = sum(map(markdown.count, "[]<`*_&\\>")) // _SIGNS_A_PART, 0
    for line in markdown.split("\n"):
        width = max(width, line.count("|"), 1) if line.strip() else 0
        depth = len(
            line[: len(line) - len(line.lstrip("-*+>.)0123456789 \t"))].replace(">", "> ").split()
        )
        parts += width + depth**2 // _MAX_DEPTH
    return parts <= _MAX_RENDERED_PARTS


def _render(markdown: str) -> None:
    from rich.console import Console
    from rich.markdown import Markdown, TableElement

    class WholeCells(TableElement):
        """In a narrow column, rich would cut a number short."""

        def __rich_console__(self, *arguments: Any) -> Iterator[Any]:
            for table in super().__rich_console__(*arguments):
                for column in getattr(table, "columns", ()):
                    column.overflow = "fold"
                yield table

    class Faithful(Markdown):
        elements = Markdown.elements | {"table_open": WholeCells}

    rendered = Faithful(markdown, hyperlinks=False)
    for token in rendered.parsed:
        token.info = ""  # A page would choose the highlighter, and some take hours on a few lines.
        for part in (token, *(token.children or ())):
            # The parser turns entities such as `&#x202e;` back into characters, and rich would
            # leave out whatever looks like an HTML tag.
            part.content = printable(part.content)
            if part.type == "html_inline":
                part.type, part.content = "text", part.content.replace("<br>", "; ")
            elif part.type == "html_block":
                part.type = "code_block"
    Console().print(rendered)
