"""PDF. It is read in a child process, so importing this folder loads nothing.

`source/` asks PDFium for words and drawings, `text/` and `tables/` find the structure in those
plain values, and `write/`, back in the parent, makes Markdown of it.

Every file pays for the child's imports. So the modules that it loads do without `re`, `typing`,
`collections`, `ctypes` and attrs, which together cost as much as reading several pages.
"""
