"""LangChain and LangGraph: `create_agent(model, tools(web))`."""

from typing import Any

from webstages.adapters import Source, chosen
from webstages.extras import needs_extra
from webstages.tool_text import ToolResult
from webstages.tools import Tool

with needs_extra("langchain"):
    from langchain_core.tools import StructuredTool, ToolException

__all__ = ["tools"]


def tools(source: Source) -> list[StructuredTool]:
    """The tools as LangChain's. A failure is a message with the status `error`."""
    return list(map(_adapted, chosen(source)))


def _adapted(tool: Tool) -> StructuredTool:
    def call(**arguments: Any) -> object:
        return _content(tool.call(arguments))

    async def acall(**arguments: Any) -> object:
        return _content(await tool.acall(arguments))

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.input_schema,
        func=call,
        coroutine=acall,
        handle_tool_error=True,
    )


def _content(result: ToolResult) -> object:
    if result.is_error:
        raise ToolException(result.text)
    if image := result.image:
        picture = {"type": "image", "base64": image.base64, "mime_type": image.media_type}
        return [{"type": "text", "text": result.text}, picture]
    return result.text
