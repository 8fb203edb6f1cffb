"""Optional: a log line for every fetch. It shows a wrapper, which sees failures too."""

from webstages.pipeline import Pipeline, wrapper
from webstages.policies import Steps
from webstages.stages.effects import audit_line
from webstages.stages.values import Answer, FetchRequest


def audit_log(pipeline: Pipeline[FetchRequest, Answer]) -> Pipeline[FetchRequest, Answer]:
    """The pipeline, with each call logged to `webstages.audit` at INFO."""
    return Pipeline(wrapper("audit_log", audited, pipeline))


def audited(fetch: Pipeline[FetchRequest, Answer], request: FetchRequest) -> Steps[Answer]:
    outcome = yield from fetch(request)
    yield from audit_line(request.url, outcome.map(lambda answer: (answer.kind, answer.url)))
    return outcome
