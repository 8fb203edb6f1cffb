"""Add a rule of your own, check that it broke no guarantee, and try it on a fake web."""

from returns.result import Failure, Success

from webstages import Answer, Code, Outcome, Problem
from webstages.pipeline import Pipeline, stage
from webstages.policies import Url
from webstages.stages import FetchRequest
from webstages.testing import FakeWeb, check_fetch_pipeline


def refuse_admin(url: Url) -> Outcome[Url]:
    if url.canonical_path.startswith("/admin"):
        return Failure(Problem(Code.BLOCKED_BY_POLICY, "Admin pages are not read. Try another."))
    return Success(url)


def mine(default: Pipeline[FetchRequest, Answer]) -> Pipeline[FetchRequest, Answer]:
    return default.insert_after("credentials", stage("no_admin", refuse_admin))


check_fetch_pipeline(mine)

# The rule stands inside the redirect loop, so a redirect cannot pass by it.
fake = FakeWeb().redirect("https://example.com/", "/%61dmin")
print(fake.web(fetch_pipeline=mine).fetch("https://example.com/", "What is here?").failure().code)
