"""The default fetch pipeline."""

from functools import partial

from webstages.pipeline import Pipeline, stage
from webstages.stages.browser.stage import with_browser
from webstages.stages.fetch.answer import answer
from webstages.stages.fetch.audit import audit_log
from webstages.stages.fetch.host_lists import host_lists
from webstages.stages.fetch.load import load_pipeline
from webstages.stages.fetch.robots import robots, robots_sitemaps
from webstages.stages.fetch.truncate import truncate_stage
from webstages.stages.options import FetchOptions
from webstages.stages.site.stage import site_stages
from webstages.stages.values import Answer, FetchRequest


def fetch_pipeline(settings: FetchOptions) -> Pipeline[FetchRequest, Answer]:
    """Build the default fetch pipeline, with the optional stages that the settings ask for."""
    pipeline: Pipeline[FetchRequest, Answer] = Pipeline(
        load_pipeline(settings),
        site_stages(settings, partial(robots_sitemaps, settings)),
        truncate_stage(settings),
        stage("answer", partial(answer, settings)),
    )
    pipeline = with_browser(pipeline, settings)
    if settings.allow_hosts or settings.block_hosts:
        lists = host_lists(allow=settings.allow_hosts, block=settings.block_hosts)
        pipeline = pipeline.insert_before("cache", lists)
    if settings.robots:
        pipeline = pipeline.insert_before("cache", robots(settings))
    return audit_log(pipeline) if settings.audit_log else pipeline
