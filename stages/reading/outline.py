"""The mode `outline`: a page's headings or a JSON text's keys, each with its offset and size."""

from collections import deque
from urllib.parse import unquote

from webstages.policies import clamp
from webstages.policies.message import Message, Topic, argument
from webstages.policies.text import one_line
from webstages.stages.markdown.headings import sections_of
from webstages.stages.markdown.scan import blocks
from webstages.stages.reading.json_text import MAX_MEMBERS, JsonText, Member, json_text
from webstages.stages.reading.page import READ_ON
from webstages.stages.values import Kind, Loaded, Selection

_TITLE_CHARS = 200
_INNER_KEYS_CHARS = 8000
_ITEMS_SHOWN = 3
_NO_HEADINGS = Message(Topic.NO_MATCH, "The page has no headings.")
_NO_KEYS = Message(Topic.NO_MATCH, "The URL's pointer names no keys or items, so this is the root.")
_READ_A_VALUE = Message(
    Topic.READ_ON,
    "Put # and a pointer after the URL: ",
    argument("mode", "section"),
    " gives that value, and ",
    argument("mode", "outline"),
    " its keys.",
)


def read_outline(loaded: Loaded, budget: int) -> Selection:
    """Select the page's headings or, of JSON, the keys under the fragment's pointer."""
    document = loaded.page.document
    pointer = unquote(loaded.fragment)
    text, notes = outline(
        document.markdown, budget, is_plain=document.is_plain_text, pointer=pointer
    )
    return Selection(loaded, Kind.OUTLINE, text, notes=(*notes, READ_ON))


def outline(
    markdown: str, budget: int, *, is_plain: bool = False, pointer: str = ""
) -> tuple[str, tuple[str, ...]]:
    """The outline and notes on it. The deepest entries are the first to go when it is long."""
    if not is_plain:
        return _of_headings(markdown, budget)
    if json := json_text(markdown):
        named = json.find(pointer) if pointer.startswith("/") else None
        for top in filter(None, (named, json.root)):
            if json.members(top):
                text, notes = _of_keys(markdown, json, top, budget)
                return text, (_NO_KEYS, *notes) if pointer and top is not named else notes
    return "", (_NO_HEADINGS + " It is plain text, of which #L10-L20 after the URL names lines.",)


def _of_headings(markdown: str, budget: int) -> tuple[str, tuple[str, ...]]:
    every = list(blocks(markdown))
    found, lines = sections_of(markdown, every), {}
    for title, level, start, end in sorted(found, key=lambda section: section.level):
        line = f"{'#' * level} {_line(title, start, end)}"
        budget -= len(line) + 1
        if budget < 0:
            break
        lines[start] = line
    notes = [] if found else [_NO_HEADINGS]
    if len(lines) < len(found):
        shown = f"Shown: {len(lines):,} of {len(found):,} headings, the highest first."
        notes.append(Message(Topic.EXTENT, shown))
    if every and every[-1].kind == "rest":
        uncounted = f"The page has too many headings: none after {every[-1].start} is counted."
        notes.append(Message(Topic.INCOMPLETE, uncounted))
    return "\n".join(lines[start] for start in sorted(lines)), tuple(notes)


def _of_keys(text: str, json: JsonText, top: Member, budget: int) -> tuple[str, tuple[str, ...]]:
    lines: dict[int, str] = {}
    parents, used, is_cut = deque([top]), 0, False
    while parents and not is_cut:
        parent = parents.popleft()
        members = json.members(parent)
        room = budget if parent is top else min(budget, _INNER_KEYS_CHARS)
        listed = members[:_ITEMS_SHOWN] if text[parent.start] == "[" else members
        if parent.start in lines and members:
            lines[parent.start] = lines[parent.start][:-1] + f", {_amount(text, parent, members)})"
            used += len(_amount(text, parent, members)) + 2
        for member in listed:
            start, end = member.start, member.end
            line = _line(one_line(member.pointer[: 2 * _TITLE_CHARS]), start, end)
            used += len(line) + 1
            # The room that is kept back takes the next parent's number of members.
            if is_cut := used + len(f", {MAX_MEMBERS:,}+ items") > room:
                break
            lines[start] = line
            parents += [member] if text[start] in "[{" else []
    shown = "Shown are the outer keys" if is_cut else "Shown are keys"
    note = (
        f"This JSON value has {_amount(text, top, json.members(top))}. "
        f"{shown}, and the first {_ITEMS_SHOWN} items of an array. "
    ) + _READ_A_VALUE
    return "\n".join(lines[start] for start in sorted(lines)), (note,)


def _amount(text: str, parent: Member, members: list[Member]) -> str:
    noun = ("item" if text[parent.start] == "[" else "key") + "s" * (len(members) != 1)
    return f"{len(members):,}{'+' if len(members) == MAX_MEMBERS else ''} {noun}"


def _line(name: str, start: int, end: int) -> str:
    return f"{clamp(name, _TITLE_CHARS)} (offset {start}, {end - start} characters)"
