"""OpenAI's own tool calling, for Chat Completions and Responses. It needs no package.

A call may be one of the SDK's objects or a plain dict. In Chat Completions, a tool's message holds
only text, so the mode `image` is not offered there.
"""

from typing import Any

from webstages.adapters import Source, chosen, field_of
from webstages.tool_text import ToolResult
from webstages.tools import Tool, acall_by_name, call_by_name

__all__ = ["arespond", "respond", "response_tools", "tools"]


def tools(source: Source) -> list[dict[str, Any]]:
    """For `chat.completions.create(tools=...)`."""
    functions = _functions(chosen(source, text_only=True))
    return [{"type": "function", "function": function} for function in functions]


def response_tools(source: Source) -> list[dict[str, Any]]:
    """For `responses.create(tools=...)`."""
    return [{"type": "function", **function, "strict": False} for function in _functions(source)]


def respond(source: Source, call: Any) -> dict[str, Any]:
    """Run one tool call, and return the message or item that answers it."""
    return _answer(call, call_by_name(*_request(source, call)))


async def arespond(source: Source, call: Any) -> dict[str, Any]:
    """As `respond`."""
    return _answer(call, await acall_by_name(*_request(source, call)))


def _functions(source: Source) -> list[dict[str, Any]]:
    return [
        {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
        for tool in chosen(source)
    ]


def _request(source: Source, call: Any) -> tuple[tuple[Tool, ...], str, str]:
    function = field_of(call, "function") or call
    offered = chosen(source, text_only=function is not call)
    return offered, field_of(function, "name"), field_of(function, "arguments")


def _answer(call: Any, result: ToolResult) -> dict[str, Any]:
    output: Any = result.text
    if image := result.image:
        picture = {"type": "input_image", "image_url": image.data_url}
        output = [{"type": "input_text", "text": result.text}, picture]
    if field_of(call, "function"):
        return {"role": "tool", "tool_call_id": field_of(call, "id"), "content": output}
    return {"type": "function_call_output", "call_id": field_of(call, "call_id"), "output": output}
