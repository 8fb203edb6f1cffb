"""The default fetch pipeline."""

from functools import partial

from attrs import field, frozen

from webstages.pipeline import Pipeline, stage, wrapper
from webstages.stages import options
from webstages.stages.browser.effect import RENDER
from webstages.stages.browser.stage import BrowserOptions, render
from webstages.stages.fetch.answer import answer
from webstages.stages.fetch.audit import audit_log
from webstages.stages.fetch.host_lists import host_lists
from webstages.stages.fetch.load import LoadOptions, load_pipeline
from webstages.stages.fetch.robots import robots, robots_sitemaps
from webstages.stages.fetch.truncate import truncate_stage
from webstages.stages.model.summary import check_answer
from webstages.stages.site.stage import SiteOptions, site_stages
from webstages.stages.values import Answer, FetchRequest


@frozen(kw_only=True, slots=False, field_transformer=options.as_settings)
class FetchOptions(BrowserOptions, SiteOptions, LoadOptions):
    """All the settings of the fetch pipeline. Its own switch on the optional rules."""

    allow_hosts: tuple[str, ...] = field(default=(), converter=options.hosts)
    block_hosts: tuple[str, ...] = field(default=(), converter=options.hosts)
    robots: bool = field(default=False, converter=options.switch)
    audit_log: bool = field(default=False, converter=options.switch)


def fetch_pipeline(settings: FetchOptions | options.OwnOptions) -> Pipeline[FetchRequest, Answer]:
    """Build the default fetch pipeline, with the optional stages that the settings ask for."""
    settings = options.with_defaults(settings, FetchOptions)
    pipeline: Pipeline[FetchRequest, Answer] = Pipeline(
        load_pipeline(settings),
        site_stages(settings, partial(robots_sitemaps, settings)),
        truncate_stage(settings),
        wrapper("summary.check", check_answer, stage("answer", partial(answer, settings))),
    )
    if settings.browser != "off":
        rendering = wrapper(RENDER, partial(render, settings), pipeline["convert"])
        pipeline = pipeline.replace("convert", rendering)
    if settings.allow_hosts or settings.block_hosts:
        lists = host_lists(allow=settings.allow_hosts, block=settings.block_hosts)
        pipeline = pipeline.insert_before("cache", lists)
    if settings.robots:
        pipeline = pipeline.insert_before("cache", robots(settings))
    return audit_log(pipeline) if settings.audit_log else pipeline
