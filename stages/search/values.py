"""The values at the joints of the search pipeline."""

from collections.abc import Sequence

from attrs import frozen

from webstages.policies import DomainFilter


@frozen
class SearchRequest:
    query: str
    allowed_domains: Sequence[str] = ()
    blocked_domains: Sequence[str] = ()
    recency: str | None = None


@frozen
class Query:
    text: str
    domains: DomainFilter = DomainFilter()


@frozen
class Hit:
    title: str
    url: str
    snippet: str
    published: str | None = None


@frozen
class Found:
    query: Query
    provider: str
    hits: tuple[Hit, ...]
    notes: tuple[str, ...] = ()


@frozen
class Results:
    provider: str
    hits: tuple[Hit, ...]
    notes: tuple[str, ...] = ()
