"""The command's output: rendered on a terminal, plain in a pipe, and never a control character."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from webstages.policies import printable

_MAX_RENDERED_CHARS = 300_000  # Rendering more would take longer than anyone waits.


def show(text: str, is_markdown: bool = False) -> None:
    # A line end of CR LF is the one use of a control character that a pipe must keep.
    text = "\r\n".join(map(printable, text.split("\r\n")))
    if is_markdown and sys.stdout.isatty() and len(text) <= _MAX_RENDERED_CHARS:
        _render(text)
    elif text:
        print(text, end="" if text.endswith("\n") else "\n")


def show_json(value: object) -> None:
    """In ASCII, so that every control character is written as an escape."""
    print(json.dumps(value).replace("\x7f", "\\u007f"))


def tell(text: str) -> None:
    print(printable(text), file=sys.stderr)


@contextmanager
def working(activity: str) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console

    with Console(stderr=True).status(activity):
        yield


def _render(markdown: str) -> None:
    from rich.console import Console
    from rich.markdown import Markdown

    rendered = Markdown(markdown, hyperlinks=False)
    for token in rendered.parsed:
        for part in (token, *(token.children or ())):
            # The parser turns entities such as `&#x202e;` back into characters, and rich would
            # leave out whatever looks like an HTML tag.
            part.content = printable(part.content)
            if part.type == "html_inline":
                part.type, part.content = "text", part.content.replace("<br>", "; ")
            elif part.type == "html_block":
                part.type = "code_block"
    Console().print(rendered)
