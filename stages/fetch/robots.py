"""Optional: obey robots.txt (RFC 9309). It shows a stage that runs a pipeline of its own."""

from functools import partial

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Stage, stage
from webstages.pipeline.effects import Compute
from webstages.policies import Code, Outcome, Problem, Steps, Target, Url
from webstages.policies.limits import KB
from webstages.stages.convert.formats.decoding import decode_text
from webstages.stages.effects import Reply, Response
from webstages.stages.fetch.load import get, load_pipeline
from webstages.stages.fetch.options import LoadOptions
from webstages.stages.fetch.values import FetchRequest
from webstages.stages.page import Document, Page

MAX_RULES_BYTES = 500 * KB  # What the RFC asks a reader to parse.
_NO_RULES = (Code.REDIRECT_ELSEWHERE, Code.TOO_MANY_REDIRECTS)


def robots(settings: LoadOptions) -> Stage:
    """A stage for before `cache`. The file passes the same guards and cache as any page."""
    load = (
        load_pipeline(settings)
        .replace("convert", stage("robots_text", _as_text))
        .replace("get", stage("robots_get", partial(_get_rules, settings)))
    )

    def check_robots(url: Url) -> Steps[Url]:
        rules_url = Url(url.host, url.port, "/robots.txt")
        loaded = yield from load(FetchRequest(str(rules_url), "robots.txt"))
        if isinstance(loaded, Failure):
            return _without_rules(url, loaded.failure())
        rules = loaded.unwrap().page.document.markdown
        if (yield from Compute(partial(_permits, rules, str(url), settings.user_agent))):
            return Success(url)
        message = "The site's robots.txt does not allow this page to be read. Use another source."
        return Failure(Problem(Code.BLOCKED_BY_POLICY, message, url=str(url)))

    return stage("robots", check_robots)


def _get_rules(settings: LoadOptions, target: Target) -> Steps[Response]:
    """A 4xx means that there are no rules. As an empty file, that answer is cached too."""
    outcome = yield from get(settings, target)
    if isinstance(outcome, Failure):
        problem = outcome.failure()
        if 400 <= (problem.status or 0) < 500 and not problem.retryable:
            return Success(Response(target.url, Reply(200)))
    return outcome


def _as_text(response: Response) -> Outcome[Page]:
    return Success(Page(response.url, Document(decode_text(response.reply.body[:MAX_RULES_BYTES]))))


def _without_rules(url: Url, problem: Problem) -> Outcome[Url]:
    if problem.code in _NO_RULES:
        return Success(url)
    message = f"The site's robots.txt, which must be read first, failed to load. {problem.message}"
    return Failure(evolve(problem, message=message))


def _permits(rules: str, url: str, user_agent: str) -> bool:
    from protego import Protego  # Only hosts that obey robots.txt pay for this import.

    return Protego.parse(rules).can_fetch(url, user_agent)
