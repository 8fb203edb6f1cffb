"""Everything that a stage may ask for, and the replies.

A handler performs most of these effects. `Load` and `LoadRaw` have none: the running pipeline
answers them with its own stages, so that each of its rules holds for those pages too.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, Literal, TypeVar

from attrs import evolve, field, frozen
from attrs.validators import instance_of
from returns.result import Failure, Success

from webstages.pipeline import Pipeline, Program, Wrapper, intercept, stage, wrapper
from webstages.pipeline.effects import Effect, Gather, InChild, Note
from webstages.pipeline.interception import Reentry
from webstages.policies import (
    Code,
    Outcome,
    Problem,
    Secret,
    Steps,
    Target,
    Url,
    check_addresses,
    is_public_address,
    parse_url,
)
from webstages.policies.headers import checked_headers, is_credential, merged_headers
from webstages.policies.limits import MAX_RESPONSE_BYTES, MB
from webstages.policies.patterns import regex
from webstages.policies.secret import scrub
from webstages.stages.page import Page, Redirect
from webstages.stages.values import FetchRequest

__all__ = [
    "Audit",
    "Forget",
    "Gather",
    "Get",
    "InChild",
    "Join",
    "Load",
    "LoadRaw",
    "Note",
    "Pause",
    "Recall",
    "Reply",
    "Resolve",
    "Response",
    "Send",
    "Share",
    "Store",
    "Summarize",
]

T = TypeVar("T")
MAX_NESTING = 3
_PRIVATE = regex(r"(?i)\b(?:private(?!=)|no-store)\b")  # With `=`, it is about some headers only.
_Within = tuple[Reentry[Any], ...]


@frozen
class Reply:
    """An HTTP reply, with its header names in lower case and its body decompressed."""

    status: int
    headers: Mapping[str, str] = field(factory=dict, repr=False)
    body: bytes = field(default=b"", repr=False)

    @property
    def is_private(self) -> bool:
        """Whether the site forbids a shared cache to hold it."""
        return _PRIVATE.search(self.headers.get("cache-control", "")) is not None

    def without(self, secrets: Sequence[Secret]) -> "Reply":
        """The reply, with the secrets hidden in its headers and its body."""
        if not secrets:
            return self
        headers = {name: scrub(value, secrets) for name, value in self.headers.items()}
        body = scrub(self.body.decode("latin-1"), secrets).encode("latin-1")
        return Reply(self.status, headers, body)


@frozen
class Response:
    """A site's reply, and the URL that gave it."""

    url: Url
    reply: Reply
    is_public: bool = True
    """False if it came from one of `allow_networks`."""

    @property
    def size(self) -> int:
        return len(self.reply.body)


@frozen
class SummaryRequest:
    """What `summarize` is given. `system` and `user` are messages that are ready to send."""

    prompt: str
    url: str
    markdown: str = field(repr=False)
    system: str = field(repr=False)
    user: str = field(repr=False)


@frozen
class Summary:
    """A model's reply. `is_cut` says that it stopped at its length limit."""

    text: str
    is_cut: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None


@frozen
class Resolve(Effect[Outcome[tuple[str, ...]]]):
    """Look up a name's addresses."""

    host: str


@frozen
class Get(Effect[Outcome[Reply]]):
    """One request to a site, at checked addresses only. It follows no redirect."""

    target: Target = field(validator=instance_of(Target))
    headers: Mapping[str, str] = field(factory=dict)
    max_bytes: int = MAX_RESPONSE_BYTES
    purpose: Literal["page", "repeat", "render"] = "page"
    """A `repeat` asks again without Markdown, and `render` is a request of a page's browser."""

    @property
    def all_headers(self) -> Mapping[str, str | Secret]:
        """What is sent: these headers, and over them the target's."""
        return merged_headers(self.headers, self.target.headers)

    @property
    def secrets(self) -> list[Secret]:
        return [value for value in self.all_headers.values() if isinstance(value, Secret)]


def unrepeated(program: Program[T]) -> Program[T]:
    """The program without its second requests, for a URL that may well not exist."""

    def send(get: Get) -> Steps[Reply]:
        refusal = Problem(Code.BLOCKED_BY_POLICY, "This URL is asked for only once.")
        return Failure(refusal) if get.purpose == "repeat" else (yield from get)

    return intercept(program, Get, send)


@frozen
class Send(Effect[Outcome[Reply]]):
    """One request to an endpoint that the host configured: a POST if it has `json`, else a GET."""

    url: str
    headers: Mapping[str, str | Secret] = field(factory=dict)
    json: Mapping[str, object] | None = None
    bearer: Secret | None = None
    max_bytes: int = 2 * MB

    @property
    def secrets(self) -> list[Secret]:
        return [v for v in (self.bearer, *self.headers.values()) if isinstance(v, Secret)]


@frozen
class Pause(Effect[bool]):
    """Wait. The reply is False, at once, if the wait would not end before the deadline."""

    seconds: float


@frozen
class Summarize(Effect[Outcome[Summary]]):
    """Ask the host's model."""

    request: SummaryRequest


@frozen
class Recall(Effect[Page | Redirect | None]):
    """Read from the cache."""

    key: str


@frozen
class Store(Effect[None]):
    """Write to the cache."""

    key: str
    value: Page | Redirect


@frozen
class Forget(Effect[None]):
    """Drop from the cache."""

    key: str


@frozen
class Join(Effect[Outcome[Page] | None]):
    """Wait for the load of `key` that is under way. None means: you load it, and then `Share`."""

    key: str


@frozen
class Share(Effect[None]):
    """Give the outcome to those who joined. With None, each of them loads the page itself."""

    key: str
    outcome: Outcome[Page] | None


@frozen
class Audit(Effect[None]):
    """One line for the audit log."""

    url: str
    outcome: str


def is_audited(pipeline: Pipeline[Any, Any]) -> bool:
    """Whether the pipeline writes to the audit log."""
    return "audit_log" in pipeline or "web.audit_log" in pipeline


def audit_line(url: str, outcome: Outcome[tuple[str, str]]) -> Audit:
    """The audit log's line for a fetch or a load. A success holds a word for it, and its URL."""
    if isinstance(outcome, Success):
        word, final_url = outcome.unwrap()
        return Audit(_loggable(url), f"{word} {_loggable(final_url)}")
    return Audit(_loggable(url), str(outcome.failure().code))


def _loggable(text: str) -> str:
    """The URL without credentials, query or fragment, which is where URLs carry tokens."""
    url = parse_url(text).map(lambda parsed: str(parsed.url.without_fragment()))
    return url.value_or("(invalid URL)").partition("?")[0]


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
        """Run the stages inside `redirects` once, with no cache, up to where they would convert."""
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
        last: list[tuple[Get, Outcome[Reply]]] = []

        def send(effect: Get) -> Steps[Reply]:
            if self.anonymous:
                effect = _without_credentials(effect)
            last[:] = [(effect, (yield from effect))]
            return last[0][1]

        asked = evolve(target, headers=merged_headers(self.headers, target.headers))
        outcome = yield from intercept(unrepeated(get(asked)), Get, send)
        if isinstance(outcome, Failure) and outcome.failure().code in _STATUS_CODES and last:
            is_public = all(map(is_public_address, target.addresses))
            sent, replied = last[0]
            return replied.map(lambda r: Response(target.url, r.without(sent.secrets), is_public))
        return outcome


_STATUS_CODES = (Code.HTTP_STATUS, Code.REDIRECT)


@frozen(kw_only=True)
class _Raw(Problem):
    """A raw response, carried as a failure so that it passes the stages that want a page."""

    code: str = "raw"
    message: str = "The response was asked for as it is."
    response: Response


def _stop_here(response: Response) -> Outcome[Page]:
    return Failure(_Raw(response=response))


def _reads_a_response(hop: Pipeline[Any, Any], name: str) -> bool:
    return name == "convert" or (hop[name].takes is Response and hop[name].gives is Page)


def _public_get(effect: Get) -> Steps[Reply]:
    if not effect.target.allow_networks:  # There is nothing to close.
        return (yield from effect)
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
    """Run a load unless loads nest too deep, and write it to the audit log."""
    if effect in within or len(within) >= MAX_NESTING:
        message = (
            f"Loads may nest {MAX_NESTING} deep, and none inside a load of the same URL. "
            "The stage that asks for pages must stop sooner."
        )
        return Failure(Problem(Code.BLOCKED_BY_POLICY, message))
    outcome = yield from load()
    if is_audited(pipeline):
        yield from audit_line(effect.url, outcome.map(lambda got: (word, str(got.url))))  # type: ignore[attr-defined]
    return outcome
