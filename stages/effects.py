"""Everything that a stage may ask for, and the replies."""

from webstages.pipeline.effects import Gather, InChild, Note
from webstages.stages.basic_effects import (
    Audit,
    Forget,
    Get,
    Join,
    Pause,
    Recall,
    Reply,
    Resolve,
    Response,
    Send,
    Share,
    Store,
    Summarize,
)
from webstages.stages.loads import Load, LoadRaw

__all__ = [
    "Audit",
    "Forget",
    "Gather",
    "Get",
    "InChild",
    "Join",
    "Load",
    "LoadRaw",
    "Note",
    "Pause",
    "Recall",
    "Reply",
    "Resolve",
    "Response",
    "Send",
    "Share",
    "Store",
    "Summarize",
]
