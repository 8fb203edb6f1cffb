"""smolagents: `ToolCallingAgent(tools(web), model)`, or a `CodeAgent`."""

from typing import Any

from webstages.adapters import Source, chosen
from webstages.extras import needs_extra
from webstages.tools import Tool

with needs_extra("smolagents"):
    import smolagents

__all__ = ["tools"]

_PRINTED_CHARS = 50_000  # A `CodeAgent` cuts the middle out of any more.
_WITHIN_PRINTED_CHARS = 40_000  # It leaves room for the notes and the frame.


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
        arguments = dict(zip(self.inputs, positional, strict=False)) | named
        text = self._tool.call(arguments).text
        may_cut = "max_chars" in self.inputs and not arguments.get("max_chars")
        if may_cut and len(text) > _PRINTED_CHARS:
            # Only now, and from the cache: as a default, `max_chars` would lengthen excerpts.
            again = arguments | {"max_chars": _WITHIN_PRINTED_CHARS, "fresh": False}
            return self._tool.call(again).text
        return text


def tools(source: Source) -> "list[smolagents.Tool]":
    """The tools as smolagents'. They are sync only, and give no picture: no model would see it."""
    return list(map(_Adapted, chosen(source, text_only=True)))
