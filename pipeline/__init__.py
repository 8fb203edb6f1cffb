"""Named stages over `Result`, their composition, and the drivers that perform their effects.

Calling a pipeline does no work: it gives a generator, a "program", that yields effects and returns
a `Result`. A driver (`run` or `arun`) passes each effect to a handler and sends back the reply.
Pipelines are immutable, and every edit checks the types again. Nothing here knows of the web.
"""

from webstages.pipeline.compose import (
    Choice,
    Pipeline,
    Wrapper,
    alternative,
    group,
    time_share,
    wrapper,
)
from webstages.pipeline.drivers import arun, run
from webstages.pipeline.effects import Compute, Effect, Gather, Program
from webstages.pipeline.halting import checkpoint
from webstages.pipeline.interception import intercept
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
