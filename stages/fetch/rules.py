"""The optional rules (lists of hosts, the audit log, robots.txt), and where each is added."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from attrs import evolve, field, frozen
from returns.result import Failure, Success

from webstages.pipeline import Pipeline, Stage, intercept, stage, wrapper
from webstages.policies import Code, Outcome, Problem, Steps, Url, domain_filter
from webstages.stages import options
from webstages.stages.cache_key import Keyed, is_built_in, keyed, origins
from webstages.stages.effects import Get, Reply, audit_line
from webstages.stages.fetch.load import LoadOptions
from webstages.stages.fetch.robots import robots
from webstages.stages.values import Answer, FetchRequest

Fetch = Pipeline[FetchRequest, Answer]


@frozen(kw_only=True, slots=False, field_transformer=options.as_settings)
class RuleOptions(LoadOptions):
    """The settings that switch the optional rules on."""

    allow_hosts: tuple[str, ...] = field(default=(), converter=options.hosts)
    block_hosts: tuple[str, ...] = field(default=(), converter=options.hosts)
    robots: bool = field(default=False, converter=options.switch)
    audit_log: bool = field(default=False, converter=options.switch)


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


def audit_log(pipeline: Fetch) -> Fetch:
    """The pipeline, with each call logged to `webstages.audit` at INFO."""
    return Pipeline(wrapper("audit_log", _audited, pipeline))


def _audited(fetch: Fetch, request: FetchRequest) -> Steps[Answer]:
    outcome = yield from fetch(request)
    yield from audit_line(request.url, outcome.map(lambda answer: (answer.kind, answer.url)))
    return outcome


def with_rules(pipeline: Fetch, settings: RuleOptions) -> Fetch:
    """The pipeline with the rules that the settings ask for. Those that it has stay too."""
    if settings.robots:
        pipeline = with_robots(pipeline, settings)
    if settings.allow_hosts or settings.block_hosts:
        lists = host_lists(allow=settings.allow_hosts, block=settings.block_hosts)
        pipeline = _with_url_rule(pipeline, lists)
    if settings.audit_log and not _has_built_in(pipeline, "audit_log"):
        pipeline = Pipeline(wrapper(_free_name(pipeline, "audit_log"), _audited, pipeline))
    return pipeline


def with_robots(pipeline: Fetch, settings: RuleOptions) -> Fetch:
    """The pipeline with `robots`, unless it has that stage already."""
    if _has_built_in(pipeline, "robots") or "web.robots" in pipeline:
        return pipeline
    return _with_url_rule(pipeline, robots(settings))


def _with_url_rule(pipeline: Fetch, rule: Stage) -> Fetch:
    """After the user's own rules, which may rewrite a URL, and before anything is requested."""
    rule = evolve(rule, name=_free_name(pipeline, rule.name))
    for name in ("web.robots", "robots", "cache", "address"):
        if name in pipeline and pipeline[name].takes is Url:
            return pipeline.insert_before(name, rule)
    return Pipeline(wrapper(rule.name, partial(_before_each_request, rule), pipeline))


def _before_each_request(rule: Stage, fetch: Fetch, request: FetchRequest) -> Steps[Answer]:
    def checked(get: Get) -> Steps[Reply]:
        verdict = yield from rule(get.target.url)
        return verdict if isinstance(verdict, Failure) else (yield from get)

    return intercept(fetch(request), Get, checked)


def _has_built_in(pipeline: Fetch, name: str) -> bool:
    return name in pipeline and is_built_in(next(origins(Pipeline[Any, Any](pipeline[name]))))


def _free_name(pipeline: Fetch, name: str) -> str:
    while name in pipeline:
        name = f"web.{name}"
    return name
