"""The two tools in each framework's own shape.

Every module has `tools(source)`. The source is a `Web`, or those of `web.tools()` that an agent
is to have.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from webstages.tools import Tool
from webstages.web import Web

__all__ = ["Source", "chosen", "field_of"]

Source = Web | Iterable[Tool]


def chosen(source: Source, *, text_only: bool = False) -> tuple[Tool, ...]:
    """The tools that a source stands for. With `text_only`, they don't offer the mode `image`."""
    tools = source.tools() if isinstance(source, Web) else source
    return tuple((text_only and tool.text_only) or tool for tool in tools)


def field_of(holder: object, name: str) -> Any:
    """A field of an SDK's object, or of the same thing as a dict."""
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
