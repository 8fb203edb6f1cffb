"""The default fetch pipeline."""

from functools import partial

from attrs import astuple, frozen

from webstages.pipeline import Pipeline, stage, wrapper
from webstages.pipeline.compose import Attachment
from webstages.stages import options
from webstages.stages.browser.effect import RENDER
from webstages.stages.browser.stage import BrowserOptions, render
from webstages.stages.fetch.answer import answer
from webstages.stages.fetch.load import load_pipeline
from webstages.stages.fetch.robots import robots_sitemaps
from webstages.stages.fetch.rules import RuleOptions, with_rules
from webstages.stages.fetch.truncate import truncate_stage
from webstages.stages.model.summary import check_answer
from webstages.stages.site.stage import SiteOptions, site_stages
from webstages.stages.values import Answer, FetchRequest


@frozen(kw_only=True, slots=False, field_transformer=options.as_settings)
class FetchOptions(BrowserOptions, SiteOptions, RuleOptions):
    """All the settings of the fetch pipeline."""


def fetch_pipeline(settings: FetchOptions | options.OwnOptions) -> Pipeline[FetchRequest, Answer]:
    """Build the default fetch pipeline, with the optional stages that the settings ask for."""
    settings = options.with_defaults(settings, FetchOptions)
    answering = wrapper("summary.check", check_answer, stage("answer", partial(answer, settings)))
    pipeline: Pipeline[FetchRequest, Answer] = Pipeline(
        load_pipeline(settings),
        site_stages(settings, partial(robots_sitemaps, settings)),
        truncate_stage(settings),
        Attachment(*astuple(answering, recurse=False)),
    )
    if settings.browser != "off":
        rendering = wrapper(RENDER, partial(render, settings), pipeline["convert"])
        pipeline = pipeline.replace("convert", rendering)
    return with_rules(pipeline, settings)
