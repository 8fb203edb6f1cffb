"""The default fetch pipeline."""

from functools import partial

from webstages.pipeline import Pipeline, stage
from webstages.stages.browser.stage import with_browser
from webstages.stages.fetch.answer import answer
from webstages.stages.fetch.audit import audit_log
from webstages.stages.fetch.host_lists import host_lists
from webstages.stages.fetch.load import load_pipeline
from webstages.stages.fetch.robots import robots, robots_sitemaps
from webstages.stages.fetch.truncate import truncate
from webstages.stages.options import FetchOptions
from webstages.stages.site.stage import site_stages
from webstages.stages.values import Answer, FetchRequest, Loaded, Mode

_SHORT_CHARS = 8000


def _is_long_work(loaded: Loaded) -> bool:
    """A cache hit on a short page then needs no thread, and waits for none."""
    request = loaded.request
    is_whole = request.mode in (Mode.AUTO, Mode.PAGE) and not request.max_chars
    return not is_whole or bool(loaded.fragment) or loaded.size > _SHORT_CHARS


def fetch_pipeline(settings: FetchOptions) -> Pipeline[FetchRequest, Answer]:
    """Print the result to see its stages. Settings that ask for optional stages add them."""
    pipeline: Pipeline[FetchRequest, Answer] = Pipeline(
        load_pipeline(settings),
        site_stages(settings, partial(robots_sitemaps, settings)),
        stage("truncate", partial(truncate, settings), heavy=_is_long_work),
        stage("answer", partial(answer, settings)),
    )
    pipeline = with_browser(pipeline, settings)
    if settings.allow_hosts or settings.block_hosts:
        lists = host_lists(allow=settings.allow_hosts, block=settings.block_hosts)
        pipeline = pipeline.insert_before("cache", lists)
    if settings.robots:
        pipeline = pipeline.insert_before("cache", robots(settings))
    return audit_log(pipeline) if settings.audit_log else pipeline
