"""Where rendering stands in a pipeline."""

from webstages.pipeline import Pipeline
from webstages.stages.fetch.options import FetchOptions
from webstages.stages.fetch.values import Answer, FetchRequest


def with_browser(
    pipeline: Pipeline[FetchRequest, Answer], settings: FetchOptions
) -> Pipeline[FetchRequest, Answer]:
    return pipeline
