"""Edits that a `Web` makes to its fetch pipeline, for the options of a call."""

from functools import partial
from typing import Any

from attrs import evolve, frozen
from returns.result import Failure, Success

from webstages.pipeline import Effect, Pipeline, Program, Wrapper, intercept, stage, wrapper
from webstages.policies import Code, Outcome, Problem, Steps, Target
from webstages.policies.message import Message, Topic, argument, topic_of
from webstages.stages.convert.body import body_of
from webstages.stages.convert.detect import picture_type
from webstages.stages.convert.gzip_file import unpacked
from webstages.stages.convert.pdf.document import is_pdf
from webstages.stages.effects import Response
from webstages.stages.fetch.default import FetchOptions
from webstages.stages.fetch.rules import Fetch, with_robots
from webstages.stages.fetch.status import as_html
from webstages.stages.page import Document, Page
from webstages.stages.site.walk import within_budget
from webstages.stages.values import Answer, FetchRequest, Kind, Loaded


def variant(
    pipeline: Fetch,
    settings: FetchOptions,
    whole_page: bool,
    *,
    is_walk: bool = False,
    is_image: bool = False,
    is_observed: bool = False,
    reads: bool = True,
) -> Fetch:
    """The pipeline for one kind of call."""
    pipeline = for_whole_page(pipeline) if whole_page else pipeline
    if is_walk:  # The start page too obeys robots.txt, and counts towards the walk's requests.
        bounded = partial(_within_budget, settings.site_requests)
        pipeline = Pipeline(wrapper("site.allowance", bounded, with_robots(pipeline, settings)))
    if is_image and "convert" in pipeline:  # That is another cache key.
        keeping = wrapper("image.file", _with_file, pipeline["convert"])
        pipeline = pipeline.replace("convert", keeping)
    return with_observer(pipeline, reads=reads) if is_observed else pipeline


def _with_file(convert: Pipeline[Response, Page], response: Response) -> Steps[Page]:
    """The page with its bytes, if it is a picture or a PDF, even one that has no text.

    It is converted all the same, so that a user's rules on formats and on text still hold.
    """
    outcome, reply = (yield from convert(response)), response.reply
    if isinstance(outcome, Failure) and topic_of(outcome.failure().message) != Topic.PICTURE:
        return outcome
    body = body_of(unpacked(reply.body)[0], reply.headers.get("content-type", ""))
    if not (picture_type(body.data) or is_pdf(body)):
        return outcome
    blank = Page(response.url.without_fragment(), Document(""), is_private=reply.is_private)
    page = outcome.value_or(blank)
    # The notes tell what the text lacks, which says nothing of the picture.
    return Success(evolve(page, document=evolve(page.document, notes=()), file=body.data))


def _within_budget(requests: int, fetch: Fetch, request: FetchRequest) -> Steps[Answer]:
    outcome, _ = yield from within_budget(fetch(request), requests)
    return outcome


def for_whole_page(pipeline: Fetch) -> Fetch:
    """Asking for HTML, and choosing nothing among a page's parts. That is another cache key."""
    if "get" in pipeline:
        pipeline = pipeline.replace("get", wrapper("get.html", _get_html, pipeline["get"]))
    for name in ("html.keep", "feed.shorten"):
        pipeline = pipeline.without(name) if name in pipeline else pipeline
    if "html.main_content" in pipeline and isinstance(pipeline["html.main_content"], Wrapper):
        pipeline = pipeline.without("html.main_content")
    if "html.read" in pipeline:
        return pipeline
    return Pipeline(wrapper("web.no_whole_page", _noting_no_whole_page, pipeline))


def _get_html(get: Pipeline[Target, Response], target: Target) -> Steps[Response]:
    return as_html(get(target))


def _noting_no_whole_page(fetch: Fetch, request: FetchRequest) -> Steps[Answer]:
    reason = " had no effect, since the operator's own stage reads HTML here."
    note = Message(Topic.NOT_APPLIED, argument("whole_page"), reason)
    outcome = yield from fetch(request)
    return outcome.map(lambda answer: evolve(answer, notes=(*answer.notes, note)))


@frozen
class _Observe(Effect[None]):
    """Show the loaded page to `observed`, before any of it is selected."""

    loaded: Loaded


def with_observer(pipeline: Fetch, *, reads: bool) -> Fetch:
    """The pipeline for `observed`. Without `reads`, it ends where the page would be read."""
    steps = pipeline.steps
    for at, step in enumerate(steps):
        inside = step.inner if isinstance(step, Wrapper) else Pipeline[Any, Any]()
        is_reader = step.takes is Loaded and step.gives is not Loaded
        if is_reader or step.name == "truncate":
            rest = (stage("web.observe", _observe), *steps[at:])
            rest = rest if reads else (rest[0], stage("web.unread", _unread))
        elif isinstance(step, Wrapper) and any(inside[name].takes is Loaded for name in inside):
            rest = (evolve(step, inner=with_observer(inside, reads=reads)), *steps[at + 1 :])
        else:
            continue
        return type(pipeline)(*steps[:at], *rest, takes=pipeline.takes, gives=pipeline.gives)
    return pipeline


def _observe(loaded: Loaded) -> Steps[Loaded]:
    yield _Observe(loaded)
    return Success(loaded)


def _unread(loaded: Loaded) -> Outcome[Answer]:
    page = loaded.page
    return Success(Answer(Kind.PAGE, "", str(page.url), "", loaded.size, None, page.cached, ()))


def observed(fetch: Steps[Answer], seen: list[Loaded]) -> Steps[Answer]:
    """A run of `with_observer`'s pipeline, with the page that it loads added to `seen`."""

    def record(effect: _Observe) -> Program[None]:
        seen.append(effect.loaded)
        yield from ()

    return intercept(fetch, _Observe, record)


def load_page(pipeline: Fetch, url: str) -> Steps[Page]:
    """The whole page, through a pipeline that `with_observer` has ended."""
    seen: list[Loaded] = []
    outcome = yield from observed(pipeline(FetchRequest(url, "Load")), seen)
    if isinstance(outcome, Success) and not seen:
        message = "A stage of this pipeline answered with no page loaded. Use fetch."
        return Failure(Problem(Code.INVALID_ARGUMENT, message))
    return outcome.map(lambda _: seen[-1].page)
