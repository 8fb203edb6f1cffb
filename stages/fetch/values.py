"""The path by which pickles of earlier releases name these values."""

from webstages.stages.values import Answer, Kind, Mode, Passage

__all__ = ["Answer", "Kind", "Mode", "Passage"]
