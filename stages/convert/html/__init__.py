"""HTML to Markdown, one folder a step. Each imports only those before it.

`engines/` parses the bytes. `read/` walks the elements once into a tree of visible blocks, with the
help of `rules/`. `content/` drops the clutter from that tree, `write/` makes the Markdown, and
`about/` finds metadata and links. `steps.py` names them as stages. `user_rules.py` changes a copy
of the page before it is read.
"""
