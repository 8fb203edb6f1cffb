"""`html.main_content`: read a page without its menus, drop its clutter, and say what went."""

from attrs import evolve
from returns.result import Failure, Success

from webstages.pipeline import Pipeline, checkpoint
from webstages.policies import Steps
from webstages.policies.message import Message, Topic, argument
from webstages.policies.patterns import regex
from webstages.stages.convert.html.content.genre import declared
from webstages.stages.convert.html.content.name_words import bits
from webstages.stages.convert.html.content.phrases import DATE, opening_text
from webstages.stages.convert.html.content.pruning import Pruned, keep_main_content
from webstages.stages.convert.html.read.tree import Node, text_of
from webstages.stages.convert.html.read.vocabulary import HEADINGS
from webstages.stages.convert.html.values import HtmlBlocks, ParsedHtml

_INDEX_CHARS = 1200

_NOTED_CLUTTER_CHARS, _USUAL_CLUTTER_CHARS = 200, 3000
_LEAST_CHARS = 40
_MAY_BE_OPINION = regex(r"omm?ent|epl[yi]|eview|estimon|ewertung|e[zc]ension|pinie|eacties")
_COMMENT, _REVIEW = bits("comment"), bits("review")
_NOT_OPINION = bits("form related controls navigation signature sharing")
_COMMENTS_HEADING = regex(
    r"(?i)[0-9 ]{0,9}(?:\w{0,12} ?[ck]omm?ent\w{1,6}|replies|reacties|评论|コメント|댓글)"
    r"[\W\d]{0,12}|[0-9]{1,9} (?:responses?|thoughts?) .*"
)
_INVITATION = regex(
    r"(?i)[ck]omm?ent|log(?:ged)? ?(?:in|out)|sign (?:up|in)|\baccount|moderat|policy|guidelines"
    r"|e-?mail|discussion|conversation|reviews|anmeld|einlogg|登录"
)
_BLOCKS_ASKED = 30


def main_content(read: Pipeline[ParsedHtml, HtmlBlocks], parsed: ParsedHtml) -> Steps[HtmlBlocks]:
    """The page's blocks without its menus and clutter. A page of only menus keeps them."""
    outcome = yield from read(evolve(parsed, skips_menus=True))
    if isinstance(outcome, Failure):
        return outcome
    blocks = outcome.unwrap()
    if blocks.scant_text is not None and blocks.counts.navigation:
        whole = yield from read(parsed)
        # Then the links are what the page is for.
        if isinstance(whole, Failure) or whole.unwrap().counts.chars > _INDEX_CHARS:
            return whole
    says = declared(blocks.parsed.structured_data, parsed.body.url, blocks.title)
    pruned = keep_main_content(blocks.tree, blocks.counts, says)
    note = _note(pruned, blocks.counts.navigation)
    notes = (note, *blocks.notes) if note else blocks.notes
    return Success(evolve(blocks, tree=pruned.tree, notes=notes))


def _note(pruned: Pruned, menus: int) -> str | None:
    """The note on what was left out, or None if that was next to nothing."""
    comments, reviews = _opinion_chars(pruned)
    if pruned.dropped_chars < _NOTED_CLUTTER_CHARS and menus <= 1 and not comments + reviews:
        return None
    sizes = {
        "readers' comments": comments,
        "reviews": reviews,
        "text that looked like clutter": pruned.dropped_chars - comments - reviews,
    }
    parts = ["menus"] if menus else []
    parts += [f"{size:,} characters of {what}" for what, size in sizes.items() if size]
    if len(parts) > 1:
        parts[-1] = f"and {parts[-1]}"
    left_out = f"Main content only. Left out: {', '.join(parts)}. "
    is_usual = pruned.dropped_chars < _USUAL_CLUTTER_CHARS and not comments + reviews
    topic = Topic.CLUTTER if is_usual else Topic.MAIN_CONTENT
    return Message(topic, left_out, argument("whole_page"), " keeps them.")


def _opinion_chars(pruned: Pruned) -> tuple[int, int]:
    """How many of the dropped characters are readers' comments, and how many are reviews."""
    page = pruned.page
    found: dict[int, list[Node]] = {_COMMENT: [], _REVIEW: []}
    pending = [(node, 0) for node in pruned.dropped]
    while pending:
        checkpoint()
        node, kind = pending.pop()
        if node.end - node.start - node.links < _LEAST_CHARS and not kind:
            continue
        if kind or _MAY_BE_OPINION.search(node.names):
            kinds = page.named(node)[0]
            if kinds & _NOT_OPINION and node.end - node.start < 10 * _LEAST_CHARS:
                continue
            kind = kind or kinds & _COMMENT or kinds & _REVIEW
        if not node.is_leaf:
            first = node.children[0] if node.children else node
            if not kind and first.tag in HEADINGS:
                kind = _COMMENT if _COMMENTS_HEADING.fullmatch(opening_text(first).strip()) else 0
            pending += [(child, kind) for child in node.children]
        elif kind and node.tag not in HEADINGS:
            found[kind].append(node)
    comments, reviews = (_said_chars(blocks, page.scale) for blocks in found.values())
    comments = min(comments, pruned.dropped_chars)
    return comments, min(reviews, pruned.dropped_chars - comments)


def _said_chars(blocks: list[Node], scale: float) -> int:
    """The size of the blocks, or 0 if they only invite readers to write, or set rules for them."""
    texts = {block: text_of([block])[:300] for block in blocks[-_BLOCKS_ASKED:]}
    said = (b for b in texts if (b.end - b.start - b.links) * scale >= _LEAST_CHARS)
    remarks = sum(not _INVITATION.search(texts[block]) for block in said)
    is_real = remarks > 1 or (remarks and any(map(DATE.search, texts.values())))
    return sum(block.end - block.start for block in blocks) if is_real else 0
