"""PDF. It is read in a child process, so importing this folder loads nothing.

`document` is the stage, and starts the child. There `worker` goes through the pages: `source/` asks
PDFium for words and drawings, and `tables/` and `text/` find the structure in those plain values.
Back in the parent, `write` makes Markdown of the child's report.

Every file pays for the child's imports. So the modules that it loads do without `re`, `typing`,
`collections` and attrs, which together cost as much as reading several pages.
"""
