"""Optional: allow and block lists for WebFetch. It shows a pure stage."""

from collections.abc import Sequence

from returns.result import Failure, Success

from webstages.pipeline import Stage, stage
from webstages.policies import Code, Outcome, Problem, Url, domain_filter


def host_lists(*, allow: Sequence[str] = (), block: Sequence[str] = ()) -> Stage:
    """A stage for before `cache`. Entries cover their subdomains, and blocked wins."""
    parsed = domain_filter(allow, block)
    if isinstance(parsed, Failure):
        raise ValueError(parsed.failure().message)
    lists = parsed.unwrap()

    def check_host(url: Url) -> Outcome[Url]:
        if lists.permits(url.host):
            return Success(url)
        message = f"The operator does not allow fetching from {url.host}. Use another source."
        return Failure(Problem(Code.BLOCKED_BY_POLICY, message, url=str(url)))

    return stage("host_lists", check_host)
