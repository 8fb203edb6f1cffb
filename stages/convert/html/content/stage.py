"""`html.main_content`: read a page without its menus, then drop its clutter."""

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Pipeline
from webstages.policies import Steps
from webstages.stages.convert.html.content.main_content import keep_main_content
from webstages.stages.convert.html.values import HtmlBlocks, ParsedHtml

_INDEX_CHARS = 1200
_NOTED_CLUTTER_CHARS = 200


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
    left_out = keep_main_content(blocks.tree, blocks.counts)
    if left_out < _NOTED_CLUTTER_CHARS and blocks.counts.navigation <= 1:
        return Success(blocks)
    clutter = f", and {left_out:,} characters of text that looked like clutter" if left_out else ""
    note = f"Main content only. Left out: menus{clutter}. whole_page keeps them."
    return Success(evolve(blocks, notes=(*blocks.notes, note)))
