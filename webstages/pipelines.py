"""From what a `Web` is given to the pipelines that it runs."""

import warnings
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from attrs import fields_dict

from webstages.pipeline import Pipeline, Stage, Wrapper
from webstages.settings import Settings
from webstages.stages import Provider, fetch_pipeline, search_pipeline
from webstages.stages.fetch.default import FetchOptions
from webstages.stages.fetch.rules import Fetch, with_rules
from webstages.stages.search.default import SearchOptions, choose_provider
from webstages.stages.search.read import READ, read_hits, read_stage
from webstages.stages.search.values import Results, SearchRequest
from webstages.stages.values import Answer, FetchRequest

P = TypeVar("P")
Search = Pipeline[SearchRequest, Results]
Edit = Callable[[P], P]
_HELD_ANYWAY = ("allow_hosts", "block_hosts", "robots", "audit_log")
_CALLER_OF_WEB = 4


def fetch_pipeline_of(settings: Settings, given: Fetch | Edit[Fetch] | None, is_set: bool) -> Fetch:
    """`is_set` says whether the host gave the settings itself."""
    if given is None:
        return fetch_pipeline(settings)
    if not isinstance(given, Pipeline | Stage | Wrapper):
        return edited(given, fetch_pipeline(settings))
    pipeline: Fetch = Pipeline(given, takes=FetchRequest, gives=Answer)
    names = [name for name in fields_dict(FetchOptions) if name not in _HELD_ANYWAY]
    _warn_of_lost("fetch_pipeline", pipeline, settings, names, is_set)
    return with_rules(pipeline, settings)


def search_pipeline_of(
    settings: Settings, given: Search | Edit[Search] | None, provider: Provider | None, is_set: bool
) -> Search:
    if given is None:
        return search_pipeline(settings, provider)
    if not isinstance(given, Pipeline | Stage | Wrapper):
        return edited(given, search_pipeline(settings, provider))
    if provider is not None:
        raise ValueError("With search_provider, search_pipeline must be a function that edits.")
    pipeline: Search = Pipeline(given, takes=SearchRequest, gives=Results)
    built_from = bound_settings(pipeline)
    is_chosen = built_from and choose_provider(built_from) in bound_arguments(pipeline)
    names = list(fields_dict(SearchOptions)) if is_chosen else ["max_results"]
    _warn_of_lost("search_pipeline", pipeline, settings, names, is_set)
    if READ in pipeline and getattr(pipeline[READ].function, "func", None) is read_hits:
        return pipeline.replace(READ, read_stage(settings))  # The gate is this `Web`'s own.
    return pipeline


def bound_settings(pipeline: Pipeline[Any, Any]) -> Settings | None:
    """The settings that its built-in stages were made with."""
    return next((value for value in bound_arguments(pipeline) if isinstance(value, Settings)), None)


def bound_arguments(pipeline: Pipeline[Any, Any]) -> list[object]:
    return [value for name in pipeline for value in getattr(pipeline[name].function, "args", ())]


def edited(edit: Callable[[Any], Any], default: Pipeline[Any, Any]) -> Pipeline[Any, Any]:
    result = edit(default)
    if not isinstance(result, Pipeline | Stage | Wrapper):
        raise TypeError(f"An edit must return the new pipeline, not {type(result).__name__}.")
    return Pipeline(result, takes=default.takes, gives=default.gives)


def _warn_of_lost(
    argument: str,
    pipeline: Pipeline[Any, Any],
    settings: Settings,
    names: Iterable[str],
    is_set: bool,
) -> None:
    built_from = bound_settings(pipeline)
    if built_from is None or built_from is settings:
        return
    defaults = Settings()
    lost = [
        name
        for name in names
        if getattr(settings, name) != getattr(built_from, name)
        and (is_set or getattr(settings, name) != getattr(defaults, name))
    ]
    if lost:
        warnings.warn(
            f"{argument} was built from other settings, so its stages do not follow this Web's "
            f"{', '.join(lost)}. Pass a function that edits the default: "
            f"{argument}=lambda default: default.insert_after(...).",
            stacklevel=_CALLER_OF_WEB,
        )
