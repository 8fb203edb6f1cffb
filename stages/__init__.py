"""The stages, the values that pass between them, and the two default pipelines.

A stage is pure: it yields effects (`effects.py`) for all that it needs from outside. The folders
stand in rows, and each imports only those below it: `fetch` and `search`; `site`, `browser` and
`model`; `reading`; `convert`; `markdown`; `words`; and the plain values and effects.
"""

from webstages.stages.convert.body import Body, file_format
from webstages.stages.convert.html.user_rules import html_rule, without_html_rules
from webstages.stages.convert.html.values import HtmlBlocks, HtmlElement, ParsedHtml
from webstages.stages.effects import Response
from webstages.stages.fetch.default import fetch_pipeline
from webstages.stages.fetch.robots import robots
from webstages.stages.fetch.rules import audit_log, host_lists
from webstages.stages.fetch.site_text import map_site_text
from webstages.stages.page import Page
from webstages.stages.reading.modes import reading_mode
from webstages.stages.search.default import search_pipeline
from webstages.stages.search.provider import Provider
from webstages.stages.search.values import Found, Query, SearchRequest
from webstages.stages.site.findings import Candidate, Candidates
from webstages.stages.values import FetchRequest, Findings, Loaded, Selection

__all__ = [
    "Body",
    "Candidate",
    "Candidates",
    "FetchRequest",
    "Findings",
    "Found",
    "HtmlBlocks",
    "HtmlElement",
    "Loaded",
    "Page",
    "ParsedHtml",
    "Provider",
    "Query",
    "Response",
    "SearchRequest",
    "Selection",
    "audit_log",
    "fetch_pipeline",
    "file_format",
    "host_lists",
    "html_rule",
    "map_site_text",
    "reading_mode",
    "robots",
    "search_pipeline",
    "without_html_rules",
]
