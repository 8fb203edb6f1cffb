"""Conversion on its own: bytes in, a `Document` out, and no network."""

from collections.abc import Sequence
from functools import partial

from attrs import asdict, evolve
from returns.result import Failure

from webstages.pipeline import Choice, Pipeline, Stage, Wrapper, run, stage
from webstages.pipelines import Edit, edited
from webstages.policies import Code, Outcome, Problem, Steps, Url, check_size, normalize_url
from webstages.policies.problem import Returned, narrowed
from webstages.settings import Settings
from webstages.stages import fetch_pipeline
from webstages.stages.convert.body import body_of
from webstages.stages.convert.default import default_formats
from webstages.stages.convert.gzip_file import read_body
from webstages.stages.convert.html.engines import CONVERTERS
from webstages.stages.convert.html.user_rules import selector_fault
from webstages.stages.convert.options import ConvertOptions
from webstages.stages.effects import Reply, Response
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
    the formats run, and the stages that change their page before it is cached.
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
    return narrowed(_converted(options, edit, bytes(body), content_type or "", url))


def _converted(
    options: ConvertOptions, edit: Edit[Fetch] | None, data: bytes, content_type: str, url: str
) -> Outcome[Document]:
    body = body_of(data, content_type, url)
    if edit is None:
        return run(read_body(default_formats(options), body), {})
    pipeline = edited(edit, fetch_pipeline(Settings(**asdict(options))))
    converter = pipeline["convert"]

    def to_page(source: Url) -> Steps[Page]:
        if isinstance(converter, Wrapper) and isinstance(converter.inner, Choice):
            return (yield from read_body(converter.inner, body)).map(partial(Page, source))
        reply = Reply(200, {"content-type": content_type}, data)
        return (yield from converter(Response(source, reply)))

    holder = pipeline["cache" if "cache" in pipeline else "redirects"]
    steps = _from_convert_on([holder], stage("convert", to_page))
    source = normalize_url(url).value_or(None) or normalize_url(_NO_URL).unwrap()
    return run(Pipeline[Url, Page](*steps)(source), {}).map(lambda page: page.document)


def _from_convert_on(steps: Sequence[Stage | Wrapper], first: Stage) -> list[Stage | Wrapper]:
    """`first` in place of `convert` and all before it. A user's wrapper of the whole load stays."""
    for at, step in enumerate(steps):
        if isinstance(step, Wrapper) and "convert" in step.inner:
            inner = _from_convert_on(step.inner.steps, first)
            if step.takes is Url and step.name != "cache":
                inner = [evolve(step, inner=Pipeline(*inner))]
            return [*inner, *steps[at + 1 :]]
    return [first, *steps[[step.name for step in steps].index("convert") + 1 :]]


def _invalid(message: str) -> Failure[Problem]:
    return Failure(Problem(Code.INVALID_ARGUMENT, message))
