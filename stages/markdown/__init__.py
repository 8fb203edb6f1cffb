"""The one owner of Markdown's syntax: CommonMark with GitHub's tables.

Formats write through `write` (escaping, inline markup, fences and tables) and `targets` (link
targets). Whatever reads Markdown uses `scan` (blocks, fences and table cells), `headings`
(sections and their slugs) and `inline` (links, code spans and masks). These give offsets into the
text, which a parser does not, and take linear time. Tests hold them to markdown-it-py. `records`
and `delimited` do the same for plain text.
"""
