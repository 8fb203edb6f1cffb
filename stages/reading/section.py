"""The mode `section`: the one that the fragment names or, with none, that best fits the prompt."""

from attrs import evolve

from webstages.policies.message import Message, Topic, argument
from webstages.policies.patterns import regex
from webstages.stages.markdown.headings import Section, paths_of, sections
from webstages.stages.markdown.scan import Span, blocks
from webstages.stages.page import Document
from webstages.stages.reading.fragments import DIRECTIVE, find_section, named_part, part_at
from webstages.stages.reading.json_text import json_text
from webstages.stages.reading.left_out import absence_notes, lacking_words
from webstages.stages.reading.outline import read_outline
from webstages.stages.reading.page import read_span
from webstages.stages.reading.ranking import fold, rank
from webstages.stages.values import Loaded, Selection

_TITLE_CHARS = 200
_MAX_KEYS = 5000
_TERM_CHARS = 1000
_MAX_OTHERS = 5
_FITS_TOO = 0.8  # Of the best heading's score.
_TERM_NAME = regex(r"(?m)(?:^ *+(?:- )?|[.,|] ?|class\*? |function )[`*]{0,3}+([\w-]++)")
_NO_FIT = Message(Topic.NO_MATCH, "No heading of the page fits the prompt.")
_INSTEAD = Message(
    Topic.NO_MATCH,
    " This is its outline. To look through its text, use ",
    argument("mode", "find"),
    " or ",
    argument("mode", "excerpts"),
    ".",
)


def read_section(loaded: Loaded, budget: int) -> Selection:
    """Select the section, or the outline if none fits.

    An offset inside the section reads on from there. Any other selects the section that holds it.
    """
    document, prompt, offset = loaded.page.document, loaded.request.prompt, loaded.request.offset
    found = (
        _parts(document) if offset or DIRECTIVE in loaded.fragment or not loaded.fragment else []
    )
    if loaded.fragment:
        span, notes = named_part(loaded)
        if span and DIRECTIVE in loaded.fragment and not document.is_plain_text:
            span = _holding(found, span) or span
    else:
        fitting = _named_by(document, found, prompt) or _best_fits(found, prompt)
        span = fitting[0] if fitting else None
        lacking = lacking_words(loaded)
        notes = (*absence_notes(loaded, lacking), *_also(fitting[1:])) if span else (_NO_FIT,)
    if offset:
        if not (span and span.start <= offset < span.end):
            next_start = min((s.start for s in found if s.start > offset), default=loaded.size)
            span, notes = _holding(found, Span(offset, offset + 1)) or Span(0, next_start), ()
        span = Span(offset, span.end)
    if span is None:
        listed = read_outline(loaded, budget)
        return evolve(listed, notes=(notes[0] + _INSTEAD, *listed.notes))
    if span.end - span.start > budget:
        notes += (Message(Topic.EXTENT, f"The section ends at offset {span.end}."),)
    return read_span(loaded, span, budget, notes)


def _also(others: list[Span]) -> tuple[str, ...]:
    """A note on the other sections that fit. It gives offsets, since a note quotes no page."""
    starts = [str(span.start or 1) for span in others]
    how_many = f"{len(starts):,} other headings fit" if len(starts) > 1 else "Another heading fits"
    where = f"{how_many} the prompt too. For one, call again with "
    offsets = " or ".join(starts[:_MAX_OTHERS])
    note = Message(Topic.READ_ON, where, argument("mode", "section"), f" and the offset {offsets}.")
    return (note,) if starts else ()


def _parts(document: Document) -> list[Section]:
    """The page's sections or, of JSON, the values of its outer three levels of keys."""
    if not document.is_plain_text:
        return sections(document.markdown)
    json = json_text(document.markdown)
    found: list[Section] = []
    members = [json.root] if json else []
    for level in (1, 2, 3):
        objects = [member for member in members if document.markdown[member.start] == "{"]
        members = [m for parent in objects if json for m in json.members(parent)][:_MAX_KEYS]
        found += (Section(m.key, level, m.start, m.end) for m in members)
    return [section._replace(title=section.title.replace("~1", "/")) for section in found]


def _holding(found: list[Section], span: Span) -> Span | None:
    holders = [Span(s.start, s.end) for s in found if s.start <= span.start and span.end <= s.end]
    return max(holders, default=None)


def _named_by(document: Document, found: list[Section], prompt: str) -> list[Span]:
    """The parts that the prompt names exactly: as a heading, an id like `str.split`, or a term."""
    name = " ".join(prompt.split()).lstrip("# ")
    bare = name.casefold().replace("`", "")
    if same := [Span(s.start, s.end) for s in found if s.title.replace("`", "").casefold() == bare]:
        return same
    name = name.strip("`").removesuffix("()")
    if " " in name or not 0 < len(name) < _TITLE_CHARS:
        return []
    markdown, is_plain = document.markdown, document.is_plain_text
    # An id that is one plain word, such as "main" or "search", is often the layout's.
    is_id = "#" in prompt or not name.isalpha()
    if is_id and (named := find_section(markdown, document.anchors, name, is_plain=is_plain)):
        return [named]
    is_in_heading = any(name.casefold() in section.title.casefold() for section in found)
    return [] if is_plain or is_in_heading else _entry(markdown, name)


def _entry(markdown: str, name: str) -> list[Span]:
    """The first definition whose term is this option or function."""
    for start, end, kind, _ in blocks(markdown):
        text = markdown[start : min(end, start + _TERM_CHARS)] if kind == "text" else ""
        indent = " " * (len(text) - len(text.lstrip(" ")) + 2)
        is_term = text.lstrip(" ").startswith("- ") and markdown.startswith(f"\n\n{indent}", end)
        if is_term and name in _TERM_NAME.findall(text.replace("\\", "")):
            return [part_at(markdown, start)]
    return []


def _best_fits(found: list[Section], prompt: str) -> list[Span]:
    """The section whose heading ranks highest, and then those outside it that fit about as well."""
    found = sorted(found, key=lambda section: section.start)
    titles = [fold(section.title[:_TITLE_CHARS]) for section in found]
    parents = [titles[path[-2]] if path[1:] else b"" for path in paths_of(found)]
    own = rank(prompt, titles, [b""] * len(titles))
    in_context = rank(prompt, titles, parents)
    if own is None or in_context is None:
        return []
    # The heading above only tells apart those that fit by themselves, such as two named "Options".
    scores = [alone and alone + under for alone, under in zip(own, in_context, strict=True)]
    order = sorted(range(len(found)), key=scores.__getitem__, reverse=True)
    fitting = (found[at] for at in order if scores[at] >= _FITS_TOO * scores[order[0]])
    best, *others = (Span(section.start, section.end) for section in fitting)
    return [best, *(span for span in others if not best.start <= span.start < best.end)]
