"""The values that pass between the fetch stages, and the check of a caller's arguments."""

from base64 import b64encode
from collections.abc import Collection
from enum import StrEnum, auto

from attrs import evolve, field, frozen
from returns.result import Failure

from webstages.policies import Code, Outcome, Problem, check_prompt
from webstages.policies.limits import MAX_MARKDOWN_CHARS
from webstages.stages.page import Metadata, Page, opens_old_pickles

LEAST_MAX_CHARS = 200


class Mode(StrEnum):
    """The built-in ways to read a page. A pipeline may have more of them, or fewer."""

    AUTO = auto()
    PAGE = auto()
    OUTLINE = auto()
    EXCERPTS = auto()
    SECTION = auto()
    FIND = auto()
    LINKS = auto()
    SITE = auto()
    IMAGE = auto()


class Kind(StrEnum):
    """What an answer's text is. Only `summary` is a model's."""

    PAGE = auto()
    SUMMARY = auto()
    EXCERPTS = auto()
    OUTLINE = auto()
    LINKS = auto()
    IMAGE = auto()


@frozen
class FetchRequest:
    """The arguments of one fetch."""

    url: str = field(repr=False)  # Not yet checked, so it may hold a password.
    prompt: str
    mode: Mode | str = Mode.AUTO
    offset: int = 0
    has_model: bool = False
    max_chars: int | None = None

    @property
    def mode_to_run(self) -> str:
        """The mode, except that `auto` with an offset reads on as `page` does."""
        return Mode.PAGE if self.mode == Mode.AUTO and self.offset else self.mode


@opens_old_pickles
@frozen
class Passage:
    """A part of a page. Its URL opens at its place, and `offset` is where it starts there."""

    url: str
    heading: str
    offset: int
    text: str
    headings: tuple[str, ...] = ()
    """The path of headings down to it."""
    score: float | None = None
    """Its share of the best passage's score, or None where nothing was ranked."""
    is_left_out: bool = False
    """Whether it is not of the main content. Its offset then counts on from the content's end."""
    is_plain_text: bool = field(default=False, eq=False, repr=False)
    """Whether its page is no Markdown, so that what looks like a link in it is none."""


@frozen
class Image:
    """A picture for a model to look at: a PNG, JPEG, GIF or WebP file."""

    media_type: str
    data: bytes = field(repr=False)

    @property
    def base64(self) -> str:
        """The bytes as model APIs take them."""
        return b64encode(self.data).decode()

    @property
    def data_url(self) -> str:
        """The picture as a `data:` URL."""
        return f"data:{self.media_type};base64,{self.base64}"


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
    budget: int = field(default=MAX_MARKDOWN_CHARS, eq=False)
    """The most characters that the mode may return. `truncate` sets it."""
    modes: Collection[str] = field(default=tuple(Mode), eq=False, repr=False)
    """The pipeline's modes, so that `answer` lets no note advise another. `truncate` sets them."""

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
    table_header: str = ""
    image: Image | None = None
    open_fence: str = ""


@opens_old_pickles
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
    age: float | None = field(default=0.0, eq=False)
    """Seconds since the download, or None if the page came from a cache that cannot tell."""
    table_header: str = field(default="", repr=False)
    """The header of the table in the middle of which `text` starts."""
    unverified: tuple[str, ...] = ()
    """A summary's numbers and quotations that stand nowhere in what the model was given."""
    is_plain_text: bool = field(default=False, repr=False)
    """Whether `text` is from a file that is not Markdown, such as code or JSON."""
    image: Image | None = None
    """The picture, if `kind` is `image`."""
    open_fence: str = field(default="", repr=False)
    """The opening fence of the code in the middle of which `text` starts."""


def mode_named(name: str) -> Mode | str:
    """The member of `Mode` with this name or, for a user's mode, the name itself."""
    return Mode(name) if name in tuple(Mode) else name


def check_request(request: FetchRequest, modes: Collection[str]) -> Outcome[FetchRequest]:
    """Check a caller's arguments, and tidy the mode's spelling.

    The URL is left to the pipeline, which checks it at every hop.
    """
    name = request.mode.strip().lower() if isinstance(request.mode, str) else ""
    request, most = evolve(request, mode=mode_named(name)), request.max_chars
    if not _is_whole(request.offset) or request.offset < 0:
        message = "offset must be a whole number, from 0 to the page's total_chars less one."
    elif request.mode_to_run not in modes:
        return Failure(no_such_mode(request, modes))
    elif most is not None and not (
        _is_whole(most) and LEAST_MAX_CHARS <= most <= MAX_MARKDOWN_CHARS
    ):
        message = (
            f"max_chars must be a whole number from {LEAST_MAX_CHARS} to {MAX_MARKDOWN_CHARS:,}."
        )
    else:
        return check_prompt(request.prompt).map(lambda text: evolve(request, prompt=text))
    return Failure(Problem(Code.INVALID_ARGUMENT, message))


def no_such_mode(request: FetchRequest, modes: Collection[str]) -> Problem:
    """The refusal of a request that none of these modes can answer."""
    message = f"mode must be one of: {', '.join(modes)}."
    if request.mode == Mode.IMAGE:
        message += " Pictures need the setting images, and a framework that can carry them."
    if request.mode == Mode.AUTO:
        message = 'mode "auto" takes no offset here, as there is no mode "page". Call without one.'
    return Problem(Code.INVALID_ARGUMENT, message)


def _is_whole(value: object) -> bool:
    return isinstance(value, int) and not isinstance(value, bool)
