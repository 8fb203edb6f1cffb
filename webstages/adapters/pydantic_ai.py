"""Pydantic AI: `Agent(model, tools=tools(web))`."""

from typing import Any

from webstages.adapters import Source, chosen
from webstages.extras import needs_extra
from webstages.tools import Tool

with needs_extra("pydantic-ai"):
    import pydantic_ai

__all__ = ["tools"]


def tools(source: Source) -> "list[pydantic_ai.Tool[Any]]":
    """The tools as Pydantic AI's. A failure uses up no retry."""
    return list(map(_adapted, chosen(source)))


def _adapted(tool: Tool) -> "pydantic_ai.Tool[Any]":
    async def acall(**arguments: Any) -> Any:
        result = await tool.acall(arguments)
        if result.is_error:  # `ModelRetry` would end the run at the second failure in a row.
            raise pydantic_ai.ToolFailed(result.text)
        if image := result.image:
            return [result.text, pydantic_ai.BinaryContent(image.data, media_type=image.media_type)]
        return result.text

    return pydantic_ai.Tool.from_schema(acall, tool.name, tool.description, tool.input_schema)
