"""LlamaIndex: `FunctionAgent(tools=tools(web), llm=llm)`."""

from typing import Any

from webstages.adapters import Source, chosen
from webstages.extras import needs_extra
from webstages.tool_text import ToolResult
from webstages.tools import Tool

with needs_extra("llama-index"):
    from llama_index.core.base.llms.types import ContentBlock, ImageBlock, TextBlock
    from llama_index.core.tools.types import AsyncBaseTool, ToolMetadata, ToolOutput
    from pydantic import BaseModel

__all__ = ["tools"]


class _Adapted(AsyncBaseTool):
    def __init__(self, tool: Tool) -> None:
        class Arguments(BaseModel):
            """LlamaIndex takes a schema only from a model class."""

            @classmethod
            def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
                # Gemini refuses this key, and the tool checks its arguments itself.
                return {k: v for k, v in tool.input_schema.items() if k != "additionalProperties"}

        self._tool = tool
        self._metadata = ToolMetadata(tool.description, tool.name, Arguments)

    @property
    def metadata(self) -> ToolMetadata:
        return self._metadata

    def call(self, input: Any = None, **arguments: Any) -> ToolOutput:
        return self._output(arguments, self._tool.call(input or arguments))

    async def acall(self, input: Any = None, **arguments: Any) -> ToolOutput:
        return self._output(arguments, await self._tool.acall(input or arguments))

    def _output(self, arguments: dict[str, Any], result: ToolResult) -> ToolOutput:
        blocks: list[ContentBlock] = [TextBlock(text=result.text)]
        if image := result.image:
            blocks.append(ImageBlock(image=image.base64.encode(), image_mimetype=image.media_type))
        return ToolOutput(
            self._tool.name,
            blocks=blocks,
            raw_input=arguments,
            raw_output=result.text,
            is_error=result.is_error,
        )


def tools(source: Source) -> list[AsyncBaseTool]:
    """The tools as LlamaIndex's, sync and async."""
    return list(map(_Adapted, chosen(source)))
