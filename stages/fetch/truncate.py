"""`truncate[ read.page | read.section | ... ]`: choose the part of a page that answers a request.

The wrapper holds what is true of every mode, a user's too: the gate on a page's own words, and
the limit on length. It also answers `auto`, which every pipeline has.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Choice, Pipeline, Wrapper, wrapper
from webstages.policies import Code, Outcome, Problem, Steps
from webstages.policies.limits import MAX_MARKDOWN_CHARS, TRUNCATED, fits_verbatim
from webstages.policies.message import Message, Topic, argument
from webstages.stages.fetch.better_forms import better_forms
from webstages.stages.reading.citations import Citations
from webstages.stages.reading.excerpts import read_excerpts, select_excerpts
from webstages.stages.reading.fragments import named_part
from webstages.stages.reading.left_out import out_of_sight_note
from webstages.stages.reading.modes import IMAGE_MODE, PAGE_MODES, ModeInfo, Read, mode_stage
from webstages.stages.reading.options import ReadOptions, is_docs
from webstages.stages.reading.page import page_end
from webstages.stages.values import (
    LEAST_MAX_CHARS,
    FetchRequest,
    Findings,
    Kind,
    Loaded,
    Mode,
    Selection,
    no_such_mode,
)

_AUTO = ModeInfo(
    Mode.AUTO,
    "a short page whole, and of a long one the passages that match the prompt",
    "a model's answer to the prompt, so ask precisely",
    is_brief=True,
    checks_offset=False,
)
_WALKS = "when you don't know which page has the answer: it walks the site from the URL, and gives"
_ADD_TERMS = "It is slower, and chooses links by the prompt's words, so add likely terms"
_SITE = ModeInfo(
    Mode.SITE,
    f"{_WALKS} the best passages with URLs. {_ADD_TERMS}",
    f"{_WALKS} a model's answer from what it found. {_ADD_TERMS}",
    is_brief=True,
    needs_prompt=True,
    checks_offset=False,
)
UNGATED = (Mode.AUTO, Mode.SITE)
"""The modes that work on any host, since they give a summary where the gate is closed."""
_SHORT_CHARS = 8000
_NOT_ALLOWED = Message(
    Topic.OTHER,
    "Here a page's own text is given only for documentation hosts (the operator can set "
    "allow_verbatim). Call again with ",
    argument("mode", Mode.AUTO),
    ", no offset and a precise prompt.",
)
_NOT_ASKED = Message(Topic.NO_SUMMARY, "There is no text to read, so the model was not asked.")


def truncate_stage(settings: ReadOptions) -> Wrapper:
    """Build `truncate` with the built-in modes."""
    reads: dict[ModeInfo, Read] = {**PAGE_MODES, _SITE: partial(_by_default, settings)}
    reads |= IMAGE_MODE if settings.images else {}
    modes = Choice(*map(mode_stage, reads, reads.values()), otherwise=_not_offered)
    return wrapper("truncate", partial(truncate, settings), modes, heavy=_is_long_work)


def modes_of(pipeline: Pipeline[Any, Any]) -> dict[str, ModeInfo]:
    """The modes that a pipeline offers, by name, with `auto` first.

    Their choice is known by its `otherwise`, so it may be renamed, wrapped or empty. Where a user's
    stage has replaced it, they are the built-in modes.
    """
    inside = [step.inner for name in pipeline if isinstance(step := pipeline[name], Wrapper)]
    for choice in (pipeline, *inside):
        if isinstance(choice, Choice) and choice.otherwise is _not_offered:
            tests = [step.accepts for step in choice.steps]
            break
    else:
        tests = [*PAGE_MODES, _SITE]
    return {info.name: info for info in (_AUTO, *tests) if isinstance(info, ModeInfo)}


def truncate(
    settings: ReadOptions, read: Pipeline[Loaded, Selection], loaded: Loaded
) -> Steps[Selection]:
    """Choose the text to return, or the text that the model will read."""
    request, is_open, modes = loaded.request, may_quote(settings, loaded), modes_of(read)
    mode, url = modes.get(request.mode_to_run), str(loaded.page.url)
    if mode is None:
        return Failure(no_such_mode(request, modes))
    if not is_open and mode.name not in UNGATED:
        return Failure(Problem(Code.MODE_NOT_ALLOWED, _NOT_ALLOWED, url=url))
    # `find` counts on into the left-out text.
    size = loaded.size + len(loaded.page.document.left_out) * (mode.name == Mode.FIND)
    if mode.checks_offset and request.offset >= max(size, 1):
        message = f"offset must be from 0 to {max(size - 1, 0)} for this page."
        return Failure(Problem(Code.INVALID_ARGUMENT, message, url=url))
    most = request.max_chars or MAX_MARKDOWN_CHARS
    budget = excerpt_budget(settings, loaded) if mode.is_brief else min(settings.page_chars, most)
    loaded = evolve(loaded, budget=budget, modes=tuple(modes))
    # Behind a closed gate no mode's stage runs, since it may be a user's, even that of `site`.
    if mode is _AUTO or not is_open:
        outcome: Outcome[Selection] = Success(_by_default(settings, loaded, budget))
    else:
        limit = most if mode.name == Mode.SITE else budget  # Like `auto`, it may give a page whole.
        outcome = (yield from read(loaded)).map(partial(_bounded, settings, limit))
    better = better_forms(loaded, is_open)
    return outcome.map(lambda selection: evolve(selection, notes=(*selection.notes, *better)))


def _not_offered(loaded: Loaded) -> Outcome[Selection]:
    return Failure(no_such_mode(loaded.request, loaded.modes))


def _is_long_work(loaded: Loaded) -> bool:
    """Whether to run on a worker. A cache hit on a short page needs none, and waits for none."""
    request = loaded.request
    is_whole = request.mode in (Mode.AUTO, Mode.PAGE) and not request.max_chars
    return not is_whole or bool(loaded.fragment) or loaded.size > _SHORT_CHARS


def _bounded(settings: ReadOptions, limit: int, selection: Selection) -> Selection:
    """The selection, cut if its mode gave more than the caller, or the model, may get."""
    limit = settings.llm_input_chars if selection.kind == Kind.SUMMARY else limit
    is_within = len(selection.text.removesuffix(TRUNCATED)) <= max(limit, LEAST_MAX_CHARS)
    return selection if is_within else _cut(selection, limit)


def may_quote(settings: ReadOptions, loaded: Loaded) -> bool:
    """Whether the caller may be given the page's own words."""
    return is_gate_open(settings, loaded.request, loaded.hosts)


def is_gate_open(settings: ReadOptions, request: FetchRequest, hosts: Iterable[str]) -> bool:
    """As `may_quote`, where there may be no page."""
    return not request.has_model or settings.allow_verbatim or is_docs(settings, hosts)


def excerpt_budget(settings: ReadOptions, loaded: Loaded) -> int:
    """The most characters of passages or links. `max_chars` may raise it to a page's."""
    most = max(settings.page_chars, settings.excerpt_chars)
    return min(loaded.request.max_chars or settings.excerpt_chars, most)


def _by_default(settings: ReadOptions, loaded: Loaded, budget: int) -> Selection:
    """What `auto` and `site` give: text for the model, a short page whole, or else excerpts."""
    request, found = loaded.request, loaded.findings
    text = found.text if found else loaded.page.document.markdown
    is_short_docs = is_docs(settings, loaded.hosts) and fits_verbatim(text)
    if request.has_model and not is_short_docs:
        if text.strip():
            return for_model(loaded, settings.llm_input_chars)
        kind, notes = (Kind.EXCERPTS, found.notes) if found else (Kind.PAGE, ())
        return Selection(loaded, kind, "", notes=(*notes, _NOT_ASKED))
    is_short = is_short_docs or fits_verbatim(text, settings.whole_up_to)
    if not found and is_short and len(text) <= (request.max_chars or MAX_MARKDOWN_CHARS):
        return Selection(loaded, Kind.PAGE, text, notes=out_of_sight_note(loaded))
    return excerpts(loaded, budget)


def excerpts(loaded: Loaded, budget: int) -> Selection:
    """The best passages of the page, or those that a walk found."""
    if loaded.findings:
        return _of_walk(loaded, loaded.findings, Kind.EXCERPTS, budget)
    return read_excerpts(loaded, budget)


def for_model(loaded: Loaded, budget: int) -> Selection:
    """What the model reads: all of the page if it fits, and else the most relevant parts."""
    document = loaded.page.document
    markdown, prompt = document.markdown, loaded.request.prompt
    if loaded.findings:
        return _of_walk(loaded, loaded.findings, Kind.SUMMARY, budget)
    if len(markdown) <= budget:
        note = f"The model read all {len(markdown):,} characters of the page."
        return Selection(loaded, Kind.SUMMARY, markdown, notes=(Message(Topic.EXTENT, note),))
    section, notes = named_part(loaded)
    found = select_excerpts(Citations("", document), prompt, budget, section, fill=True)
    what = "the parts most relevant to the prompt" if found.matched else "the start and outline"
    note = f"The model read {found.page_chars:,} of {len(markdown):,} characters: {what}."
    notes += (Message(Topic.EXTENT, note),)
    return Selection(loaded, Kind.SUMMARY, found.text + TRUNCATED, notes=notes)


def _of_walk(loaded: Loaded, found: Findings, kind: Kind, budget: int) -> Selection:
    selection = Selection(loaded, kind, found.text, None, found.notes, found.passages)
    return selection if len(found.text) <= budget else _cut(selection, budget)


def _cut(selection: Selection, budget: int) -> Selection:
    """The first `budget` characters, with a marker and a note.

    `next_offset` is dropped, since reading on from there would skip what was cut.
    """
    whole = selection.text
    text = whole[: page_end(whole, 0, budget)]
    note = f"Only the first {len(text):,} of the {len(whole):,} characters found were used."
    return evolve(
        selection,
        text=text.rstrip() + TRUNCATED,
        next_offset=None,
        notes=(*selection.notes, Message(Topic.EXTENT, note)),
        passages=tuple(passage for passage in selection.passages if passage.text in text),
    )
