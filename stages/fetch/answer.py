"""Turn a selection into the answer, through the model where one is called for."""

from functools import partial

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline.effects import Compute
from webstages.policies import Code, Problem, Steps
from webstages.policies.limits import MAX_MARKDOWN_CHARS, TRUNCATED
from webstages.stages.effects import Summarize
from webstages.stages.fetch.options import ReadOptions
from webstages.stages.fetch.truncate import excerpts, for_model
from webstages.stages.fetch.values import Answer, Kind, Selection
from webstages.stages.model.summary import ContextOverflow, Summary, summary_request


def answer(settings: ReadOptions, selection: Selection) -> Steps[Answer]:
    if selection.kind != Kind.SUMMARY:
        return Success(_answer(selection))
    loaded = selection.loaded
    replied = yield from _summarize(selection)
    if isinstance(replied, Failure) and isinstance(overflow := replied.failure(), ContextOverflow):
        shorter = int(len(selection.text) * overflow.share_that_fits)
        selection = yield from Compute(partial(for_model, loaded, shorter))
        replied = yield from _summarize(selection)
    if isinstance(replied, Success):
        return Success(_answer(_summarized(selection, replied.unwrap())))
    cause = replied.failure()
    if settings.on_summary_failure == "excerpts":
        found: Selection = yield from Compute(partial(excerpts, loaded, settings.excerpt_chars))
        note = f"The summary failed, so this is the page's own text. {cause.message}"
        return Success(_answer(evolve(found, notes=(note, *found.notes))))
    message, url = f"The summary failed. {cause.message}", str(loaded.page.url)
    return Failure(
        Problem(Code.SUMMARY_FAILED, message, cause.retryable, url, cause.status, cause.retry_after)
    )


def _summarize(selection: Selection) -> Summarize:
    loaded = selection.loaded
    return Summarize(summary_request(loaded.request.prompt, str(loaded.page.url), selection.text))


def _summarized(selection: Selection, summary: Summary) -> Selection:
    if summary.is_cut or len(summary.text) > MAX_MARKDOWN_CHARS:
        notes = (*selection.notes, "The model's reply was cut at its length limit.")
        return evolve(selection, text=summary.text[:MAX_MARKDOWN_CHARS] + TRUNCATED, notes=notes)
    return evolve(selection, text=summary.text)


def _answer(selection: Selection) -> Answer:
    page = selection.loaded.page
    return Answer(
        kind=selection.kind,
        text=selection.text,
        url=str(page.url),
        title=page.document.title,
        total_chars=len(page.document.markdown),
        next_offset=selection.next_offset,
        cached=page.cached,
        notes=page.document.notes + selection.notes,
        passages=tuple(
            evolve(passage, heading="", text="") if selection.kind == Kind.SUMMARY else passage
            for passage in selection.passages
        ),
    )
