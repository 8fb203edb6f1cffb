"""The mode `section`: the one that the fragment names or, with none, that best fits the prompt."""

import re

from attrs import evolve

from webstages.policies.message import Message, Topic, argument
from webstages.stages.markdown.headings import Section, sections
from webstages.stages.markdown.scan import Span, blocks
from webstages.stages.page import Document
from webstages.stages.reading.fragments import DIRECTIVE, find_section, named_part, part_at
from webstages.stages.reading.json_text import json_text
from webstages.stages.reading.outline import read_outline
from webstages.stages.reading.page import read_span
from webstages.stages.reading.ranking import fold, rank
from webstages.stages.values import Loaded, Selection
from webstages.stages.words.absent import absent_note

_TITLE_CHARS = 200
_MAX_KEYS = 5000
_TERM_CHARS = 1000
_TERM_NAME = re.compile(r"(?m)(?:^ *+(?:- )?|[.,|] ?|class\*? |function )[`*]{0,3}+([\w-]++)")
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
        span = _named_by(document, found, prompt) or _best_fit(found, prompt)
        notes = absent_note(prompt, document.markdown) if span else (_NO_FIT,)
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
        found += (Section(m.pointer.rpartition("/")[2], level, m.start, m.end) for m in members)
    return [section._replace(title=section.title.replace("~1", "/")) for section in found]


def _holding(found: list[Section], span: Span) -> Span | None:
    holders = [Span(s.start, s.end) for s in found if s.start <= span.start and span.end <= s.end]
    return max(holders, default=None)


def _named_by(document: Document, found: list[Section], prompt: str) -> Span | None:
    """The part that the prompt names exactly: as a heading, an id like `str.split`, or a term."""
    name = " ".join(prompt.split()).lstrip("# ")
    lower = name.casefold()
    for section in found:
        if section.title.replace("`", "").casefold() == lower.replace("`", ""):
            return Span(section.start, section.end)
    name = name.strip("`").removesuffix("()")
    if " " in name or not 0 < len(name) < _TITLE_CHARS:
        return None
    markdown, is_plain = document.markdown, document.is_plain_text
    # An id that is one plain word, such as "main" or "search", is often the layout's.
    is_id = "#" in prompt or not name.isalpha()
    if is_id and (named := find_section(markdown, document.anchors, name, is_plain=is_plain)):
        return named
    is_in_heading = any(name.casefold() in section.title.casefold() for section in found)
    return None if is_plain or is_in_heading else _entry(markdown, name)


def _entry(markdown: str, name: str) -> Span | None:
    """The first definition whose term is this option or function."""
    for start, end, kind, _ in blocks(markdown):
        text = markdown[start : min(end, start + _TERM_CHARS)] if kind == "text" else ""
        indent = " " * (len(text) - len(text.lstrip(" ")) + 2)
        is_term = text.lstrip(" ").startswith("- ") and markdown.startswith(f"\n\n{indent}", end)
        if is_term and name in _TERM_NAME.findall(text.replace("\\", "")):
            return part_at(markdown, start)
    return None


def _best_fit(found: list[Section], prompt: str) -> Span | None:
    """The section whose heading ranks highest for the prompt."""
    found = sorted(found, key=lambda section: section.start)
    titles = [fold(section.title[:_TITLE_CHARS]) for section in found]
    above: list[tuple[int, bytes]] = []
    parents = []
    for section, title in zip(found, titles, strict=True):
        while above and above[-1][0] <= section.start:
            above.pop()
        parents.append(above[-1][1] if above else b"")
        above.append((section.end, title))
    own = rank(prompt, titles, [b""] * len(titles))
    in_context = rank(prompt, titles, parents)
    if own is None or in_context is None:
        return None
    # The heading above only tells apart those that fit by themselves, such as two named "Options".
    best = max(range(len(found)), key=lambda at: own[at] and own[at] + in_context[at])
    return Span(found[best].start, found[best].end)
