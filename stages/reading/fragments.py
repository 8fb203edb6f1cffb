"""The part of a page that a URL's `#fragment` names."""

import re
from collections.abc import Mapping
from itertools import islice
from urllib.parse import unquote

from webstages.policies.message import Message, Topic
from webstages.policies.patterns import regex
from webstages.stages.markdown.headings import sections, slugs
from webstages.stages.markdown.inline import inline_links
from webstages.stages.markdown.scan import Span, blocks, item_end, with_line_feeds
from webstages.stages.reading.json_text import json_text
from webstages.stages.reading.literal import Searchable
from webstages.stages.values import Loaded

DIRECTIVE = ":~:"
NUMBERED = regex(r"(?i)(?:[^&]*+&){0,5}?(page|slide)=0*([0-9]{1,9})(?:&.*)?")
_NO_SECTION = Message(
    Topic.NO_MATCH, "The page has no section with the name that the URL gives after its #."
)
_LINES = regex(r"(?i)L([0-9]{1,9})(?:C[0-9]{1,9})?(?:-L?([0-9]{1,9})(?:C[0-9]{1,9})?)?")
_TAG_ALONE = regex(r"<a [^<>]*+>(?:</a>)?[ \r]*+\n\s*+(?=\S)")
_NOT_A_LETTER = regex(r"[\W_]++")
_LINE_CHARS = 1000
_LABEL_CHARS = 20
_MAX_DIRECTIVES = 3


def named_part(loaded: Loaded) -> tuple[Span | None, tuple[str, ...]]:
    """The part that the request's fragment names, if any, and a note if it names nothing."""
    document = loaded.page.document
    if not loaded.fragment:
        return None, ()
    found = find_section(
        document.markdown, document.anchors, loaded.fragment, is_plain=document.is_plain_text
    )
    return found, () if found else (_NO_SECTION,)


def find_section(
    markdown: str, anchors: Mapping[str, int], fragment: str, *, is_plain: bool = False
) -> Span | None:
    """The part that a fragment names.

    It is tried as a text directive, a page number, an id, a JSON Pointer, lines and a slug.
    """
    fragment, _, directives = fragment.partition(DIRECTIVE)
    if directives and (quoted := _by_text(markdown, directives, is_plain)):
        return quoted
    name = unquote(fragment)
    if not name:
        return None
    if numbered := NUMBERED.fullmatch(name):
        return _by_number(markdown, anchors, f"{numbered[1].lower()}=", numbered[2])
    if (start := _anchor(anchors, name, fragment)) is not None:
        return part_at(markdown, start, is_plain)
    if name.startswith("/") and (json := json_text(markdown)):
        member = json.find(name)
        return member and Span(member.start, member.end)
    lines = _LINES.fullmatch(name)
    if is_plain:
        return _by_lines(markdown, lines) if lines else None
    # A text that has ids was converted, so its lines are not those of the source.
    by_lines = _by_lines(markdown, lines) if lines and not anchors else None
    return by_lines or _by_slug(markdown, name) or _by_written_id(markdown, name)


def _anchor(anchors: Mapping[str, int], name: str, fragment: str) -> int | None:
    names = (name, fragment, f"user-content-{name}")
    exact = next((anchors[key] for key in names if key in anchors), None)
    lower = name.lower()
    alike = (at for key, at in anchors.items() if key.lower() == lower)
    return next(alike, None) if exact is None else exact


def _by_number(markdown: str, anchors: Mapping[str, int], kind: str, number: str) -> Span | None:
    start = anchors.get(kind + number)
    if start is None:
        return None
    later = (at for name, at in anchors.items() if name.startswith(kind) and at > start)
    return Span(start, min(later, default=len(markdown)))


def _by_lines(text: str, lines: re.Match[str]) -> Span | None:
    first, last = sorted((int(lines[1]), int(lines[2] or lines[1])))
    ends = re.finditer("\n", with_line_feeds(text))
    before = next(islice(ends, first - 2, None), None) if first > 1 else None
    start = before.end() if before else 0 if first == 1 else len(text)
    after = next(islice(ends, last - first, None), None)
    return Span(start, after.end() if after else len(text)) if start < len(text) else None


def _by_slug(markdown: str, name: str) -> Span | None:
    found, name = sections(markdown), name.lower().removeprefix("user-content-")
    named = list(zip(found, slugs(found), strict=True))
    section = next((section for section, slug in named if slug.lower() == name), None)
    if section is None and (letters := letters_of(name)):
        section = next((section for section, slug in named if letters_of(slug) == letters), None)
    return section and Span(section.start, section.end)


def letters_of(text: str) -> str:
    """The letters and digits, in lower case, by which an id and a heading are compared."""
    return _NOT_A_LETTER.sub("", text.casefold())


def _by_written_id(markdown: str, name: str) -> Span | None:
    """The part after `<a id="name"></a>`, with which hand-written Markdown marks a place."""
    forms = (f"<a {key}={mark}{name}{mark}" for key in ("id", "name") for mark in "\"'")
    at = next((at for form in forms if (at := markdown.find(form)) >= 0), None)
    if at is None:
        return None
    start = markdown.rfind("\n", 0, at) + 1
    tag_alone = _TAG_ALONE.match(markdown, start)
    return part_at(markdown, tag_alone.end() if tag_alone else start)


def part_at(markdown: str, start: int, is_plain: bool = False) -> Span:
    """The section, list item or run of blocks that begins at `start`.

    A list item ends where its indentation does, and other text at the next heading.
    """
    by_start = {section.start: section for section in sections(markdown, is_plain=is_plain)}
    if section := by_start.get(start) or by_start.get(_after_short_link(markdown, start)):
        return Span(start, section.end)
    later = [block for block in blocks(markdown, is_plain=is_plain) if block.start > start]
    end = next((block.start for block in later if block.kind == "heading"), len(markdown))
    return Span(start, min(end, item_end(markdown, start, later) or end))


def _after_short_link(markdown: str, start: int) -> int:
    """Where the text goes on after a link at `start`, such as "source" above a function's name."""
    text = markdown[start : start + _LINE_CHARS]
    link = next(inline_links(text), None)
    if link is None or link.start or len(link.text) > _LABEL_CHARS:
        return start
    return start + len(text) - len(text[link.end :].lstrip())


def _by_text(markdown: str, directives: str, is_plain: bool) -> Span | None:
    """The lines that hold `text=[prefix-,]start[,end][,-suffix]`."""
    quotes = [part[5:] for part in directives.split("&") if part.startswith("text=")]
    page = Searchable(markdown if quotes else "", is_plain=is_plain)
    for quote in quotes[:_MAX_DIRECTIVES]:
        if found := _quoted(page, quote.split(",")):
            line = markdown.rfind("\n", 0, found.start) + 1
            end = markdown.find("\n", found.end, found.end + _LINE_CHARS)
            start = line if found.start - line < _LINE_CHARS else found.start
            return Span(start, min(found.end + _LINE_CHARS, len(markdown)) if end < 0 else end)
    return None


def _quoted(page: Searchable, terms: list[str]) -> Span | None:
    prefix = unquote(terms.pop(0)[:-1]) if len(terms) > 1 and terms[0].endswith("-") else ""
    suffix = unquote(terms.pop()[1:]) if len(terms) > 1 and terms[-1].startswith("-") else ""
    first, last = unquote(terms[0]), unquote(terms[1]) if len(terms) > 1 else ""
    whole = _joined(page, 0, prefix, first, "" if last else suffix)
    if whole is None:
        return None
    before = page.find(prefix, whole.start) if prefix else None
    start = page.find(first, before.end if before else whole.start)
    end = _joined(page, start.end, "", last, suffix) if start and last else start
    return start and end and Span(start.start, max(end.end, start.start + 1))


def _joined(page: Searchable, start: int, before: str, words: str, after: str) -> Span | None:
    """The first place where the three stand in a row as whole words, as in a browser."""
    gaps = ((" ", " "), (" ", ""), ("", " "), ("", ""))
    forms = dict.fromkeys(f"{before}{one}{words}{other}{after}".strip() for one, other in gaps)
    places = (page.find(form, start, whole_words=True) for form in forms)
    return min(filter(None, places), default=None)
