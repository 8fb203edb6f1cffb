"""The `site:` and `-site:` operators in a query. Providers leak them as they do filters."""

import re
from typing import NamedTuple, Self
from urllib.parse import unquote

from webstages.policies import DomainFilter, Url
from webstages.policies.hosts import parse_host
from webstages.policies.patterns import regex
from webstages.stages.search.values import Query

# An operator, or else a quoted phrase or a negated group, in which `site:` is passed over.
_OPERATOR = regex(
    r"""(?i)(?<![^\s(|,;])(?:(?-i:OR) )?(?:(?P<minus>-|(?-i:NOT) )|\+)?site:["'“‘]?(?:https?://)?"""
    r"""\*?\.?(?P<host>[^\s/"'“‘”’(),|;:?!]++)(?P<path>[^\s"'”’(),|]*+)["'”’]?"""
    r"""|"[^"]*+"|(?<!\S)-\([^()]*+\)"""
)
_NO_WORD = regex(r"(?i:filetype):|-(?!-)|OR$")


class _Site(NamedTuple):
    """A host with its subdomains, and the start of a path in lower case, or none."""

    host: str
    path: str

    def covers(self, url: Url) -> bool:
        has_path = unquote(url.path).lower().startswith(self.path)
        return has_path and DomainFilter((self.host,)).permits(url.host)


class SiteOperators(NamedTuple):
    """The sites that a query asks for, of which any will do, and those that it rules out."""

    wanted: list[_Site]
    unwanted: list[_Site]

    @classmethod
    def of(cls, query: str) -> Self:
        found = cls([], [])
        for operator in _OPERATOR.finditer(query):
            written = re.sub(r"\A:[0-9]++", "", operator["path"] or "").rstrip(".;:?!")
            path, star, _ = unquote(written).lower().partition("*")
            # What stands before a wildcard covers more than was meant, so it rules nothing out.
            is_vague = (star and operator["minus"]) or path[:1] not in ("", "/")
            if (host := parse_host(operator["host"])) and not is_vague:
                sites = found.unwanted if operator["minus"] else found.wanted
                sites.append(_Site(host, path.rstrip("/")))
        return found

    @property
    def domains(self) -> DomainFilter:
        """The filter that comes nearest, without ruling out more."""
        blocked = tuple(site.host for site in self.unwanted if not site.path)
        return DomainFilter(tuple(dict.fromkeys(site.host for site in self.wanted)), blocked)

    def narrowing(self, given: DomainFilter) -> DomainFilter:
        """The caller's filter with these hosts. An operator never widens it."""
        own = self.domains
        allowed = tuple(filter(given.permits, own.allowed))
        allowed += tuple(
            host for host in given.allowed if host not in allowed and own.permits(host)
        )
        blocked = tuple(dict.fromkeys(given.blocked + own.blocked))
        return DomainFilter(allowed if own.allowed and allowed else given.allowed, blocked)


def permits(query: Query, url: Url) -> bool:
    """Whether a URL passes both the query's filter and its operators."""
    wanted, unwanted = SiteOperators.of(query.text)
    is_wanted = not wanted or any(site.covers(url) for site in wanted)
    is_unwanted = any(site.covers(url) for site in unwanted)
    return query.domains.permits(url.host) and is_wanted and not is_unwanted


def plain_words(query: str) -> str:
    """The words that a page should have: without operators, or words that a minus rules out."""
    words = without_site_operators(query).split()
    return " ".join(word for word in words if not _NO_WORD.match(word)) or query


def without_site_operators(query: str) -> str:
    """The query's other words, or all of it if it has none."""
    words = _OPERATOR.sub(lambda found: "" if parse_host(found["host"]) else found[0], query)
    return " ".join(re.sub(r"\([\s|]*+\)", "", words).split()) or query
