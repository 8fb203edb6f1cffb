"""Decide which part of a page answers the request, and in which form."""

from collections.abc import Callable

from attrs import evolve
from returns.result import Failure, Success

from webstages.policies import Code, Outcome, Problem, is_docs_host
from webstages.policies.limits import MAX_MARKDOWN_CHARS, TRUNCATED, fits_verbatim
from webstages.stages.options import ReadOptions
from webstages.stages.reading.better_forms import better_forms
from webstages.stages.reading.excerpts import read_excerpts, select_excerpts
from webstages.stages.reading.find import read_matches
from webstages.stages.reading.fragments import named_part
from webstages.stages.reading.links import read_links
from webstages.stages.reading.outline import read_outline
from webstages.stages.reading.paging import page_end, read_page
from webstages.stages.reading.section import read_section
from webstages.stages.values import Findings, Kind, Loaded, Mode, Selection

_Read = Callable[[Loaded, int], Selection]
_IN_FULL: dict[Mode, _Read] = {
    Mode.PAGE: read_page,
    Mode.SECTION: read_section,
    Mode.OUTLINE: read_outline,
}
_IN_BRIEF: dict[Mode, _Read] = {
    Mode.EXCERPTS: read_excerpts,
    Mode.FIND: read_matches,
    Mode.LINKS: read_links,
}
_NOT_ALLOWED = (
    "Here a page's own text is given only for documentation hosts (the operator can set "
    'allow_verbatim). Call again with mode="auto", no offset and a precise prompt.'
)
_NOT_ASKED = "There is no text to read, so the model was not asked."


def truncate(settings: ReadOptions, loaded: Loaded) -> Outcome[Selection]:
    """The stage that chooses the text to return, or the text that the model will read."""
    request, is_open = loaded.request, may_quote(settings, loaded)
    mode = Mode.PAGE if request.mode == Mode.AUTO and request.offset else request.mode
    if mode in (Mode.AUTO, Mode.SITE):
        selection = _by_default(settings, loaded)
    elif not is_open:
        return Failure(Problem(Code.MODE_NOT_ALLOWED, _NOT_ALLOWED, url=str(loaded.page.url)))
    elif request.offset >= max(loaded.size, 1) and mode != Mode.LINKS:
        message = f"offset must be from 0 to {max(loaded.size - 1, 0)} for this page."
        return Failure(Problem(Code.INVALID_ARGUMENT, message, url=str(loaded.page.url)))
    elif mode in _IN_FULL:
        budget = min(settings.page_chars, request.max_chars or MAX_MARKDOWN_CHARS)
        selection = _IN_FULL[mode](loaded, budget)
    else:
        selection = _IN_BRIEF[mode](loaded, excerpt_budget(settings, loaded))
    return Success(evolve(selection, notes=selection.notes + better_forms(loaded, is_open)))


def may_quote(settings: ReadOptions, loaded: Loaded) -> bool:
    """Whether the caller may be given the page's own words."""
    return not loaded.request.has_model or settings.allow_verbatim or _is_docs(settings, loaded)


def excerpt_budget(settings: ReadOptions, loaded: Loaded) -> int:
    """`max_chars` may ask for more than `excerpt_chars`, up to what a page may have."""
    most = max(settings.page_chars, settings.excerpt_chars)
    return min(loaded.request.max_chars or settings.excerpt_chars, most)


def _is_docs(settings: ReadOptions, loaded: Loaded) -> bool:
    return any(is_docs_host(host, settings.docs_hosts) for host in loaded.hosts)


def _by_default(settings: ReadOptions, loaded: Loaded) -> Selection:
    request, found = loaded.request, loaded.findings
    text = found.text if found else loaded.page.document.markdown
    if request.has_model and not (_is_docs(settings, loaded) and fits_verbatim(text)):
        if text.strip():
            return for_model(loaded, settings.llm_input_chars)
        kind, notes = (Kind.EXCERPTS, found.notes) if found else (Kind.PAGE, ())
        return Selection(loaded, kind, "", notes=(*notes, _NOT_ASKED))
    if not found and fits_verbatim(text) and len(text) <= (request.max_chars or len(text)):
        return Selection(loaded, Kind.PAGE, text)
    return excerpts(loaded, excerpt_budget(settings, loaded))


def excerpts(loaded: Loaded, budget: int) -> Selection:
    """The best passages of the page, or those that a walk found."""
    if loaded.findings:
        return _of_walk(loaded, loaded.findings, Kind.EXCERPTS, budget)
    return read_excerpts(loaded, budget)


def for_model(loaded: Loaded, budget: int) -> Selection:
    """All of the page if it fits, and else the parts that are most relevant."""
    document = loaded.page.document
    markdown, prompt = document.markdown, loaded.request.prompt
    if loaded.findings:
        return _of_walk(loaded, loaded.findings, Kind.SUMMARY, budget)
    if len(markdown) <= budget:
        note = f"The model read all {len(markdown):,} characters of the page."
        return Selection(loaded, Kind.SUMMARY, markdown, notes=(note,))
    section, notes = named_part(loaded)
    found = select_excerpts(
        markdown, prompt, budget, section, fill=True, is_plain=document.is_plain_text
    )
    what = "the parts most relevant to the prompt" if found.matched else "the start and outline"
    note = f"The model read {found.page_chars:,} of {len(markdown):,} characters: {what}."
    return Selection(loaded, Kind.SUMMARY, found.text + TRUNCATED, notes=(*notes, note))


def _of_walk(loaded: Loaded, found: Findings, kind: Kind, budget: int) -> Selection:
    if len(found.text) <= budget:
        return Selection(loaded, kind, found.text, None, found.notes, found.passages)
    text = found.text[: page_end(found.text, 0, budget)]
    kept = tuple(passage for passage in found.passages if passage.text in text)
    note = f"Only the first {len(text):,} of the {len(found.text):,} characters found were used."
    return Selection(loaded, kind, text.rstrip() + TRUNCATED, None, (*found.notes, note), kept)
