"""The sections that a page's headings make, and the names that URLs give them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from webstages.pipeline import checkpoint
from webstages.policies.patterns import regex
from webstages.stages.markdown.inline import without_link_targets
from webstages.stages.markdown.scan import Block, blocks

_HEADING_CHARS = 2000
_SLUG_CHARS = 200
_OWN_ID = regex(r"\{ ?#([\w.:-]{1,200}+) ?\}$")
_NOT_IN_SLUG = regex(r"[^\w -]")


class Section(NamedTuple):
    """A heading, with all that stands under it."""

    title: str
    level: int
    start: int
    end: int


def sections(markdown: str, *, is_plain: bool = False) -> list[Section]:
    """Every section, in order. Each runs to the next heading of its level or a higher one."""
    return [] if is_plain else sections_of(markdown, blocks(markdown))


def sections_of(markdown: str, found: Iterable[Block]) -> list[Section]:
    """As `sections`, from blocks that are known already."""
    made: list[Section] = []
    next_start = [len(markdown)] * 7
    for heading in reversed([block for block in found if block.kind == "heading"]):
        checkpoint()
        end = min(next_start[: heading.level + 1])
        made.append(Section(heading_text(markdown, heading), heading.level, heading.start, end))
        next_start[heading.level] = heading.start
    return made[::-1]


def paths_of(found: Iterable[Section]) -> Iterator[tuple[int, ...]]:
    """For each section, in order, the numbers of those that hold it, and last its own."""
    above: list[tuple[int, Section]] = []
    for number, section in enumerate(found):
        above = [*((at, one) for at, one in above if one.end > section.start), (number, section)]
        yield tuple(at for at, _ in above)


def heading_text(markdown: str, heading: Block) -> str:
    """A heading's words, without its `#` marks and link targets."""
    line = markdown[heading.start : min(heading.end, heading.start + _HEADING_CHARS)]
    text = line.partition("\n")[0].strip()
    if text.startswith("#"):
        text, unclosed = text.lstrip("#"), text.strip("#")
        text = unclosed if unclosed.endswith((" ", "\t")) else text
    return without_link_targets(text.strip())


def slugs(found: Iterable[Section]) -> Iterator[str]:
    """Each section's name as GitHub makes it, in which a repeat is numbered, or its `{#id}`."""
    seen: Counter[str] = Counter()
    for section in found:
        checkpoint()
        own = _OWN_ID.search(section.title) if section.title.endswith("}") else None
        slug = _NOT_IN_SLUG.sub("", section.title[:_SLUG_CHARS].lower()).strip().replace(" ", "-")
        yield own[1] if own else f"{slug}-{seen[slug]}" if slug and seen[slug] else slug
        seen[slug] += 1
