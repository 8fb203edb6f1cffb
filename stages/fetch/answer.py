"""Turn a selection into the answer, through the model where one is called for."""

import re
from collections.abc import Collection
from functools import partial

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline.effects import Compute
from webstages.policies import Code, Outcome, Problem, Steps, normalize_url
from webstages.policies.message import (
    Message,
    Part,
    Role,
    Topic,
    argument,
    pages_of,
    parts_of,
    topic_of,
)
from webstages.policies.patterns import regex
from webstages.stages.convert.fields import language_tag
from webstages.stages.effects import Summarize, Summary
from webstages.stages.fetch.better_forms import better_forms
from webstages.stages.fetch.truncate import (
    excerpt_budget,
    excerpts,
    for_model,
    is_gate_open,
    may_quote,
)
from webstages.stages.model.summary import (
    ContextOverflow,
    about_page,
    fitted_reply,
    places_only,
    summary_request,
)
from webstages.stages.page import Metadata
from webstages.stages.reading.options import ReadOptions
from webstages.stages.values import Answer, FetchRequest, Kind, Mode, Selection

_DATE = regex(
    r"[0-9]{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])"
    r"(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]{1,9})?)?(?:Z|[+-][0-9]{2}:?[0-9]{2})?)?"
)
_SET_IMAGES = " The operator's setting images lets an agent look at pictures."
_SET_VERBATIM = " The operator's setting allow_verbatim lets an agent look at this host's pictures."
_SENTENCE_END = regex(r"(?<=\.)(?= )")


def answer(settings: ReadOptions, selection: Selection) -> Steps[Answer]:
    """The stage that asks the model, and keeps a page's own words out of a summary."""
    loaded = selection.loaded
    if selection.kind != Kind.SUMMARY:
        if selection.text or may_quote(settings, loaded):
            return Success(_answer(selection))
        return Success(evolve(_without_page_words(_answer(selection)), title="", next_url=None))
    better = better_forms(loaded, may_quote(settings, loaded))
    replied = yield from _summarize(selection)
    if isinstance(replied, Failure) and isinstance(overflow := replied.failure(), ContextOverflow):
        shorter = int(len(selection.text) * overflow.share_that_fits)
        selection = yield from Compute(partial(for_model, loaded, shorter))
        selection = evolve(selection, notes=selection.notes + better)
        replied = yield from _summarize(selection)
    if isinstance(replied, Success):
        return Success(_without_page_words(_answer(_summarized(selection, replied.unwrap()))))
    cause = replied.failure()
    if settings.on_summary_failure == "excerpts":
        budget = excerpt_budget(settings, loaded)
        found: Selection = yield from Compute(partial(excerpts, loaded, budget))
        note = Message(
            Topic.NO_SUMMARY, "The summary failed, so this is the page's own text. ", cause.message
        )
        return Success(_answer(evolve(found, notes=(note, *found.notes, *better))))
    message, url = "The summary failed. " + cause.message, str(loaded.page.url)
    return Failure(
        Problem(Code.SUMMARY_FAILED, message, cause.retryable, url, cause.status, cause.retry_after)
    )


def _summarize(selection: Selection) -> Summarize:
    request, page = selection.loaded.request, selection.loaded.page
    document, is_walk = page.document, selection.loaded.findings is not None
    about = "" if is_walk else about_page(document.title, document.metadata, document.next_url)
    return Summarize(
        summary_request(
            request.prompt, str(page.url), selection.text, about, request.max_chars, is_walk
        )
    )


def _summarized(selection: Selection, summary: Summary) -> Selection:
    """The selection with the model's reply as its text, cut to the limit that applies."""
    text, notes = fitted_reply(summary, selection.loaded.request.max_chars)
    return evolve(selection, text=text, notes=selection.notes + notes)


def _answer(selection: Selection) -> Answer:
    page, modes = selection.loaded.page, selection.loaded.modes
    notes = (advising_only(modes, note) for note in (*page.document.notes, *selection.notes))
    return Answer(
        kind=selection.kind,
        text=selection.text,
        url=str(page.url),
        title=page.document.title,
        total_chars=len(page.document.markdown),
        next_offset=selection.next_offset,
        cached=page.cached,
        notes=tuple(filter(None, notes)),
        metadata=page.document.metadata,
        next_url=page.document.next_url,
        is_plain_text=page.document.is_plain_text,
        passages=selection.passages,
        matches=selection.matches,
        table_header=selection.table_header,
        age=page.age,
        image=selection.image,
        open_fence=selection.open_fence,
    )


def advising_only(modes: Collection[str], note: str) -> str:
    """The note without each sentence that advises a mode which the pipeline lacks."""
    parts = parts_of(note)
    lacking = {part for part in parts if part.name == "mode" and part.value not in modes}
    if not lacking:
        return note
    sentences: list[list[Part]] = [[]]
    for part in parts:
        first, *rest = _SENTENCE_END.split(part.text) if part.role == Role.WORDS else [part.text]
        sentences[-1].append(part._replace(text=first))
        sentences += ([Part(text)] for text in rest)
    kept = [part for sentence in sentences if lacking.isdisjoint(sentence) for part in sentence]
    kept[:1] = [part._replace(text=part.text.lstrip()) for part in kept[:1]]
    return Message(topic_of(note), *kept)


def with_picture_advice(
    settings: ReadOptions, modes: Collection[str], request: FetchRequest, outcome: Outcome[Answer]
) -> Outcome[Answer]:
    """The outcome, in which a message about a picture names the call that shows it, or the setting.

    It is added last, since a scan is refused before any stage that knows the modes has run.
    """

    def advised(message: str, final_url: str | None) -> str:
        if topic_of(message) != Topic.PICTURE or request.mode == Mode.IMAGE:
            return message
        if Mode.IMAGE not in modes:
            return message if settings.images else message + _SET_IMAGES
        urls = (normalize_url(url or "").value_or(None) for url in (request.url, final_url))
        if not is_gate_open(settings, request, (url.host for url in urls if url)):
            return message + _SET_VERBATIM
        page = "".join(f" and #page={number} after the URL" for number in pages_of(message)[:1])
        return Message(
            Topic.PICTURE, message, " To look, call with ", argument("mode", Mode.IMAGE), f"{page}."
        )

    told = outcome.unwrap() if isinstance(outcome, Success) else outcome.failure()
    if isinstance(told, Answer) and Topic.PICTURE in map(topic_of, told.notes):
        return Success(evolve(told, notes=tuple(advised(note, told.url) for note in told.notes)))
    if isinstance(told, Problem) and topic_of(told.message) == Topic.PICTURE:
        return Failure(evolve(told, message=advised(told.message, told.url)))
    return outcome


def _without_page_words(found: Answer) -> Answer:
    """The answer with only checked dates, a language tag, and the places of its passages."""
    said = found.metadata
    checked = Metadata(
        published=_start_of(said.published, _DATE),
        modified=_start_of(said.modified, _DATE),
        language=language_tag(said.language),
    )
    return evolve(found, metadata=checked, passages=places_only(found.passages), matches=None)


def _start_of(text: str | None, form: re.Pattern[str]) -> str | None:
    found = form.match(text or "")
    return found[0] if found else None
