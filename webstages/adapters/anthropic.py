"""Anthropic's own tool calling. It needs no package.

A `tool_use` block may be one of the SDK's objects or a plain dict.
"""

from typing import Any

from webstages.adapters import Source, chosen, field_of
from webstages.tool_text import ToolResult
from webstages.tools import acall_by_name, call_by_name

__all__ = ["arespond", "respond", "tools"]


def tools(source: Source) -> list[dict[str, Any]]:
    """For `messages.create(tools=...)`."""
    return [
        {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
        for tool in chosen(source)
    ]


def respond(source: Source, block: Any) -> dict[str, Any]:
    """Run one `tool_use` block, and return the `tool_result` block that answers it."""
    return _answer(block, call_by_name(chosen(source), *_request(block)))


async def arespond(source: Source, block: Any) -> dict[str, Any]:
    """As `respond`."""
    return _answer(block, await acall_by_name(chosen(source), *_request(block)))


def _request(block: Any) -> tuple[str, Any]:
    return field_of(block, "name"), field_of(block, "input")


def _answer(block: Any, result: ToolResult) -> dict[str, Any]:
    content: Any = result.text
    if image := result.image:
        source = {"type": "base64", "media_type": image.media_type, "data": image.base64}
        content = [{"type": "text", "text": result.text}, {"type": "image", "source": source}]
    return {
        "type": "tool_result",
        "tool_use_id": field_of(block, "id"),
        "content": content,
        "is_error": result.is_error,
    }
