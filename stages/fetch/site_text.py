"""Change all the text that a site wrote, wherever in an outcome it stands."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import accumulate, pairwise

from attrs import asdict, evolve

from webstages.pipeline import Compute, Pipeline, Wrapper, wrapper
from webstages.policies import Outcome, Problem, Steps, Url
from webstages.policies.message import Message, Role
from webstages.stages.cache_key import Keyed, keyed
from webstages.stages.page import Document, Link, Metadata, Page, Post, with_extras, without_extras
from webstages.stages.values import Answer, FetchRequest

Change = Callable[[str], str]


def map_site_text(
    pipeline: Pipeline[FetchRequest, Answer],
    change: Change,
    name: str = "site_text",
    *,
    key: str | None = None,
) -> Pipeline[FetchRequest, Answer]:
    """The pipeline with a stage that gives `change` a page's Markdown, title, metadata and links,
    and a server's error text. It stands inside `cache`, so only changed text is stored.

    Functions with the same `key` share cache entries, across processes too. Without one, entries
    serve only this very function, since nothing else can tell that two functions do the same.
    """
    holder = pipeline["cache" if "cache" in pipeline else "redirects"]
    if not isinstance(holder, Wrapper):
        raise TypeError(f"map_site_text needs {holder.name!r} to be a wrapper.")
    steps = holder.inner.steps
    first = next((at for at, step in enumerate(steps) if step.takes is Url), 0)
    changing = wrapper(name, partial(_changing, keyed(change, key)), *steps[first:])
    inner = type(holder.inner)(*steps[:first], changing)
    return pipeline.replace(holder.name, evolve(holder, inner=inner))


def _changing(change: Keyed[Change], load: Pipeline[Url, Page], url: Url) -> Steps[Page]:
    return (yield from changed_outcome((yield from load(url)), change.function))


def changed_outcome(outcome: Outcome[Page], change: Change) -> Steps[Page]:
    """The page or the problem, with `change` applied to each text in it that the site wrote."""

    def work() -> Outcome[Page]:
        return outcome.map(
            lambda page: evolve(page, document=_changed_document(page.document, change))
        ).alt(partial(_changed_problem, change))

    changed: Outcome[Page] = yield from Compute(work, "site_text")
    return changed


def _changed_problem(change: Change, problem: Problem) -> Problem:
    message = problem.message
    if isinstance(message, Message):
        parts = (
            part._replace(text=change(part.text), value=part.value and change(part.value))
            if part.role in (Role.QUOTE, Role.URL)
            else part
            for part in message.parts
        )
        return evolve(problem, message=Message(message.kind, *parts))
    # A user's stage may have reworded an error, and then any part of it may be the server's.
    return problem if problem.status is None else evolve(problem, message=change(message))


def _changed_document(document: Document, change: Change) -> Document:
    def changed_links(links: Iterable[Link]) -> tuple[Link, ...]:
        return tuple(Link(change(link.url), change(link.text)) for link in links)

    markdown = change(document.markdown)
    facts = {name: value and change(value) for name, value in asdict(document.metadata).items()}
    moved = _moved_offsets(document, markdown, change)
    anchors = (one for one in document.anchors.items() if moved and change(one[0]) == one[0])
    changed = evolve(
        document,
        markdown=markdown,
        title=change(document.title),
        anchors={name: moved[at] for name, at in anchors},
        metadata=Metadata(**facts),
        links=changed_links(document.links),
        resources=changed_links(document.resources),
        next_url=document.next_url and change(document.next_url),
    )
    if not document.is_as_converted:
        return without_extras(changed)
    posts = (
        Post(moved[post.start], moved[post.end], change(post.author), change(post.date))
        for post in document.posts
        if moved and moved[post.start] < moved[post.end]
    )
    return with_extras(changed, document.left_out and change(document.left_out), tuple(posts))


def _moved_offsets(old: Document, markdown: str, change: Change) -> Mapping[int, int]:
    """Where anchors and posts lie in the changed text, found by changing each piece between two.

    If the pieces do not join to the same text, the offsets are unknown, and the result is empty.
    """
    posts = old.posts if old.is_as_converted else ()
    edges = (at for post in posts for at in (post.start, post.end))
    cuts = sorted({0, *old.anchors.values(), *edges, len(old.markdown)})
    if markdown == old.markdown:
        return {at: at for at in cuts}
    pieces = [change(old.markdown[start:end]) for start, end in pairwise(cuts)]
    moved = dict(zip(cuts, accumulate(map(len, pieces), initial=0), strict=True))
    return moved if "".join(pieces) == markdown else {}
