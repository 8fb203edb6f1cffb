"""The reading modes: each chooses what of a loaded page to show, within a budget of characters.

A mode has one module: `page`, `section`, `outline`, `excerpts`, `find` and `links`. `modes` makes
stages of them. They share `passages` (splitting), `ranking` (scoring against a prompt), `quotation`
(passages as one text), `literal` (phrase search), `json_text` (positions in JSON), `fragments`
(from a URL's fragment to a place), `citations` (the reverse) and `left_out` (the text outside the
main content). All work on offsets into the page's own text.
"""
