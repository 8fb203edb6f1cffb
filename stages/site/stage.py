"""The walk as a stage, `site.walk[ site.rank ]`, and the notes on how far it went."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from attrs import evolve, field, frozen
from returns.result import Failure, Success

from webstages.pipeline import Compute, Gather, Pipeline, Program, stage, wrapper
from webstages.policies import Steps, Url
from webstages.policies.message import Message, Topic, topic_of
from webstages.stages import options
from webstages.stages.reading.left_out import lacking_in
from webstages.stages.reading.options import ReadOptions, is_docs
from webstages.stages.site.findings import Candidate, Candidates, PassagePool, rank_passages
from webstages.stages.site.walk import LANE, End, Walk
from webstages.stages.values import Findings, Loaded, Mode
from webstages.stages.words.absent import listed

FindSitemaps = Callable[[Url], Program[tuple[str, ...]]]
"""Gives the sitemaps that the robots.txt of a URL's site names."""

_WALK_SHARE = 0.8  # Of the time left. The rest is for ranking.
MODEL_CHARS = 24_000
_OPENING_PASSAGES = 50


@frozen(kw_only=True, slots=False, field_transformer=options.as_settings)
class SiteOptions(ReadOptions):
    """The settings of a walk."""

    site_requests: int = field(
        default=16, converter=options.whole, validator=options.between(1, 200)
    )


def site_stages(settings: SiteOptions, sitemaps: FindSitemaps) -> Pipeline[Loaded, Loaded]:
    """The stages of the mode `site`. In every other mode they pass the page on as it is."""
    rank = stage("site.rank", rank_passages, heavy=True)
    return Pipeline(wrapper("site.walk", partial(_walk_site, settings, sitemaps), rank))


def _walk_site(
    settings: SiteOptions,
    sitemaps: FindSitemaps,
    rank: Pipeline[Candidates, Candidates],
    loaded: Loaded,
) -> Steps[Loaded]:
    if loaded.request.mode != Mode.SITE:
        return Success(loaded)
    prompt, walk = loaded.request.prompt, Walk(loaded, settings.site_requests)
    yield from Gather(walk.run(sitemaps(loaded.page.url)), time_share=_WALK_SHARE)
    pages, budget = list(walk.pages.values()), _budget(settings, loaded)
    pool: PassagePool = yield from Compute(partial(PassagePool, pages, budget), LANE)
    ranked = yield from rank(Candidates(prompt, tuple(pool.candidates)))
    if isinstance(ranked, Failure):
        return Failure(ranked.failure())
    found = yield from Compute(
        partial(_findings, walk, pool, prompt, ranked.unwrap().passages), LANE
    )
    return Success(evolve(loaded, findings=found))


def _budget(settings: SiteOptions, loaded: Loaded) -> int:
    if loaded.request.has_model and not is_docs(settings, loaded.hosts):
        return min(MODEL_CHARS, settings.llm_input_chars)
    return loaded.request.max_chars or settings.excerpt_chars


def _findings(walk: Walk, pool: PassagePool, prompt: str, ranked: Sequence[Candidate]) -> Findings:
    opening = pool.candidates[:_OPENING_PASSAGES]
    found = pool.findings(ranked or [one for one in opening if one.url == opening[0].url])
    return evolve(found, notes=tuple(_notes(walk, pool, prompt, bool(ranked))))


def _notes(walk: Walk, pool: PassagePool, prompt: str, matched: bool) -> Iterator[str]:
    """What the walk read and left out, in counts, our words and the prompt's, never a site's."""
    pages = list(walk.pages.values())
    yield Message(Topic.EXTENT, f"The walk read {_pages(len(pages))} of the site, and {walk.end}.")
    if walk.end != End.EXHAUSTED and walk.unread:
        yield Message(
            Topic.READ_ON,
            f"It knew of {walk.unread:,} more. If the answer is not here, "
            "call again with other terms that the site may use, or start from a page nearer to "
            "the subject.",
        )
    if walk.unread_sitemaps:
        yield Message(
            Topic.INCOMPLETE,
            f"Sitemaps not read, or not to the end: {walk.unread_sitemaps:,}. "
            "They may list other pages.",
        )
    topics = (set(map(topic_of, page.document.notes)) for page in pages[1:])
    incomplete = sum(bool(told - {Topic.CLUTTER}) for told in topics)
    for count, what in (
        (walk.failed, "Skipped, as loading failed"),
        (walk.refused, "Skipped, as robots.txt or the operator's rules forbid it"),
        (pool.cut_pages, "Too long to search to the end"),
        (incomplete, "May lack parts, which a fetch of the page itself names"),
    ):
        if count:
            yield Message(Topic.INCOMPLETE, f"{what}: {_pages(count)}.")
    if not matched:
        yield Message(
            Topic.NO_MATCH,
            "Nothing in them matched the prompt, so this is the start of the first page.",
        )
        return
    documents = [page.document for page in pages]
    texts = [f"{one.title}\n{one.markdown}" for one in documents]
    texts += (one.left_out for one in documents if one.is_as_converted)
    if absent := lacking_in(prompt, *texts):
        yield Message(
            Topic.NO_MATCH,
            f"These words of the prompt are in none of the pages read: {listed(absent)}.",
        )


def _pages(count: int) -> str:
    return "1 page" if count == 1 else f"{count:,} pages"
