"""What a walk read and left out. These are counts, the prompt's words and ours, never a site's."""

from collections.abc import Iterator

from webstages.policies import clamp
from webstages.stages.site.findings import Shelf
from webstages.stages.site.question import Question
from webstages.stages.site.walk import End, Walk

_MAX_ABSENT = 8
_ENDS = {
    End.NO_LEADS: "and found no more to follow.",
    End.REQUESTS: "and stopped at its limit of requests (site_requests).",
    End.TIME: "and stopped as time ran out (timeout).",
    End.RATE_LIMIT: "and stopped as the site asked for fewer requests (HTTP status 429).",
}


def walk_notes(walk: Walk, shelf: Shelf, prompt: str, matched: bool) -> Iterator[str]:
    """How far the walk went, and what the text is."""
    yield f"The walk read {_pages(len(walk.pages))} of the site, {_ENDS[walk.end]}"
    if walk.end != End.NO_LEADS and walk.unread:
        yield (
            f"It knew of {walk.unread:,} more. If the answer is not here, "
            "start from a page nearer to the subject, or ask in the site's own terms."
        )
    partial = sum(bool(page.document.notes) for page in list(walk.pages.values())[1:])
    for count, what in (
        (walk.failed, "Skipped, as loading failed"),
        (walk.refused, "Skipped, as robots.txt or the operator's rules forbid it"),
        (shelf.cut_pages, "Too long to search to the end"),
        (partial, "May lack parts, which a fetch of the page itself names"),
    ):
        if count:
            yield f"{what}: {_pages(count)}."
    if not matched:
        yield "Nothing in them matched the prompt, so this is the start of the first page."
    elif absent := _absent_words(walk, prompt):
        yield f"These words of the prompt are in none of the pages read: {', '.join(absent)}."


def _absent_words(walk: Walk, prompt: str) -> list[str]:
    question = Question(prompt)
    texts = [f"{page.document.title}\n{page.document.markdown}" for page in walk.pages.values()]
    return [clamp(word, 40) for word in question.absent_from(texts)[:_MAX_ABSENT]]


def _pages(count: int) -> str:
    return "1 page" if count == 1 else f"{count:,} pages"
