"""Choosing a page's main content among the blocks that `read/` made of it.

`page_stats` totals the page, and finds its title and its densest prose. `genre` tells an article
from a thread. `pruning` then walks down the tree and asks `classifier` about each part, which runs
the boosted trees of `content_model` on the part's `features`, and applies a few rules above them.
`rescue` keeps the facts in a part that goes, `cleanup` drops copies and marks bare headings, and
`stage` says in a note what was left out.
`name_words` and `phrases` list the class names and the wording that sites use around content.
"""
