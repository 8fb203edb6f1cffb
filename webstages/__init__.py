"""WebFetch and WebSearch for AI agents, as pipelines of pure, swappable stages.

Calls return a `returns.result.Result`. Mind that `bool(Failure(...))` is true: match on
`Success` and `Failure`, or use `isinstance`.
"""

from webstages.policies import Code, Outcome, Problem, Steps
from webstages.settings import Settings
from webstages.stages.convert import convert
from webstages.stages.fetch.values import Answer, Kind, Mode
from webstages.stages.model.summary import SummaryRequest
from webstages.stages.page import Document
from webstages.stages.reading.excerpts import excerpt
from webstages.stages.search.values import Hit, Results
from webstages.tool_text import ToolResult
from webstages.tools import Tool
from webstages.version import VERSION
from webstages.web import Web

__version__ = VERSION
__all__ = [
    "Answer",
    "Code",
    "Document",
    "Hit",
    "Kind",
    "Mode",
    "Outcome",
    "Problem",
    "Results",
    "Settings",
    "Steps",
    "SummaryRequest",
    "Tool",
    "ToolResult",
    "Web",
    "convert",
    "excerpt",
]
