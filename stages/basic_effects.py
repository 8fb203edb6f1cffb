"""The effects that handlers perform, and what the world replies."""

from collections.abc import Mapping

from attrs import field, frozen
from attrs.validators import instance_of

from webstages.pipeline import Effect
from webstages.policies import Outcome, Secret, Target, Url
from webstages.policies.headers import merged_headers
from webstages.policies.limits import MAX_RESPONSE_BYTES, MB
from webstages.stages.model.summary import Summary, SummaryRequest
from webstages.stages.page import Page, Redirect


@frozen
class Reply:
    """An HTTP reply, with its header names in lower case and its body decompressed."""

    status: int
    headers: Mapping[str, str] = field(factory=dict, repr=False)
    body: bytes = field(default=b"", repr=False)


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
class Resolve(Effect[Outcome[tuple[str, ...]]]):
    """Look up a name's addresses."""

    host: str


@frozen
class Get(Effect[Outcome[Reply]]):
    """One request to a site, at checked addresses only. It follows no redirect."""

    target: Target = field(validator=instance_of(Target))
    headers: Mapping[str, str] = field(factory=dict)
    max_bytes: int = MAX_RESPONSE_BYTES

    @property
    def all_headers(self) -> Mapping[str, str | Secret]:
        """What is sent: these headers, and over them the target's."""
        return merged_headers(self.headers, self.target.headers)

    @property
    def secrets(self) -> list[Secret]:
        return [value for value in self.all_headers.values() if isinstance(value, Secret)]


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
    """Replies False, at once, if the wait would not end before the deadline."""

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
