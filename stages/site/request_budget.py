"""Loading within a number of requests."""

from typing import Generic, NamedTuple, TypeVar

from returns.result import Failure

from webstages.pipeline import Program, intercept
from webstages.pipeline.halting import Halt
from webstages.policies import Code, Outcome, Problem, Steps, next_hop
from webstages.policies.limits import MAX_REDIRECTS
from webstages.policies.message import Message, Topic
from webstages.policies.redirect import REDIRECT_STATUSES, quoted_location
from webstages.stages.effects import Get, LoadRaw, Reply, Response

T = TypeVar("T")
_SPENT = Problem(
    Code.BLOCKED_BY_POLICY,
    Message(
        Topic.REQUESTS_SPENT,
        "The walk has used all its requests. The operator can raise site_requests.",
    ),
)


class Counted(NamedTuple, Generic[T]):
    """An outcome, and the requests that it took."""

    outcome: Outcome[T]
    requests: int


def within_budget(program: Steps[T], budget: int) -> Program[Counted[T]]:
    """Run a program, and refuse its requests past `budget`. A browser has limits of its own."""
    unspent = list(range(budget))  # Branches may run on threads, and `pop` is atomic.

    def ask(request: Get) -> Steps[Reply]:
        try:
            if request.purpose != "render":
                unspent.pop()
        except IndexError:
            return Failure(_SPENT)
        return (yield from request)

    try:
        outcome = yield from intercept(program, Get, ask)
    except Halt as halt:
        outcome = Failure(halt.failure)  # type: ignore[arg-type]
    return Counted(outcome, budget - len(unspent))


def load_file(url: str) -> Steps[Response]:
    """Load a file unconverted, through redirects. It is not cached, as it would evict pages."""
    for followed in range(MAX_REDIRECTS + 1):
        outcome = yield from LoadRaw(url)
        response = outcome.value_or(None)
        if response is None or response.reply.status == 200:
            break
        status, location = response.reply.status, response.reply.headers.get("location")
        if status not in REDIRECT_STATUSES or location is None:
            message = f"The site answered with HTTP status {status}."
            return Failure(Problem(Code.HTTP_STATUS, message, status=status))
        target = next_hop(response.url, quoted_location(location), followed)
        if isinstance(target, Failure):
            return Failure(target.failure())
        url = str(target.unwrap())
    return outcome
