"""Domain filters: an entry covers its subdomains, on label boundaries, and blocked wins."""

from attrs import frozen
from returns.result import Failure, Success

from webstages.policies.hosts import parent_domains, parse_host
from webstages.policies.limits import clamp
from webstages.policies.problem import Code, Outcome, Problem
from webstages.policies.text import one_line
from webstages.policies.url import bare_host

MAX_DOMAINS = 1000
_SHOWN_CHARS = 100


@frozen
class DomainFilter:
    """Build one from typed text with `domain_filter`."""

    allowed: tuple[str, ...] = ()
    blocked: tuple[str, ...] = ()

    def permits(self, host: str) -> bool:
        host = bare_host(host.lower())
        covering = {host, *parent_domains(host)}
        if not covering.isdisjoint(self.blocked):
            return False
        return not self.allowed or not covering.isdisjoint(self.allowed)


def domain_filter(allowed: object = (), blocked: object = ()) -> Outcome[DomainFilter]:
    """A search filter from two lists of host names, or `invalid_domain`."""
    return parse_domains(allowed).bind(
        lambda allow: parse_domains(blocked).map(lambda block: DomainFilter(allow, block))
    )


def parse_domains(entries: object) -> Outcome[tuple[str, ...]]:
    """A lone string is one entry, not a list of letters."""
    entries = [entries] if isinstance(entries, str) else entries or ()
    if not isinstance(entries, list | tuple | set | frozenset) or len(entries) > MAX_DOMAINS:
        message = f"A domain filter is a list of at most {MAX_DOMAINS:,} host names."
        return Failure(Problem(Code.INVALID_DOMAIN, message))
    hosts = []
    for entry in entries:
        host = parse_host(entry)
        if host is None:
            message = (
                f'"{clamp(one_line(str(entry)), _SHOWN_CHARS)}" is not a host name. Give one like '
                "example.com, with no scheme, path, port or wildcard: it covers its subdomains."
            )
            return Failure(Problem(Code.INVALID_DOMAIN, message))
        hosts.append(host)
    return Success(tuple(dict.fromkeys(hosts)))
