"""The mode `find`: each place where the prompt stands literally, with the text around it."""

import re
from collections.abc import Iterator

from webstages.policies.message import Message, Topic, argument
from webstages.stages.markdown.scan import Span, last_break
from webstages.stages.page import Document
from webstages.stages.reading.citations import Citations
from webstages.stages.reading.literal import Searchable
from webstages.stages.reading.page import READ_ON
from webstages.stages.reading.passages import GAP_CHARS, cost, quoted, slices
from webstages.stages.values import Kind, Loaded, Passage, Selection

_MOST_CONTEXT, _LEAST_CONTEXT = 500, 60
_TERM_CHARS = 200
_WRAPPED = re.compile(r"""(?s)(?:["'“„«]|\*\*)(.+?)(?:["'”“»]|\*\*)""")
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
    """Select the matches from the offset on, as many as fit, and count those of the whole page."""
    document, start = loaded.page.document, loaded.request.offset
    shown_text = Searchable(document.markdown, is_plain=document.is_plain_text)
    doubt = () if shown_text.is_exact else (_TOO_MUCH_MARKUP,)
    readings = _readings(shown_text, document, loaded.request.prompt.strip())
    page, phrase, total = next((reading for reading in readings if reading[2]), (None, "", 0))
    if page is None:
        return Selection(loaded, Kind.EXCERPTS, "", notes=(_NO_MATCH, *doubt), matches=0)
    markdown, citations = document.markdown, Citations(str(loaded.page.url), document)
    wanted = page.count(phrase, start)
    reach = min(_MOST_CONTEXT, max(_LEAST_CONTEXT, budget // max(wanted, 1) // 4))
    shown: set[Span] = set()
    cited: list[Passage] = []
    room, done, count = budget - GAP_CHARS, 0, 0
    while match := page.find(phrase, start):
        if match.end > done:
            span = _around(markdown, match, reach, done)
            needed = [*(set(citations.context(match.start)) - shown), span]
            if cost(needed) > room and not cited:
                span = _within(markdown, match, room - GAP_CHARS)
                needed = [span]
            if cost(needed) > room:
                break
            shown.update(needed)
            room, done = room - cost(needed), span.end
            cited.append(citations.passage(span, match))
        start, count = max(match.end, start + 1), count + 1
    note = Message(Topic.EXTENT, f"{total:,} {'match' if total == 1 else 'matches'} in the page.")
    if count < total:
        note += f" Shown: {count:,}."
    if match:
        again = (argument("mode", "find"), " and ", argument("offset", match.start), ".")
        note = Message(Topic.READ_ON, note, " For the next, call again with ", *again)
    text = quoted(markdown, slices(markdown, shown))
    return Selection(
        loaded, Kind.EXCERPTS, text, None, (note, *doubt, READ_ON), tuple(cited), total
    )


def _readings(
    page: Searchable, document: Document, prompt: str
) -> Iterator[tuple[Searchable, str, int]]:
    """Ways to take the prompt, the strictest first, each with its number of matches."""
    yield page, prompt, page.count(prompt)
    # Quotation marks or markup that the caller put around the words.
    wrapped = _WRAPPED.fullmatch(prompt)
    bare = (wrapped[1] if wrapped else prompt).replace("`", "")
    if bare != prompt:
        yield page, bare, page.count(bare)
    if not document.is_plain_text and not _SOURCE_SIGNS.isdisjoint(bare):
        source = Searchable(document.markdown, is_plain=True)  # It has link targets, too.
        yield source, bare, source.count(bare)


def _around(markdown: str, match: Span, reach: int, earliest: int) -> Span:
    """The match with up to `reach` characters each side, in whole lines, sentences or words."""
    low, high = max(match.start - reach, earliest, 0), match.end + reach
    start = markdown.rfind("\n\n", low, match.start)
    if start < 0 and low > earliest:
        breaks = ((markdown.find(mark, low, match.start), mark) for mark in ("\n", ". ", " "))
        start = next((at + len(mark) for at, mark in breaks if at >= 0), -1)
    start = min(max(start, low), match.start)
    while start < match.start and markdown[start].isspace():
        start += 1
    end = markdown.find("\n\n", match.end, high)
    if 0 < end < start + _TERM_CHARS and _is_term(markdown, start, end):
        end = markdown.find("\n\n", end + 2, high)
    if end < 0:
        end = len(markdown) if high >= len(markdown) else last_break(markdown, match.end, high)
    return Span(start, end)


def _is_term(markdown: str, start: int, end: int) -> bool:
    """Whether the text is a heading or a term, which needs the paragraph after it."""
    if markdown.startswith("#", start):
        return not markdown.startswith("#", end + 2)
    return markdown.startswith("- ", start) and markdown.startswith(" ", end + 2)


def _within(markdown: str, match: Span, size: int) -> Span:
    start = max(match.start - max(size - (match.end - match.start), 0) // 2, 0)
    return Span(start, min(start + max(size, 1), len(markdown)))
