"""The mode `find`: each place where the prompt stands literally, with the text around it."""

from collections.abc import Iterator

from webstages.policies.message import Message, Topic, argument
from webstages.policies.patterns import regex
from webstages.stages.markdown.inline import without_script_marks
from webstages.stages.markdown.scan import Span, before_number, is_table_row, last_break
from webstages.stages.page import Document
from webstages.stages.reading.citations import Citations
from webstages.stages.reading.json_text import unescaped
from webstages.stages.reading.left_out import left_out_of, not_searched
from webstages.stages.reading.literal import Searchable
from webstages.stages.reading.page import READ_ON
from webstages.stages.reading.passages import PASSAGE_CHARS, PassageSpan, unjoined_passages
from webstages.stages.reading.quotation import Quotation, Quote
from webstages.stages.values import Kind, Loaded, Selection

_MAX_PLACES = 1000
_MOST_CONTEXT, _LEAST_CONTEXT = 500, 60
_TERM_CHARS = 200
_WRAPPED = regex(r"""(?s)(?:["'“„«]|\*\*)(.+?)(?:["'”“»]|\*\*)""")
_SOURCE_SIGNS = frozenset("*_`[]|#~<>\\/&")
_TOO_MUCH_MARKUP = Message(
    Topic.INCOMPLETE,
    "The page has so much markup that its last part was searched with the markup left in, "
    "so the count may be wrong.",
)
_NO_MATCH = Message(
    Topic.NO_MATCH,
    "No match: the prompt, taken literally, stands nowhere in the page's text. "
    "Try fewer words, or ",
    argument("mode", "excerpts"),
    ".",
)


def read_matches(loaded: Loaded, budget: int) -> Selection:
    """Select the matches from the offset on, as many as fit, and count those of the whole page.

    The left-out text comes after the content, and its offsets count on from the content's end.
    """
    document, offset = loaded.page.document, loaded.request.offset
    pages = [Citations(str(loaded.page.url), document), *filter(None, [left_out_of(loaded)])]
    shown = [_as_shown(page.document, loaded.request.prompt) for page in pages]
    doubts = not_searched(document) + (_TOO_MUCH_MARKUP,) * (not all(t.is_exact for t in shown))
    for texts, phrase in _readings(shown, pages, loaded.request.prompt.strip()):
        if any(counts := [text.count(phrase) for text in texts]):
            break
    else:
        return Selection(loaded, Kind.EXCERPTS, "", notes=(_NO_MATCH, *doubts), matches=0)
    starts = [min(max(offset - (p.left_out_at or 0), 0), len(p.document.markdown)) for p in pages]
    wanted = sum(text.count(phrase, start) for text, start in zip(texts, starts, strict=True))
    reach = min(_MOST_CONTEXT, max(_LEAST_CONTEXT, budget // max(wanted, 1) // 4))
    quotation, total, count, next_offset = Quotation(budget), sum(counts), 0, None
    places = (
        place
        for page, text, start in zip(pages, texts, starts, strict=True)
        for place in _places(page, text, phrase, start, reach, budget)
    )
    for number, (quote, match, holds) in enumerate(places):
        if number == _MAX_PLACES or not quotation.add(quote):
            next_offset = match.start + (quote.page.left_out_at or 0)
            break
        count += holds
    apart = f", {counts[1]:,} of them left out of its main content" if any(counts[1:]) else ""
    note = Message(Topic.EXTENT, f"{total:,} match{'es' * (total > 1)} in the page{apart}.")
    if count < total:
        note += f" Shown: {count:,}."
    if next_offset is not None:
        again = (argument("mode", "find"), " and ", argument("offset", next_offset), ".")
        note = Message(Topic.READ_ON, note, " For the next, call again with ", *again)
    found, notes = quotation.findings(), (note, *doubts, *[READ_ON] * bool(counts[0]))
    return Selection(loaded, Kind.EXCERPTS, found.text, None, notes, found.passages, total)


def _as_shown(document: Document, prompt: str) -> Searchable:
    if document.is_plain_text:
        return Searchable(unescaped(document.markdown), is_plain=True)
    has_marks = "_" in prompt or "^" in prompt
    return Searchable(document.markdown if has_marks else without_script_marks(document.markdown))


def _readings(
    shown: list[Searchable], pages: list[Citations], prompt: str
) -> Iterator[tuple[list[Searchable], str]]:
    """Ways to take the prompt, the strictest first."""
    yield shown, prompt
    # Quotation marks or markup that the caller put around the words.
    wrapped = _WRAPPED.fullmatch(prompt)
    bare = (wrapped[1] if wrapped else prompt).replace("`", "")
    if bare != prompt:
        yield shown, bare
    # The source has link targets and escapes, too.
    source = pages[0].document
    if "\\" in source.markdown if source.is_plain_text else _SOURCE_SIGNS.intersection(bare):
        yield [Searchable(page.document.markdown, is_plain=True) for page in pages], bare


def _places(
    page: Citations, text: Searchable, phrase: str, start: int, reach: int, budget: int
) -> Iterator[tuple[Quote, Span, int]]:
    """Each match that is not shown yet: its record or the words around it, and how many it has."""
    markdown, done = page.document.markdown, 0
    parts, block = unjoined_passages(page.document, budget), PassageSpan(Span(0, 0))
    while match := text.find(phrase, start):
        while block.span.end <= match.start:
            block = next(parts, PassageSpan(Span(len(markdown), len(markdown))))
        part = block
        if match.start < part.span.start and part.pointer:  # In the key of a JSON value.
            key = markdown.rfind('"', done, match.start + 1)
            part = part._replace(span=Span(match.start if key < 0 else key, part.span.end))
        elif match.start < part.span.start:  # In a heading or a table's header.
            above = tuple(span for span in part.headings if span.start <= match.start)
            part = PassageSpan(_around(markdown, match, reach, done), above)
        elif part.is_record and match.end <= part.span.end:
            part = part._replace(span=Span(max(part.span.start, done), part.span.end))
        else:
            # Earlier words may stand under another release, author or term.
            earliest = max(done, part.span.start) if part.frame or part.terms else done
            # A table that is one passage comes whole, for its header.
            line = markdown.rfind("\n", part.span.start, match.start) + 1
            is_row = line and not part.frame and is_table_row(markdown, line)
            around = PASSAGE_CHARS if is_row else reach
            span = _around(markdown, match, around, min(earliest, match.start))
            if part.frame:
                span = Span(span.start, max(min(span.end, part.span.end), match.end))
            elif page.left_out_at is not None:  # No other mode reads on from a label to its value.
                more = last_break(markdown, match.end, match.end + _LEAST_CONTEXT)
                span = Span(span.start, max(span.end, more))
            part = part._replace(span=span)
        (holds, past), done = text.pass_over(phrase, start, part.span.end), part.span.end
        yield Quote(page, part, focus=match), match, max(holds, 1)
        start = max(past, match.end, start + 1)


def _around(markdown: str, match: Span, reach: int, earliest: int) -> Span:
    """The match with up to `reach` characters each side, in whole lines, sentences or words."""
    low, high = max(match.start - reach, earliest, 0), match.end + reach
    start = markdown.rfind("\n\n", low, match.start)
    if start < 0 and low > earliest:
        breaks = ((markdown.find(mark, low, match.start), mark) for mark in ("\n", ". ", " "))
        start = next((at + len(mark) for at, mark in breaks if at >= 0), -1)
    start = min(start if start >= 0 else before_number(markdown, earliest, low), match.start)
    while start < match.start and markdown[start].isspace():
        start += 1
    end = markdown.find("\n\n", match.end, high)
    if 0 < end < start + _TERM_CHARS and _is_term(markdown, start, end):
        end = markdown.find("\n\n", end + 2, high)
    if end < 0:
        end = last_break(markdown, match.end, high)
    return Span(start, end)


def _is_term(markdown: str, start: int, end: int) -> bool:
    """Whether the text is a heading or a term, which needs the paragraph after it."""
    if markdown.startswith("#", start):
        return not markdown.startswith("#", end + 2)
    return markdown.startswith("- ", start) and markdown.startswith(" ", end + 2)
