"""The walk as a stage: `site.walk[ site.rank ]`."""

from collections.abc import Callable, Sequence
from functools import partial

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Compute, Gather, Pipeline, Program, stage, wrapper
from webstages.policies import Steps, Url, is_docs_host
from webstages.stages.options import FetchOptions
from webstages.stages.site.findings import Shelf
from webstages.stages.site.notes import walk_notes
from webstages.stages.site.rank import rank_passages
from webstages.stages.site.values import Candidate, Candidates
from webstages.stages.site.walk import LANE, Walk
from webstages.stages.values import Findings, Loaded, Mode

FindSitemaps = Callable[[Url], Program[tuple[str, ...]]]
"""Gives the sitemaps that the robots.txt of a URL's site names."""

_WALK_SHARE = 0.8  # Of the time left. The rest is for ranking.
_MODEL_CHARS = 24_000
_OPENING_PASSAGES = 50


def site_stages(settings: FetchOptions, sitemaps: FindSitemaps) -> Pipeline[Loaded, Loaded]:
    """The stages of the mode `site`. In every other mode they pass the page on as it is."""
    rank = stage("site.rank", rank_passages, heavy=True)
    return Pipeline(wrapper("site.walk", partial(_walk_site, settings, sitemaps), rank))


def _walk_site(
    settings: FetchOptions,
    sitemaps: FindSitemaps,
    rank: Pipeline[Candidates, Candidates],
    loaded: Loaded,
) -> Steps[Loaded]:
    if loaded.request.mode != Mode.SITE:
        return Success(loaded)
    prompt, walk = loaded.request.prompt, Walk(loaded, settings.site_requests)
    yield from Gather(walk.run(sitemaps(loaded.page.url)), time_share=_WALK_SHARE)
    pages, budget = list(walk.pages.values()), _budget(settings, loaded)
    shelf: Shelf = yield from Compute(partial(Shelf, pages, budget), LANE)
    ranked = yield from rank(Candidates(prompt, tuple(shelf.candidates)))
    if isinstance(ranked, Failure):
        return Failure(ranked.failure())
    found = yield from Compute(
        partial(_findings, walk, shelf, prompt, ranked.unwrap().passages), LANE
    )
    return Success(evolve(loaded, findings=found))


def _budget(settings: FetchOptions, loaded: Loaded) -> int:
    is_docs = any(is_docs_host(host, settings.docs_hosts) for host in loaded.hosts)
    if loaded.request.has_model and not is_docs:
        return min(_MODEL_CHARS, settings.llm_input_chars)
    return loaded.request.max_chars or settings.excerpt_chars


def _findings(walk: Walk, shelf: Shelf, prompt: str, ranked: Sequence[Candidate]) -> Findings:
    opening = shelf.candidates[:_OPENING_PASSAGES]
    found = shelf.findings(ranked or [one for one in opening if one.url == opening[0].url])
    return evolve(found, notes=tuple(walk_notes(walk, shelf, prompt, bool(ranked))))
