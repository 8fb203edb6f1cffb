"""The values at the joints of the search pipeline."""

from collections.abc import Sequence

from attrs import frozen

from webstages.policies import DomainFilter

RECENCIES = ("day", "week", "month", "year", "any")


@frozen
class SearchRequest:
    """The arguments of one search, not yet checked."""

    query: str
    allowed_domains: Sequence[str] = ()
    blocked_domains: Sequence[str] = ()
    recency: str | None = None


@frozen
class Query:
    """A checked search, as a provider gets it."""

    text: str
    domains: DomainFilter = DomainFilter()
    recency: str | None = None
    """`day`, `week`, `month` or `year`."""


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


@frozen
class Results:
    """What a search gives. `notes` say what was left out."""

    provider: str
    hits: tuple[Hit, ...]
    notes: tuple[str, ...] = ()
