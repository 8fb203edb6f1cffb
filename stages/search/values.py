"""The values at the joints of the search pipeline."""

from collections.abc import Sequence

from attrs import field, frozen

from webstages.policies import DomainFilter
from webstages.stages.page import opens_old_pickles
from webstages.stages.values import Passage

RECENCIES = ("day", "week", "month", "year", "any")
MAX_READ = 5


@frozen
class SearchRequest:
    """The arguments of one search, not yet checked."""

    query: str
    allowed_domains: Sequence[str] = ()
    blocked_domains: Sequence[str] = ()
    recency: str | None = None
    read: int = 0
    has_model: bool = False


@frozen
class Query:
    """A checked search, as a provider gets it."""

    text: str
    domains: DomainFilter = DomainFilter()
    recency: str | None = None
    """`day`, `week`, `month` or `year`."""
    read: int = 0
    """How many of the hits `search.read` loads."""
    has_model: bool = False


@opens_old_pickles
@frozen
class Hit:
    """One result. `published` is `YYYY-MM-DD`, where the provider tells."""

    title: str
    url: str
    snippet: str
    published: str | None = None


@frozen
class Found:
    """A provider's hits, before the limits."""

    query: Query
    provider: str
    hits: tuple[Hit, ...]
    notes: tuple[str, ...] = ()
    recency_applied: bool = False
    """If not, and the query has a recency, the results get a note."""


@opens_old_pickles
@frozen
class Results:
    """What a search gives. `notes` say what was left out."""

    provider: str
    hits: tuple[Hit, ...]
    notes: tuple[str, ...] = ()
    passages: tuple[Passage, ...] = ()
    """The best passages of the hits that were read. Beside a `summary`, only their places."""
    summary: str | None = None
    """A model's answer from those passages."""
    text: str = ""
    """The passages as one text, each under a line that names its source."""
    unverified: tuple[str, ...] = ()
    """The summary's numbers and quotations that the model was not given."""
    query: Query | None = field(default=None, repr=False, eq=False)
    """What was asked, for the stages that follow."""
