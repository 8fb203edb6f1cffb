"""Optional: allow and block lists for WebFetch. It shows a pure stage."""

from collections.abc import Callable, Sequence
from functools import partial

from returns.result import Failure, Success

from webstages.pipeline import Stage, stage
from webstages.policies import Code, Outcome, Problem, Url, domain_filter
from webstages.stages.cache_key import Keyed, keyed


def host_lists(*, allow: Sequence[str] = (), block: Sequence[str] = ()) -> Stage:
    """A stage for before `cache`. Entries cover their subdomains, and blocked wins."""
    parsed = domain_filter(allow, block)
    if isinstance(parsed, Failure):
        raise ValueError(parsed.failure().message)
    lists = parsed.unwrap()
    return stage("host_lists", partial(_check_host, keyed(lists.permits, repr(lists))))


def _check_host(permits: Keyed[Callable[[str], bool]], url: Url) -> Outcome[Url]:
    if permits.function(url.host):
        return Success(url)
    message = f"The operator does not allow fetching from {url.host}. Use another source."
    return Failure(Problem(Code.BLOCKED_BY_POLICY, message, url=str(url)))
