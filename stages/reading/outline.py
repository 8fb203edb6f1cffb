"""A page's headings, each with where its section starts and how long it is."""

from typing import NamedTuple

from webstages.policies import clamp
from webstages.stages.reading.blocks import blocks, heading_text

_TITLE_CHARS = 200


class Section(NamedTuple):
    title: str
    level: int
    start: int
    end: int


def sections(markdown: str) -> list[Section]:
    """A section runs to the next heading of its own level or a higher one."""
    found: list[Section] = []
    next_start = [len(markdown)] * 7
    for heading in reversed([block for block in blocks(markdown) if block.kind == "heading"]):
        end = min(next_start[: heading.level + 1])
        found.append(Section(heading_text(markdown, heading), heading.level, heading.start, end))
        next_start[heading.level] = heading.start
    return found[::-1]


def outline(markdown: str, budget: int) -> tuple[str, tuple[str, ...]]:
    """The outline and notes on it. The deepest headings are the first to go when it is long."""
    found = sections(markdown)
    lines = [
        f"{'#' * level} {clamp(title, _TITLE_CHARS)} (offset {start}, {end - start} characters)"
        for title, level, start, end in found
    ]
    kept = []
    for index in sorted(range(len(found)), key=lambda index: found[index].level):
        budget -= len(lines[index]) + 1
        if budget < 0:
            break
        kept.append(index)
    text = "\n".join(lines[index] for index in sorted(kept))
    if len(kept) < len(found):
        return text, (f"Shown: {len(kept):,} of {len(found):,} headings, the highest first.",)
    return text, () if found else ("The page has no headings.",)
