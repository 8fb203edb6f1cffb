"""The step `html.write`: from the reader's tree to Markdown.

`writer` lays out the blocks for both engines, and writes their inline content for `fast`. For
`html5lib`, `pure_inline` has markdownify do that part. The syntax is `stages.markdown`'s.
"""
