"""The values at the joints of the fetch pipeline."""

from enum import StrEnum, auto

from attrs import field, frozen
from returns.result import Failure, Success

from webstages.policies import Code, Outcome, Problem, check_prompt
from webstages.stages.page import Page


class Mode(StrEnum):
    AUTO = auto()
    PAGE = auto()
    OUTLINE = auto()
    EXCERPTS = auto()


class Kind(StrEnum):
    PAGE = auto()
    SUMMARY = auto()
    EXCERPTS = auto()
    OUTLINE = auto()


@frozen
class FetchRequest:
    url: str = field(repr=False)  # Not yet checked, so it may hold a password.
    prompt: str
    mode: Mode = Mode.AUTO
    offset: int = 0
    has_model: bool = False


@frozen
class Loaded:
    request: FetchRequest
    page: Page
    hosts: tuple[str, ...]
    """The requested host and the final one."""
    fragment: str = ""


@frozen
class Selection:
    """The text to return or, if `kind` is `summary`, the text that the model will read."""

    loaded: Loaded
    kind: Kind
    text: str
    next_offset: int | None = None
    notes: tuple[str, ...] = ()


@frozen
class Answer:
    kind: Kind
    text: str
    url: str
    title: str
    total_chars: int
    next_offset: int | None
    cached: bool
    notes: tuple[str, ...]


def fetch_request(
    url: str, prompt: str, mode: str, offset: int, has_model: bool
) -> Outcome[FetchRequest]:
    """Check a caller's arguments. The URL is left to the pipeline, which checks every hop."""
    name = mode.strip().lower() if isinstance(mode, str) else None
    if name not in tuple(Mode):
        message = f"mode must be one of: {', '.join(Mode)}."
    elif isinstance(offset, bool) or not isinstance(offset, int) or offset < 0:
        message = "offset must be a whole number, from 0 to the page's total_chars less one."
    else:
        return check_prompt(prompt).bind(
            lambda text: Success(FetchRequest(url, text, Mode(str(name)), offset, has_model))
        )
    return Failure(Problem(Code.INVALID_ARGUMENT, message))
