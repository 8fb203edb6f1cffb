"""`html.main_content`: read a page without its menus, then drop its clutter."""

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Pipeline
from webstages.policies import Steps
from webstages.stages.convert.html.content.declared import declared
from webstages.stages.convert.html.content.left_out import note_on
from webstages.stages.convert.html.content.main_content import keep_main_content
from webstages.stages.convert.html.values import HtmlBlocks, ParsedHtml

_INDEX_CHARS = 1200


def main_content(read: Pipeline[ParsedHtml, HtmlBlocks], parsed: ParsedHtml) -> Steps[HtmlBlocks]:
    outcome = yield from read(evolve(parsed, skips_menus=True))
    if isinstance(outcome, Failure):
        return outcome
    blocks = outcome.unwrap()
    if blocks.scant_text is not None and blocks.counts.navigation:
        whole = yield from read(parsed)
        # Then the links are what the page is for.
        if isinstance(whole, Failure) or whole.unwrap().counts.chars > _INDEX_CHARS:
            return whole
    says = declared(parsed.root, parsed.body.url, blocks.title)
    note = note_on(keep_main_content(blocks.tree, blocks.counts, says), blocks.counts.navigation)
    return Success(evolve(blocks, notes=(*blocks.notes, note)) if note else blocks)
