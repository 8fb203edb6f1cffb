"""Optional: a log line for every fetch. It shows a wrapper, which sees failures too."""

from returns.result import Success

from webstages.pipeline import Pipeline, wrapper
from webstages.policies import Steps, parse_url
from webstages.stages.effects import Audit
from webstages.stages.fetch.values import Answer, FetchRequest


def audit_log(pipeline: Pipeline[FetchRequest, Answer]) -> Pipeline[FetchRequest, Answer]:
    """The pipeline, with each call logged to `webstages.audit` at INFO."""
    return Pipeline(wrapper("audit_log", _audit, pipeline))


def _audit(fetch: Pipeline[FetchRequest, Answer], request: FetchRequest) -> Steps[Answer]:
    outcome = yield from fetch(request)
    if isinstance(outcome, Success):
        result = f"{outcome.unwrap().kind} {_loggable(outcome.unwrap().url)}"
    else:
        result = str(outcome.failure().code)
    yield from Audit(_loggable(request.url), result)
    return outcome


def _loggable(text: str) -> str:
    """Without credentials, query or fragment, which is where URLs carry tokens."""
    url = parse_url(text).map(lambda parsed: str(parsed.url.without_fragment()))
    return url.value_or("(invalid URL)").partition("?")[0]
