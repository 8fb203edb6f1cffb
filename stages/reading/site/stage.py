"""The walk as a stage."""

from webstages.pipeline import Pipeline
from webstages.stages.fetch.options import FetchOptions
from webstages.stages.fetch.values import Loaded


def site_stages(settings: FetchOptions) -> Pipeline[Loaded, Loaded]:
    return Pipeline()
