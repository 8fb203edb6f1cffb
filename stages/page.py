"""What loading one URL gives: a page, or a redirect."""

from collections.abc import Mapping

from attrs import field, frozen

from webstages.policies import Code, Problem, Url


@frozen
class Metadata:
    """What a page says of itself. A date starts `YYYY-MM-DD`."""

    author: str | None = None
    published: str | None = None
    modified: str | None = None
    language: str | None = None
    description: str | None = None


@frozen
class Link:
    """An absolute URL that a page points to, and its words for it."""

    url: str
    text: str = ""


@frozen
class Document:
    """A whole page as Markdown. `notes` are the library's own words on what is left out."""

    markdown: str
    title: str = ""
    notes: tuple[str, ...] = ()
    anchors: Mapping[str, int] = field(factory=dict, repr=False, hash=False)
    """Where each `#fragment` of the page begins in `markdown`."""
    refresh: str | None = field(default=None, repr=False)
    """Where an otherwise empty page sends its visitor."""
    metadata: Metadata = Metadata()
    links: tuple[Link, ...] = field(default=(), repr=False)
    """Those of the menus too."""
    next_url: str | None = None
    """The next part, where the page is one of several."""
    resources: tuple[Link, ...] = field(default=(), repr=False)
    """Files that the page names without linking to them. The text of each is its role."""
    is_shell: bool = False
    """Whether scripts would have to run to fill the page."""
    is_bot_wall: bool = False
    is_plain_text: bool = False
    """Whether `markdown` is really other text, such as code or JSON, in which `#` is no heading."""
    is_rendered: bool = False


def anchors_within(markdown: str, anchors: Mapping[str, int]) -> dict[str, int]:
    """Without those past the end, since a user's stage may have shortened the text."""
    return {name: at for name, at in anchors.items() if at < len(markdown)}


@frozen
class Page:
    """A document and where it came from. Only a rendered `#/route` keeps its fragment."""

    url: Url
    document: Document
    cached: bool = False
    is_private: bool = False
    """Whether the site forbids a shared cache to hold it."""


@frozen(kw_only=True)
class Redirect(Problem):
    """Travels as a failure, so that the stages after `get` only ever see a page."""

    code: Code = Code.REDIRECT
    message: str = "The page redirects, and this pipeline does not follow redirects."
    source: Url
    location: str = field(repr=False)
    cache_key: str | None = None
    is_private: bool = False
