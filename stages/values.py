"""The values at the joints of the fetch pipeline."""

from enum import StrEnum, auto

from attrs import field, frozen
from returns.result import Failure, Success

from webstages.policies import Code, Outcome, Problem, check_prompt
from webstages.policies.limits import MAX_MARKDOWN_CHARS
from webstages.stages.page import Metadata, Page

LEAST_MAX_CHARS = 200


class Mode(StrEnum):
    """A way to read a page."""

    AUTO = auto()
    PAGE = auto()
    OUTLINE = auto()
    EXCERPTS = auto()
    SECTION = auto()
    FIND = auto()
    LINKS = auto()
    SITE = auto()


class Kind(StrEnum):
    """What an answer's text is. Only `summary` is a model's."""

    PAGE = auto()
    SUMMARY = auto()
    EXCERPTS = auto()
    OUTLINE = auto()
    LINKS = auto()


@frozen
class FetchRequest:
    """The arguments of one fetch."""

    url: str = field(repr=False)  # Not yet checked, so it may hold a password.
    prompt: str
    mode: Mode = Mode.AUTO
    offset: int = 0
    has_model: bool = False
    max_chars: int | None = None


@frozen
class Passage:
    """A part of a page. Its URL opens at its place, and `offset` is where it starts there."""

    url: str
    heading: str
    offset: int
    text: str


@frozen
class Findings:
    """What a walk of a site found: the passages, and the same as one text within the budget."""

    text: str
    passages: tuple[Passage, ...] = ()
    notes: tuple[str, ...] = ()


@frozen
class Loaded:
    """A request, and the page that it led to."""

    request: FetchRequest
    page: Page
    hosts: tuple[str, ...]
    """The requested host and the final one."""
    fragment: str = ""
    requests: int = 0
    """How many requests it took, redirects and robots.txt included."""
    findings: Findings | None = None

    @property
    def size(self) -> int:
        """The page's length in characters."""
        return len(self.page.document.markdown)


@frozen
class Selection:
    """The text to return or, if `kind` is `summary`, the text that the model will read."""

    loaded: Loaded
    kind: Kind
    text: str
    next_offset: int | None = None
    notes: tuple[str, ...] = ()
    passages: tuple[Passage, ...] = ()
    matches: int | None = None


@frozen
class Answer:
    """What a fetch gives. `notes` say what was left out."""

    kind: Kind
    text: str
    url: str
    title: str
    total_chars: int
    next_offset: int | None
    cached: bool
    notes: tuple[str, ...]
    metadata: Metadata = Metadata()
    next_url: str | None = None
    passages: tuple[Passage, ...] = ()
    matches: int | None = None


def fetch_request(
    url: str, prompt: str, mode: str, offset: int, has_model: bool, max_chars: int | None = None
) -> Outcome[FetchRequest]:
    """Check a caller's arguments. The URL is left to the pipeline, which checks every hop."""
    name = mode.strip().lower() if isinstance(mode, str) else None
    if name not in tuple(Mode):
        message = f"mode must be one of: {', '.join(Mode)}."
    elif not _is_whole(offset) or offset < 0:
        message = "offset must be a whole number, from 0 to the page's total_chars less one."
    elif max_chars is not None and not (
        _is_whole(max_chars) and LEAST_MAX_CHARS <= max_chars <= MAX_MARKDOWN_CHARS
    ):
        message = (
            f"max_chars must be a whole number from {LEAST_MAX_CHARS} to {MAX_MARKDOWN_CHARS:,}."
        )
    else:
        return check_prompt(prompt).bind(
            lambda text: Success(
                FetchRequest(url, text, Mode(str(name)), offset, has_model, max_chars)
            )
        )
    return Failure(Problem(Code.INVALID_ARGUMENT, message))


def _is_whole(value: object) -> bool:
    return isinstance(value, int) and not isinstance(value, bool)
