"""The numbers by which a part of a page is judged, each with its name and meaning.

To add one, add a line to `features_of` and train again. `page_stats` explains the terms.
"""

from bisect import bisect_left

from webstages.stages.convert.html.content.genre import Genre
from webstages.stages.convert.html.content.name_words import BITS, CLUTTER
from webstages.stages.convert.html.content.page_stats import (
    PageStats,
    Parent,
    SiblingGroup,
    count_between,
)
from webstages.stages.convert.html.content.phrases import CUES, last_character
from webstages.stages.convert.html.read.tree import Node
from webstages.stages.convert.html.read.vocabulary import HEADINGS

Features = dict[str, float]
_SETS = {"named": BITS, "under": BITS, "says": CUES}
FLAGS = {f"{of}_{kind}": (of, bit) for of, kinds in _SETS.items() for kind, bit in kinds.items()}
"""Features such as `named_footer`: one bit of a feature that holds a set of kinds."""

_TAGS = {"div": 0, "p": 1, "li": 2, "ul": 3, "ol": 3, "table": 4, **dict.fromkeys(HEADINGS, 7)}
_ENDINGS = {**dict.fromkeys('.。।”“"»', 3), **dict.fromkeys("!?！？", 2), ":": 1, "…": -1}
_FAR = 9999


def features_of(
    page: PageStats, genre: Genre, node: Node, parent: Parent, group: SiblingGroup
) -> Features:
    start, end, total, total_prose = node.start, node.end, page.total, page.total_prose
    outer, core, story, main, blocks = parent.node, page.core, page.story, page.main, page.blocks
    branch, scale = parent.branch or node, page.scale
    chars, outer_chars = end - start, (outer.end - outer.start) or 1
    first, last = bisect_left(page.starts, start), bisect_left(page.starts, end)
    before, through = page.prose_before(start), page.prose_before(end)
    parent.prose = parent.prose or (page.prose_before(outer.start), page.prose_before(outer.end))
    outer_before, outer_through = parent.prose
    above = bisect_left(page.heading_starts, start)
    heading = page.headings[above - 1] if above else None
    heading_weight = page.opening(heading)[1] if heading and heading.start > page.title_at else 0.0
    following = blocks[last] if last < len(blocks) else node
    preceding = blocks[first - 1] if first else node
    kinds, name_weight = page.named(node)
    cues, first_weight = page.opening(first_block(page, node))
    is_outside_main = main and (end <= main.start or main.end <= start)
    return {
        "name_words": name_weight,  # The learnt weight of the words in its names.
        "first_words": first_weight,  # The same, of the words that it starts with.
        "chars": chars * scale,  # Its size.
        "share_of_page": chars / total,  # Its size against the page's.
        "link_density": node.links / chars,  # The share of it that is in links.
        "leaves": last - first,  # How many blocks of text it has.
        "chars_per_leaf": chars * scale / ((last - first) or 1),  # Their mean size.
        "prose_density": (through - before) / chars,  # The share of it that is prose.
        "share_of_prose": (through - before) / total_prose,  # The share of all prose in it.
        "prose_before": before / total_prose,  # The share of all prose before it.
        "prose_after": 1 - through / total_prose,  # And after it.
        "from_title": (start - page.title_at) / total if page.title else 0,  # Below 0 if before.
        "prose_from_title": (before - page.prose_at_title) * scale,  # Prose since the title.
        "headings": bisect_left(page.heading_starts, end) - above,  # Headings in it.
        "controls": count_between(page.controls, start, end + 1),  # Buttons and fields in it.
        "images": count_between(page.images, start, end + 1),  # Described pictures in it.
        "tag": _TAGS.get(node.tag, 6),  # What sort of block it is.
        "ending": _ENDINGS.get(last_character(blocks[last - 1]), 0),  # How like a sentence it ends.
        "group_size": group.size,  # Siblings from its template, with itself.
        "group_share": group.chars / total,  # Their size against the page's.
        "group_of_parent": group.chars / outer_chars,  # And against its parent's.
        "series": parent.series.size,  # The posts or cards, one of which holds it.
        "series_share": parent.series.chars / total,  # Their size against the page's.
        "ancestor_name_words": parent.name_weight,  # `name_words` around it, the nearest most.
        "share_of_parent": chars / outer_chars,  # Its size against its parent's.
        "parent_share": outer_chars / total,  # Its parent's size against the page's.
        "parent_link_density": outer.links / outer_chars,  # The share of its parent in links.
        "parent_prose_density": (outer_through - outer_before) / outer_chars,  # And in prose.
        "sibling_prose_after": (outer_through - through) * scale,  # Its parent's prose after it.
        "next_chars": (following.end - following.start) * scale,  # The size of the next block,
        "previous_chars": (preceding.end - preceding.start) * scale,  # and of the one before.
        # The size of the `main` landmark against the page's, if it lies outside that.
        "outside_main": (main.end - main.start) / total if main and is_outside_main else 0,
        # Its distance from the core: below 0 before it, and 0 inside.
        "from_core": (max(start + 1 - core.end, 0) + min(end - 1 - core.start, 0)) / total,
        "core_prose_after": (page.prose_through_core - through) * scale,  # Up to the core's end.
        "core_prose_before": (before - page.prose_at_core) * scale,  # Since the core's start.
        "core_share": page.core_prose / total_prose,  # The share of all prose in the core.
        "core_chars": page.core_prose * scale,  # The size of that prose.
        "core_from_title": (core.start - page.title_at) * scale,  # How far apart those two are.
        "links_from_core": (page.links[first] - page.links_at_core_end) * scale,  # Link text.
        "branch_link_density": branch.links / (branch.end - branch.start),  # Its branch's links.
        "in_story": story.start <= start < story.end,  # In the part with the title and the core.
        "story_share": (story.end - story.start) / total,  # That part's size against the page's.
        "branch_share": (branch.end - branch.start) / total,  # The size of its branch.
        "branch_position": (branch.start - page.title_at) / total,  # Where that starts.
        "heading_words": heading_weight,  # `first_words` of the heading above it.
        "from_heading": (start - heading.end) * scale if heading else _FAR,  # The text since it.
        "links_from_title": (page.links[first] - page.links_at_title) * scale,  # Link text.
        "controls_from_title": count_between(page.controls, page.title_at, start),  # Likewise.
        "page_prose_density": total_prose / total,  # The share of the page that is prose.
        "page_prices": len(page.prices),  # Its lines that hold a price.
        "article": genre.is_article,  # Whether the page is plainly one piece of prose.
        "headline_chars": (page.title.end - page.title_at) * scale if page.title else 0,
        "dated": genre.declared.is_dated,  # These three tell a short article from a listing.
        "address_words": genre.declared.address_words,
        "address_digits": genre.declared.address_digits,
        "declared_article": genre.declared.is_article,  # Whether it says that it is an article,
        "declared_thread": genre.is_thread,  # a thread,
        "declared_product": genre.declared.is_product,  # or for sale.
        "named": kinds,  # The kinds that its names mention: see `FLAGS`.
        "under": parent.kinds,  # The same, of its ancestors.
        "says": cues,  # The kinds of phrase that it starts with.
        "cues": cues.bit_count(),  # How many kinds of phrase it starts with.
        "named_clutter": (kinds & CLUTTER).bit_count(),  # How many of its kinds are clutter.
        "under_clutter": (parent.kinds & CLUTTER).bit_count(),  # And of its ancestors'.
    }


def first_block(page: PageStats, node: Node) -> Node:
    """A part's first block that has text."""
    return page.blocks[bisect_left(page.starts, node.start + 1) - 1]
