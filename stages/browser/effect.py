"""The `Render` effect, and the values that pass between its policy and its handler."""

from collections.abc import Callable, Mapping
from enum import StrEnum, auto
from typing import Any, Self

from attrs import evolve, field, frozen

from webstages.pipeline import Program
from webstages.pipeline.effects import Branching
from webstages.policies import Outcome
from webstages.stages.effects import Reply

RENDER = "browser.render"
"""The name of the stage that yields `Render`."""


@frozen
class PageRequest:
    """What the browser asks for. `kind` is its resource type, such as `script` or `document`."""

    url: str = field(repr=False)
    method: str = "GET"
    kind: str = "fetch"
    headers: Mapping[str, str] = field(factory=dict, repr=False, hash=False)
    """With names in lower case."""
    is_top: bool = False
    """Whether it would replace the page itself."""


@frozen
class Usage:
    """What a page has had so far. A visit is one load of the page itself."""

    requests: int = 0
    size: int = 0
    visits: int = 0


@frozen
class Refusal:
    """The browser is told that the request failed. `reason` is one word, and not the site's."""

    reason: str
    size: int = 0
    """The bytes that were downloaded for it all the same."""
    may_pass: bool = False
    """Whether another caller, or a later one, might be given the reply."""


@frozen
class Departure:
    """The page sends its visitor to another."""

    location: str = field(repr=False)


class Incident(StrEnum):
    """What may make a rendering differ from what a visitor would see."""

    UNSETTLED = auto()
    STOPPED = auto()
    CRASHED = auto()
    CUT = auto()
    DIALOG = auto()
    DOWNLOAD = auto()
    SOCKET = auto()
    FOREIGN_FRAME = auto()


@frozen
class Rendering:
    """The page's tree as HTML, which is empty if it could not be read."""

    html: str = field(repr=False)
    incidents: frozenset[Incident] = frozenset()
    failures: Mapping[str, int] = field(factory=dict, hash=False)
    """How many requests were refused for each reason. An error status counts as `http_status`."""


@frozen
class Render(Branching[Outcome[Rendering | Departure]]):
    """Run a page's scripts in a browser that has no network.

    `decide` answers a request at once, or gives None to have the program from `load` answer it.
    With no more than `empty_chars` of text, the page counts as not yet filled.
    """

    url: str = field(repr=False)
    decide: Callable[[PageRequest, Usage], Reply | Refusal | Departure | None] = field(repr=False)
    load: Callable[[PageRequest], Program[Reply | Refusal]] = field(repr=False)
    empty_chars: int = 0

    def wrapping(self, wrap: Callable[[Program[Any]], Program[Any]]) -> Self:
        return evolve(self, load=lambda request: wrap(self.load(request)))
