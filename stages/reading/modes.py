"""Reading modes as stages: the table of built-in ones, and `reading_mode` for a user's own.

Each is an alternative in the choice that `truncate` holds. Its `accepts` is a `ModeInfo`, so a
pipeline can list its modes, and a plain stage that replaces one keeps its name and description.
"""

from collections.abc import Callable, Generator
from functools import partial
from inspect import iscoroutinefunction

from attrs import frozen
from returns.result import Result, Success

from webstages.pipeline import Program, Stage, alternative, stage
from webstages.policies import Outcome, Steps
from webstages.policies.patterns import regex
from webstages.policies.text import one_line
from webstages.stages.reading.excerpts import read_excerpts
from webstages.stages.reading.find import read_matches
from webstages.stages.reading.image import read_image
from webstages.stages.reading.links import read_links
from webstages.stages.reading.outline import read_outline
from webstages.stages.reading.page import read_page
from webstages.stages.reading.section import read_section
from webstages.stages.values import Loaded, Mode, Selection, mode_named

Read = Callable[
    [Loaded, int], Selection | Outcome[Selection] | Program[Selection] | Steps[Selection]
]
_NAME = regex(r"\w[\w-]{0,39}")


@frozen
class ModeInfo:
    """What the pipeline, the tool and the command know of a mode."""

    name: str
    description: str
    description_with_model: str = ""
    """Where the host has a model, if that makes a difference."""
    is_brief: bool = False
    """Whether its budget comes from `excerpt_chars`, and not from `page_chars`."""
    needs_prompt: bool = False
    """Whether it looks for the prompt, so that the command cannot supply a general one."""
    checks_offset: bool = True
    """Whether `offset` is a place in the page, and so is refused past its end."""

    def __call__(self, loaded: Loaded) -> bool:
        return loaded.request.mode_to_run == self.name


def reading_mode(name: str, description: str, read: Read) -> Stage:
    """Make the stage `read.NAME`, which goes beside `read.page` and the other modes.

    `description` tells an agent what the mode gives. `read(loaded, budget)` returns a `Selection`
    of at most `budget` characters. It may also return a `Result`, or be a generator of effects.
    """
    word = name.strip().lower() if isinstance(name, str) else ""
    if not _NAME.fullmatch(word):
        raise ValueError(f"A mode's name is 1 to 40 letters, digits, _ or -, not {name!r}.")
    if word == Mode.AUTO:
        raise ValueError('"auto" is the default of every pipeline: give the mode another name.')
    if not isinstance(description, str) or not description.strip():
        raise ValueError(f"The mode {word!r} needs a description, which tells an agent its use.")
    if not callable(read) or iscoroutinefunction(read):
        raise TypeError(f"The mode {word!r} needs a plain function or a generator as its read.")
    return mode_stage(ModeInfo(mode_named(word), one_line(description).rstrip(".")), read)


def mode_stage(info: ModeInfo, read: Read) -> Stage:
    """Make the stage that runs `read` for the requests in this mode."""
    return alternative(info, stage(f"read.{info.name}", partial(_read, read)))


def _read(read: Read, loaded: Loaded) -> Steps[Selection]:
    given = read(loaded, loaded.budget)
    made = (yield from given) if isinstance(given, Generator) else given
    outcome = made if isinstance(made, Result) else Success(made)
    if isinstance(outcome, Success) and not isinstance(outcome.unwrap(), Selection):
        raise TypeError(f"A mode gives a Selection, not {type(outcome.unwrap()).__name__}.")
    if isinstance(outcome, Success) and isinstance(outcome.unwrap().notes, str):
        raise TypeError("A selection's notes are a tuple of strings, not one string.")
    return outcome


PAGE_MODES: dict[ModeInfo, Read] = {
    ModeInfo(
        Mode.PAGE, "the exact text from the start, an offset or the URL's #fragment onwards"
    ): read_page,
    ModeInfo(
        Mode.SECTION, "one section: the #fragment's, or the one whose heading the prompt names"
    ): read_section,
    ModeInfo(
        Mode.OUTLINE, "the headings (of JSON, the keys), with offsets and sizes"
    ): read_outline,
    ModeInfo(
        Mode.EXCERPTS, "the passages that best match the prompt", is_brief=True, needs_prompt=True
    ): read_excerpts,
    ModeInfo(
        Mode.FIND,
        "every place where the prompt stands literally, and their number, like Ctrl-F: "
        "give only the words to look for",
        is_brief=True,
        needs_prompt=True,
    ): read_matches,
    ModeInfo(
        Mode.LINKS,
        "the page's links, menus included, best fit to the prompt first",
        is_brief=True,
        checks_offset=False,
    ): read_links,
}
"""The built-in modes that read one page. A new one needs only a row here."""
IMAGE_MODE: dict[ModeInfo, Read] = {
    ModeInfo(
        Mode.IMAGE,
        "look at the URL's picture (PNG, JPEG, GIF, WebP) or at one page of a PDF (#page=N), "
        "for a scan, a chart or a doubtful table",
        checks_offset=False,
    ): read_image
}
"""The mode that the setting `images` adds."""
