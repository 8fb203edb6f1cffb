"""Conversion on its own: bytes in, a `Document` out, and no network."""

from returns.result import Failure

from webstages.pipeline import run
from webstages.policies import Code, Problem, check_size
from webstages.policies.problem import Returned, narrowed
from webstages.stages.convert.body import ConvertOptions, body_of
from webstages.stages.convert.default import default_formats
from webstages.stages.convert.html.engines import CONVERTERS
from webstages.stages.convert.html.selectors import selector_fault
from webstages.stages.page import Document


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
) -> Returned[Document]:
    """A page or a file as Markdown. `url` is the base of relative links.

    With `main_content` off, an HTML page keeps its menus and clutter. What the CSS selector `keep`
    matches is the content, and what `drop` matches goes.
    """
    name = str(converter).strip().lower()
    if name not in CONVERTERS or not isinstance(body, bytes | bytearray | memoryview):
        return _invalid(f"convert takes bytes, and a converter from: {', '.join(CONVERTERS)}.")
    keep, drop = (
        (text.strip() or None) if isinstance(text, str) else text for text in (keep, drop)
    )
    for role, selector in (("keep", keep), ("drop", drop)):
        if selector is not None and (fault := _fault(selector)):
            return _invalid(
                f"{role} must be a CSS selector, like article or .ad, #banner: {fault}."
            )
    formats = default_formats(ConvertOptions(name, bool(main_content), keep, drop, bool(link_urls)))
    return narrowed(
        check_size(len(body)).bind(
            lambda _: run(formats(body_of(bytes(body), content_type or "", url)), {})
        )
    )


def _fault(selector: object) -> str | None:
    return selector_fault(selector) if isinstance(selector, str) else "it is not text"


def _invalid(message: str) -> Failure[Problem]:
    return Failure(Problem(Code.INVALID_ARGUMENT, message))
