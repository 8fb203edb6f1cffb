"""WebFetch and WebSearch for AI agents, as pipelines of pure, swappable stages.

Calls return a `returns.result.Result`. Mind that `bool(Failure(...))` is true: match on
`Success` and `Failure`, or use `isinstance`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from webstages.pipeline.drivers import BLOCKING_DEFAULTS
from webstages.pipeline.effects import InChild
from webstages.policies import Code, Outcome, Problem, Steps
from webstages.version import VERSION

if TYPE_CHECKING:
    from webstages.conversion import convert
    from webstages.known_urls import KnownUrls
    from webstages.settings import Settings
    from webstages.stages.effects import SummaryRequest
    from webstages.stages.page import Document, Link, Metadata
    from webstages.stages.reading.excerpts import excerpt
    from webstages.stages.reading.parts import Heading, Table, headings, passages, tables
    from webstages.stages.search.values import Hit, Results
    from webstages.stages.values import Answer, Image, Kind, Mode, Passage
    from webstages.tool_text import ToolResult
    from webstages.tools import Tool
    from webstages.web import Web
else:
    # Loaded on first use, so that a program that wants one policy does not load every stage.
    _NAMES = {
        "conversion": ["convert"],
        "known_urls": ["KnownUrls"],
        "settings": ["Settings"],
        "stages.effects": ["SummaryRequest"],
        "stages.page": ["Document", "Link", "Metadata"],
        "stages.reading.excerpts": ["excerpt"],
        "stages.reading.parts": ["Heading", "Table", "headings", "passages", "tables"],
        "stages.search.values": ["Hit", "Results"],
        "stages.values": ["Answer", "Image", "Kind", "Mode", "Passage"],
        "tool_text": ["ToolResult"],
        "tools": ["Tool"],
        "web": ["Web"],
    }
    _HOMES = {name: module for module, names in _NAMES.items() for name in names}

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'webstages' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"webstages.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})


def _run_child(effect: InChild) -> object:
    from webstages.handlers.child.children import run_child

    return run_child(effect)


# The drivers cannot import a handler, and a program's own map of handlers may lack this one.
BLOCKING_DEFAULTS[InChild] = _run_child

__version__ = VERSION
__all__ = [
    "Answer",
    "Code",
    "Document",
    "Heading",
    "Hit",
    "Image",
    "Kind",
    "KnownUrls",
    "Link",
    "Metadata",
    "Mode",
    "Outcome",
    "Passage",
    "Problem",
    "Results",
    "Settings",
    "Steps",
    "SummaryRequest",
    "Table",
    "Tool",
    "ToolResult",
    "Web",
    "convert",
    "excerpt",
    "headings",
    "passages",
    "tables",
]
