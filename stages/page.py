"""What loading one URL gives: a page, or a redirect."""

from collections.abc import Mapping

from attrs import field, frozen

from webstages.policies import Code, Problem, Url


@frozen
class Document:
    markdown: str
    title: str = ""
    notes: tuple[str, ...] = ()
    anchors: Mapping[str, int] = field(factory=dict, repr=False, hash=False)
    """Where each `#fragment` of the page begins in `markdown`."""
    refresh: str | None = field(default=None, repr=False)
    """Where an otherwise empty page sends its visitor."""


def anchors_within(markdown: str, anchors: Mapping[str, int]) -> dict[str, int]:
    """Without those past the end, since a user's stage may have shortened the text."""
    return {name: at for name, at in anchors.items() if at < len(markdown)}


@frozen
class Page:
    url: Url
    document: Document
    cached: bool = False


@frozen(kw_only=True)
class Redirect(Problem):
    """Travels as a failure, so that the stages after `get` only ever see a page."""

    code: Code = Code.REDIRECT
    message: str = "The page redirects, and this pipeline does not follow redirects."
    source: Url
    location: str = field(repr=False)
    cache_key: str | None = None
