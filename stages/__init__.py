"""The stages, the values that pass between them, and the two default pipelines."""

from webstages.stages.effects import Response
from webstages.stages.fetch.audit import audit_log
from webstages.stages.fetch.default import fetch_pipeline
from webstages.stages.fetch.host_lists import host_lists
from webstages.stages.fetch.robots import robots
from webstages.stages.fetch.values import FetchRequest, Loaded, Selection
from webstages.stages.page import Page
from webstages.stages.search.default import search_pipeline
from webstages.stages.search.provider import Provider
from webstages.stages.search.values import Found, Query, SearchRequest

__all__ = [
    "FetchRequest",
    "Found",
    "Loaded",
    "Page",
    "Provider",
    "Query",
    "Response",
    "SearchRequest",
    "Selection",
    "audit_log",
    "fetch_pipeline",
    "host_lists",
    "robots",
    "search_pipeline",
]
