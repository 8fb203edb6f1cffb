"""The OpenAI Agents SDK: `Agent(name=..., tools=tools(web))`."""

from webstages.adapters import Source, chosen
from webstages.extras import needs_extra
from webstages.tools import Tool

with needs_extra("openai-agents"):
    from agents import FunctionTool, ToolOutputImage, ToolOutputText

__all__ = ["tools"]


def tools(source: Source) -> list[FunctionTool]:
    """The tools as the SDK's, without strict mode."""
    return list(map(_adapted, chosen(source)))


def _adapted(tool: Tool) -> FunctionTool:
    async def invoke(context: object, arguments: str) -> object:
        result = await tool.acall(arguments)
        if image := result.image:
            return [ToolOutputText(text=result.text), ToolOutputImage(image_url=image.data_url)]
        return result.text

    # Strict mode would make every optional argument required.
    return FunctionTool(
        tool.name, tool.description, tool.input_schema, invoke, strict_json_schema=False
    )
