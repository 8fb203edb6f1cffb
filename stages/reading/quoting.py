"""Stretches of a page as one text.

Everything between two gap marks is one unbroken slice of the page, and a mark gives the offset
of the slice after it.
"""

from collections.abc import Iterable

from webstages.stages.markdown.scan import Span
from webstages.stages.reading.passages import GAP, GAP_CHARS


def cost(spans: Iterable[Span]) -> int:
    """The most that quoting them takes, the closing gap mark aside."""
    return sum([end - start + GAP_CHARS for start, end in spans])


def slices(markdown: str, spans: Iterable[Span]) -> list[Span]:
    """In page order, and joined where nothing stands between two."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        last = joined[-1] if joined else None
        if last and start - last.end < GAP_CHARS and not markdown[last.end : start].strip():
            joined[-1] = Span(last.start, max(end, last.end))
        else:
            joined.append(Span(start, end))
    return joined


def quoted(markdown: str, joined: list[Span]) -> str:
    """The slices, with a mark at each gap."""
    parts = [
        (GAP.format(start) if start else "") + markdown[start:end].rstrip("\n")
        for start, end in joined
    ]
    if joined and markdown[joined[-1].end :].strip():
        parts.append(GAP.format(joined[-1].end))
    return "".join(parts).strip("\n")
