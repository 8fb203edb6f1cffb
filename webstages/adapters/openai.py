"""OpenAI's own tool calling, for Chat Completions and Responses. It needs no package.

A call may be one of the SDK's objects or a plain dict.
"""

from typing import Any

from webstages.adapters import Source, chosen, field_of
from webstages.tools import acall_by_name, call_by_name

__all__ = ["arespond", "respond", "response_tools", "tools"]


def tools(source: Source) -> list[dict[str, Any]]:
    """For `chat.completions.create(tools=...)`."""
    return [{"type": "function", "function": function} for function in _functions(source)]


def response_tools(source: Source) -> list[dict[str, Any]]:
    """For `responses.create(tools=...)`."""
    return [{"type": "function", **function, "strict": False} for function in _functions(source)]


def respond(source: Source, call: Any) -> dict[str, Any]:
    """Run one tool call, and return the message or item that answers it."""
    return _answer(call, call_by_name(chosen(source), *_request(call)).text)


async def arespond(source: Source, call: Any) -> dict[str, Any]:
    """As `respond`."""
    return _answer(call, (await acall_by_name(chosen(source), *_request(call))).text)


def _functions(source: Source) -> list[dict[str, Any]]:
    return [
        {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
        for tool in chosen(source)
    ]


def _request(call: Any) -> tuple[str, str]:
    function = field_of(call, "function") or call
    return field_of(function, "name"), field_of(function, "arguments")


def _answer(call: Any, text: str) -> dict[str, Any]:
    if field_of(call, "function"):
        return {"role": "tool", "tool_call_id": field_of(call, "id"), "content": text}
    return {"type": "function_call_output", "call_id": field_of(call, "call_id"), "output": text}
