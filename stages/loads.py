"""Other pages for a stage. The running pipeline loads them, so each of its rules holds."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar, TypeVar

from attrs import evolve, field, frozen
from returns.result import Failure, Success

from webstages.pipeline import Pipeline, Wrapper, intercept, stage, wrapper
from webstages.pipeline.interception import Reentry
from webstages.policies import (
    Code,
    Outcome,
    Problem,
    Steps,
    Target,
    check_addresses,
    is_public_address,
)
from webstages.policies.headers import checked_headers, is_credential, merged_headers
from webstages.stages.audit_line import audit_line
from webstages.stages.basic_effects import Get, Reply, Response
from webstages.stages.page import Page
from webstages.stages.values import FetchRequest

T = TypeVar("T")
MAX_NESTING = 3
_Within = tuple[Reentry[Any], ...]


@frozen
class Load(Reentry[Outcome[Page]]):
    """A page, through the pipeline's `redirects`: its rules, its cache and its formats."""

    needs: ClassVar[str] = "redirects"
    url: str = field(converter=str, repr=False)

    def program(self, pipeline: Pipeline[Any, Any], within: _Within) -> Steps[Page]:
        def load() -> Steps[Page]:
            loaded = yield from pipeline[self.needs](FetchRequest(self.url, "Load"))
            return loaded.map(lambda found: found.page)

        return _audited(self, load, "loaded", pipeline, within)


@frozen
class LoadRaw(Reentry[Outcome[Response]]):
    """One uncached hop under the pipeline's rules. It gives the response, whatever its status.

    `public_only` closes `allow_networks`, and `anonymous` drops credentials that stages add.
    """

    needs: ClassVar[str] = "redirects"
    url: str = field(converter=str, repr=False)
    headers: Mapping[str, Any] = field(factory=dict, converter=checked_headers, hash=False)
    public_only: bool = field(default=False, kw_only=True)
    anonymous: bool = field(default=False, kw_only=True)

    def program(self, pipeline: Pipeline[Any, Any], within: _Within) -> Steps[Response]:
        return _audited(self, partial(self._hop, pipeline), "raw", pipeline, within)

    def _hop(self, pipeline: Pipeline[Any, Any]) -> Steps[Response]:
        loop = pipeline[self.needs]
        hop = loop.inner if isinstance(loop, Wrapper) else Pipeline[Any, Any]()
        reader = next((name for name in hop if _reads_a_response(hop, name)), None)
        if reader is None:
            message = "LoadRaw needs a stage from Response to Page inside redirects."
            return Failure(Problem(Code.INVALID_ARGUMENT, message))
        hop = hop.replace(reader, stage("raw.reply", _stop_here))
        if "get" in hop:
            hop = hop.replace("get", wrapper("raw.any_status", self._any_status, hop["get"]))
        program = (hop.without("cache") if "cache" in hop else hop)(self.url)
        outcome = yield from intercept(program, Get, _public_get) if self.public_only else program
        if isinstance(outcome, Success):
            message = "A stage answered this URL with a page, so there is no raw response."
            return Failure(Problem(Code.UNSUPPORTED_CONTENT, message))
        problem = outcome.failure()
        return Success(problem.response) if isinstance(problem, _Raw) else Failure(problem)

    def _any_status(self, get: Pipeline[Target, Response], target: Target) -> Steps[Response]:
        last: list[Outcome[Reply]] = []

        def send(effect: Get) -> Steps[Reply]:
            if self.anonymous:
                effect = _without_credentials(effect)
            last[:] = [(yield from effect)]
            return last[0]

        asked = evolve(target, headers=merged_headers(self.headers, target.headers))
        outcome = yield from intercept(get(asked), Get, send)
        if isinstance(outcome, Failure) and outcome.failure().code in _STATUS_CODES and last:
            is_public = all(map(is_public_address, target.addresses))
            return last[0].map(lambda reply: Response(target.url, reply, is_public))
        return outcome


_STATUS_CODES = (Code.HTTP_STATUS, Code.REDIRECT)


@frozen(kw_only=True)
class _Raw(Problem):
    """Travels as a failure, as a redirect does, so that the stages that want a page are passed."""

    code: str = "raw"
    message: str = "The response was asked for as it is."
    response: Response


def _stop_here(response: Response) -> Outcome[Page]:
    return Failure(_Raw(response=response))


def _reads_a_response(hop: Pipeline[Any, Any], name: str) -> bool:
    return name == "convert" or (hop[name].takes is Response and hop[name].gives is Page)


def _public_get(effect: Get) -> Steps[Reply]:
    checked = check_addresses(effect.target.url, effect.target.addresses)
    return Failure(checked.failure()) if isinstance(checked, Failure) else (yield from effect)


def _without_credentials(effect: Get) -> Get:
    def plain(headers: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in headers.items() if not is_credential(name, value)}

    target = evolve(effect.target, headers=plain(effect.target.headers))
    return evolve(effect, target=target, headers=plain(effect.headers))


def _audited(
    effect: Load | LoadRaw,
    load: Callable[[], Steps[T]],
    word: str,
    pipeline: Pipeline[Any, Any],
    within: _Within,
) -> Steps[T]:
    if effect in within or len(within) >= MAX_NESTING:
        message = (
            f"Loads may nest {MAX_NESTING} deep, and none inside a load of the same URL. "
            "The stage that asks for pages must stop sooner."
        )
        return Failure(Problem(Code.BLOCKED_BY_POLICY, message))
    outcome = yield from load()
    if "audit_log" in pipeline or "web.audit_log" in pipeline:
        yield from audit_line(effect.url, outcome.map(lambda got: (word, str(got.url))))  # type: ignore[attr-defined]
    return outcome
