"""The values at the joints of `site.rank`."""

from collections.abc import Sequence

from attrs import field, frozen


@frozen
class Candidate:
    """A passage of a page that a walk read. `url` is the page's, and `offset` its place there."""

    url: str
    title: str
    heading: str
    """The headings and terms that it stands under, the outermost first."""
    offset: int
    text: str = field(repr=False)
    score: float = 0.0


@frozen
class Candidates:
    """`site.rank` takes every passage, in page order, and gives those worth showing, best first."""

    prompt: str
    passages: Sequence[Candidate] = field(repr=False)
