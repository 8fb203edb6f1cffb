"""smolagents: `ToolCallingAgent(tools(web), model)`, or a `CodeAgent`."""

from typing import Any

from webstages.adapters import Source, chosen
from webstages.extras import needs_extra
from webstages.tools import Tool

with needs_extra("smolagents"):
    import smolagents

__all__ = ["tools"]


class _Adapted(smolagents.Tool):  # type: ignore[misc]
    output_type = "string"
    skip_forward_signature_validation = True

    def __init__(self, tool: Tool) -> None:
        self._tool = tool
        self.name, self.description = tool.name, tool.description
        self.inputs = {
            name: spec if name in tool.input_schema["required"] else {**spec, "nullable": True}
            for name, spec in tool.input_schema["properties"].items()
        }
        super().__init__()

    def forward(self, *positional: Any, **named: Any) -> str:
        """A `CodeAgent` may pass arguments by position."""
        return self._tool.call(dict(zip(self.inputs, positional, strict=False)) | named).text


def tools(source: Source) -> "list[smolagents.Tool]":
    """The tools as smolagents'. They are sync only."""
    return list(map(_Adapted, chosen(source)))
