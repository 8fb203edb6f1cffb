"""A page's author, dates, language and description, and its next part."""

from webstages.stages.convert.html.values import HtmlBlocks
from webstages.stages.convert.html.write.links import Links
from webstages.stages.page import Metadata


def page_metadata(blocks: HtmlBlocks) -> Metadata:
    return Metadata()


def next_url(blocks: HtmlBlocks, links: Links) -> str | None:
    return None
