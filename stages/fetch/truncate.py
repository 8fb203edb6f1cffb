"""Decide which part of a page answers the request, and in which form."""

from returns.result import Failure, Success

from webstages.policies import Code, Outcome, Problem, is_docs_host
from webstages.policies.limits import TRUNCATED, fits_verbatim
from webstages.stages.fetch.options import ReadOptions
from webstages.stages.fetch.values import Kind, Loaded, Mode, Selection
from webstages.stages.reading.blocks import Span
from webstages.stages.reading.excerpts import select_excerpts
from webstages.stages.reading.fragments import find_section
from webstages.stages.reading.outline import outline
from webstages.stages.reading.paging import page_end

_NO_SECTION = "The page has no section with the name that the URL gives after its #."
_READ_ON = 'Read on from an offset with mode="page".'


def truncate(settings: ReadOptions, loaded: Loaded) -> Outcome[Selection]:
    request, markdown = loaded.request, loaded.page.document.markdown
    is_docs = any(is_docs_host(host, settings.docs_hosts) for host in loaded.hosts)
    mode = Mode.PAGE if request.mode == Mode.AUTO and request.offset else request.mode
    if mode == Mode.SITE and (found := loaded.findings) is not None:
        is_own = not request.has_model or (is_docs and fits_verbatim(found.text))
        kind = Kind.EXCERPTS if is_own else Kind.SUMMARY
        return Success(Selection(loaded, kind, found.text, None, found.notes, found.passages))
    if mode == Mode.SITE:
        mode = Mode.AUTO
    if mode == Mode.AUTO:
        if (is_docs or not request.has_model) and fits_verbatim(markdown):
            return Success(Selection(loaded, Kind.PAGE, markdown))
        if request.has_model:
            return Success(for_model(loaded, settings.llm_input_chars))
    elif request.has_model and not (is_docs or settings.allow_verbatim):
        message = (
            "Here a page's own text is given only for documentation hosts (the operator can set "
            'allow_verbatim). Call again with mode="auto", no offset and a precise prompt.'
        )
        return Failure(Problem(Code.MODE_NOT_ALLOWED, message, url=str(loaded.page.url)))
    if request.offset >= max(len(markdown), 1):
        message = f"offset must be from 0 to {max(len(markdown) - 1, 0)} for this page."
        return Failure(Problem(Code.INVALID_ARGUMENT, message, url=str(loaded.page.url)))
    if mode == Mode.PAGE:
        return Success(_part(loaded, settings.page_chars))
    if mode == Mode.OUTLINE:
        text, notes = outline(markdown, settings.page_chars)
        return Success(Selection(loaded, Kind.OUTLINE, text, notes=(*notes, _READ_ON)))
    return Success(excerpts(loaded, settings.excerpt_chars))


def excerpts(loaded: Loaded, budget: int) -> Selection:
    markdown = loaded.page.document.markdown
    if len(markdown) <= budget:
        return Selection(loaded, Kind.EXCERPTS, markdown)
    section, notes = _section(loaded)
    found = select_excerpts(markdown, loaded.request.prompt, budget, section)
    what = "the best matches" if found.matched else "the start and outline, as nothing matched"
    note = f"Shown: {found.page_chars:,} of {len(markdown):,} characters, {what}. {_READ_ON}"
    return Selection(loaded, Kind.EXCERPTS, found.text, notes=(*notes, note))


def for_model(loaded: Loaded, budget: int) -> Selection:
    markdown = loaded.page.document.markdown
    if len(markdown) <= budget:
        note = f"The model read all {len(markdown):,} characters of the page."
        return Selection(loaded, Kind.SUMMARY, markdown, notes=(note,))
    section, notes = _section(loaded)
    found = select_excerpts(markdown, loaded.request.prompt, budget, section, fill=True)
    what = "the parts most relevant to the prompt" if found.matched else "the start and outline"
    note = f"The model read {found.page_chars:,} of {len(markdown):,} characters: {what}."
    return Selection(loaded, Kind.SUMMARY, found.text + TRUNCATED, notes=(*notes, note))


def _part(loaded: Loaded, limit: int) -> Selection:
    markdown = loaded.page.document.markdown
    start, notes = loaded.request.offset, list[str]()
    if not start:
        section, notes = _section(loaded)
        start = section.start if section else 0
    end = page_end(markdown, start, limit)
    if start or end < len(markdown):
        notes.append(f"Shown: characters {start} to {end} of {len(markdown)}.")
    if end == len(markdown):
        return Selection(loaded, Kind.PAGE, markdown[start:], None, tuple(notes))
    return Selection(loaded, Kind.PAGE, markdown[start:end] + TRUNCATED, end, tuple(notes))


def _section(loaded: Loaded) -> tuple[Span | None, list[str]]:
    document = loaded.page.document
    if not loaded.fragment:
        return None, []
    section = find_section(document.markdown, document.anchors, loaded.fragment)
    return section, [] if section else [_NO_SECTION]
