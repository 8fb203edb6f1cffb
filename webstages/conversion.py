"""Conversion on its own: bytes in, a `Document` out, and no network."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from attrs import asdict, evolve
from returns.result import Failure, Success

from webstages.pipeline import Choice, Pipeline, Stage, Wrapper, run, stage
from webstages.pipelines import Edit, edited
from webstages.policies import Code, Outcome, Problem, Steps, Url, check_size, normalize_url
from webstages.policies.problem import Returned, narrowed
from webstages.settings import Settings
from webstages.stages import fetch_pipeline
from webstages.stages.convert.body import Body, body_of
from webstages.stages.convert.default import default_formats
from webstages.stages.convert.gzip_file import read_body
from webstages.stages.convert.html.engines import CONVERTERS
from webstages.stages.convert.html.user_rules import selector_fault
from webstages.stages.convert.options import ConvertOptions
from webstages.stages.effects import Note, Reply, Response
from webstages.stages.fetch.rules import Fetch
from webstages.stages.page import Document, Page

_NO_URL = "https://unknown.invalid/"


def convert(
    body: bytes,
    *,
    url: str = "",
    content_type: str = "text/html",
    converter: str = "fast",
    main_content: bool = True,
    keep: str | None = None,
    drop: str | None = None,
    link_urls: bool = True,
    edit: Edit[Fetch] | None = None,
) -> Returned[Document]:
    """A page or a file as Markdown. `url` is the base of relative links.

    With `main_content` off, an HTML page keeps its menus and clutter. What the CSS selector `keep`
    matches is the content, and what `drop` matches goes.

    `edit` is a function that edits the default fetch pipeline, as `Web` takes one. Of the result,
    the stages run that stand between the download and the cache: the formats, and yours.
    """
    name = str(converter).strip().lower()
    if name not in CONVERTERS or not isinstance(body, bytes | bytearray | memoryview):
        return _invalid(f"convert takes bytes, and a converter from: {', '.join(CONVERTERS)}.")
    keep, drop = (
        (text.strip() or None) if isinstance(text, str) else text for text in (keep, drop)
    )
    for role, selector in (("keep", keep), ("drop", drop)):
        fault = selector_fault(selector) if isinstance(selector, str) else "it is not text"
        if selector is not None and fault:
            message = f"{role} must be a CSS selector, like article or .ad, #banner: {fault}."
            return _invalid(message)
    options = ConvertOptions(
        converter=name,
        main_content=bool(main_content),
        keep_selector=keep,
        drop_selector=drop,
        link_urls=bool(link_urls),
    )
    if isinstance(size := check_size(len(body)), Failure):
        return Failure(size.failure())
    return narrowed(_converted(options, edit, bytes(body), content_type or "", url or ""))


def _converted(
    options: ConvertOptions, edit: Edit[Fetch] | None, data: bytes, content_type: str, url: str
) -> Outcome[Document]:
    if edit is None:
        return run(read_body(default_formats(options), body_of(data, content_type, url)), {})
    pipeline = edited(edit, fetch_pipeline(Settings(**asdict(options))))
    formats = "convert" in pipeline and pipeline["convert"]
    if isinstance(formats, Wrapper) and isinstance(formats.inner, Choice):
        pipeline = pipeline.replace("convert", stage("convert", partial(_read, formats.inner, url)))
    holder = pipeline["cache" if "cache" in pipeline else "redirects"]
    last = pipeline["size" if "size" in pipeline else "get"].name
    reply = Reply(200, {"content-type": content_type}, data)
    steps = _after_download([holder], stage(last, lambda source: Success(Response(source, reply))))
    source = normalize_url(url).value_or(None) or normalize_url(_NO_URL).unwrap()
    notes: list[str] = []
    outcome = run(Pipeline[Url, Page](*steps)(source), {Note: lambda note: notes.append(note.text)})
    return outcome.map(lambda page: evolve(page.document, notes=(*page.document.notes, *notes)))


def _read(formats: Pipeline[Body, Document], url: str, response: Response) -> Steps[Page]:
    """As the stage `convert`, but links go by the caller's URL, and nothing is a redirect."""
    body = body_of(response.reply.body, response.reply.headers.get("content-type", ""), url)
    return (yield from read_body(formats, body)).map(partial(Page, response.url))


def _after_download(steps: Sequence[Stage | Wrapper], given: Stage) -> list[Stage | Wrapper]:
    """`given` in place of its namesake and all before it. A wrapper of the whole load stays."""
    at = next(at for at, step in enumerate(steps) if given.name in Pipeline[Any, Any](step))
    step, start = steps[at], list[Stage | Wrapper]([given])
    if isinstance(step, Wrapper) and step.name != given.name:
        start = _after_download(step.inner.steps, given)
        if step.takes is Url and step.name != "cache":
            start = [evolve(step, inner=Pipeline(*start))]
    return [*start, *steps[at + 1 :]]


def _invalid(message: str) -> Failure[Problem]:
    return Failure(Problem(Code.INVALID_ARGUMENT, message))
