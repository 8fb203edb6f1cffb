"""The numbers by which a part of a page is judged, each with its name and meaning.

To add one, add a line to `measure` and train again. Sizes and places count characters of visible
text. Prose is the text of blocks that are long apart from their links.
"""

from bisect import bisect_left, bisect_right

from webstages.stages.convert.html.content.families import Family
from webstages.stages.convert.html.content.name_words import BITS, CLUTTER
from webstages.stages.convert.html.content.survey import Parent, Survey, count_between
from webstages.stages.convert.html.read.rules import HEADINGS
from webstages.stages.convert.html.read.tree import Node

Signals = dict[str, float]
FLAGS = {f"{of}_{kind}": (of, bit) for of in ("named", "under") for kind, bit in BITS.items()}
"""Signals such as `named_footer`: one bit of a signal that holds a set of kinds."""

_TAGS = {"div": 0, "p": 1, "li": 2, "ul": 3, "ol": 3, "table": 4, **dict.fromkeys(HEADINGS, 5)}


def measure(page: Survey, node: Node, parent: Parent, family: Family) -> Signals:
    start, end, total, total_prose = node.start, node.end, page.total, page.total_prose
    outer, core, main = parent.node, page.core, page.main
    branch, branch_depth = parent.branch or (node, parent.depth)
    chars, outer_chars = end - start, (outer.end - outer.start) or 1
    first, last = bisect_left(page.starts, start), bisect_left(page.starts, end)
    before, through = page.prose[first], page.prose[last]
    heading = bisect_right(page.headings, start)
    kinds, name_weight = page.named(node)
    is_outside_main = main and (end <= main.start or main.end <= start)
    return {
        "name_words": name_weight,  # The learnt weight of the words in its names.
        "first_words": page.first_weight(node),  # The same, of the words that it starts with.
        "chars": chars,  # Its size.
        "share_of_page": chars / total,  # Its size against the page's.
        "link_density": node.links / chars,  # The share of it that is in links.
        "leaves": last - first,  # How many blocks of text it has.
        "chars_per_leaf": chars / ((last - first) or 1),  # Their mean size.
        "prose_density": (through - before) / chars,  # The share of it that is prose.
        "share_of_prose": (through - before) / total_prose,  # The share of all prose in it.
        "prose_before": before / total_prose,  # The share of all prose before it.
        "prose_after": 1 - through / total_prose,  # And after it.
        "position": start / total,  # How far down the page it starts.
        "from_title": (start - page.title_at) / total if page.title else 0,  # Below 0 if before.
        "prose_from_title": before - page.prose_at_title,  # The prose between the title and it.
        "headings": count_between(page.headings, start, end),  # Headings in it.
        "controls": count_between(page.controls, start, end + 1),  # Buttons and fields in it.
        "images": count_between(page.images, start, end + 1),  # Described pictures in it.
        "code": count_between(page.code, start, end),  # Blocks of code in it.
        "tag": _TAGS.get(node.tag, 6),  # What sort of block it is.
        "depth": parent.depth,  # How many parts are around it.
        "twins": family.size,  # Siblings from its template, with itself.
        "twins_share": family.chars / total,  # Their size against the page's.
        "series": parent.series.size,  # The posts or cards, one of which holds it.
        "series_share": parent.series.chars / total,  # Their size against the page's.
        "ancestor_name_words": parent.name_weight,  # `name_words` around it, the nearest most.
        "share_of_parent": chars / outer_chars,  # Its size against its parent's.
        "parent_share": outer_chars / total,  # Its parent's size against the page's.
        "parent_link_density": outer.links / outer_chars,  # The share of its parent in links.
        # The share of its parent that is prose.
        "parent_prose_density": (parent.prose_through - parent.prose_before) / outer_chars,
        "sibling_prose_before": before - parent.prose_before,  # Its parent's prose before it.
        "sibling_prose_after": parent.prose_through - through,  # And after it.
        # The size of the `main` landmark against the page's, if it lies outside that.
        "outside_main": (main.end - main.start) / total if main and is_outside_main else 0,
        # Its distance from the core: below 0 before it, and 0 inside.
        "from_core": (max(start - core.end, 0) + min(end - core.start, 0)) / total,
        "core_share": page.core_prose / total_prose,  # The share of all prose in the core.
        "branch_share": (branch.end - branch.start) / total,  # The size of its branch.
        "branch_position": (branch.start - page.title_at) / total,  # Where that starts.
        "levels_from_title": parent.depth - branch_depth,  # How deep it lies in its branch.
        "heading_words": page.heading_weights[heading],  # `first_words` of the heading above it.
        "worst_heading_words": page.worst_heading_weights[heading],  # The lowest since the title.
        "links_from_title": page.links[first] - page.links_at_title,  # Link text since the title.
        "controls_from_title": count_between(page.controls, page.title_at, start),  # Likewise.
        "named": kinds,  # The kinds that its names mention: see `FLAGS`.
        "under": parent.kinds,  # The same, of its ancestors.
        "named_clutter": (kinds & CLUTTER).bit_count(),  # How many of its kinds are clutter.
        "under_clutter": (parent.kinds & CLUTTER).bit_count(),  # And of its ancestors'.
    }


def spelt_out(signals: Signals) -> Signals:
    """With each flag in place of the sets of kinds, as the trees are taught."""
    flags = {name: float(int(signals[of]) & bit > 0) for name, (of, bit) in FLAGS.items()}
    return {name: x for name, x in signals.items() if name not in ("named", "under")} | flags
