"""Pure rules and self-validating values. Each is usable alone."""

from webstages.policies.address import Target, check_addresses, is_public_address
from webstages.policies.cache import Entry, evictions
from webstages.policies.domains import DomainFilter, domain_filter
from webstages.policies.grounding import not_in_source
from webstages.policies.hosts import is_docs_host, parse_host
from webstages.policies.limits import check_prompt, check_query, check_size, clamp
from webstages.policies.problem import Code, Outcome, Problem, Steps
from webstages.policies.redirect import next_hop, same_site
from webstages.policies.secret import Secret
from webstages.policies.text import enclose, printable
from webstages.policies.url import ParsedUrl, Url, credentials, normalize_url, parse_url

__all__ = [
    "Code",
    "DomainFilter",
    "Entry",
    "Outcome",
    "ParsedUrl",
    "Problem",
    "Secret",
    "Steps",
    "Target",
    "Url",
    "check_addresses",
    "check_prompt",
    "check_query",
    "check_size",
    "clamp",
    "credentials",
    "domain_filter",
    "enclose",
    "evictions",
    "is_docs_host",
    "is_public_address",
    "next_hop",
    "normalize_url",
    "not_in_source",
    "parse_host",
    "parse_url",
    "printable",
    "same_site",
]
