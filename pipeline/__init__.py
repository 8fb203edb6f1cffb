"""Named stages over `Result`, their composition, and the drivers that perform their effects."""

from webstages.pipeline.compose import Choice, Pipeline, Wrapper, alternative, group, wrapper
from webstages.pipeline.drivers import arun, run
from webstages.pipeline.effects import Compute, Effect, Gather, Program
from webstages.pipeline.halting import checkpoint
from webstages.pipeline.interception import intercept
from webstages.pipeline.sharing_time import time_share
from webstages.pipeline.stages import Stage, stage
from webstages.pipeline.trace import Event, Tracer

__all__ = [
    "Choice",
    "Compute",
    "Effect",
    "Event",
    "Gather",
    "Pipeline",
    "Program",
    "Stage",
    "Tracer",
    "Wrapper",
    "alternative",
    "arun",
    "checkpoint",
    "group",
    "intercept",
    "run",
    "stage",
    "time_share",
    "wrapper",
]
