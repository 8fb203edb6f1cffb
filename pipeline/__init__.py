"""Named stages over `Result`, their composition, and the drivers that perform their effects."""

from webstages.pipeline.compose import Pipeline, wrapper
from webstages.pipeline.drivers import arun, run
from webstages.pipeline.effects import Effect, Program
from webstages.pipeline.stages import Stage, stage
from webstages.pipeline.trace import Event, Tracer

__all__ = [
    "Effect",
    "Event",
    "Pipeline",
    "Program",
    "Stage",
    "Tracer",
    "arun",
    "run",
    "stage",
    "wrapper",
]
